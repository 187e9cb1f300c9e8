"""Tables with their variables in the rows: noticing them, and turning them."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pyarrow as pa

from pcareport.data import limits
from pcareport.data.cells.spelling import clean, is_missing, read_number, unique_names
from pcareport.data.decisions import SHOWN
from pcareport.data.fold import Passes
from pcareport.data.infer.hints import hint, names_subjects
from pcareport.data.raw_table import Cells, RawTable, as_text, held_table, holds_numbers, numbered_names
from pcareport.errors import InputError
from pcareport.support.arrays import Floats
from pcareport.support.finding import Finding

_FEATURE_NAME = re.compile(
    r"#?(ensembl\W?_?)?(gene|probe(\W?_?set)?|id_ref|feature|transcript|otu|asv|taxon|taxa|protein|peptide|metabolite|"
    r"entrez|mirna|snp|cpg|variable|parameter|analyte|attribute|wave ?(length|number))s?"
    r"[\W_]*(id|name|symbol|nm|cm-1)?\)?",
    re.IGNORECASE,
)
_FEATURE_ID = re.compile(
    r"ENS[A-Z]*[GTP]\d{6}|\d+_(\w_)?at$|ILMN_|cg\d{8}|[NX][MR]_\d|AT\dG\d|FBgn|hsa-|(gene|otu|asv|probe|feature)\W?_?\d",
    re.IGNORECASE,
)
_REPEAT = re.compile(
    r"(q|v|x|var|item|question|test|exam|quiz|score|trial|visit|day|week|month|year|judge|rater|sensor)[\W_]*\d",
    re.IGNORECASE,
)
# Columns that describe the features of an expression table, and are not samples.
_ANNOTATIONS = frozenset(["length", "start", "end", "chr", "entrez", "entrezid", "entrez_id"])


def seems_transposed(
    id_name: str, ids: Collection[str], names: list[str], head: Floats, rows: int, *, named_only: bool
) -> bool:
    """`names` and `head` describe the active columns. With `named_only`, the numbers alone prove nothing."""
    named = bool(_FEATURE_NAME.fullmatch(id_name)) or 2 * sum(
        bool(_FEATURE_ID.match(id_)) for id_ in ids
    ) > len(ids)
    if not named and (named_only or _says_otherwise(id_name, names)):
        return False
    stems = Counter(re.sub(r"\d+", "", name) for name in names if re.search(r"\d", name))
    numbered = stems.total() >= 0.8 * len(names) and 2 * len(stems) <= len(names)
    complete = head[~np.isnan(head).any(axis=1), :200]
    if len(complete) < 3 or len(names) < 3:
        return named and numbered
    # Samples of one kind agree on which features are large; different measurements seldom share a scale.
    ranks = complete.argsort(axis=0).argsort(axis=0)
    agreement = float(np.median(np.asarray(np.corrcoef(ranks.T))[np.triu_indices(ranks.shape[1], 1)]))
    row_levels = np.median(complete, axis=1)
    alike = np.median(complete, axis=0).std() < 0.5 * row_levels.std()
    if named:
        return numbered or bool(alike and agreement > 0.5)
    if rows < len(names):
        return bool(agreement > 0.9 and row_levels.min() > 0 and row_levels.max() > 20 * row_levels.min())
    return bool(numbered and alike and agreement > 0.8 and rows >= max(100, 10 * len(names)))


def _says_otherwise(id_name: str, names: list[str]) -> bool:
    """Repeated measures agree as closely as samples do, so only their names tell them apart."""
    return names_subjects(id_name) or 2 * sum(bool(_REPEAT.match(name)) for name in names) > len(names)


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
    marked = raw.row_labels or hint(raw.names[0]) in ("id", "index") or _FEATURE_NAME.fullmatch(raw.names[0])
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
        turned = flat.take(
            np.arange(len(samples) * rows).reshape(len(samples), rows).T.ravel()
        ).combine_chunks()
        cells = [turned.slice(at * len(samples), len(samples)) for at in range(rows)]
    findings = list(raw.findings)
    if described:
        evidence = {"columns": [names[at] for at in described[:SHOWN]], "count": len(described)}
        findings.append(Finding("annotations_left_out", "info", evidence))
    table = held_table(features, cells, delimiter=raw.delimiter, findings=tuple(findings))
    if not raw.nameless:
        ids = pa.array([clean(raw.names[at]) or None for at in samples], pa.string())
        table = replace(table, row_labels=frozenset([0]), names=["sample", *features])
        table = replace(table, parts=held_table(table.names, [ids, *cells]).parts)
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
    texts = [clean(text or "") for text in as_text(column[:: len(column) // 50 + 1]).to_pylist()]
    filled = [text for text in texts if not is_missing(text)]
    return 2 * sum(read_number(text) is not None for text in filled) >= max(len(filled), 1)


def _is_axis(column: pa.Array | Floats) -> bool:
    """Whether the column rises or falls steadily, as wavelengths do."""
    numbers = [read_number(clean(text or "")) for text in as_text(column[:50]).to_pylist()]
    steps = np.diff([number.value for number in numbers if number])
    return len(steps) >= 5 and steps[0] != 0 and bool(np.allclose(steps, steps[0], rtol=0.2))
