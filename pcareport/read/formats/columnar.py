"""Parquet files, and Arrow's files, streams and tables."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from pcareport.read.formats import lists
from pcareport.read.formats.streams import reading
from pcareport.read.raw_table import Cells, HeldPart, Part, Piece, RawTable, as_text, chunk_rows

# A row group of up to this many chunks is read in one go; a larger one is read a chunk at a time.
_WHOLE_GROUP_CHUNKS = 3
# Before the length of the lists is known, this many rows are safe to hold.
_LIST_ROWS = 1_000


def read_parquet(path: Path) -> RawTable:
    import pyarrow.parquet

    with reading(path), pyarrow.parquet.ParquetFile(path) as file:
        schema, metadata = file.schema_arrow, file.metadata
        sizes = [metadata.row_group(at).num_rows for at in range(metadata.num_row_groups)]
        ordered = [field.name for field in schema if getattr(field.type, "ordered", False)]
        sample = file.read_row_group(0, columns=ordered) if ordered and sizes else None
    kept = _kept_columns(schema)
    lengths = _list_lengths(schema, kept, partial(_parquet_column, path, schema))
    step = chunk_rows(lists.spread_width(lengths) + len(schema) - len(kept))
    parts: list[Part] = []
    first = rows = 0
    for at, size in enumerate(sizes, 1):
        rows += size
        if at == len(sizes) or rows + sizes[at] > step:
            parts.append(partial(_parquet_pieces, path.absolute(), range(first, at), kept, rows, step))
            first, rows = at, 0
    return lists.spread(_described(schema, kept, parts, sum(sizes), sample), lengths)


def read_feather(path: Path) -> RawTable:
    """Arrow's file or stream format. Of a stream, only the rows of the first batch are known ahead."""
    with reading(path), pa.OSFile(str(path)) as file:
        schema, count, batches = _opened(file)
        sample = pa.Table.from_batches(list(islice(batches, 1)), schema)
    kept = _kept_columns(schema)
    lengths = _list_lengths(schema, kept, partial(_feather_column, path))
    part = partial(_feather_pieces, path.absolute(), kept, chunk_rows(lists.spread_width(lengths)))
    return lists.spread(_described(schema, kept, [part], len(sample) * count, sample), lengths)


def _opened(file: pa.OSFile) -> tuple[pa.Schema, int, Iterator[pa.RecordBatch]]:
    signature = file.read(6)
    file.seek(0)
    if signature != b"ARROW1":
        stream = pa.ipc.open_stream(file)
        return stream.schema, 1, iter(stream)
    reader = pa.ipc.open_file(file)
    return reader.schema, reader.num_record_batches, map(reader.get_batch, range(reader.num_record_batches))


def read_arrow(table: pa.Table) -> RawTable:
    kept = _kept_columns(table.schema)
    lengths = _list_lengths(table.schema, kept, lambda at: table.column(at).chunks)
    part = HeldPart(table.select(kept).columns, chunk_rows(lists.spread_width(lengths)))
    return lists.spread(_described(table.schema, kept, [part], len(table), table), lengths)


def _list_lengths(schema: pa.Schema, kept: list[int], column: Callable[[int], Iterable[Any]]) -> list[int]:
    return [lists.common_length(schema.field(at).type, partial(column, at)) for at in kept]


def _parquet_column(path: Path, schema: pa.Schema, at: int) -> Iterator[Any]:
    from pyarrow.parquet import ParquetFile

    with reading(path), ParquetFile(path, pre_buffer=False, buffer_size=1 << 16) as file:
        for batch in file.iter_batches(_LIST_ROWS, columns=[schema.field(at).name]):
            yield from batch.columns


def _feather_column(path: Path, at: int) -> Iterator[Any]:
    with reading(path), pa.OSFile(str(path)) as file:
        for batch in _opened(file)[2]:
            yield batch.column(at)


def _kept_columns(schema: pa.Schema) -> list[int]:
    """All but a nameless pandas index of integers, which holds only old row positions."""
    index = re.compile(r"__(index_level_\d+|null_dask_index)__")
    unwanted = [pa.types.is_integer(field.type) and index.fullmatch(field.name) for field in schema]
    return [at for at in range(len(schema)) if not unwanted[at]]


def _described(schema: pa.Schema, kept: list[int], parts: list[Part], rows: int, sample: Any) -> RawTable:
    fields = [schema.field(at) for at in kept]
    index = (schema.pandas_metadata or {}).get("index_columns", [])
    orders = {}
    for at, field in enumerate(fields):
        if pa.types.is_dictionary(field.type):
            chunks = sample[field.name].chunks if field.type.ordered and sample is not None else []
            orders[at] = tuple(as_text(chunks[0].dictionary).drop_null().to_pylist()) if chunks else ()
    return RawTable(
        [re.sub(r"^__index_level_\d+__$", "index", field.name) for field in fields],
        parts,
        rows,
        row_labels=frozenset(at for at, field in enumerate(fields) if field.name in index),
        orders=orders,
        nested=frozenset(at for at, field in enumerate(fields) if pa.types.is_nested(field.type)),
    )


def _columns(batch: Any, kept: list[int]) -> Cells:
    columns = batch.columns
    return [columns[at] for at in kept]


def _parquet_pieces(path: Path, groups: range, kept: list[int], rows: int, step: int) -> Iterator[Piece]:
    from pyarrow.parquet import ParquetFile

    def whole() -> Cells:
        with reading(path), ParquetFile(path, pre_buffer=False) as file:
            return _columns(file.read_row_groups(groups, use_threads=False), kept)

    if rows <= _WHOLE_GROUP_CHUNKS * step:
        yield whole
        return
    with reading(path), ParquetFile(path, pre_buffer=False, buffer_size=1 << 16) as file:
        for batch in file.iter_batches(step, groups):
            yield partial(_columns, batch, kept)


def _feather_pieces(path: Path, kept: list[int], step: int) -> Iterator[Piece]:
    with reading(path), pa.OSFile(str(path)) as file:
        for batch in _opened(file)[2]:
            yield from HeldPart(_columns(batch, kept), step)()
