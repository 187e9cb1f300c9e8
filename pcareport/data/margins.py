"""Mergeable summaries of each column, for the reader and the statistics alike."""

from dataclasses import dataclass

import numpy as np

from pcareport.support.arrays import Floats, Ints


@dataclass(frozen=True)
class Margins:
    """Of each variable's observed values."""

    count: Ints
    mean: Floats
    squares: Floats
    low: Floats
    high: Floats

    @classmethod
    def of(cls, values: Floats) -> "Margins":
        count = (~np.isnan(values)).sum(axis=0)
        low = np.fmin.reduce(values, axis=0, initial=np.inf)
        high = np.fmax.reduce(values, axis=0, initial=-np.inf)
        origin = np.where(count > 0, low, 0)
        mean = origin + np.nansum(values - origin, axis=0) / np.maximum(count, 1)
        return cls(count, mean, np.nansum((values - mean) ** 2, axis=0), low, high)

    def merge(self, other: "Margins") -> "Margins":
        count = self.count + other.count
        shift = other.mean - self.mean
        weight = other.count / np.maximum(count, 1)
        return Margins(
            count,
            self.mean + shift * weight,
            self.squares + other.squares + shift**2 * self.count * weight,
            np.minimum(self.low, other.low),
            np.maximum(self.high, other.high),
        )

    @property
    def variance(self) -> Floats:
        variance: Floats = self.squares / np.maximum(self.count - 1, 1)
        return variance

    @property
    def sd(self) -> Floats:
        return np.sqrt(self.variance)

    def most_variable(self, count: int) -> list[int]:
        """Their positions, ascending. Rounding lets file order break ties, not the order of summing."""
        mantissa, exponent = np.frexp(self.variance)
        order = np.argsort(-np.ldexp(mantissa.round(10), exponent), kind="stable")
        return sorted(order[:count].tolist())
