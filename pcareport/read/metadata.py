"""--metadata: more columns from a second table, joined by id."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pcareport.errors import InputError
from pcareport.options import Options
from pcareport.read import limits
from pcareport.read import thresholds as th
from pcareport.read.cells.decoder import cleaned
from pcareport.read.cells.spelling import read_number, unique_names
from pcareport.read.findings import SHOWN, MetadataJoined, MetadataRepeated, MetadataUnmatched, MetadataUnused
from pcareport.read.fold import Passes
from pcareport.read.formats.dispatch import read_files
from pcareport.read.hints import hint
from pcareport.read.paths import data_files
from pcareport.read.raw_table import Cells, RawTable, as_text, followed_by
from pcareport.support.arrays import Mask
from pcareport.support.finding import Finding


def _spelt(column: Any, as_r: bool) -> pa.Array:
    """R's `make.names` turns 01-a into X01.a whenever ids have been column names."""
    ids = cleaned(as_text(column))
    if not as_r:
        return ids
    ids = pc.replace_substring_regex(ids, r"^([^\pL.]|\.\d)", r"X\1")
    return pc.replace_substring_regex(ids, r"[^\pL\pN._]", ".")


def _join(key: int, ids: pa.Array, as_r: bool, columns: list[pa.Array], cells: Cells) -> Cells:
    rows = pc.index_in(_spelt(cells[key], as_r), _spelt(ids, as_r), skip_nulls=True)
    return followed_by(cells, [column.take(rows) for column in columns])


@dataclass(frozen=True)
class _Match:
    """How one column of the data meets one column of the metadata."""

    used: Mask
    unmatched: int
    examples: list[str]


def _matches(pairs: list[tuple[int, int, bool]], columns: list[pa.Array], cells: Cells) -> list[_Match]:
    matches = []
    texts = {(key, as_r): _spelt(cells[key], as_r).drop_null() for key, _, as_r in pairs}
    for key, other, as_r in pairs:
        ids, theirs = texts[key, as_r], _spelt(columns[other], True) if as_r else columns[other]
        lost = texts[key, False].filter(pc.invert(pc.is_in(ids, theirs)))
        used = pc.is_in(theirs, ids, skip_nulls=True).to_numpy(zero_copy_only=False)
        matches.append(_Match(used, len(lost), lost.unique()[:SHOWN].to_pylist()))
    return matches


def _merge_matches(left: list[_Match], right: list[_Match]) -> list[_Match]:
    return [
        _Match(a.used | b.used, a.unmatched + b.unmatched, [*dict.fromkeys(a.examples + b.examples)][:SHOWN])
        for a, b in zip(left, right, strict=True)
    ]


def _candidates(raw: RawTable, names: list[str], shared: set[str]) -> list[int]:
    likely = [at for at, name in enumerate(names) if at in raw.row_labels or hint(name) in ("id", "entity")]
    in_both = [at for at, name in enumerate(names) if name in shared]
    return list(dict.fromkeys([*likely, 0, *in_both, 1 % len(names)]))


def join_metadata(raw: RawTable, passes: Passes, path: Path, options: Options) -> RawTable:
    """The table with the metadata's columns after its own."""
    meta = read_files(data_files(path), Options(), ())
    if meta.rows * len(meta.names) > limits.HELD_CELLS:
        raise InputError(f"--metadata is held in memory, and its limit is {limits.HELD_CELLS:,} cells.")
    pieces = [piece() for part in meta.parts for piece in part()]
    if not pieces:
        raise InputError(f"The metadata {path.name!r} is empty: it has a header but no rows.")
    columns = [cleaned(pa.concat_arrays(list(map(as_text, parts)))) for parts in zip(*pieces, strict=True)]
    names, meta_names = unique_names(raw.names), unique_names(meta.names)
    shared = set(names) & set(meta_names)
    keys = [names.index(options.id)] if options.id in names else _candidates(raw, names, shared)
    others = list(dict.fromkeys([*_candidates(meta, meta_names, shared), *range(len(meta_names))]))

    def may_join(key: int, other: int) -> bool:
        """Integers match by chance, so they must be called ids, or be called the same."""
        ids = columns[other].drop_null()
        if 2 * len(ids.unique()) <= len(ids):
            return False
        if not all(read_number(text) for text in ids[: th.SAMPLE_CELLS].to_pylist()):
            return True
        if hint(meta.names[other].strip() or "index") == "index":
            # R's row names stay with their rows. An index of pandas, which starts at 0, is often reset.
            return not (raw.names[key].strip() or meta.names[other].strip() or "0" in ids.to_pylist())
        same = names[key].casefold() == meta_names[other].casefold()
        is_id = hint(names[key]) in ("id", "entity") or names[key] == options.id
        return same or (is_id and hint(meta_names[other]) in ("id", "entity"))

    def may_respell(other: int) -> bool:
        ids = columns[other]
        return other in others[:2] and len(_spelt(ids, True).unique()) == len(ids.unique())

    plain = [pair for pair in product(keys[: th.JOIN_KEYS], others[: th.METADATA_KEYS]) if may_join(*pair)]
    # Of matches that are as good, the first wins: named ids before R's row numbers, and those before
    # respelling.
    plain.sort(key=lambda pair: not meta.names[pair[1]].strip())
    pairs = [(*pair, False) for pair in plain] + [(*pair, True) for pair in plain if may_respell(pair[1])]
    matches = passes.fold_cells(partial(_matches, pairs, columns), _merge_matches) or []
    best = max(range(len(matches)), key=lambda at: int(matches[at].used.sum()), default=None)
    if best is None or not matches[best].used.any():
        shown = ""
        if matches and matches[0].examples and not options.anonymous:
            theirs = columns[pairs[0][1]].drop_null()[:3].to_pylist()
            shown = (
                f"The data has {', '.join(matches[0].examples[:3])}, and the metadata {', '.join(theirs)}. "
            )
        raise InputError(
            f"No column of {path.name!r} holds the ids of the data, and rows are never joined by "
            f"position. {shown}"
            "Give both tables an id column of the same name, and name it with --id. "
            "If the ids are the data's column names, add --transpose."
        )
    (key, other, as_r), match = pairs[best], matches[best]
    findings = _findings(
        MetadataJoined(path.name, names[key], as_r), columns, other, match, options.anonymous
    )
    kept = [at for at, name in enumerate(meta.names) if at != other and name.strip()]
    start = len(raw.names)
    return replace(
        raw,
        names=raw.names + [meta.names[at] for at in kept],
        row_labels=raw.row_labels | {key},
        orders=raw.orders
        | {start + at: meta.orders[old] for at, old in enumerate(kept) if old in meta.orders},
        findings=(*raw.findings, *findings),
        join=partial(_join, key, columns[other], as_r, [columns[at] for at in kept]),
        joined_count=raw.joined_count + len(kept),
    )


def _findings(
    joined: MetadataJoined, columns: list[pa.Array], other: int, match: _Match, anonymous: bool
) -> list[Finding]:
    ids = columns[other].to_pylist()
    if repeated := {id_ for id_, count in Counter(ids).items() if count > 1 and id_ is not None}:
        rows = set(zip(*(column.to_pylist() for column in columns), strict=True))
        versions = Counter(row[other] for row in rows)
        in_data = {ids[at] for at in np.flatnonzero(match.used)}
        if clashing := sorted(id_ for id_ in repeated & in_data if versions[id_] > 1):
            named = "" if anonymous else ": " + ", ".join(map(repr, clashing[:8]))
            raise InputError(
                f"{joined.file!r} has duplicate ids whose rows disagree{named}. Keep one row for each id."
            )
    unused = sorted({id_ for id_, used in zip(ids, match.used, strict=True) if id_ is not None and not used})
    found: list[Finding] = [joined]
    for kind, count, examples in (
        (MetadataUnmatched, match.unmatched, match.examples),
        (MetadataUnused, len(unused), unused),
        (MetadataRepeated, len(repeated), sorted(repeated)),
    ):
        if count:
            found.append(kind(count, [] if anonymous else examples[:SHOWN]))
    return found
