"""The components over time: what a trend, the season and the units explain of each."""

from dataclasses import dataclass

import numpy as np

from pcareport.stats.diagnostics.time.dependence import Timeline
from pcareport.stats.diagnostics.time.series import Cycle
from pcareport.stats.eigen import principal
from pcareport.stats.linalg import standardised, unit_columns
from pcareport.stats.model.axes import Axes
from pcareport.support.arrays import Floats


@dataclass(frozen=True, repr=False, eq=False)
class Course:
    timeline: Timeline
    scores: Floats
    """In the order of the series."""
    between_units: Floats
    trend: Floats
    season: Floats
    """Shares of each component's variance."""
    cycles: list[Cycle | None]
    """The one that explains most of each."""
    counts: tuple[int, ...]
    """The components above the noise in the prewhitened rows, and then in the units' means."""
    in_changes: Floats
    """The congruence of each component with those of the prewhitened rows. Empty if they have none."""


def trace(timeline: Timeline, scores: Floats, axes: Axes, counts: tuple[int, ...]) -> Course:
    series, cycles, dependence = timeline.series, timeline.cycles, timeline.dependence
    scores, in_changes = scores[series.at], np.zeros(0)
    each = np.array([series.shares(scores, [cycle])[2] for cycle in cycles])
    strongest: list[Cycle | None] = [
        cycles[each[:, at].argmax()] if cycles else None for at in range(scores.shape[1])
    ]
    if dependence and counts and counts[0]:
        weights = axes.sd / axes.scale
        patterns = principal(standardised(dependence.white) * weights, counts[0]).vectors
        in_changes = np.linalg.norm(
            patterns.T @ unit_columns(axes.eigenvectors[:, : scores.shape[1]]), axis=0
        )
    between_units, trend, season = series.shares(scores, cycles)
    return Course(timeline, scores, between_units, trend, season, strongest, counts, in_changes)
