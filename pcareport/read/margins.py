"""Mergeable summaries of each column, for the reader and the statistics alike."""

from dataclasses import dataclass

import numpy as np

from pcareport.support.arrays import Floats, Ints, Mask


@dataclass(frozen=True)
class Margins:
    """Of each variable's observed values."""

    count: Ints
    weight: Floats
    """The sum of those rows' weights, which without any is their count."""
    mean: Floats
    squares: Floats
    low: Floats
    high: Floats

    @classmethod
    def of(cls, values: Floats, weights: Floats | None = None) -> "Margins":
        low = np.fmin.reduce(values, axis=0, initial=np.inf)
        high = np.fmax.reduce(values, axis=0, initial=-np.inf)
        gaps = np.isnan(values)
        has_gaps, origin = gaps.any(), np.where(low <= high, low, 0)
        count = len(values) - (gaps.sum(axis=0) if has_gaps else np.zeros(len(low), int))
        weight = count * 1.0 if weights is None else weights @ ~gaps

        def total(cells: Floats) -> Floats:
            if has_gaps:
                cells[gaps] = 0
            return np.asarray((cells if weights is None else cells * weights[:, None]).sum(axis=0))

        centred = np.subtract(values, origin, dtype=float)
        shift = total(centred) / np.where(count > 0, weight, 1)
        centred -= shift
        return cls(count, weight, origin + shift, total(np.square(centred, out=centred)), low, high)

    def merge(self, other: "Margins") -> "Margins":
        weight = self.weight + other.weight
        shift = other.mean - self.mean
        share = other.weight / np.where(weight > 0, weight, 1)
        return Margins(
            self.count + other.count,
            weight,
            self.mean + shift * share,
            self.squares + other.squares + shift**2 * self.weight * share,
            np.minimum(self.low, other.low),
            np.maximum(self.high, other.high),
        )

    @property
    def variance(self) -> Floats:
        variance: Floats = self.squares / np.maximum(self.weight - 1, 1)
        return variance

    @property
    def two_valued(self) -> Mask:
        """A yes/no column has the largest variance that its mean allows. It is lopsided, with no tail."""
        return self.squares >= 0.999 * self.weight * (self.high - self.mean) * (self.mean - self.low)

    @property
    def sd(self) -> Floats:
        return np.sqrt(self.variance)

    def most_variable(self, count: int) -> list[int]:
        """Their positions, ascending. Rounding lets file order break ties, not the order of summing."""
        mantissa, exponent = np.frexp(self.variance)
        order = np.argsort(-np.ldexp(mantissa.round(10), exponent), kind="stable")
        return sorted(order[:count].tolist())
