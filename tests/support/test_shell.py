import re
import shlex

import pytest

from pcareport.document.markup import code_block
from pcareport.support import shell

WORDS = [
    "pcareport",
    "my data.csv",
    "it's",
    "a,b",
    "x>1",
    'a "b & c',
    "C:\\My data\\",
    'a\\"b',
    "",
    "{{{< a >}}}",
    "x{{",
]


def windows_words(command):
    """Split as Microsoft's C runtime does, after checking that cmd.exe would see no operator."""
    assert not re.search(r"[&|<>^]", re.sub(r'"[^"]*"', "", command))
    words, quoted, at = [""], False, 0
    while at < len(command):
        if found := re.match(r'(\\*)"', command[at:]):
            pairs, escaped = divmod(len(found[1]), 2)
            at += found.end()
            doubled = not escaped and quoted and command[at : at + 1] == '"'
            words[-1] += "\\" * pairs + '"' * (escaped or doubled)
            quoted ^= not (escaped or doubled)
            at += doubled
            continue
        if command[at] == " " and not quoted:
            words.append("")
        else:
            words[-1] += command[at]
        at += 1
    return words


@pytest.mark.parametrize(("windows", "split"), [(False, shlex.split), (True, windows_words)])
def test_the_shell_reads_back_the_words_of_a_reports_command(monkeypatch, windows, split):
    monkeypatch.setattr(shell, "_WINDOWS", windows)
    words = [word for word in WORDS if word]
    command = code_block(words).splitlines()[1]
    assert "{{" not in command
    assert split(command) == words
    assert split(shell.join(WORDS)) == WORDS


def test_a_plain_windows_path_needs_no_quotes(monkeypatch):
    monkeypatch.setattr(shell, "_WINDOWS", True)
    assert shell.join(["--group", "C:\\data\\iris.csv"]) == "--group C:\\data\\iris.csv"
