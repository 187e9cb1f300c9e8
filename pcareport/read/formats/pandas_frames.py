"""The data frames of pandas."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from pcareport.read.formats import lists
from pcareport.read.raw_table import HeldPart, RawTable, as_text, chunk_rows, column_of, held_table


def read_pandas(frame: Any) -> RawTable:
    return pandas_columns(frame)[0]


def read_pandas_with_lists(frame: Any) -> RawTable:
    """Not for a partition, which cannot tell whether the lists of the others are as long."""
    raw, cells = pandas_columns(frame)
    labels, lengths = len(raw.row_labels), [0] * len(cells)
    for at in (at for at, dtype in enumerate(frame.dtypes) if dtype.kind == "O"):
        if (column := _as_lists(frame.iloc[:, at])) is not None:
            lengths[labels + at] = lists.common_length(column.type, partial(list, [column]))
            cells[labels + at] = column if lengths[labels + at] else cells[labels + at]
    part = HeldPart(cells, chunk_rows(lists.spread_width(lengths)), frame.index)
    return lists.spread(replace(raw, parts=[part]), lengths)


def _as_lists(series: Any) -> Any:
    if not isinstance(next(iter(series.dropna().head(1)), None), list | np.ndarray):
        return None
    try:
        return pa.array(series, from_pandas=True)
    except (pa.ArrowException, TypeError, ValueError):
        return None


def pandas_columns(frame: Any) -> tuple[RawTable, list[Any]]:
    """The table, and its whole columns."""
    # A nameless index of integers holds only old row positions.
    index = frame.index
    levels = [index.get_level_values(at) for at in range(index.nlevels)]
    levels = [level for level in levels if level.name is not None or level.dtype.kind not in "iu"]
    names = ["index" if level.name is None else _name(level.name) for level in levels]
    dtypes = [*(level.dtype for level in levels), *frame.dtypes]
    cells = [_column(level) for level in levels]
    if all(dtype == np.float64 for dtype in dtypes[len(levels) :]):
        cells += list(frame.to_numpy().T)
    else:
        cells += [_column(series) for _, series in frame.items()]
    orders = {
        at: tuple(as_text(_column(dtype.categories)).drop_null().to_pylist())
        for at, dtype in enumerate(dtypes)
        if hasattr(dtype, "categories")
    }
    names += map(_name, frame.columns.tolist())
    row_labels = frozenset(range(len(levels)))
    return held_table(names, cells, index, indexed=True, row_labels=row_labels, orders=orders), cells


def _name(name: object) -> str:
    return " ".join(map(str, name)) if isinstance(name, tuple) else str(name)


def _column(series: Any) -> Any:
    dtype = series.dtype
    if isinstance(dtype, np.dtype) and dtype.kind in "fiu":
        return series.to_numpy()
    if dtype.kind == "m":
        return series.to_numpy() / np.timedelta64(1, "s")
    if dtype.kind != "O" or not isinstance(dtype, np.dtype):
        try:
            column = pa.array(series, from_pandas=True)
            if not isinstance(column.type, pa.BaseExtensionType):
                return column
        except (pa.ArrowException, TypeError, ValueError):
            pass
    gaps = np.asarray(series.isna()).tolist()
    values = [None if gap else _scalar(value) for value, gap in zip(series.tolist(), gaps, strict=True)]
    return column_of(values)


def _scalar(value: object) -> object:
    if isinstance(value, np.ndarray):
        return str(value)
    return value.item() if isinstance(value, np.number) else value
