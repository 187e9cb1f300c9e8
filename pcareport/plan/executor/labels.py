"""The steps for the columns that label rows: the categories, the group among them, and the ids."""

import hashlib
from dataclasses import replace

import numpy as np

from pcareport import rules
from pcareport.plan import findings
from pcareport.plan.cells.cleaned import Outcome
from pcareport.plan.cells.subset import row_names
from pcareport.plan.executor.anonymity import counted_by, headcounts
from pcareport.plan.executor.categories import levels_of
from pcareport.plan.executor.selection import rescalings
from pcareport.plan.executor.state import Selected
from pcareport.plan.request import Request
from pcareport.plan.rescaling import Rescaler
from pcareport.read.cells.levels import anonymous_levels, similar_levels
from pcareport.read.profile import KEPT_LABELS
from pcareport.support.finding import Finding
from pcareport.support.reasons import Reason


def find_categories(request: Request, state: Selected) -> Outcome[Selected]:
    """List each category's levels in the rows used, and ignore one that has fewer than two."""
    levels, found = {}, list[Finding]()
    others = state.roles.categorical - state.chunker.indicated.keys()
    for at in sorted(others):
        own = levels_of(request, state, at)
        if len(own.names) >= 2:
            levels[at] = own
        elif request.stated.entry(at).role == "group":
            found.append(findings.SingleGroup(request.names[at]))
        if similar := similar_levels(own.names):
            found.append(findings.SimilarLabels(request.names[at], request.examples(similar), len(similar)))
    roles = state.roles.ignoring(others - levels.keys(), Reason.SINGLE_LABEL)
    chunker = replace(state.chunker, categories=levels)
    return replace(state, roles=roles, levels=levels, chunker=chunker), found


def anonymise_categories(request: Request, state: Selected) -> Outcome[Selected]:
    """No rule can tell patients from treatments, so only a column named by the user keeps its labels."""
    if not request.options.anonymous:
        return state, []
    named = set(
        state.roles.because(Reason.NAMED_IN_GROUP, Reason.NAMED_IN_SUPPLEMENTARY, Reason.NAMED_IN_PLAN)
    )
    secret = hashlib.sha256(np.nan_to_num(state.used.head).tobytes()).digest()
    shown, found = {}, list[Finding]()
    fewest, unit = rules.FEWEST_ANONYMOUS_ROWS, counted_by(request, state)
    for at, heads in headcounts(state, state.levels).items():
        levels = state.levels[at]
        rare = set(heads.rare(levels))
        secret_of = None if at in named else secret
        safe = anonymous_levels(
            levels, heads.rows, rare, heads.enough(levels, rare), secret_of, request.language
        )
        if len(safe.names) < 2:
            continue
        shown[at] = safe
        if rare:
            pool = safe.names[-1] if len(safe.positions) == len(levels.positions) else None
            found.append(findings.RareLevelsHidden(request.names[at], len(rare), fewest, pool, unit))
    found += findings.LabelsMasked.if_any(request.names, sorted(shown.keys() - named))
    roles = state.roles.ignoring(state.levels.keys() - shown.keys(), Reason.TOO_RARE_FOR_ANONYMITY)
    return replace(state, roles=roles, chunker=replace(state.chunker, categories=shown)), found


def attach_supplementary(request: Request, state: Selected) -> Outcome[Selected]:
    roles, shown = state.roles, state.chunker.categories
    numbers = [at for at in roles.having("supplementary") if at not in shown]
    scales = Rescaler(rescalings(request, state, numbers), [request.names[at] for at in numbers])
    group_first = dict(sorted(shown.items(), key=lambda item: roles.roles[item[0]] != "group"))
    chunker = replace(state.chunker, numbers=numbers, number_scales=scales, categories=group_first)
    return replace(state, chunker=chunker), []


def attach_names(request: Request, state: Selected) -> Outcome[Selected]:
    """Give the chunks the rows' names, unless the run is anonymous, and point out ids that repeat."""
    names, found = row_names(state.resolved.evidence), []
    if len(names.columns) == 1 and state.holds(at := names.columns[0]) not in (Reason.DATES, Reason.YEARS):
        ids = state.facts.labels(at, state.used)
        repeated = [label for label, count in ids.items() if count > 1]
        # Ids longer than a float can hold would look alike when they are not.
        if repeated and not state.used.high[at] > 2**53:
            examples = request.examples(repeated)
            found = [
                findings.DuplicateIds(request.names[at], examples, len(repeated), len(ids) < KEPT_LABELS)
            ]
    return state if request.options.anonymous else replace(
        state, chunker=replace(state.chunker, names=names)
    ), found
