"""How far a row lies from a robust fit: within the components' space, and off it."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import scipy

from pcareport import rules
from pcareport.stats.linalg import nonzero
from pcareport.support.arrays import Floats, Ints, Mask

MOST_BLAMED = 3
_USUAL_LEVEL = 1e-4  # About that of a limit, to recover the variance behind it.
_FAR_OUT = 4.0  # Robust standard deviations.


@dataclass(frozen=True)
class RobustScaler:
    """Robust units for each variable. A logarithm pulls in a long tail, so that skew is not flagged."""

    center: Floats
    spread: Floats
    bend: Floats
    """Positive for a long upper tail, negative for a long lower one, 0 to leave the variable alone."""
    weight: Floats

    def transform(self, values: Floats) -> Floats:
        z = values - self.center
        z *= 1 / self.spread
        if len(bent := np.flatnonzero(self.bend)):
            stretch = z[:, bent] * self.bend[bent]
            z[:, bent] = np.where(stretch > 0, np.log1p(np.abs(stretch)), stretch) / self.bend[bent]
        z *= self.weight
        return z


@dataclass(frozen=True)
class Subspace:
    mean: Floats
    variances: Floats
    vectors: Floats
    whitening: Floats | None = None
    """Measures each direction off the space in its own spread. Without it, that distance is Euclidean."""

    def distances(self, z: Floats) -> tuple[Floats, Floats]:
        """The score distance and the orthogonal distance of each row."""
        centred = z - self.mean
        squares = (centred @ self.vectors) ** 2
        if self.whitening is None:
            outside = np.einsum("ij,ij->i", centred, centred) - squares.sum(axis=1)
        else:
            whitened = centred @ self.whitening
            outside = np.einsum("ij,ij->i", whitened, whitened)
        return np.sqrt(squares @ (1 / self.variances)), np.sqrt(np.maximum(outside, 0))


@dataclass(frozen=True)
class OutlierLimits:
    scaler: RobustScaler = field(metadata={"key": "yardstick"})
    subspace: Subspace
    score_limit: float
    orthogonal_limit: float

    def distances(self, values: Floats, gaps: Mask) -> tuple[Floats, Floats]:
        """`gaps` marks the values that were filled."""
        space, z = self.subspace, self.scaler.transform(values)
        score, orthogonal = space.distances(z)
        beyond = np.flatnonzero(orthogonal > self.orthogonal_limit)
        if space.whitening is not None and len(unsure := beyond[gaps[beyond].any(axis=1)]):
            completed = self._completed(z[unsure] - space.mean, gaps[unsure]) + space.mean
            orthogonal[unsure] = space.distances(completed)[1]
        return score, orthogonal

    def severity(self, score: Floats, orthogonal: Floats) -> Floats:
        """Distance as a multiple of its limit, whichever is larger."""
        severity: Floats = np.maximum(score / self.score_limit, orthogonal / self.orthogonal_limit)
        return severity

    def blame(self, values: Floats, gaps: Mask) -> tuple[Floats, Mask, Ints]:
        """Each variable's share in each row's distance, positive where its value is too high.

        Also whether that means too high for the row's other values, and how many values are far out anyway.
        """
        space = self.subspace
        centred = self.scaler.transform(values) - space.mean
        given_the_others = self._residual_shares(self._completed(centred, gaps), gaps)
        # A row that is far along the pattern has no surprising value: its largest are to blame.
        along = (centred @ space.vectors / space.variances) @ space.vectors.T
        within = centred * np.maximum(np.sign(centred) * along, 0)
        within /= nonzero(np.abs(within).sum(axis=1, keepdims=True))
        score, orthogonal = self.distances(values, gaps)
        relative = orthogonal / self.orthogonal_limit > score / self.score_limit
        relative |= np.abs(given_the_others).max(axis=1) >= rules.ONE_VALUE_SHARE
        # What one far value predicts of another is an extrapolation, whose sign is not to be trusted.
        far_values = (np.abs(centred / self.scaler.weight) > _FAR_OUT).sum(axis=1)
        relative &= (far_values < 2) | (score <= self.score_limit)
        shares = np.where(gaps, 0, np.where(relative[:, None], given_the_others, within))
        return shares, relative, far_values

    @cached_property
    def _precision(self) -> tuple[Floats, Floats, float]:
        """The inverse covariance, as left @ right.T + level * identity, which a wide table can hold."""
        space = self.subspace
        if space.whitening is not None:
            root = np.hstack([space.vectors / np.sqrt(space.variances), space.whitening])
            return root, root, 0.0
        variables, dimensions = space.vectors.shape
        level = scipy.special.chdtri(variables - dimensions, _USUAL_LEVEL) / self.orthogonal_limit**2
        return space.vectors * (1 / space.variances - level), space.vectors, float(level)

    def _completed(self, centred: Floats, gaps: Mask) -> Floats:
        """Gaps get what this fit expects, since a value filled by another model can break a relation."""
        if self.subspace.whitening is None or not gaps.any():
            return centred
        weight, completed = self.scaler.weight, centred.copy()
        root = self._precision[0] * weight[:, None]
        precision = root @ root.T
        for row in np.flatnonzero(gaps.any(axis=1)):
            gap = gaps[row]
            pull = precision[gap] @ (centred[row] / weight)
            completed[row, gap] -= np.linalg.lstsq(precision[np.ix_(gap, gap)], pull)[0] * weight[gap]
        return completed

    def _residual_shares(self, centred: Floats, gaps: Mask) -> Floats:
        """By how much the squared distance falls as each variable in turn, the worst first, is set aside.

        That fall is the square of the variable's standardised residual given those that remain.
        """
        left, right, level = self._precision
        pull = centred @ left @ right.T + level * centred
        total, rows = nonzero((pull * centred).sum(axis=1)), np.arange(len(centred))
        start = (left * right).sum(axis=1) + level
        own, shares = np.tile(start, (len(rows), 1)), np.zeros_like(centred)
        swept: list[Floats] = []
        for _ in range(min(MOST_BLAMED, centred.shape[1] - 1)):
            is_open = ~gaps & (own > 1e-9 * start)
            spread = np.sqrt(np.where(is_open, own, np.inf))
            worst = np.abs(pull / spread).argmax(axis=1)
            residual = pull[rows, worst] / spread[rows, worst]
            shares[rows, worst] += residual * np.abs(residual) / total
            column = left[worst] @ right.T
            column[rows, worst] += level
            column -= sum(earlier * earlier[rows, worst, None] for earlier in swept)
            swept.append(column / spread[rows, worst, None])
            pull, own = pull - swept[-1] * residual[:, None], own - swept[-1] ** 2
        return shares
