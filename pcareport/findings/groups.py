"""Whether the groups separate, what else relates to the components, and whether there are clusters."""

from collections.abc import Iterator
from itertools import groupby
from typing import Literal

import numpy as np
import pandas as pd
from scipy import special

from pcareport import rules
from pcareport.findings.common import MOST_NAMED, basis, named, numbered, sampled_clusters, variables_named
from pcareport.findings.names import could_be_batch
from pcareport.stats.analysis import Analysis
from pcareport.stats.diagnostics.association import Association
from pcareport.stats.diagnostics.overlap import Overlap
from pcareport.support.finding import Finding, Record

PairGrade = rules.OverlapGrade | Literal["uncertain"]
GroupVerdict = Literal["too_small", "alike", "means_differ", "shifted", "all_apart", "some_overlap"]

_MOST_PAIRS_NAMED = _MOST_RELATIONS_TOLD = 3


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


class TellingVariable(Record):
    name: str
    eta2: float


class Pair(Record):
    groups: list[str]
    overlap: float
    grade: PairGrade
    rows: int
    sampled: bool


class GroupsCompared(Finding):
    group: str
    verdict: GroupVerdict
    components: int
    """The last of those in `measured_on`."""
    measured_on: list[int]
    strongest: Relation | None
    also: list[Relation]
    later: Relation | None
    variable: TellingVariable | None
    fixed: list[str]
    """The variables that never vary within a group."""
    split: bool
    """Whether the groups are ranges of that variable, or of the sum of those two, instead."""
    unlabelled: int
    many_unlabelled: bool
    largest_effect: float
    """Of the components on display."""
    means_within_chance: bool
    apart: list[str]
    """The groups that are clear of all others."""
    too_small: list[str]
    compared: int
    not_compared: int
    grade_counts: dict[str, int]
    pairs: list[Pair]
    """Those that overlap most come first."""

    @property
    def most_mingled(self) -> list[Pair]:
        return self._mingled[:_MOST_PAIRS_NAMED]

    @property
    def least_mingled(self) -> Pair:
        return self._mingled[-1]

    @property
    def overlapping(self) -> list[tuple[PairGrade, list[Pair]]]:
        return [(grade, list(some)) for grade, some in groupby(self.most_mingled, lambda pair: pair.grade)]

    @property
    def more_overlapping(self) -> int:
        return len(self._mingled[_MOST_PAIRS_NAMED:])

    @property
    def _mingled(self) -> list[Pair]:
        return [pair for pair in self.pairs if pair.grade not in ("apart", "uncertain")]

    @property
    def undecided(self) -> list[Pair]:
        return [pair for pair in self.pairs if pair.grade == "uncertain"]

    @property
    def clear_pairs(self) -> list[Pair]:
        return [pair for pair in self.pairs if pair.grade == "apart"]

    @property
    def lesser_components(self) -> list[int]:
        return [one.component for one in self.also if one != self.strongest]

    @property
    def along_first(self) -> Relation | None:
        return next((one for one in self.also if one.component == 1), None)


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


class Cluster(Record):
    number: int
    share: float
    high: list[str]
    high_count: int
    low: list[str]
    low_count: int
    levels: list[str]
    """Those that are much commoner in it."""


class ClustersFound(Finding):
    clusters: list[Cluster]
    column: str | None
    """A category whose levels they nearly are."""


class NoClusters(Finding):
    stepped: bool
    """Whether the rows do fall apart, but only by the few values of one variable."""


def judge_groups(analysis: Analysis) -> Iterator[Finding]:
    if len(analysis.levels) > 1:
        yield _separation(analysis)
    if others := ranked(analysis, analysis.associations[bool(analysis.table.group) :]):
        yield _supplementary(analysis, others)
    if analysis.rows.clusters:
        yield _clusters(analysis)


def overlap_grade(overlap: Overlap) -> PairGrade:
    """apart, little, partly, mixed, or uncertain when the rows are too few to tell."""
    grade = rules.grade(overlap.share, rules.OVERLAP_GRADES)
    if grade == "mixed":
        least = overlap.share + special.ndtri(rules.TEST_LEVEL) * overlap.error
        return grade if rules.grade(least, rules.OVERLAP_GRADES) in ("mixed", "partly") else "uncertain"
    return grade if overlap.beyond_chance else "uncertain"


def explained_share(analysis: Analysis, association: Association) -> float:
    """Of the variance of the components shown."""
    variances = analysis.solution.variances[: analysis.shown]
    return float(association.explained[: analysis.shown] @ variances / (variances.sum() or 1))


def ranked(analysis: Analysis, associations: tuple[Association, ...]) -> list[Association]:
    return sorted(associations, key=lambda association: -explained_share(analysis, association))


def _relation(analysis: Analysis, association: Association, components: list[int]) -> Relation | None:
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
    inflated = association.categorical and strength - association.explained[component] > rules.INFLATED_EFFECT
    return Relation(
        name=association.name,
        categorical=association.categorical,
        component=component + 1,
        strength=strength,
        adjusted=association.explained[component] if inflated else None,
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


def _relations(analysis: Analysis, association: Association) -> tuple[list[int], Relation | None]:
    """The shown components that a column relates to, and a later one if it shows the column better."""
    shown = [at for at in association.real if at < analysis.shown or at in analysis.focus.later]
    best = association.explained[shown].max(initial=rules.LATER_EFFECT if shown else rules.TELLING_EFFECT)
    later = [at for at in association.real if association.explained[at] > best and not len(association.fixed)]
    return shown, _relation(analysis, association, later)


def _telling_variable(analysis: Analysis, association: Association) -> TellingVariable | None:
    """A variable that shows the groups far better than any component that the report mentions."""
    if analysis.rows.variable_effects is None:
        return None
    effects, p_values = analysis.rows.variable_effects
    at = int(effects.argmax())
    told = [*analysis.focus.read, *association.real]
    better = effects[at] >= association.strength[told].max() + rules.LATER_EFFECT and not len(
        association.fixed
    )
    certain = p_values[at] * len(effects) <= rules.SINGLE_VARIABLE_LEVEL
    return TellingVariable(analysis.terms[at], effects[at]) if better and certain else None


def _separation(analysis: Analysis) -> Finding:
    association, levels = analysis.associations[0], analysis.levels
    shown, later = _relations(analysis, association)
    pairs = sorted(analysis.rows.overlaps, key=lambda overlap: -overlap.share)
    grades = {overlap.groups: overlap_grade(overlap) for overlap in pairs}
    measured = sorted({group for pair in grades for group in pair})
    sizeable = analysis.rows.group_sizes >= rules.FEWEST_ROWS_FOR_OVERLAP
    sizeable[measured] = True  # A few rows with frequencies can stand for many.
    apart = [
        group
        for group in measured
        if all(grade == "apart" for pair, grade in grades.items() if group in pair)
    ]
    verdict: GroupVerdict
    unlabelled = int(analysis.table.rows_used - analysis.rows.group_sizes.sum())
    read = list(analysis.focus.read)
    if not shown and set(grades.values()) <= {"mixed", "uncertain"}:
        verdict = "alike" if "mixed" in grades.values() else "too_small"
    elif all(grade == "uncertain" for grade in grades.values()):
        verdict = "means_differ"
    elif len(apart) == len(measured):
        verdict = "all_apart"
    elif all(grade in ("mixed", "uncertain") for grade in grades.values()):
        verdict = "shifted"
    else:
        verdict = "some_overlap"
    return GroupsCompared(
        group=association.name,
        verdict=verdict,
        components=analysis.focus.compared[-1] + 1,
        measured_on=numbered(analysis.focus.compared),
        strongest=_relation(analysis, association, shown),
        also=[one for component in shown if (one := _relation(analysis, association, [component]))],
        later=later,
        variable=_telling_variable(analysis, association),
        fixed=variables_named(analysis, association.fixed[:MOST_NAMED]),
        split=association.split,
        unlabelled=unlabelled,
        many_unlabelled=unlabelled >= rules.MANY_UNLABELLED * analysis.table.rows_used,
        largest_effect=association.strength[read].max(),
        means_within_chance=bool((association.p_values[read] > rules.TEST_LEVEL).all()),
        apart=[levels[group] for group in apart],
        too_small=[levels[code] for code in np.flatnonzero(~sizeable if pairs else np.ones_like(sizeable))],
        compared=len(measured),
        not_compared=int(sizeable.sum()) - len(measured) if pairs else 0,
        grade_counts={grade: list(grades.values()).count(grade) for grade in dict.fromkeys(grades.values())},
        pairs=[
            Pair(
                [levels[group] for group in overlap.groups],
                overlap.share,
                grades[overlap.groups],
                overlap.rows,
                overlap.rows < analysis.rows.group_sizes[list(overlap.groups)].sum(),
            )
            for overlap in pairs
        ],
    )


def _supplementary(analysis: Analysis, others: list[Association]) -> Finding:
    related, only_later, doubtful, slight, unrelated = [], [], [], [], []
    read, timing = list(analysis.focus.leading), analysis.table.timing
    units = timing.units if timing and analysis.is_serial else []
    for association in others:
        shown, _ = _relations(analysis, association)
        if relation := _relation(analysis, association, shown):
            related.append(relation)
        elif association.name in units:  # The tests keep each unit whole, and so cannot tell units apart.
            continue
        elif (best := _relation(analysis, association, read)) and best.grade in ("most", "large"):
            doubtful.append(best)
        elif later := _relation(analysis, association, association.real):
            only_later.append(later)
        elif (association.p_values[read] <= rules.TEST_LEVEL).any():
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


def _clusters(analysis: Analysis) -> Finding:
    clusters = analysis.rows.clusters
    assert clusters is not None
    if not clusters.count:
        typical = analysis.table.rows_used - analysis.rows.scored.outlier_count
        return NoClusters(clusters.stepped, sample=clusters.rows if clusters.rows < typical else None)
    described = []
    for number, (share, profile) in enumerate(zip(clusters.shares, clusters.profiles, strict=True), start=1):
        traits = np.argsort(-np.abs(profile), kind="stable")
        # The largest cluster holds the overall mean near itself, so judge each against the other rows.
        marked = traits[np.abs(profile[traits]) / (1 - share) >= rules.CLUSTER_TRAIT]
        is_level = analysis.axes.encoding.is_level[marked]
        high, low = marked[(profile[marked] > 0) & ~is_level], marked[(profile[marked] < 0) & ~is_level]
        levels = named(analysis, marked[(profile[marked] > 0) & is_level][:MOST_NAMED])
        highs, lows = named(analysis, high[:MOST_NAMED]), named(analysis, low[:MOST_NAMED])
        described.append(Cluster(number, share, highs, len(high), lows, len(low), levels))
    return ClustersFound(described, _coinciding(analysis), sample=basis(analysis, analysis.rows.sample_rows))


def _coinciding(analysis: Analysis) -> str | None:
    clusters, scored = analysis.rows.clusters, analysis.rows.scored
    assert clusters is not None
    sampled, members = sampled_clusters(analysis)
    for category in analysis.table.categories:
        counts = pd.crosstab(members, scored.observed(analysis.table, category.name)[sampled]).to_numpy()
        if (
            min(counts.max(axis=0).sum(), counts.max(axis=1).sum()) >= rules.WHOLE_LEVEL * counts.sum()
            and len(set(counts.argmax(axis=1))) == clusters.count
        ):
            return category.name
    return None
