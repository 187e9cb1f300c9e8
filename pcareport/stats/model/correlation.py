"""What a model keeps of a correlation other than Pearson's."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pcareport.stats.model.axes import Axes
from pcareport.support.arrays import Floats

Lines = Sequence[Floats | Sequence[float]]

_MOST_KNOTS = 1000


@dataclass(frozen=True)
class Correlation:
    method: str = "polychoric"
    values: Sequence[Sequence[float]] = ()
    ranks: Sequence[Sequence[float]] = ()
    """For Spearman's: rising values of each variable, and their standardised ranks."""

    @classmethod
    def of_ranks(cls, values: Sequence[Floats], ranks: Sequence[Floats]) -> "Correlation":
        def thinned(own: Floats, ranks: Floats) -> list[float]:
            # Even steps of rank keep both sides of a large tie.
            above = np.searchsorted(ranks, np.linspace(ranks[0], ranks[-1], _MOST_KNOTS // 2))
            kept = np.union1d(above, (above - 1).clip(0))
            return list(map(float, own if len(own) <= _MOST_KNOTS else own[kept]))

        return cls("spearman", list(map(thinned, values, ranks)), list(map(thinned, ranks, ranks)))

    def as_scored(self, filled: Floats, axes: Axes) -> Floats:
        """Ranks take the place of the values, with each variable's own mean and spread."""
        if not self.ranks:
            return filled
        return np.asarray(axes.center + axes.scale * interpolated(filled, self.values, self.ranks))

    def as_observed(self, scored: Floats, axes: Axes) -> Floats:
        if not self.ranks:
            return scored
        return interpolated((scored - axes.center) / axes.scale, self.ranks, self.values)


def interpolated(rows: Floats, knots: Lines, heights: Lines) -> Floats:
    """Each column along its own line."""
    found = np.empty(rows.shape[::-1])
    for out, column, x, y in zip(found, np.ascontiguousarray(rows.T), knots, heights, strict=True):
        order = np.argsort(column)  # Values in order need no search among the knots.
        out[order] = np.interp(column[order], x, y)
    return np.ascontiguousarray(found.T)
