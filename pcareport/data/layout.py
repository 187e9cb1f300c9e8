"""Where the table lies in the first rows of a sheet or a text file: its header, its units and its data."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from pcareport.data.hints import hint
from pcareport.data.raw import numbered_names
from pcareport.data.spelling import UNIT, clean, is_missing, read_number
from pcareport.errors import InputError
from pcareport.finding import Finding

HEAD_ROWS = 400
# The two ends of a wide row say as much about it as all of it.
_LEADING_COLUMNS, _TRAILING_COLUMNS = 60, 20
_DASHES = re.compile(r"[-–—=:_ ]*")
_BRACKETED = re.compile(r"[(\[].*[)\]]")

Grid = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Layout:
    names: list[str]
    start: int
    """The first row of the grid that holds data."""
    numeric: frozenset[int]
    """The columns known to hold numbers."""
    nameless: bool = False
    row_labels: frozenset[int] = frozenset()
    units: dict[int, str] = field(default_factory=dict)
    findings: tuple[Finding, ...] = ()


@dataclass(frozen=True)
class _Row:
    at: int
    width: int
    numbers: dict[int, float]
    words: dict[int, str]
    """Text that is neither a number nor a spelling of missing."""
    filled: frozenset[int]


def find_layout(
    grid: Grid, lines: Sequence[int], header: int | None, expected: Collection[str] = (), delimiter: str = ""
) -> Layout:
    """`lines` numbers the rows as the user sees them, and `expected` holds names that the header should have."""
    widest = max(map(len, grid), default=0)
    columns = [at for at in range(widest) if at < _LEADING_COLUMNS or at >= widest - _TRAILING_COLUMNS]
    rows = [row for at, cells in enumerate(grid) if (row := _read_row(at, cells, columns)).filled]
    if not rows:
        raise InputError("The file is empty: it has no rows. Check that it was saved completely.")
    numeric = _numeric_columns(rows)
    if header is None:
        top, start = _find_header(grid, rows, numeric, expected)
    elif header == 0:
        top, start = None, _first_data_row(rows, numeric)
    else:
        top = next((at for at, row in enumerate(rows) if lines[row.at] == header), None)
        if top is None:
            raise InputError(f"Line {header} is empty or past the first {HEAD_ROWS} rows. Check --header.")
        start = top + 1
    body = [grid[row.at] for row in rows[start:] if row.numbers]
    width = Counter(map(len, body)).most_common(1)[0][0] if body else 0
    if top is None:
        findings = [] if header == 0 else [Finding("no_header", "warning", {"line": lines[rows[start].at]})]
        if start:
            findings.append(Finding("title_rows", "info", {"rows": start}))
        names = numbered_names(max(width, rows[start].width))
        return Layout(names, rows[start].at, numeric, nameless=True, findings=tuple(findings))

    above = grid[rows[top - 1].at] if top and rows[top - 1].at == rows[top].at - 1 else []
    layout = Layout(_names(grid[rows[top].at], above, delimiter), rows[top].at + 1, numeric)
    if top:
        layout = replace(layout, findings=(Finding("title_rows", "info", {"rows": top}),))
    if header is None and not expected and len(rows[top].numbers) > len(rows[top].words):
        numeric_header = Finding("numeric_header", "info", {"line": lines[rows[top].at]})
        layout = replace(layout, findings=(*layout.findings, numeric_header))
    layout = _fit_to_width(layout, body, width, lines[rows[top].at], delimiter)
    if start < len(rows) and _is_units_row(grid[rows[start].at], rows[start], numeric):
        cells = [clean(cell) for cell in grid[rows[start].at]]
        units = {
            at: _bare(cell)
            for at, cell in enumerate(cells[: len(layout.names)])
            if not _DASHES.fullmatch(cell)
        }
        found = Finding("units_row", "info", {"line": lines[rows[start].at]})
        layout = replace(layout, start=rows[start].at + 1, units=units, findings=(*layout.findings, found))
    return layout


def _read_row(at: int, cells: Sequence[str], columns: Sequence[int]) -> _Row:
    texts = {column: text for column in columns if column < len(cells) and (text := clean(cells[column]))}
    comment = bool(texts) and re.match(r"#(\s|#|$)|//", next(iter(texts.values())))
    numbers, words = {}, {}
    for column, text in texts.items():
        if not comment and (number := read_number(text)):
            numbers[column] = number.value
        elif not is_missing(text):
            words[column] = text
    return _Row(at, len(cells), numbers, words, frozenset(texts))


def _numeric_columns(rows: list[_Row]) -> frozenset[int]:
    """Judged on the kind of row that holds most of the numbers, so that a long preamble has no say."""
    weights: Counter[int] = Counter()
    for row in rows:
        weights[len(row.numbers)] += len(row.numbers) ** 2
    usual = weights.most_common(1)[0][0]
    body = [row for row in rows if 2 * len(row.numbers) > usual]
    numbers = Counter(column for row in body for column in row.numbers)
    words = Counter(column for row in body for column in row.words)
    return frozenset(column for column, count in numbers.items() if count >= words[column])


def _first_data_row(rows: list[_Row], numeric: frozenset[int]) -> int:
    first = next(
        (at for at, row in enumerate(rows) if 2 * len(numeric & row.numbers.keys()) > len(numeric)), 0
    )
    while first and rows[first - 1].numbers and not _names_among(rows[first - 1], numeric):
        if rows[first - 1].width != rows[first].width or _is_setting(rows[first - 1], rows[first]):
            break
        first -= 1
    return first


def _is_setting(row: _Row, data: _Row) -> bool:
    """Whether the row is a "name, value" pair above a wider table."""
    return len(row.filled) == 2 and len(row.words) == 1 and len(data.filled) > 4


def _names_among(row: _Row, numeric: frozenset[int]) -> int:
    """How many numeric columns hold a word here that is not a mistyped number or an error."""
    return sum(
        not re.match(r"[<>≤≥~]|#[A-Z/0]+[!?]|[-+]?inf", row.words[at]) for at in numeric & row.words.keys()
    )


def _find_header(
    grid: Grid, rows: list[_Row], numeric: frozenset[int], expected: Collection[str]
) -> tuple[int | None, int]:
    """Which of `rows` is the header, and which comes first after it."""
    wanted = {name.casefold() for name in expected}
    for at, row in enumerate(rows if wanted else []):
        if 2 * len(wanted & {clean(cell).casefold() for cell in grid[row.at]}) > len(wanted):
            return at, at + 1
    if not numeric:
        top = max(range(len(rows)), key=lambda at: len(rows[at].filled))
        return top, top + 1
    unnamed = bool(wanted) and all(re.fullmatch(r"v\d+", name) for name in wanted)
    first = _first_data_row(rows, numeric)
    # A title fills one cell, so a header must name two columns, or the only one that there is.
    needed = max((len(numeric) + 1) // 2, 1)
    named = [
        at
        for at, row in enumerate(rows[:first])
        if _names_among(row, numeric) >= needed and (len(row.filled) > 1 or len(rows[first].filled) == 1)
    ]
    if named and named[-1] == first - 1 and _is_complete(rows[first - 1], numeric):
        top = named[-1]
    elif not unnamed and _is_numeric_header(
        rows[first], [row for row in rows[first + 1 :] if row.numbers], numeric
    ):
        return first, first + 1
    elif named:
        top = named[-1]
    else:
        return None, first
    # Units and rows of "n.d." are words too, but they follow a row that names every column.
    for earlier in reversed(named[:-1]):
        lower = rows[top]
        repeats = len({lower.words.get(at) for at in numeric}) == 1 < len(numeric)
        if not (repeats or _is_units_row(grid[lower.at], lower, numeric)):
            break
        if len(numeric & rows[earlier].filled) == len(numeric):
            top = earlier
    return top, top + 1


def _is_complete(row: _Row, numeric: frozenset[int]) -> bool:
    return len({row.words[at] for at in numeric & row.words.keys()}) >= len(numeric) - 1


def _is_numeric_header(row: _Row, body: list[_Row], numeric: frozenset[int]) -> bool:
    """Whether a row of numbers names the columns, as wavelengths and years do."""
    columns = sorted(numeric & row.numbers.keys())
    values = [row.numbers[at] for at in columns]
    below = {
        at: seen for at in columns if (seen := [other.numbers[at] for other in body if at in other.numbers])
    }
    if not body or not below or 10 * len(set(values)) < 9 * len(values):
        return False
    corner = min(body[0].filled)
    if corner not in row.filled and all(corner in other.filled for other in body) and _is_ordered(values):
        return True
    for at, word in row.words.items():
        repeated = any(other.words.get(at) == word for other in body)
        if not repeated and (hint(word) or (at in numeric and word[0].isalpha() and _is_ordered(values))):
            return True

    def share_outside(margin: float) -> float:
        distances = [
            max(min(seen) - row.numbers[at], row.numbers[at] - max(seen)) > margin * (max(seen) - min(seen))
            for at, seen in below.items()
        ]
        return sum(distances) / len(distances)

    # Where whole numbers are rare, a row of nothing else is no accident.
    wholes = [value.is_integer() for seen in below.values() for value in seen]
    stands_out = (
        all(value.is_integer() for value in values) and (sum(wholes) / len(wholes)) ** len(values) < 1e-3
    )
    others = [[other.numbers[at] for at in columns if at in other.numbers] for other in body]
    if _is_evenly_spaced(values) and 2 * sum(map(_is_evenly_spaced, others)) < len(others) + 1:
        return (
            len(values) >= 6
            or stands_out
            or share_outside(0) >= 0.4
            or 1800 < min(values) < max(values) < 2200
        )
    if values == [0, 1]:
        return sum(wholes) < len(wholes) / 4 and len(body) > 3
    if _is_ordered(values) and len(body) > 2:
        if 2 * sum(map(_is_ordered, others)) < len(others) and (len(values) >= 10 or stands_out):
            return True
        return share_outside(3) >= 0.8
    return stands_out and len(body) > 2 and share_outside(1) >= 0.8


def _is_ordered(values: list[float]) -> bool:
    steps = [b - a for a, b in pairwise(values)]
    return bool(steps) and (min(steps) > 0 or max(steps) < 0)


def _is_evenly_spaced(values: list[float]) -> bool:
    steps = [b - a for a, b in pairwise(values[: _LEADING_COLUMNS - 10])]
    return len(steps) >= 2 and steps[0] != 0 and all(abs(step / steps[0] - 1) < 0.02 for step in steps)


def _is_units_row(cells: Sequence[str], row: _Row, numeric: frozenset[int]) -> bool:
    texts = [clean(cells[at]) for at in numeric & row.filled]
    if not texts or numeric & row.numbers.keys():
        return False
    labelled = any(
        not re.match(r"[(\[]|units?\b|einheit", row.words[at], re.I) for at in row.words.keys() - numeric
    )
    units = sum(bool(UNIT.fullmatch(text) or _BRACKETED.fullmatch(text)) for text in texts)
    dashes = sum(bool(_DASHES.fullmatch(text)) for text in texts)
    if labelled:
        return 2 * units > len(texts)
    return 2 * (units + dashes) >= len(texts) and (units > 0 or dashes == len(texts))


def _bare(unit: str) -> str:
    return unit[1:-1].strip() if _BRACKETED.fullmatch(unit) else unit


def _names(cells: Sequence[str], above: Sequence[str], delimiter: str) -> list[str]:
    names = [clean(cell) for cell in cells]
    if delimiter == " " and names[0] == "#":
        names = names[1:]
    elif names[0].startswith("# ") and not names[0].startswith("# of"):
        names[0] = names[0][2:]
    upper = [clean(cell) for cell in above]
    if sum(map(bool, upper)) < 2 or len(upper) != len(names):
        return names
    # A row of headings above completes the names that are blank or repeated without it.
    counts, heading = Counter(names), ""
    for at, name in enumerate(names):
        heading = upper[at] or heading
        if not name:
            names[at] = upper[at]
        elif counts[name] > 1:
            names[at] = f"{heading} {name}".strip()
    return names


def _fit_to_width(layout: Layout, body: list[Sequence[str]], width: int, line: int, delimiter: str) -> Layout:
    """Reconcile a header with rows that are longer than it."""
    names = layout.names
    surplus = width - len(names)
    if surplus <= 0 or not any(cell.strip() for cells in body for cell in cells[len(names) : width]):
        return replace(layout, names=names + [""] * surplus)
    firsts = [cells[0].strip() for cells in body]
    are_row_names = len(set(firsts)) == len(firsts) and not any(
        re.fullmatch(r"-?\d*\.\d+", cell) for cell in firsts
    )
    split_number = delimiter == "," and any(
        all(re.fullmatch(r"-?\d{1,3},\d{3}(\.\d+)?", ",".join(cells[at : at + 2])) for cells in body)
        for at in range(1, min(width, _LEADING_COLUMNS))
    )
    if surplus == 1 and are_row_names and not split_number:
        found = Finding("row_names", "info")
        return replace(
            layout, names=["", *names], row_labels=frozenset([0]), findings=(*layout.findings, found)
        )
    raise InputError(
        f"The header on line {line} has {len(names)} cells, but the rows below it have {width}. If numbers or "
        "labels contain the separator, put them in quotes; otherwise check --delimiter and --header."
    )
