"""Tables that are already in memory: pandas, Polars, Arrow, NumPy, SciPy and AnnData."""

import sys
from typing import Any

import numpy as np
import pyarrow as pa

from pcareport.errors import InputError
from pcareport.read.formats.annotated import is_annotated, read_annotated
from pcareport.read.formats.arrays import is_sparse, read_array
from pcareport.read.formats.columnar import read_arrow
from pcareport.read.formats.pandas_frames import read_pandas_with_lists
from pcareport.read.raw_table import RawTable


def read_frame(data: Any) -> RawTable:
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(data, pandas.DataFrame):
        return read_pandas_with_lists(data)
    if isinstance(data, np.ndarray) or is_sparse(data):
        return read_array(data)
    if is_annotated(data):
        return read_annotated(data)
    if type(data).__name__ == "LazyFrame":
        data = data.collect()
    if hasattr(data, "__arrow_c_stream__") or hasattr(data, "__arrow_c_array__"):
        try:
            return read_arrow(pa.table(data))
        except (pa.ArrowException, ValueError, TypeError):
            pass
    raise InputError(
        f"A {type(data).__name__} is not a table. "
        "Pass a path, a pandas, Polars, Arrow or Dask table, a NumPy array, a sparse matrix or an AnnData."
    )
