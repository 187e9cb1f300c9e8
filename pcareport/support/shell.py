"""Commands to paste into this platform's shell."""

import re
import shlex
import sys
from collections.abc import Iterable

_WINDOWS = sys.platform == "win32"


def quote(word: str) -> str:
    """On Windows, in double quotes, the only kind that cmd.exe knows."""
    if not _WINDOWS:
        return shlex.quote(word)
    if re.fullmatch(r"[\w\-./:\\]+", word):
        return word
    # Backslashes are special only before a quote. After \" cmd.exe would act on a later &; after "" not.
    return '"' + re.sub(r'(\\+)(?="|\Z)', r"\1\1", word).replace('"', '""') + '"'


def join(words: Iterable[str]) -> str:
    return " ".join(map(quote, words))


def part_braces(command: str) -> str:
    """The same command with no two opening braces together."""
    return re.sub(r"(?<=\{)\{", '"{"' if _WINDOWS else "''{", command)
