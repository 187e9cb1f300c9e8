"""--transpose: turning a table that has its variables in the rows."""

from collections.abc import Collection

import numpy as np
import pyarrow as pa

from pcareport.data import limits
from pcareport.data.cells.spelling import clean, is_missing, read_number, unique_names
from pcareport.data.findings import AnnotationsLeftOut
from pcareport.data.fold import Passes
from pcareport.data.infer import thresholds as th
from pcareport.data.infer.hints import hint
from pcareport.data.infer.orientation import FEATURE_NAME
from pcareport.data.raw_table import Cells, RawTable, as_text, held_table, holds_numbers, numbered_names
from pcareport.errors import InputError
from pcareport.support.arrays import Floats

# Columns that describe the features of an expression table, and are not samples.
_ANNOTATIONS = frozenset(["length", "start", "end", "chr", "entrez", "entrezid", "entrez_id"])


def transposed(raw: RawTable, passes: Passes, exclude: Collection[str]) -> tuple[RawTable, set[str]]:
    """The table turned over, in memory, and the names in `exclude` that were used up on its columns."""
    _check_size(raw.rows * len(raw.names))
    pieces = passes.fold_cells(lambda cells: [cells], _joined) or []
    if not sum(len(cells[0]) for cells in pieces):
        raise InputError("The table is empty: it has a header but no rows.")
    columns = [_whole([cells[at] for cells in pieces]) for at in range(len(raw.names))]
    names = unique_names(raw.names)
    texts = [at for at, column in enumerate(columns) if not _is_mostly_numbers(column)]
    texts = [
        at for at in texts if raw.names[at].strip() or as_text(columns[at]).null_count < len(columns[at])
    ]
    marked = raw.row_labels or hint(raw.names[0]) in ("id", "index") or FEATURE_NAME.fullmatch(raw.names[0])
    if texts and not (marked and hint(raw.names[0]) != "index"):
        label: int | None = texts[0]
    else:
        label = 0 if marked or _is_axis(columns[0]) or not raw.names[0].strip() else None
    dropped = {at for at, name in enumerate(names) if name in exclude}
    described = [
        at
        for at, name in enumerate(names)
        if at != label and (at in texts or name.lower() in _ANNOTATIONS or hint(name) == "index")
    ]
    samples = [at for at in range(len(names)) if at != label and at not in {*described, *dropped}]
    samples = [at for at in samples if raw.names[at].strip() or _is_mostly_numbers(columns[at])]
    if not samples:
        raise InputError(
            "With --transpose, the columns of the file are the samples, but none of them is numeric."
        )
    rows = len(columns[0])
    limits.check_columns(rows)
    features = numbered_names(rows) if label is None else as_text(columns[label]).fill_null("").to_pylist()
    cells: Cells
    if all(holds_numbers(columns[at]) for at in samples):
        cells = list(np.column_stack([np.asarray(columns[at], dtype=float) for at in samples]))
    else:
        flat = pa.chunked_array([as_text(columns[at]).cast(pa.large_string()) for at in samples])
        order = np.arange(len(samples) * rows).reshape(len(samples), rows).T.ravel()
        turned = flat.take(order).combine_chunks()
        cells = [turned.slice(at * len(samples), len(samples)) for at in range(rows)]
    if not raw.nameless:
        ids = pa.array([clean(raw.names[at]) or None for at in samples], pa.string())
        features, cells = ["sample", *features], [ids, *cells]
    findings = (*raw.findings, *AnnotationsLeftOut.if_any(names, described))
    row_labels = frozenset([] if raw.nameless else [0])
    table = held_table(features, cells, delimiter=raw.delimiter, row_labels=row_labels, findings=findings)
    return table, {names[at] for at in dropped}


def _check_size(cells: int) -> None:
    if cells > limits.HELD_CELLS:
        raise InputError(
            f"--transpose holds the table in memory, and its limit is {limits.HELD_CELLS:,} cells. "
            "Save fewer rows, or save the table with one sample in each row."
        )


def _joined(left: list[Cells], right: list[Cells]) -> list[Cells]:
    pieces = left + right
    _check_size(sum(len(cells) * len(cells[0]) for cells in pieces))
    return pieces


def _whole(pieces: Cells) -> pa.Array | Floats:
    if all(map(holds_numbers, pieces)):
        return np.concatenate([np.asarray(piece, dtype=float) for piece in pieces])
    return pa.concat_arrays([as_text(piece) for piece in pieces])


def _is_mostly_numbers(column: pa.Array | Floats) -> bool:
    texts = [clean(text or "") for text in as_text(column[:: len(column) // th.SAMPLE_CELLS + 1]).to_pylist()]
    filled = [text for text in texts if not is_missing(text)]
    return 2 * sum(read_number(text) is not None for text in filled) >= max(len(filled), 1)


def _is_axis(column: pa.Array | Floats) -> bool:
    """Whether the column rises or falls steadily, as wavelengths do."""
    numbers = [read_number(clean(text or "")) for text in as_text(column[: th.SAMPLE_CELLS]).to_pylist()]
    steps = np.diff([number.value for number in numbers if number])
    return len(steps) >= th.AXIS_STEPS and steps[0] != 0 and np.allclose(steps, steps[0], th.AXIS_STEP_ERROR)
