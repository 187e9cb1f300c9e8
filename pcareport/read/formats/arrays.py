"""NumPy's arrays and .npy files, and SciPy's sparse matrices. Only a chunk at a time is made dense."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from pcareport.errors import InputError
from pcareport.read import limits
from pcareport.read.formats.streams import reading
from pcareport.read.raw_table import (
    Cells,
    MatrixCells,
    Piece,
    RawTable,
    chunk_rows,
    column_of,
    numbered_names,
)

NUMBER_KINDS = "fiub"


@dataclass(frozen=True)
class SlicedPart:
    """A table of which any stretch of rows can be fetched by itself."""

    fetch: Callable[[slice], Cells]
    rows: int
    columns: int
    index: Any = None
    """The rows' own labels, as pandas holds them."""

    def __call__(self) -> Iterator[Piece]:
        step = chunk_rows(self.columns)
        for start in range(0, self.rows, step):
            yield partial(self.fetch, slice(start, min(start + step, self.rows)))


def is_sparse(data: Any) -> bool:
    sparse = sys.modules.get("scipy.sparse")
    return bool(sparse and sparse.issparse(data))


def by_rows(matrix: Any) -> Any:
    """In a layout that can be cut into rows."""
    return matrix.tocsr() if is_sparse(matrix) else matrix


def unmasked(rows: Any) -> Any:
    """With NaN for what is masked."""
    if is_sparse(rows):
        return rows
    return np.asarray(np.ma.filled(rows.astype(float), np.nan) if np.ma.isMaskedArray(rows) else rows)


def read_array(array: Any) -> RawTable:
    if is_sparse(array) and array.ndim == 2:
        if array.dtype.kind not in NUMBER_KINDS:
            raise InputError(f"The sparse matrix holds {array.dtype} values. A PCA needs real numbers.")
        array = by_rows(array)
    return _described(array, partial(_cells, array))


def read_npy(path: Path) -> RawTable:
    return _described(_mapped(path), partial(_npy_cells, path.absolute()))


def _described(array: Any, fetch: Callable[[slice], Cells]) -> RawTable:
    fields = array.dtype.names if array.ndim == 1 else None
    if not fields and array.ndim != 2:
        raise InputError(f"The array has {array.ndim} dimensions. A table has two: rows and numeric columns.")
    limits.check_columns(len(fields) if fields else array.shape[1])
    names, rows = list(fields or numbered_names(array.shape[1])), array.shape[0]
    return RawTable(names, [SlicedPart(fetch, rows, len(names))], rows, nameless=not fields)


def _cells(array: Any, rows: slice) -> Cells:
    some = array[rows]
    if some.ndim == 1:
        return [_column(some[name]) for name in some.dtype.names]
    if some.dtype.kind in NUMBER_KINDS:
        return MatrixCells(unmasked(some))
    return list(map(_column, (some if np.ma.isMaskedArray(some) else np.asarray(some)).T))


def _column(column: Any) -> Any:
    is_numbers = column.dtype.kind in NUMBER_KINDS and column.ndim == 1
    return unmasked(column).astype(float) if is_numbers else column_of(column.tolist())


def _mapped(path: Path) -> Any:
    """Mapping never unpickles, which could run any code that the file holds."""
    with reading(path):
        try:
            return np.lib.format.open_memmap(path, mode="r")
        except ValueError as error:
            if "Python objects" not in str(error):
                raise
    raise InputError(
        f"{path.name!r} holds pickled Python objects, which are not safe to load. "
        "Save an array of numbers, or save the table as CSV or Parquet."
    )


def _npy_cells(path: Path, rows: slice) -> Cells:
    """Mapped anew and copied, so that the pages that were read do not stay in the process's memory."""
    return _cells(np.array(_mapped(path)[rows]), slice(None))
