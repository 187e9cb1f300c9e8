"""Rows in time: their dependence, what the count of components then rests on, and trend and season."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from pcareport import rules
from pcareport.findings.common import basis, numbered
from pcareport.stats.analysis import Analysis
from pcareport.stats.diagnostics.time.course import Course
from pcareport.stats.diagnostics.time.dependence import Dependence
from pcareport.stats.diagnostics.time.series import Cycle
from pcareport.support.finding import Caution, Finding, Record


class _InTime(Record):
    time: list[str]
    """The columns that give it. Empty for repeated measures without one."""
    unit: str | None
    within: str | None
    """The column that completes the unit."""
    units: int


class NoSerialDependence(Finding, _InTime):
    pass


class SerialDependence(Caution, _InTime):
    count: int
    """Of the variables that depend on their past."""
    variable: str
    autocorrelation: float
    """The strongest, which is that variable's."""
    seasonal: bool
    """Whether it is with the row a cycle before, and not with the last."""
    resampled: Literal["blocks", "units"]
    effective_rows: int
    """For the correlation of the most persistent pair of variables."""
    intervals_too_narrow: bool
    suggestion: Literal["diff"] | None


class ChangesRelated(Finding):
    in_changes: int
    between_units: int | None
    """The components above the noise in the prewhitened rows, and in the units' means if tested."""
    unlike_changes: list[int]
    """Counted components that resemble none of the patterns in the changes."""
    like_changes: list[int]
    """Then, those that are not counted but do."""


class ChangesUnrelated(Finding):
    share: float
    """PC1's."""
    follows: Literal["trend", "season", "units"] | None
    """What most of PC1 is."""
    units_untested: bool
    """Whether the units are too few to test the differences between them."""


class TimeShare(Record):
    component: int
    kind: Literal["trend", "season", "units"]
    share: float
    cycle: Cycle | None


class ComponentsFollowTime(Finding):
    components: list[TimeShare]
    two_times: bool
    """Whether the trend is only the step between them."""

    @property
    def by_cause(self) -> list[tuple[str, Cycle | None, list[TimeShare]]]:
        """With the first few components of each."""
        causes: dict[tuple[str, Cycle | None], list[TimeShare]] = {}
        for one in self.components:
            causes.setdefault((one.kind, one.cycle), []).append(one)
        return [(*cause, shares[: rules.MOST_READINGS_IN_SUMMARY]) for cause, shares in causes.items()]


def judge_time(analysis: Analysis) -> Iterator[Finding]:
    course, timing = analysis.rows.course, analysis.table.timing
    if course is None or timing is None:
        return
    series, dependence = course.timeline.series, course.timeline.dependence
    sample, where = (
        basis(analysis, analysis.rows.sample_rows),
        (list(timing.columns), timing.unit, timing.within, len(series.sizes)),
    )
    if dependence is None:
        yield NoSerialDependence(*where, sample=sample)
        return
    # The time itself, or a trait that never changes within a unit, follows its past by definition.
    is_measured = ~np.isin(analysis.terms, timing.columns) & (
        dependence.autocorrelation < rules.SAME_INFORMATION
    )
    at = int(np.argmax(dependence.dependent * (np.abs(dependence.autocorrelation) + is_measured)))
    rows = round(dependence.effective_rows.min())
    wanders = np.median(dependence.autocorrelation) >= rules.WANDERING_AUTOCORRELATION
    can_difference = bool(timing.columns) and not (
        analysis.table.recipe.transform or analysis.options.baseline
    )
    yield SerialDependence(
        *where,
        sample=sample,
        count=int(dependence.dependent.sum()),
        variable=analysis.terms[at],
        autocorrelation=dependence.autocorrelation[at],
        seasonal=bool(dependence.seasonal[at]),
        resampled="units" if dependence.has_many_units else "blocks",
        effective_rows=rows,
        intervals_too_narrow=not dependence.has_many_units and rows < rules.FEWEST_EFFECTIVE_ROWS,
        suggestion="diff" if wanders and can_difference and not analysis.options.top_variable else None,
    )
    shares = list(_shares(analysis, course, bool(timing.columns)))
    yield _changes(analysis, course, dependence, shares)
    if shares:
        yield ComponentsFollowTime(shares, len(np.unique(series.times)) == 2, sample=sample)


def _changes(analysis: Analysis, course: Course, dependence: Dependence, shares: list[TimeShare]) -> Finding:
    if not any(course.counts):
        most = (one.kind for one in shares if one.component == 1 and one.share > 0.5)
        untested = dependence.series.is_panel and not dependence.has_many_units
        return ChangesUnrelated(analysis.solution.proportion[0], next(most, None), untested)
    within, between = course.counts[0], (*course.counts, None)[1]
    unlike = np.flatnonzero(course.in_changes[: 0 if between else within] < rules.LIKE_CHANGES)
    like = [
        at for at in np.flatnonzero(course.in_changes >= rules.LIKE_CHANGES) if at >= within and len(unlike)
    ]
    return ChangesRelated(course.counts[0], between, numbered(unlike), numbered(like))


def _shares(analysis: Analysis, course: Course, timed: bool) -> Iterator[TimeShare]:
    """For the components that may be read, whether or not they are retained."""
    for at in analysis.focus.read:
        parts = [
            TimeShare(at + 1, "trend", course.trend[at], None),
            TimeShare(at + 1, "season", course.season[at], course.cycles[at]),
            TimeShare(at + 1, "units", course.between_units[at], None),
        ]
        yield from (part for part in parts[0 if timed else 2 :] if part.share >= rules.TIME_SHARE)
