"""From a path to a raw table: one file by its format, or many files as one."""

import zipfile
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa

from pcareport.errors import InputError
from pcareport.options import Options
from pcareport.read.cells.spelling import unique_names
from pcareport.read.findings import SHOWN, FilesCombined
from pcareport.read.formats import arrays, columnar, h5ad, json_records, statistical, streams, text, workbooks
from pcareport.read.paths import format_by_name
from pcareport.read.raw_table import Cells, Part, Piece, RawTable

_SELF_DESCRIBING = {
    "parquet": columnar.read_parquet,
    "feather": columnar.read_feather,
    "npy": arrays.read_npy,
    "h5ad": h5ad.read_h5ad,
}
_READERS = {"workbook": workbooks.read_workbook, "json": json_records.read_json, "text": text.read_text}
_SIGNATURES = {
    b"PAR1": "parquet",
    b"ARROW1": "feather",
    b"\xff\xff\xff\xff": "feather",
    b"\xd0\xcf\x11\xe0": "workbook",
    b"\x93NUMPY": "npy",
    b"\x89HDF": "h5ad",
}
_PICTURES = (b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"GIF8")
_OTHER_DATA = (b"SQLite format", b"RDX")
_MARKUP = (b"<?xml", b"<!doctype", b"<html", b"<table")


def read_file(path: Path, options: Options, expected: Collection[str] = ()) -> RawTable:
    """`expected` holds names that the table should have, which settles where its header is."""
    kind = _format(path)
    if options.sheet is not None and kind != "workbook":
        raise InputError(f"{path.name!r} is not a workbook, so it has no sheets. Leave out --sheet.")
    if kind in _SELF_DESCRIBING:
        return _SELF_DESCRIBING[kind](path)
    return _READERS.get(kind, statistical.read_labelled)(path, options, expected)


def _format(path: Path) -> str:
    """By content first: exports named .xls are often plain text."""
    with streams.reading(path), path.open("rb") as file:
        start = file.read(16)
        if start.startswith(b"PK\x03\x04"):
            with zipfile.ZipFile(file) as archive:
                if {"[Content_Types].xml", "content.xml"} & set(archive.namelist()):
                    return "workbook"
    for signature, kind in _SIGNATURES.items():
        if start.startswith(signature):
            return kind
    with streams.decompressed(path) as stream:
        start = stream.read(256).removeprefix(b"\xef\xbb\xbf").lstrip()
    if not start and path.stat().st_size < 256:
        raise InputError("The file is empty: it has no rows. Check that it was saved completely.")
    if start.startswith(_PICTURES + _OTHER_DATA) or start.lower().startswith(_MARKUP):
        raise InputError(f"{path.name!r} is not a table in a known format. Save it as CSV, Excel or Parquet.")
    if start.startswith((*_SIGNATURES, b"PK\x03\x04")):
        raise InputError(f"{path.name!r} is a compressed copy of a binary file. Unpack it first.")
    if b"".join(start.split()).startswith((b'{"', b"[{", b"[[")):
        return "json"
    named = format_by_name(path)
    return named if named and named != "workbook" else "text"


def read_files(paths: list[Path], options: Options, expected: Collection[str]) -> RawTable:
    """Files with the same columns, in any order, as one table. Folders named key=value add columns."""
    first = read_file(paths[0], options, expected)
    if len(paths) == 1:
        return first
    names = unique_names(first.names)
    folders = [dict(part.split("=", 1) for part in path.parent.parts if "=" in part) for path in paths]
    varying = [key for key in folders[0] if len({folder.get(key) for folder in folders}) > 1]
    keys = [key for key in varying if key not in names]
    parts: list[Part] = []
    rows = 0
    for at, (path, folder) in enumerate(zip(paths, folders, strict=True)):
        table = read_file(path, options, expected or names) if at else first
        own = {name: position for position, name in enumerate(unique_names(table.names))}
        if odd := own.keys() ^ set(names):
            raise InputError(
                f"{paths[0].name!r} and {path.name!r} differ in their columns: only one has {min(odd)!r}. "
                "Name one file, or a pattern that matches only the parts of one table."
            )
        values = [unquote(folder.get(key, "")).replace("__HIVE_DEFAULT_PARTITION__", "") for key in keys]
        order = [own[name] for name in names]
        parts += [partial(_aligned_pieces, part, order, values) for part in table.parts]
        rows += table.rows
    # With a file for each person, the files' names are theirs.
    files = [] if options.anonymous else [path.name for path in paths[:SHOWN]]
    found = FilesCombined(len(paths), files)
    joined = first.joined_count + len(keys) if first.measurements else 0
    return replace(
        first,
        names=first.names + keys,
        parts=parts,
        rows=rows,
        joined_count=joined,
        findings=(found, *first.findings),
    )


def _aligned_pieces(part: Part, order: list[int], constants: list[str]) -> Iterator[Piece]:
    def aligned(piece: Piece) -> Cells:
        cells = piece()
        return [cells[at] for at in order] + [pa.repeat(value, len(cells[0])) for value in constants]

    return (partial(aligned, piece) for piece in part())
