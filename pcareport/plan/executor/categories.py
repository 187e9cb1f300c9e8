"""The steps that settle the levels of the categories among the variables."""

import math
from dataclasses import replace

from pcareport import rules
from pcareport.errors import InputError
from pcareport.plan import findings
from pcareport.plan import thresholds as th
from pcareport.plan.cells.cleaned import Outcome
from pcareport.plan.detectors.categories import obstacle
from pcareport.plan.executor.anonymity import counted_by, headcounts
from pcareport.plan.executor.headcount import Headcount
from pcareport.plan.executor.state import Selected
from pcareport.plan.request import Request
from pcareport.plan.source import Novelty
from pcareport.read import limits
from pcareport.read.cells.levels import Levels, find_levels, pool_name, saved_levels, similar_levels
from pcareport.read.findings import SHOWN
from pcareport.support.finding import Finding
from pcareport.support.reasons import Reason

_LABELS = (Reason.CATEGORY, Reason.CODES, Reason.MANY_LABELS, Reason.SPARSE, Reason.CONSTANT)


def require_readable(request: Request, state: Selected) -> None:
    """A variable must hold numbers or the labels of a category. A row to score may lack any value."""
    profile = state.facts.profile
    for at in state.roles.having("active", "supplementary", "group"):
        name, is_variable = request.names[at], state.roles.roles[at] == "active"
        if at in state.roles.categorical:
            is_readable = not is_variable or state.holds(at) in _LABELS or bool(request.stated.entry(at).kind)
            if not is_variable and len(state.facts.labels(at)) > limits.NAMED_LEVELS:
                raise InputError(
                    f"--{state.roles.roles[at]}: the column {name!r} has more than "
                    f"{limits.NAMED_LEVELS:,} different values, which is the limit for a category. "
                    "Choose another column, or combine its values."
                )
        else:
            is_readable = profile.is_numeric[at] or request.every_row
        if not is_readable:
            remedy = "The model needs it" if at in request.fitted else "Leave it out, or correct the file"
            raise InputError(
                f"The column {name!r} is not numeric: {profile.numbers[at]:,} of its {profile.rows:,} cells "
                f"are numbers.{' Nor is it a category.' * (at in state.roles.categorical)} {remedy}."
            )
    changes = state.resolved.plan.table.changes
    if (
        state.roles.active_categories()
        and not request.every_row
        and (why := obstacle(request.options, changes))
    ):
        raise InputError(f"{why} Leave that option out, or name only numeric variables with --columns.")


def levels_of(request: Request, state: Selected, at: int) -> Levels:
    """In the rows used, and under the plan's labels."""
    levels = find_levels(state.facts.labels(at, state.used), request.raw.orders.get(at, ()))
    return levels.labelled(state.entry(at).levels or {})


def settle_levels(request: Request, state: Selected) -> Outcome[Selected]:
    """Pool each category's rare levels, which would each make a component of a few rows."""
    indicated, found, pooled = {}, list[Finding](), []
    least, most = (share * state.used.rows for share in th.RARE_LEVEL_SHARES)
    fewest = math.ceil(min(max(th.ROWS_PER_CODE, least), most))
    fewest = max(fewest, rules.FEWEST_ANONYMOUS_ROWS * request.options.anonymous)
    heads = headcounts(state, state.roles.active_categories()) if request.options.anonymous else {}
    for at in state.roles.active_categories():
        counts = state.facts.labels(at, state.used)
        every = levels_of(request, state, at)
        if similar := similar_levels(every.names):
            found.append(findings.SimilarLabels(request.names[at], request.examples(similar), len(similar)))
        levels, rare = _pooled(every, counts, fewest, heads.get(at), pool_name(request.language))
        if len(levels.names) > 1:
            indicated[at] = levels
            pool = levels.names[-1] if levels.pooled else None
            pooled += [
                findings.PooledLevels(request.names[at], request.examples(rare), len(rare), pool)
            ] * bool(rare)
    if pooled:
        found.append(
            findings.RareLevelsPooled(pooled[:SHOWN], len(pooled), fewest, counted_by(request, state))
        )
    roles = state.roles.ignoring(
        set(state.roles.active_categories()) - indicated.keys(), Reason.NO_COMMON_LEVELS
    )
    chunker = replace(state.chunker, indicated=indicated, order=roles.having("active"))
    return replace(state, roles=roles, chunker=chunker), found


def _pooled(
    levels: Levels, counts: dict[str, int], fewest: int, heads: Headcount | None, name: str
) -> tuple[Levels, list[str]]:
    """`heads` is given in an anonymous run."""
    sizes, private = levels.sizes(counts), set(heads.rare(levels) if heads else ())
    rare = [at for at in range(len(levels.names)) if sizes[at] < fewest or at in private]
    if len(rare) < (1 if heads else 2):  # A pool of one would only hide its name.
        return levels, []
    kept = [at for at in range(len(levels.names)) if sizes[at] >= fewest and at not in private]
    pool = name if not heads or heads.enough(levels, rare) else None
    return levels.keeping(kept, [levels.names[at] for at in kept], pool), [levels.names[at] for at in rare]


def use_saved_levels(request: Request, state: Selected) -> Outcome[Selected]:
    indicated, novelties, found = {}, [], []
    for at, saved in request.saved_categories.items():
        counts = state.facts.labels(at, state.used)
        indicated[at], unseen = saved_levels(
            saved.levels, saved.pooled, saved.labels, state.used.tally.of(at), counts
        )
        if unseen:
            cells, pool = sum(counts[label] for label in unseen), saved.levels[-1] if saved.pooled else None
            found.append(
                findings.UnseenLevels(saved.name, request.examples(unseen), len(unseen), cells, pool)
            )
            # A pool has its own share to compare.
            novelties += [Novelty(saved.name, sum(counts.values()), cells, request.examples(unseen))] * (
                not pool
            )
    chunker = replace(state.chunker, indicated=indicated, order=list(request.stated.only))
    return replace(state, chunker=chunker, novelties=tuple(novelties)), found
