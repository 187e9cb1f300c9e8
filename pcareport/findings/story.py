"""Which findings reach the summary, in what order, and which go first when there is no room."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pcareport import rules
from pcareport.findings import (
    built_in,
    clusters,
    comparisons,
    components,
    correlation,
    course,
    customs,
    groups,
    influence,
    levels,
    limits,
    meaning,
    pairs,
    profiles,
    ranks,
    relations,
    sensitivity,
    time,
    variables,
)
from pcareport.findings.common import AboutComponent
from pcareport.plan import findings as planned
from pcareport.support.finding import Finding

ESSENTIAL = 100.0
_PER_LATER_COMPONENT = 2.5
_PER_REPEAT = 2.5

NOTHING_TO_READ: tuple[type[Finding], ...] = (
    meaning.PatternFromOutliers,
    meaning.TooFewRowsToRead,
    components.StructureHiddenByUnits,
    time.ChangesUnrelated,
    components.NoStructure,
)
"""The first of these leads the summary."""

OF_A_COMPONENT: dict[type[Finding], float] = {
    meaning.ComponentRead: ESSENTIAL,
    influence.ComponentFromFewRows: 11,
    sensitivity.ConclusionFragile: 9,
    customs.ComponentIsBaseline: 11,
    customs.RowTotalsDominate: 11,
    profiles.OnlySize: 12,
    profiles.EndsInUnits: 8,
    course.LargestChanges: 8,
    course.AbruptShift: 10,
    course.CourseInTime: 9,
    course.FollowsCycle: 9,
    comparisons.GroupsDiffer: 9.5,
    comparisons.OutcomeRate: 9.5,
    comparisons.NumberFollows: 9,
    comparisons.UnitsAtEnds: 8.5,
    profiles.RowsAtEnds: 7.75,
}
"""In the order of a paragraph, with the weight that each has for the first component."""

OF_THE_WHOLE: dict[type[Finding], float] = {
    meaning.ComponentsHold: 6.2,
    ranks.RowsRanked: 12,
    meaning.LittleToCondense: 8,
    components.ComponentsTied: 4,
    pairs.StrongestPair: 8,
    customs.ResponseFollows: 9,
    comparisons.CorrelationReverses: 9,
    comparisons.CorrelationFades: 6.8,
    comparisons.GroupsOnSmallComponent: 7.2,
    comparisons.GroupsAlike: 5,
    comparisons.GroupsInUnits: 7,
    groups.GroupsApart: 5.8,
    clusters.ClustersFound: 6,
}

CAVEATS: tuple[type[Finding], ...] = (
    limits.LimitsStated,
    planned.SuspectedTransposed,
    planned.SuspectedLongTable,
    sensitivity.ScalingCompared,
    customs.CountsAnalysedRaw,
    limits.ManyRowsLeftOut,
    limits.ManyGapsFilled,
    planned.ConstantRowSum,
    influence.ComponentLeansOnRows,
    relations.BatchEffect,
    limits.SharedCourse,
    limits.RowsPersist,
    limits.RowsLookSerial,
    limits.UnitsDiffer,
    planned.WeightsSetAside,
    built_in.SharedZeros,
    levels.ArchEffect,
    limits.FewRows,
    variables.SkewedVariables,
    limits.NearCopies,
    levels.SharesDiluted,
    limits.OnlyAssociations,
)
"""The weightiest first."""

ROBUSTNESS: tuple[type[Finding], ...] = (sensitivity.RefitAgrees, sensitivity.ShareInterval)
PREMISES: tuple[type[Finding], ...] = (course.ChangesAnalysed, correlation.CorrelationChosen)
TYPES = {*PREMISES, *NOTHING_TO_READ, *OF_A_COMPONENT, *OF_THE_WHOLE, *CAVEATS, *ROBUSTNESS}


@dataclass(frozen=True)
class Claim:
    finding: Finding
    paragraph: int
    weight: float
    leads: bool = False


def story(findings: Sequence[Finding]) -> list[Claim]:
    """In the order in which they are told."""
    readings = [one for one in _of(findings, meaning.ComponentRead) if getattr(one, "in_summary", False)]
    told = {one.component for one in readings if isinstance(one, AboutComponent)}
    claims = [Claim(one, 0, ESSENTIAL) for one in _of(findings, *PREMISES)]
    first = readings[0] if readings else None
    if verdicts := _of(findings, *NOTHING_TO_READ):
        claims.append(Claim(verdicts[0], 0, ESSENTIAL, leads=True))
    elif isinstance(first, meaning.ComponentRead) and not (first.component == 1 and first.is_largest):
        claims += [Claim(one, 0, ESSENTIAL, leads=True) for one in _of(findings, meaning.ComponentsHold)]
    leader = None if any(claim.leads for claim in claims) else first
    claims += _of_components(findings, told, leader, 1 + any(claim.leads for claim in claims))
    said, last = [claim.finding for claim in claims], rules.MOST_ROTATED_READINGS + 1
    whole = [one for one in _of(findings, *OF_THE_WHOLE) if one not in said and _is_news(one, told)]
    claims += [Claim(one, last, OF_THE_WHOLE[type(one)]) for one in whole]
    caveats = [one for one in _of(findings, *CAVEATS) if _is_news(one, told) and _bears_on(one, readings)]
    return claims + [Claim(one, last + 1, ESSENTIAL) for one in (*caveats[:1], *_of(findings, *ROBUSTNESS))]


def _of(findings: Sequence[Finding], *types: type[Finding]) -> list[Finding]:
    return [one for kind in types for one in findings if type(one) is kind]


def _of_components(
    findings: Sequence[Finding], told: set[int], leader: Finding | None, start: int
) -> Iterator[Claim]:
    about = [one for one in _of(findings, *OF_A_COMPONENT) if isinstance(one, AboutComponent)]
    for number in sorted({one.component for one in about}):
        own = [
            one
            for one in about
            if one.component == number and _is_news(one, told) and not _repeats(one, about)
        ]
        if any(isinstance(one, influence.ComponentFromFewRows) for one in own):
            own = own[:1]
        for place, one in enumerate(own):
            weight = OF_A_COMPONENT[type(one)]
            if weight < ESSENTIAL:
                repeats = sum(hasattr(other, "column") and hasattr(one, "column") for other in own[:place])
                weight -= _PER_LATER_COMPONENT * (number - 1) ** 0.7 + _PER_REPEAT * repeats
            yield Claim(one, start + number - 2, weight, one is leader)


def _bears_on(caveat: Finding, readings: Sequence[Finding]) -> bool:
    """A flaw of some variables is no caveat unless the first component follows one of them."""
    if not isinstance(caveat, variables.SkewedVariables | built_in.SharedZeros):
        return True
    sides = (
        side for one in readings[:1] if isinstance(one, meaning.ComponentRead) for side in (one.high, one.low)
    )
    return any(mention.first in caveat.variables[:3] for side in sides for mention in side.mentions)


def _repeats(one: AboutComponent, about: Sequence[AboutComponent]) -> bool:
    beside = [other for other in about if other.component == one.component]
    match one:
        case profiles.RowsAtEnds():
            return any(isinstance(other, comparisons.UnitsAtEnds) for other in beside)
        case profiles.EndsInUnits():
            in_time = (other for other in beside if isinstance(other, course.CourseInTime))
            return any(
                other.contrast and not (other.of_levels or _repeats(other, about)) for other in in_time
            ) and not any(isinstance(other, comparisons.UnitsAtEnds) for other in beside)
        case course.CourseInTime():  # Its extremes would only be one summer and one winter.
            is_seasonal = any(
                isinstance(other, course.FollowsCycle) and other.phase == "month" for other in beside
            )
            return is_seasonal and one.period == "month" and one.direction == "neither"
        case course.AbruptShift():
            shifts = (other for other in about if isinstance(other, course.AbruptShift))
            return any(other.when == one.when and other.component < one.component for other in shifts)
    return False


def _is_news(finding: Finding, told: set[int]) -> bool:
    """Whether a finding that always exists, or is about any component, has something to add here."""
    match finding:
        case meaning.ComponentRead():
            return finding.in_summary
        case meaning.ComponentsHold():
            return len(told) > 1
        case influence.ComponentFromFewRows():
            return finding.component <= rules.MOST_READINGS_IN_SUMMARY
        case sensitivity.ConclusionFragile():
            return finding.vetoes
        case influence.ComponentLeansOnRows():
            return finding.component in told and finding.share >= rules.OUTLIERS_MAKE_COMPONENT
        case components.ComponentsTied():
            return bool(told & set(finding.components))
        case ranks.RowsRanked():
            return 1 in told
        case comparisons.GroupsInUnits():
            return not told
        case pairs.StrongestPair():
            return not told and (finding.stands_alone or finding.is_weak)
        case sensitivity.ScalingCompared() | variables.SkewedVariables():
            return finding.level == "warning"
        case groups.GroupsApart() | levels.ArchEffect() | levels.SharesDiluted():
            return bool(told)
    return True
