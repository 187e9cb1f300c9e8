"""How far beyond the limits a baseline's own rows stray, and so what a batch like it may do by chance."""

from dataclasses import dataclass

import numpy as np
import scipy

from pcareport import rules
from pcareport.support.arrays import Floats

_SHAPES = np.linspace(0.01, 1.5, 50)[:, None]
_SCALES = np.geomspace(0.2, 5, 41)  # Times the median excess.
_USUAL_SHAPE = 0.25  # The prior's mean. Normal data has 0, and t with 4 degrees of freedom 0.5.
_KNOTS = 16
_TIED = 1e-9  # Tables of few distinct rows have ties.
_LEAST_CHANCE = 1e-30


@dataclass(frozen=True)
class Tail:
    multiples: Floats
    """Of the limits, rising from 1 to that of a gross error."""
    chances: Floats
    """That a row like the baseline's is beyond each."""

    def chance(self, multiples: Floats) -> Floats:
        return np.exp(np.interp(np.log(multiples), np.log(self.multiples), np.log(self.chances)))

    def allowed(self, rows: int) -> float:
        """The multiple of the limits that the furthest of so many rows may reach."""
        rarity = np.log(rows / rules.ALARM_LEVEL)
        return float(np.exp(np.interp(rarity, -np.log(self.chances), np.log(self.multiples))))

    def is_crowded(self, severities: Floats, rows: int, baseline_rows: int) -> bool:
        """Whether too many of a batch's rows reach some distance. `severities` are the largest, falling."""
        # A share is known only as well as the baseline's rows can show it, so the count is negative binomial.
        seen = baseline_rows * self.chance(severities) + 1
        p_values = scipy.special.betainc(np.arange(len(severities)) + 1, seen, rows / (rows + baseline_rows))
        return bool((p_values[1:] < rules.CROWD_LEVEL).any())


def fit_tail(severities: Floats) -> Tail:
    """A generalised Pareto tail for the squared distances, averaged over the shapes that the rows allow.

    Doubted rows count only as being beyond the next, so that a baseline's faults excuse no others. They are
    the furthest few, and any of the furthest 1% that lie beyond a gap.
    """
    squares, rows = np.sort(severities)[::-1] ** 2, len(severities)
    count = int(min(rows / 4, 4 * np.sqrt(rows)))
    doubted = min(max(rules.FEW_ROWS, round(rules.GROSS_SHARE * rows)), count // 2)
    multiples = np.geomspace(1, rules.GROSS_ERROR * max(np.sqrt(squares[doubted]), 1), _KNOTS)
    if squares[doubted] - squares[count] <= _TIED * squares[doubted]:
        shares = (squares[doubted:, None] > multiples**2).mean(axis=0)
        return Tail(multiples, shares.clip(_LEAST_CHANCE))
    # By Rényi's representation, each of these spacings is standard exponential.
    spacings = np.diff(np.log(_chances(squares, count, doubted, squares[: doubted + 1]))) * np.arange(
        1, doubted + 1
    )
    gaps = np.flatnonzero(spacings > -np.log(rules.GAP_LEVEL)) + 1
    doubted = int(gaps.max(initial=min(rules.FEW_ROWS, doubted)))
    return Tail(multiples, _chances(squares, count, doubted, multiples**2))


def _chances(squares: Floats, count: int, doubted: int, beyond: Floats) -> Floats:
    """Of a row beyond each square, from the furthest `count`."""
    start = squares[count]
    excess = squares[doubted:count] - start
    excess = excess[excess > _TIED * squares[doubted]]
    scales = np.median(excess) * _SCALES

    def log_beyond(by: Floats) -> Floats:
        return np.asarray(-np.log1p(by[:, None, None] * _SHAPES / scales) / _SHAPES)

    likelihood = (1 + _SHAPES) * log_beyond(excess).sum(axis=0) - len(excess) * np.log(scales)
    likelihood += doubted * log_beyond(excess[:1])[0]
    weights = scipy.special.softmax(likelihood - _SHAPES / _USUAL_SHAPE)
    chances = (np.exp(log_beyond((beyond - start).clip(0))) * weights).sum(axis=(1, 2))
    return np.asarray((chances * (len(excess) + doubted) / len(squares)).clip(_LEAST_CHANCE))
