"""A table as its format gave it: named columns whose cells are not yet interpreted."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, time, timedelta
from functools import cached_property, partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pcareport.support.arrays import Floats
from pcareport.support.finding import Finding

# Tests lower this to cut small tables into many chunks.
_CHUNK_CELLS = 2_000_000

Cells = Sequence[Any]
"""Some rows, column by column: Arrow arrays, or NumPy arrays of numbers."""
Piece = Callable[[], Cells]
Part = Callable[[], Iterator[Piece]]
"""A stretch of the input that one machine can read alone. It yields its chunks in order.

As far as the format allows, the work waits until a piece is called.
"""


@dataclass(frozen=True)
class MatrixCells(Sequence[Any]):
    """Cells with a run of columns that are one matrix of numbers, and so can be decoded in one step."""

    matrix: Any
    """Rows by columns: a NumPy array, or one of SciPy's sparse ones."""
    before: Cells = ()
    after: Cells = ()

    @property
    def run(self) -> range:
        return range(len(self.before), len(self.before) + self.matrix.shape[1])

    def __len__(self) -> int:
        return self.run.stop + len(self.after)

    def __getitem__(self, at: Any) -> Any:
        if (at := range(len(self))[at]) in self.run:
            return self._columns[at - self.run.start]
        return self.before[at] if at < self.run.start else self.after[at - self.run.stop]

    def copy_to(self, columns: Floats) -> None:
        if isinstance(self.matrix, np.ndarray):
            columns[:] = self.matrix.T
        else:
            self.matrix.astype(float).toarray(out=columns.T)

    @cached_property
    def _columns(self) -> Floats:
        self.copy_to(columns := np.empty(self.matrix.shape[::-1]))
        return columns


def followed_by(cells: Cells, more: Cells) -> Cells:
    return replace(cells, after=[*cells.after, *more]) if isinstance(cells, MatrixCells) else [*cells, *more]


@dataclass(frozen=True)
class RawTable:
    names: list[str]
    """As written: possibly blank or repeated."""
    parts: list[Part]
    rows: int
    """Exact or estimated; 0 if unknown."""
    hand_made: bool = False
    """Whether empty rows, comments and repeated headers may lie among the data."""
    as_written: bool = False
    """Whether nothing about its rows and values is to be inferred."""
    nameless: bool = False
    """Whether the names are ours, for want of a header."""
    labelled: bool = False
    """Whether a row under the header sorts the columns into groups, as one does for samples."""
    delimiter: str = ""
    row_labels: frozenset[int] = frozenset()
    """The columns that the format marks as names of rows."""
    orders: dict[int, tuple[str, ...]] = field(default_factory=dict)
    """The columns declared as categorical, with the order of their levels where there is one."""
    measurements: range = range(0)
    """The columns that the format declares to be measurements, whatever their names and values suggest."""
    nested: frozenset[int] = frozenset()
    """The columns of lists or records, which have no reading."""
    units: dict[int, str] = field(default_factory=dict)
    findings: tuple[Finding, ...] = ()
    indexed: bool = False
    """Whether the parts come from pandas frames, and hold their index."""
    join: Callable[[Cells], Cells] | None = None
    """Adds the cells of the columns that come from --metadata to those of a piece."""
    joined_count: int = 0
    """How many of the last columns are metadata: the format's own, and then those of `join`."""

    @cached_property
    def joined(self) -> range:
        return range(len(self.names) - self.joined_count, len(self.names))


def chunk_rows(columns: int) -> int:
    return max(_CHUNK_CELLS // max(columns, 1), 1)


@dataclass(frozen=True)
class HeldPart:
    """Columns that are already in memory."""

    cells: Cells
    step: int
    index: Any = None
    """A pandas frame's own."""

    def __call__(self) -> Iterator[Piece]:
        for start in range(0, len(self.cells[0]) if self.cells else 0, self.step):
            yield partial(self._rows, start)

    def _rows(self, start: int) -> Cells:
        if len(self.cells[0]) <= self.step:
            return self.cells
        return [column[start : start + self.step] for column in self.cells]


def held_table(names: Sequence[str], cells: Cells, index: Any = None, **details: Any) -> RawTable:
    rows = len(cells[0]) if cells else 0
    return RawTable(list(names), [HeldPart(cells, chunk_rows(len(cells)), index)], rows, **details)


def numbered_names(columns: int) -> list[str]:
    return [f"V{at}" for at in range(1, columns + 1)]


def holds_numbers(column: Any) -> bool:
    if isinstance(column, np.ndarray):
        return True
    kind = column.type
    return bool(pa.types.is_floating(kind) or pa.types.is_integer(kind) or pa.types.is_decimal(kind))


def number_text(numbers: Any) -> pa.Array:
    """Numbers as labels: 3 and not 3.0, null for NaN."""
    whole = (numbers == np.rint(numbers)) & (np.abs(numbers) < 2.0**63)
    text = pa.array(np.where(whole, numbers, 0).astype(np.int64), mask=~whole).cast(pa.string())
    others = ~whole & ~np.isnan(numbers)
    return pc.coalesce(text, pa.array(numbers, mask=~others).cast(pa.string())) if others.any() else text


def as_text(column: Any) -> pa.Array:
    """Any column as one array of strings. Lists, records and bytes have no reading, and become null."""
    if isinstance(column, np.ndarray):
        column = pa.array(column)
    if isinstance(column, pa.ChunkedArray):
        column = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    if column.type == pa.string():
        return column
    if pa.types.is_dictionary(column.type):
        return as_text(column.dictionary).take(column.indices)
    if pa.types.is_floating(column.type):
        return number_text(column.to_numpy(zero_copy_only=False).astype(float))
    try:
        return column.cast(pa.string())
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return pa.nulls(len(column), pa.string())


def value_text(value: object) -> str:
    """A typed cell as text that reads back as the same thing."""
    if value is None or value != value:
        return ""
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, float):
        text = str(int(value)) if value.is_integer() and abs(value) < 1e16 else repr(float(value))
        # A fourth decimal keeps a true 1.234 from being taken for a thousand and more.
        return text + "0" if text[-4:-3] == "." and "e" not in text else text
    if isinstance(value, timedelta):
        return repr(value.total_seconds())
    if isinstance(value, date | time):
        return value.isoformat()
    return str(value).encode(errors="replace").decode()


def column_of(values: Sequence[object]) -> Any:
    """Python values as a column: numbers if they all are, else text."""
    if all(
        type(value) is float or value is None or (type(value) is int and abs(value) < 2**53)
        for value in values
    ):
        return np.array(values, dtype=float)
    return pa.array([value_text(value) or None for value in values], pa.string())
