"""Which character separates the cells of a text file, and splitting lines by it."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from pcareport.data import limits
from pcareport.data.cells.spelling import clean, read_number
from pcareport.data.infer import thresholds as th
from pcareport.errors import InputError

SPACE = " "
NAMES = {"\t": "tab", ";": "semicolon", "|": "pipe", ",": "comma", SPACE: "space"}


def named_delimiter(option: str) -> str:
    delimiter = ({name: character for character, name in NAMES.items()} | {"\\t": "\t"}).get(option, option)
    if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n':
        raise InputError(f"--delimiter takes one character, 'tab' or 'space', not {option!r}.")
    return delimiter


def split_lines(lines: Iterable[str], delimiter: str) -> Iterator[tuple[int, int, list[str]]]:
    """Each row's first line, last line and cells. A run of spaces is one separator."""
    if delimiter == SPACE:
        lines = (line.replace("\t", SPACE).strip() + "\n" for line in lines)
    # A quotation mark in a comment opens nothing.
    lines = (line.replace('"', "") if line.startswith("# ") else line for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    done = 0
    try:
        for cells in reader:
            yield done + 1, reader.line_num, cells
            done = reader.line_num
    except csv.Error:
        raise limits.long_cell() from None


def find_delimiter(lines: list[str]) -> str:
    """The one that leaves most digits in readable numbers. Even widths alone mistake decimal commas."""
    filled = [line for line in lines if line.strip()]
    sample = filled[:: len(filled) // th.DELIMITER_LINES + 1]
    fits = {delimiter: _fit(sample, delimiter) for delimiter in NAMES}
    space_digits, space_evenness = fits.pop(SPACE)
    best = max(fits, key=fits.__getitem__)
    digits, evenness = fits[best]
    # Spaces also split labels such as "Site 1", so they must do much better, or even out ragged tabs.
    ragged_tabs = best == "\t" and space_digits >= digits and space_evenness == 1 > evenness
    is_even = space_evenness >= evenness
    to_beat = th.SPACE_LEAD * digits if is_even else th.UNEVEN_SPACE_LEAD * digits + len(sample)
    if ragged_tabs or space_digits > to_beat:
        return SPACE
    return best if evenness else ","


def _fit(lines: list[str], delimiter: str) -> tuple[int, float]:
    """The digits that fall in numbers, and the share of the lines that have the usual width."""
    digits = 0
    widths: Counter[int] = Counter()
    for line in lines:
        for _, _, cells in split_lines([line[: th.DELIMITER_CHARACTERS]], delimiter):
            if len(cells) > 1:
                widths[len(cells)] += 1
                digits += sum(len(re.findall(r"\d", cell)) for cell in cells if read_number(clean(cell)))
    return digits, max(widths.values(), default=0) / max(len(lines), 1)
