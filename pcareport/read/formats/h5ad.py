"""AnnData's files, by their published layout. The anndata package would hold pandas back at version 2."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pcareport.errors import InputError
from pcareport.read.formats.annotated import Annotated, read_annotated
from pcareport.read.formats.streams import reading
from pcareport.read.raw_table import RawTable


def read_h5ad(path: Path) -> RawTable:
    with _opened(path) as file:
        if not all(name in file for name in ("obs", "var")):
            raise InputError(
                f"{path.name!r} is an HDF5 file, but not AnnData's. Save it as .h5ad, CSV or Parquet."
            )
        if "_index" not in file["obs"].attrs:
            raise InputError(
                f"{path.name!r} has the layout of anndata before 0.7. Read it and write it with a newer one."
            )
        obs = file["obs"]
        columns = {name: _column(obs[name]) for name in obs.attrs["column-order"]}
        frame = pd.DataFrame(columns, index=_index(obs))
        data = Annotated(_matrix(path, file["X"]) if "X" in file else None, frame, _index(file["var"]))
    return replace(read_annotated(data), indexed=False)


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        import h5py
    except ImportError:
        raise InputError(f"Reading {path.name!r} needs an extra: pip install 'pcareport[h5ad]'.") from None

    with reading(path, KeyError, TypeError, AttributeError), h5py.File(path, "r") as file:
        yield file


def _index(frame: Any) -> pd.Index:
    name = frame.attrs["_index"]
    index: pd.Index = pd.Index(_column(frame[name]), name=None if name == "_index" else name)
    return index


def _column(stored: Any) -> Any:
    encoding = stored.attrs.get("encoding-type", "")
    if encoding == "categorical":
        return pd.Categorical.from_codes(stored["codes"][()], _column(stored["categories"]))
    if "categories" in stored.attrs:  # As anndata 0.7 wrote them.
        return pd.Categorical.from_codes(stored[()], _column(stored.file[stored.attrs["categories"]]))
    if encoding.startswith("nullable"):
        return np.where(stored["mask"][()], None, _column(stored["values"]).astype(object))
    return stored.asstr()[()] if stored.dtype.kind in "OS" else stored[()]


def _matrix(path: Path, stored: Any) -> Any:
    encoding = stored.attrs.get("encoding-type", "array")
    if encoding == "array":
        rows, columns = stored.shape
        return _StoredRows(path.absolute(), (rows, columns), stored.dtype, is_sparse=False)
    rows, columns = map(int, stored.attrs["shape"])
    if (
        encoding == "csc_matrix"
    ):  # Any stretch of its rows lies all over the file, so it is held, still sparse.
        return _stretch(stored, slice(0, columns), rows).T
    return _StoredRows(path.absolute(), (rows, columns), stored["data"].dtype, is_sparse=True)


def _stretch(stored: Any, rows: slice, columns: int) -> Any:
    """Some rows of a compressed sparse matrix."""
    from scipy import sparse

    starts = stored["indptr"][rows.start : rows.stop + 1]
    held = slice(starts[0], starts[-1])
    parts = stored["data"][held], stored["indices"][held], starts - starts[0]
    matrix = sparse.csr_array(parts, shape=(rows.stop - rows.start, columns))
    # SciPy trusts the positions, and would crash on those of a damaged file.
    matrix.check_format(full_check=True)
    return matrix


@dataclass(frozen=True)
class _StoredRows:
    """X, left in its file. It holds no open file, so that it can be sent to a cluster's workers."""

    path: Path
    shape: tuple[int, int]
    dtype: Any
    is_sparse: bool

    def __getitem__(self, rows: slice) -> Any:
        with _opened(self.path) as file:
            return _stretch(file["X"], rows, self.shape[1]) if self.is_sparse else file["X"][rows]
