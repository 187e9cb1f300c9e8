"""A column whose cells are lists of equally many numbers, such as embeddings, becomes that many columns."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import accumulate
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pcareport.read import limits
from pcareport.read.raw_table import Cells, Part, Piece, RawTable

_LISTS = (pa.ListType, pa.LargeListType, pa.FixedSizeListType)


def common_length(kind: pa.DataType, stretches: Callable[[], Iterable[Any]]) -> int:
    """Of a column's lists of numbers, leaving out the empty ones. 0 if they differ, or are something else."""
    if not isinstance(kind, _LISTS):
        return 0
    if not (pa.types.is_floating(kind.value_type) or pa.types.is_integer(kind.value_type)):
        return 0
    if isinstance(kind, pa.FixedSizeListType):
        return int(kind.list_size)
    lengths: set[int] = set()
    for stretch in stretches():
        lengths |= set(pc.list_value_length(stretch).unique().to_pylist()) - {0, None}
        if len(lengths) > 1:
            return 0
    return max(lengths, default=0)


def spread_width(lengths: list[int]) -> int:
    return sum(length or 1 for length in lengths)


def spread(raw: RawTable, lengths: list[int]) -> RawTable:
    """`lengths` has each column's common length."""
    if not any(lengths):
        return raw
    limits.check_columns(spread_width(lengths))
    names: list[str] = []
    for name, length in zip(raw.names, lengths, strict=True):
        names += [f"{name}_{at + 1}" for at in range(length)] or [name]
    places = list(accumulate((length or 1 for length in lengths), initial=0))
    return replace(
        raw,
        names=names,
        parts=[_SpreadPart(part, lengths) for part in raw.parts],
        row_labels=frozenset(places[at] for at in raw.row_labels if not lengths[at]),
        orders={places[at]: levels for at, levels in raw.orders.items()},
        nested=frozenset(places[at] for at in raw.nested if not lengths[at]),
    )


class _SpreadPart:
    def __init__(self, part: Part, lengths: list[int]) -> None:
        self._part, self._lengths = part, lengths
        self.index = getattr(part, "index", None)

    def __call__(self) -> Iterator[Piece]:
        return (partial(self._cells, piece) for piece in self._part())

    def _cells(self, piece: Piece) -> Cells:
        cells = []
        for column, length in zip(piece(), self._lengths, strict=True):
            cells += list(_numbers(column, length)) if length else [column]
        return cells


def _numbers(column: Any, length: int) -> Any:
    """Positions by rows. A missing or empty list is a gap at every position."""
    present = np.asarray(pc.list_value_length(column).fill_null(0)) > 0
    numbers = np.full((length, len(column)), np.nan)
    numbers[:, present] = pc.list_flatten(column).to_numpy(zero_copy_only=False).reshape(-1, length).T
    return numbers
