"""Mergeable means and cross-products. Each block is centred first, so a large offset costs no accuracy."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from pcareport.stats.linalg import nonzero, row_blocks
from pcareport.support.arrays import Floats


@dataclass(frozen=True)
class Moments:
    """Of complete rows."""

    count: float
    """Their number, or the sum of their weights."""
    mean: Floats
    cross: Floats

    @classmethod
    def of(cls, values: Floats, weights: Floats | None = None) -> "Moments":
        columns = values.shape[1]
        if not len(values):
            return cls(0, np.zeros(columns), np.zeros((columns, columns)))
        # Blocks are merged near zero, where their means carry the most digits.
        origin = values[0]
        parts = (
            cls._of_block(values[at] - origin, None if weights is None else weights[at])
            for at in row_blocks(values, fewest=8 * columns)  # With fewer, merging would be most of the work.
        )
        near_zero = reduce(cls.merge, parts)
        return cls(near_zero.count, near_zero.mean + origin, near_zero.cross)

    @classmethod
    def _of_block(cls, block: Floats, weights: Floats | None) -> "Moments":
        mean = np.average(block, axis=0, weights=weights)
        block -= mean
        if weights is not None:
            block *= np.sqrt(weights)[:, None]
        return cls(len(block) if weights is None else float(weights.sum()), mean, block.T @ block)

    def merge(self, other: "Moments") -> "Moments":
        """The pairwise update of Chan, Golub and LeVeque (1979)."""
        if not (self.count and other.count):
            return self if self.count else other
        count = self.count + other.count
        shift = other.mean - self.mean
        apart = shift * np.sqrt(self.count * other.count / count)
        cross = np.outer(apart, apart)
        cross += self.cross
        cross += other.cross
        return Moments(count, self.mean + shift * (other.count / count), cross)

    def widened(self, squares: Floats) -> "Moments":
        """With more variation in each variable that no other shares."""
        return Moments(self.count, self.mean, self.cross + np.diag(squares))

    @property
    def covariance(self) -> Floats:
        return self.cross / (self.count - 1)

    @property
    def sd(self) -> Floats:
        return np.asarray(np.sqrt(np.diag(self.cross) / (self.count - 1)))

    @property
    def correlation(self) -> Floats:
        sd = nonzero(self.sd)
        return np.clip(self.covariance / sd / sd[:, None], -1, 1)
