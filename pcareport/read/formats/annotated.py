"""AnnData: a matrix whose columns have names, and whose rows have names and metadata."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from pcareport.errors import InputError
from pcareport.read import limits
from pcareport.read.formats.arrays import NUMBER_KINDS, SlicedPart, by_rows, unmasked
from pcareport.read.formats.pandas_frames import pandas_columns
from pcareport.read.raw_table import Cells, MatrixCells, RawTable
from pcareport.support.names import unused_name


@dataclass(frozen=True)
class Annotated:
    """The parts of an AnnData that are read, under its names."""

    X: Any
    obs: Any
    var_names: Any


def is_annotated(data: Any) -> bool:
    return all(hasattr(data, part) for part in ("obs", "var_names"))


def read_annotated(data: Annotated) -> RawTable:
    if (matrix := data.X) is None:
        raise InputError("The AnnData has no X. Set it to the layer that is to be analysed.")
    matrix = by_rows(matrix)
    if matrix.dtype.kind not in NUMBER_KINDS:
        raise InputError(f"X holds {matrix.dtype} values. A PCA needs real numbers.")
    if tuple(matrix.shape) != (len(data.obs), len(data.var_names)):
        raise InputError(
            f"X has {matrix.shape[0]:,} rows and {matrix.shape[1]:,} columns, but obs describes "
            f"{len(data.obs):,} and var {len(data.var_names):,}. Save the data again."
        )
    limits.check_columns(len(data.var_names))
    obs, cells = pandas_columns(data.obs)
    labels, variables = len(obs.row_labels), list(map(str, data.var_names))
    # scanpy often names the index after a column that it keeps, and the columns are what options name.
    ids = [unused_name(name, {*variables, *obs.names[labels:]}) for name in obs.names[:labels]]
    names = [*ids, *variables, *obs.names[labels:]]
    fetch = partial(_cells, matrix, cells, labels)
    return replace(
        obs,
        names=names,
        parts=[SlicedPart(fetch, len(data.obs), len(names), data.obs.index)],
        rows=len(data.obs),
        as_written=True,
        measurements=range(labels, labels + len(variables)),
        orders={at + len(variables) * (at >= labels): levels for at, levels in obs.orders.items()},
        joined_count=len(obs.names) - labels,
    )


def _cells(matrix: Any, obs: Cells, labels: int, rows: slice) -> Cells:
    beside = [column[rows] for column in obs]
    return MatrixCells(unmasked(matrix[rows]), beside[:labels], beside[labels:])
