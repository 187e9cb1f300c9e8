"""Whether the groups separate."""

from collections.abc import Iterator
from itertools import groupby
from typing import Literal

import numpy as np
from scipy import special

from pcareport import rules
from pcareport.findings.common import MOST_NAMED, numbered, variables_named
from pcareport.findings.relations import Relation, related_components, strongest_relation
from pcareport.stats.analysis import Analysis
from pcareport.stats.diagnostics.association import Association
from pcareport.stats.diagnostics.overlap import Overlap
from pcareport.support.finding import Finding, Record

PairGrade = rules.OverlapGrade | Literal["uncertain"]
GroupVerdict = Literal["too_small", "alike", "means_differ", "shifted", "all_apart", "some_overlap"]

_MOST_PAIRS_NAMED = 3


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
    def hardest(self) -> list[Pair]:
        """Graded or not, since the pairs without a grade are often those that overlap most."""
        return [pair for pair in self.pairs if pair.grade != "apart"][:_MOST_PAIRS_NAMED]

    @property
    def graded(self) -> int:
        return len(self.pairs) - len(self.undecided)

    @property
    def strongest_is_largest(self) -> bool:
        """A larger share of another component may fail its test."""
        return self.strongest is not None and self.strongest.strength >= self.largest_effect

    @property
    def least_mingled(self) -> Pair:
        return self.pairs[-1]

    @property
    def overlapping(self) -> list[tuple[PairGrade, list[Pair]]]:
        named = self._mingled[:_MOST_PAIRS_NAMED]
        return [(grade, list(some)) for grade, some in groupby(named, lambda pair: pair.grade)]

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
    def lesser(self) -> list[Relation]:
        return [one for one in self.also if one != self.strongest]

    @property
    def along_first(self) -> Relation | None:
        return next((one for one in self.also if one.component == 1), None)


def judge_groups(analysis: Analysis) -> Iterator[Finding]:
    if len(analysis.levels) > 1:
        yield _separation(analysis)


def overlap_grade(overlap: Overlap) -> PairGrade:
    """apart, little, partly, mixed, or uncertain when the rows are too few to tell."""
    grade = rules.grade(overlap.share, rules.OVERLAP_GRADES)
    if grade == "mixed":
        least = overlap.share + special.ndtri(rules.TEST_LEVEL) * overlap.error
        means_agree = rules.grade(overlap.by_means, rules.OVERLAP_GRADES) == "mixed"
        is_sure = least >= rules.LEAST_MIXED and (means_agree or overlap.error <= rules.SURE_OVERLAP)
        return grade if is_sure else "uncertain"
    return grade if overlap.beyond_chance else "uncertain"


def _telling_variable(
    analysis: Analysis, association: Association, shown: list[int]
) -> TellingVariable | None:
    """A variable that shows the groups far better than any component that the report mentions."""
    if analysis.rows.variable_effects is None:
        return None
    effects, p_values = analysis.rows.variable_effects
    at = int(effects.argmax())
    told = [*analysis.focus.read, *association.real]
    # Beside a verdict of no difference, a smaller lead is worth knowing.
    lead = rules.LATER_EFFECT if shown else rules.TELLING_EFFECT
    better = effects[at] >= association.strength[told].max() + lead and not len(association.fixed)
    certain = p_values[at] * len(effects) <= rules.SINGLE_VARIABLE_LEVEL
    return TellingVariable(analysis.terms[at], effects[at]) if better and certain else None


def _separation(analysis: Analysis) -> Finding:
    association, levels = analysis.associations[0], analysis.levels
    shown, later = related_components(analysis, association)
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
        strongest=strongest_relation(analysis, association, shown),
        also=[one for component in shown if (one := strongest_relation(analysis, association, [component]))],
        later=later,
        variable=_telling_variable(analysis, association, shown),
        fixed=variables_named(analysis, association.fixed[:MOST_NAMED]),
        split=association.split,
        unlabelled=unlabelled,
        many_unlabelled=unlabelled >= rules.MANY_UNLABELLED * analysis.table.rows_used,
        largest_effect=association.strength[read].max(),
        means_within_chance=not association.beyond_chance[read].any(),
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
