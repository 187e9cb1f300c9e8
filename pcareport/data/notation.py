"""How this table writes its numbers: units beside them, and what the mark in 1,234 means."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pcareport.arrays import Ints
from pcareport.data.block import flags
from pcareport.data.characters import shapes
from pcareport.data.passes import Passes
from pcareport.data.profile import Profile
from pcareport.data.raw import Cells, as_text, holds_numbers
from pcareport.data.spelling import is_missing, read_number
from pcareport.errors import InputError

# The patterns are for a mark {0} and the other mark {1}.
_DECIMAL = "|".join(
    [
        r"\d*{0}(\d\d?|\d{{4,}})",  # Not three digits after it.
        r"(0?|\d{{4,}}){0}\d{{3}}",  # No group of thousands before it.
        r"\d{{1,3}}([^\d{0}]\d{{3}})+{0}\d+",  # After thousands with another mark.
        r"\d{{1,3}}({1}\d{{3}}){{2,}}",  # The other mark twice.
    ]
)
_AMBIGUOUS = r"^[^\d.,]*[1-9]\d{{0,2}}{0}\d{{3}}([^\d.,]\D*)?$"
_FORMS = (
    *(rf"^\D*({_DECIMAL.format(*marks)})(\D*|[eE].*)$" for marks in ((r"\.", ","), (",", r"\."))),
    _AMBIGUOUS.format(r"\."),
    _AMBIGUOUS.format(","),
    r"^\D*[1-9]\d\d\D*$",
    r"\d[.,]\d{3}[.,]\d",
)
_SAMPLE_LABELS = 500
# A column or two of "10 mg", "20 mg", "50 mg" name conditions.
_CONDITIONS, _CONDITION_COLUMNS = 6, 2


def find_units(profile: Profile, columns: set[int], measured: set[int]) -> dict[int, str]:
    """Those of `columns` in which most cells are a number with one and the same unit."""
    units, conditions = {}, []
    for column in np.flatnonzero(profile.words >= np.maximum(profile.numbers, 1)).tolist():
        if column not in columns:
            continue
        labels = [pair for pair in profile.tally.of(column).items() if not is_missing(pair[0])]
        seen: Counter[str | None] = Counter()
        for label, count in labels[:: len(labels) // _SAMPLE_LABELS + 1]:
            number = read_number(label)
            if not number or number.unit:
                seen[number.unit if number else None] += count
        unit, count = seen.most_common(1)[0] if seen else (None, 0)
        if unit and 2 * count > seen.total():
            units[column] = unit
            if len(labels) <= min(_CONDITIONS, profile.rows / 3) and column not in measured:
                conditions.append(column)
    if len(conditions) <= _CONDITION_COLUMNS and len(units) == len(conditions):
        return {}
    return units


@dataclass(frozen=True)
class Marks:
    thousands: dict[int, str] = field(default_factory=dict)
    """The columns in which a comma or a point separates thousands."""
    decimal_commas: list[int] = field(default_factory=list)
    ambiguous: dict[int, str] = field(default_factory=dict)
    """The columns that nothing in the file settles, each with its mark."""


def _count_forms(columns: list[int], extend: Callable[[Cells], Cells] | None, cells: Cells) -> Ints:
    cells = extend(cells) if extend else cells
    counts = np.zeros((len(_FORMS), len(columns)), int)
    texts = [at for at, column in enumerate(columns) if not holds_numbers(cells[column])]
    if texts and len(cells[0]):
        flat = pa.concat_arrays([as_text(cells[columns[at]]) for at in texts])
        encoded = pc.dictionary_encode(shapes(flat), null_encoding="encode")
        positions = encoded.indices.to_numpy().reshape(len(texts), -1)
        for row, form in zip(counts, _FORMS, strict=True):
            found = flags(pc.match_substring_regex(encoded.dictionary, form))
            if found.any():
                row[texts] = found[positions].sum(axis=1)
    return counts


def find_marks(
    passes: Passes,
    columns: list[int],
    decimal: str | None,
    delimiter: str,
    extend: Callable[[Cells], Cells] | None,
) -> Marks:
    """A column's other numbers settle what 1,234 means; failing those, the rest of the file does."""
    counts = passes.fold_cells(partial(_count_forms, columns, extend), lambda left, right: left + right)
    marks = Marks()
    if counts is None:
        return marks
    file_points, file_commas = counts[:2].sum(axis=1).tolist()
    for column, forms in zip(columns, counts.T.tolist(), strict=True):
        points, commas, with_point, with_comma, hundreds, grouped = forms
        lead = (points - commas) or (file_points - file_commas)
        mark = decimal or ("." if lead > 0 else "," if lead < 0 else None)
        if mark == "." and (with_comma or grouped):
            marks.thousands[column] = ","
        elif mark == "," and (with_point or grouped):
            marks.thousands[column] = "."
        elif mark is None and with_comma:
            marks.ambiguous[column] = ","
        elif mark is None and with_point and hundreds and delimiter == ";":
            marks.ambiguous[column] = "."
        if commas or (mark == "," and with_comma):
            marks.decimal_commas.append(column)
    return marks


def ambiguous_mark(name: str, mark: str) -> InputError:
    other = "." if mark == "," else ","
    return InputError(
        f"The column {name!r} has numbers such as 1{mark}234, and nothing in the file says whether the "
        f"{'comma' if mark == ',' else 'point'} marks decimals or thousands. "
        f"Give --decimal '{mark}' if it marks decimals, or --decimal '{other}' if it separates thousands."
    )
