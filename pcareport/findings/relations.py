"""How the columns that are not analysed relate to the components."""

from collections.abc import Iterator

import numpy as np

from pcareport import rules
from pcareport.findings.common import MOST_NAMED, variables_named
from pcareport.findings.names import could_be_batch
from pcareport.stats.analysis import Analysis
from pcareport.stats.diagnostics.association import Association
from pcareport.support.finding import Finding, Record

_MOST_RELATIONS_TOLD = 3


class Relation(Record):
    """Of a column that is not analysed with one component."""

    name: str
    categorical: bool
    component: int
    strength: float
    """Eta squared for a category, the correlation for a number."""
    adjusted: float | None
    """What remains of an eta squared that owes much to the number of levels."""
    rising: bool
    grade: rules.EffectGrade
    p_value: float
    p_at_floor: bool
    """Whether no permutation came near it."""
    lowest: str | None
    highest: str | None
    of_all: bool
    """Whether those two are the extremes of all levels, and not only of the larger ones."""
    split_of: list[str]
    """The variable, or the two whose sum, a category's levels are ranges of."""
    fixes: list[str]
    """The variables that never vary within a category's levels."""


class SupplementaryCompared(Finding):
    related: list[Relation]
    only_later: list[Relation]
    doubtful: list[Relation]
    """Sizeable, but not beyond chance."""
    slight: list[str]
    """Beyond chance, but too small to matter."""
    unrelated: list[str]
    outranks_group: Relation | None
    batch_like: bool

    @property
    def strongest(self) -> list[Relation]:
        """Each component's first comes before another's second, unless it is small."""
        firsts = {one.component: one for one in reversed(self.related) if one.grade in ("most", "large")}
        return sorted(self.related, key=lambda one: one not in firsts.values())[:_MOST_RELATIONS_TOLD]

    @property
    def weaker(self) -> list[str]:
        return [one.name for one in self.related if one not in self.strongest]

    @property
    def notable(self) -> Relation | None:
        large = (
            one for one in self.related if one.grade in ("most", "large") and not (one.split_of or one.fixes)
        )
        return next(large, None)


def judge_other_columns(analysis: Analysis) -> Iterator[Finding]:
    if others := ranked(analysis, analysis.associations[bool(analysis.table.group) :]):
        yield _supplementary(analysis, others)


def explained_share(analysis: Analysis, association: Association) -> float:
    """Of the variance of the components shown."""
    variances = analysis.solution.variances[: analysis.shown]
    return float(association.explained[: analysis.shown] @ variances / (variances.sum() or 1))


def ranked(analysis: Analysis, associations: tuple[Association, ...]) -> list[Association]:
    return sorted(associations, key=lambda association: -explained_share(analysis, association))


def strongest_relation(
    analysis: Analysis, association: Association, components: list[int]
) -> Relation | None:
    """The strongest of the given components' relations with a column."""
    if not components:
        return None
    component = max(components, key=lambda component: association.explained[component])
    lowest, highest, of_all = None, None, True
    if association.categorical:
        levels = next(one.levels for one in analysis.table.categories if one.name == association.name)
        counts = association.counts
        sizeable = np.flatnonzero(
            counts >= min(rules.FEWEST_ROWS_FOR_OVERLAP, np.median(counts[counts > 0]), np.sort(counts)[-2])
        )
        order = sizeable[np.argsort(association.means[sizeable, component], kind="stable")]
        lowest, highest, of_all = levels[order[0]], levels[order[-1]], len(order) == len(levels)
    strength, p_value = association.strength[component], association.p_values[component]
    return Relation(
        name=association.name,
        categorical=association.categorical,
        component=component + 1,
        strength=strength,
        adjusted=association.adjusted(component),
        rising=strength > 0,
        grade=rules.grade(association.explained[component], rules.EFFECT_GRADES),
        p_value=p_value,
        p_at_floor=p_value * (association.permutations + 1) < 1.5,
        lowest=lowest,
        highest=highest,
        of_all=of_all,
        fixes=[] if association.split else variables_named(analysis, association.fixed[:MOST_NAMED]),
        split_of=variables_named(analysis, association.fixed) if association.split else [],
    )


def related_components(analysis: Analysis, association: Association) -> tuple[list[int], Relation | None]:
    """The shown components that a column relates to, and a later one if it shows the column better."""
    shown = [at for at in association.real if at < analysis.shown or at in analysis.focus.later]
    best = association.explained[shown].max(initial=rules.LATER_EFFECT if shown else rules.TELLING_EFFECT)
    later = [at for at in association.real if association.explained[at] > best and not len(association.fixed)]
    return shown, strongest_relation(analysis, association, later)


def _supplementary(analysis: Analysis, others: list[Association]) -> Finding:
    related, only_later, doubtful, slight, unrelated = [], [], [], [], []
    read = list(analysis.focus.leading)
    for association in others:
        shown, _ = related_components(analysis, association)
        if relation := strongest_relation(analysis, association, shown):
            related.append(relation)
        elif (
            association.name in analysis.units
        ):  # The tests keep each unit whole, and so cannot tell units apart.
            continue
        elif (best := strongest_relation(analysis, association, read)) and best.grade in ("most", "large"):
            doubtful.append(best)
        elif later := strongest_relation(analysis, association, association.real):
            only_later.append(later)
        elif association.beyond_chance[read].any():
            slight.append(association.name)
        else:
            unrelated.append(association.name)
    # A category that explains more than the group does is what a batch effect looks like.
    floor = explained_share(analysis, analysis.associations[0]) if analysis.table.group else 1
    stronger = {
        other.name
        for other in others
        if other.categorical and not len(other.fixed) and explained_share(analysis, other) > floor
    }
    rivals = [relation for relation in related if relation.name in stronger]
    rival = max(rivals, key=lambda relation: could_be_batch(relation.name), default=None)
    batch = rival is not None and could_be_batch(rival.name)
    return SupplementaryCompared(
        related, only_later, doubtful, slight, unrelated, rival, batch, level="warning" if batch else "info"
    )
