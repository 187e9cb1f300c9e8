"""CSV files that a spreadsheet opens without running anything in them."""

import codecs
import shutil
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import pandas as pd
import pyarrow as pa
from pyarrow import compute, csv

_FORMULA = r"^(\s*[=+\-@＝＋－＠]|[\t\r])"
_NUMBER = r"^[+-]?[0-9]+(\.[0-9]+)?$"


def save_csv(frames: Iterable[pd.DataFrame], path: Path) -> None:
    """Excel needs a byte-order mark to read UTF-8. Some programs trip on one, so plain ASCII gets none."""
    with TemporaryFile(dir=path.parent) as body, path.open("wb") as file:
        write_csv(frames, body)
        body.seek(0)
        if not all(block.isascii() for block in iter(partial(body.read, 1 << 20), b"")):
            file.write(codecs.BOM_UTF8)
        body.seek(0)
        shutil.copyfileobj(body, file)


def write_csv(frames: Iterable[pd.DataFrame], file: IO[bytes]) -> None:
    """The parts of one table, under one header."""
    for index, frame in enumerate(frames):
        # Not "str", which under pandas 2 spells a gap as "nan" or "None".
        columns = [
            cells if cells.dtype.kind in "biuf" else cells.astype("string") for _, cells in frame.items()
        ]
        names = _escape_formulas(pa.array(list(map(str, frame.columns)))).to_pylist()
        table = pa.table([_escape_formulas(pa.array(cells)) for cells in columns], names)
        csv.write_csv(table, file, csv.WriteOptions(include_header=not index))


def _escape_formulas(column: pa.Array) -> pa.Array:
    """An apostrophe makes a spreadsheet take a cell as text."""
    if not (pa.types.is_string(column.type) or pa.types.is_large_string(column.type)):
        return column
    quoted = compute.replace_substring_regex(column, _FORMULA, r"'\1", max_replacements=1)
    return compute.if_else(compute.match_substring_regex(column, _NUMBER), column, quoted)
