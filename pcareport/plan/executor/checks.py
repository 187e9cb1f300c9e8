"""The checks: each tells the user something about the table or how it was read, and changes nothing."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from pcareport.errors import InputError
from pcareport.plan import findings
from pcareport.plan import thresholds as th
from pcareport.plan.chunks import Chunker
from pcareport.plan.detectors.long_table import seems_long
from pcareport.plan.executor.duplicates import Fingerprints
from pcareport.plan.executor.state import Selected
from pcareport.plan.request import Request
from pcareport.read.cells.block import Block
from pcareport.read.cells.notation import ambiguous_mark
from pcareport.read.cells.spelling import is_name
from pcareport.read.findings import SHOWN
from pcareport.read.layout.orientation import seems_transposed
from pcareport.support.finding import Finding
from pcareport.support.reasons import Reason


def columns_set_aside(request: Request, state: Selected) -> Iterator[Finding]:
    """The columns that someone might have expected among the variables."""
    if request.stated.only:
        return
    names, roles, numeric = request.names, state.roles, state.cleaned.profile.is_numeric

    def because(*reasons: Reason) -> list[int]:
        return [at for at in roles.because(*reasons) if request.stated.entry(at).role is None]

    sparse = [at for at in because(Reason.SPARSE) if numeric[at]]
    grouping = [at for at in because(Reason.FIRST_CATEGORY) if state.holds(at) is Reason.CODES]
    coded = [at for at in sorted(because(Reason.CODES) + grouping) if request.hints[at] is None]
    labels = [
        at for at in because(Reason.IDENTIFIERS, Reason.UNITS, Reason.DATES, Reason.YEARS) if numeric[at]
    ]
    yield from findings.MostlyEmptyColumns.if_any(names, sparse)
    yield from findings.UnreadableColumns.if_any(names, because(Reason.UNREADABLE))
    yield from findings.CodedColumns.if_any(names, coded)
    yield from findings.NumbersSetAside.if_any(names, [at for at in labels if roles.roles[at] == "ignored"])


def notation(request: Request, state: Selected) -> Iterator[Finding]:
    """The decimal commas, thousands and units of the columns in use. An unsettled mark there is refused."""
    names, marks, numeric = (
        request.names,
        state.cleaned.marks,
        {*state.roles.numeric(), *state.roles.having("weight"), *request.divisors.values()},
    )
    if unsettled := numeric.union(() if request.every_row else request.constants) & marks.ambiguous.keys():
        at = min(unsettled)
        raise ambiguous_mark(names[at], marks.ambiguous[at], by_model=at in request.fitted)
    yield from findings.DecimalComma.if_any(names, sorted(numeric.intersection(marks.decimal_commas)))
    for mark in ",.":
        grouped = [at for at, found in marks.thousands.items() if found == mark and at in numeric]
        yield from findings.ThousandsSeparator.if_any(names, grouped, mark=mark)
    yield from findings.UnitsInCells.if_any(names, sorted(numeric & state.cleaned.units_found.keys()))


def remarks(request: Request, state: Selected) -> Iterator[Finding]:
    """The limits and flags that were read as numbers."""
    used = {at: own for at in state.roles.numeric() if (own := state.cleaned.remarks.get(at))}
    below, unstated, above = (
        sum(getattr(own, kind) for own in used.values()) for kind in ("below", "unstated", "above")
    )
    limited = [at for at, own in used.items() if own.below or own.above]
    yield from findings.LimitsSubstituted.if_any(
        request.names, limited, below=below, unstated=unstated, above=above
    )
    flagged = [at for at, own in used.items() if own.flags]
    flags = sum((Counter(own.flags) for own in used.values()), Counter[str]())
    yield from findings.FlaggedValues.if_any(
        request.names, flagged, cells=flags.total(), flags=sorted(flags)[:SHOWN]
    )


def long_table(request: Request, state: Selected) -> Iterator[Finding]:
    if not request.stated.only and (found := seems_long(state.resolved.evidence, sure=True)):
        yield found


@dataclass(frozen=True)
class Unparsed:
    """Text found in numeric columns."""

    cells: list[tuple[int, int, str]]
    """Row, column and text."""
    wordy_rows: list[int]
    """Rows with names where the numbers belong, as a header has."""

    @classmethod
    def of(cls, columns: list[int], block: Block) -> "Unparsed":
        among = np.flatnonzero(np.isin(block.worded, columns))
        words = block.words[:, among]
        found = block.is_word[words]
        rows, positions = (at[:SHOWN] for at in np.nonzero(found))
        numbers, places = block.rows[rows].tolist(), block.worded[among[positions]].tolist()
        texts = [text[:40] for text in block.vocabulary.take(words[rows, positions]).to_pylist()]
        counts = found.sum(axis=1)
        unlabelled = block.is_word[block.words].sum(axis=1) == counts
        suspects = np.flatnonzero((counts == len(columns)) | (unlabelled & (counts > 1)))
        wordy = [
            int(block.rows[row])
            for row in suspects[:SHOWN]
            if np.isnan(block.numbers[row]).all()
            and _are_names(block.vocabulary.take(words[row][found[row]]).to_pylist())
        ]
        return cls(list(zip(numbers, places, texts, strict=True)), wordy)

    def merge(self, other: "Unparsed") -> "Unparsed":
        return Unparsed((self.cells + other.cells)[:SHOWN], (self.wordy_rows + other.wordy_rows)[:SHOWN])


def _are_names(texts: list[str]) -> bool:
    """As opposed to a failed sample's row of "n.d." or "<0.5"."""
    return len(set(texts)) > 1 and all(text[0].isalpha() and is_name(text) for text in texts)


def unparsed_cells(request: Request, state: Selected) -> Iterator[Finding]:
    """Text in numeric columns. A whole row of names is refused."""
    names, numeric, words = request.names, state.roles.numeric(), state.cleaned.profile.words
    count = int(words[numeric].sum())
    if not count or not (found := state.cleaned.blocks.fold(partial(Unparsed.of, numeric), Unparsed.merge)):
        return
    if found.wordy_rows and not request.every_row:
        raise InputError(
            f"Data row {found.wordy_rows[0]:,} has names where the numbers belong. If a second table "
            "starts there, save each table by itself. If that row is the header, name its line with "
            "--header. If the variables are in the rows, add --transpose."
        )
    cells = request.examples([findings.UnparsedCell(row, names[at], text) for row, at, text in found.cells])
    yield findings.UnparsedCells(cells, count, [names[at] for at in numeric if words[at]][:SHOWN])


def constant_columns(request: Request, state: Selected) -> Iterator[Finding]:
    constant = state.roles.because(Reason.CONSTANT, Reason.CONSTANT_IN_ROWS_USED)
    numeric = [at for at in constant if state.used.numbers[at]]
    yield from findings.ConstantColumns.if_any(request.names, numeric)


def orientation(request: Request, state: Selected) -> Iterator[Finding]:
    """Whether the variables seem to be in the rows."""
    used, active, id_ = state.used, state.roles.having("active"), state.roles.one("id")
    if state.chunker.indicated or len(state.resolved.plan.table.row_names or ()) > 1:
        return
    # A first column of wavelengths passes for a measurement.
    label = active.pop(0) if id_ is None and active[0] == 0 else id_
    if label is None or request.options.transpose:
        return
    ids, names = list(used.tally.of(label)), [request.names[at] for at in active]
    named_only = id_ is None or state.holds(label) is Reason.ROW_NUMBERS
    head = used.head[:, active]
    if request.raw.labelled or seems_transposed(
        request.names[label], ids, names, head, used.rows, named_only=named_only
    ):
        yield findings.SuspectedTransposed(used.rows, len(active))


def duplicate_rows(request: Request, state: Selected) -> Iterator[Finding]:
    """Rows that agree in every variable. The search stops early, so a huge file is not read once more."""
    if state.chunker.indicated:  # Rows of categories agree all the time.
        return
    summarise = partial(Chunker(state.chunker.inputs, rows=state.chunker.rows).then, Fingerprints.of)
    seen, most = None, min(th.DUPLICATE_ROWS, th.DUPLICATE_CELLS // len(state.chunker.inputs))
    for part in state.cleaned.blocks.summaries(summarise, Fingerprints.merge, "Reading the data"):
        if part is not None:
            seen = seen.merge(part) if seen else part
            if len(seen.rows) >= most:
                break
    assert seen is not None, "there are rows in use"
    seen = seen.first(most)
    later, earlier = seen.repeats()
    if len(later):
        pairs = list(map(findings.RepeatedRow, later[:SHOWN].tolist(), earlier[:SHOWN].tolist()))
        searched = len(seen.rows) if len(seen.rows) < state.used.rows else None
        yield findings.DuplicateRows(len(later), request.examples(pairs), searched)
