"""The steps from a raw table to a Source: spell the cells, resolve the plan, and carry it out.

A step takes the Request and a state, changes neither, and returns the next state with its findings. A check
only yields findings, or refuses the table.
"""

import hashlib
from collections.abc import Callable, Iterable

from pcareport.plan.cells import ordered, spelling, wording
from pcareport.plan.cells.cleaned import Cleaned, Outcome
from pcareport.plan.chunks import ChunkedSource
from pcareport.plan.differences import differenced
from pcareport.plan.executor import anonymity, categories, checks, labels, matrix, selection, weights
from pcareport.plan.executor.description import describe_table
from pcareport.plan.executor.state import Selected
from pcareport.plan.request import Request
from pcareport.plan.resolver import resolve
from pcareport.plan.source import Matrix, Source, T
from pcareport.read.fold import Passes
from pcareport.support.finding import Finding

Step = Callable[[Request, T], Outcome[T]]


def check(function: Callable[[Request, Selected], Iterable[Finding] | None]) -> Step[Selected]:
    return lambda request, state: (state, list(function(request, state) or ()))


SPELLING: list[Step[Cleaned]] = [
    ordered.score_in_order,
    wording.read_anchors,
    ordered.score_numbered,
    wording.read_tick_boxes,
    spelling.read_units,
    wording.keep_third_answers,
    wording.read_qualifiers,
    wording.score_answers,
    spelling.settle_marks,
]
_CELL_CHECKS = [check(checks.notation), check(checks.remarks), check(checks.unparsed_cells)]
_LABELS = [
    labels.find_categories,
    labels.anonymise_categories,
    labels.attach_supplementary,
    labels.attach_names,
    check(selection.transformed_columns),
    check(checks.duplicate_rows),
]
TO_FIT: list[Step[Selected]] = [
    check(categories.require_readable),
    anonymity.count_people,
    check(checks.columns_set_aside),
    *_CELL_CHECKS,
    check(selection.require_rows),
    selection.drop_constant_columns,
    check(selection.require_range),
    check(selection.require_variables),
    # Variables come before rows where they can, so that gaps in a column that is left out cost no row.
    selection.keep_top_variables,
    check(weights.require_weights),
    selection.drop_rows,
    weights.attach_weights,
    selection.drop_constant_columns,
    categories.settle_levels,
    check(selection.require_variables),
    selection.fix_variables,
    check(selection.require_size),
    check(checks.constant_columns),
    *_LABELS,
    check(checks.orientation),
    check(checks.long_table),
]
TO_COMPARE_WITH_BASELINE: list[Step[Selected]] = [
    check(categories.require_readable),
    *_CELL_CHECKS,
    check(selection.require_rows),
    check(selection.require_range),
    check(weights.require_weights),
    selection.drop_rows,
    weights.attach_weights,
    check(selection.require_size),
    categories.use_saved_levels,
    selection.use_saved_variables,
    anonymity.count_people,
    check(anonymity.require_public_levels),
    *_LABELS,
]
TO_SCORE: list[Step[Selected]] = [
    selection.drop_supplementary_columns,
    *_CELL_CHECKS,
    categories.use_saved_levels,
    selection.use_saved_variables,
    labels.attach_names,
    check(selection.transformed_columns),
]


def build_source(
    request: Request, passes: Passes, name: str, file: str | None, sha256: Callable[[], str] | None
) -> Source | Matrix:
    """Without `sha256`, the cells themselves are hashed."""
    first = spelling.first_pass(request, passes, digest=sha256 is None)
    cells = (request.names, first.profile.digests)
    digest = sha256 or (lambda: hashlib.sha256(repr(cells).encode()).hexdigest())
    spelt, earlier = _run(SPELLING, request, first)
    if found := matrix.read_matrix(request, spelt, name, file, digest):
        return found
    resolved = resolve(request, spelt)
    steps = TO_SCORE if request.every_row else TO_COMPARE_WITH_BASELINE if request.recipe else TO_FIT
    selected, later = _run(steps, request, selection.as_planned(request, resolved))
    findings = (*request.raw.findings, *earlier, *resolved.findings, *later)
    table = describe_table(request, selected, name, file, digest(), findings)
    source = ChunkedSource(table, selected.cleaned.blocks, selected.chunker)
    if selected.chunker.transform.differences:
        return differenced(source, every_row=request.every_row, fitting=request.recipe is None)
    return source


def _run(steps: list[Step[T]], request: Request, state: T) -> Outcome[T]:
    findings: list[Finding] = []
    for step in steps:
        state, found = step(request, state)
        findings += found
    return state, findings
