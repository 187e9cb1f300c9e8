"""Column variances, for choosing the columns that vary most."""

from dataclasses import dataclass

import numpy as np

from pcareport.arrays import Floats, Ints


@dataclass(frozen=True)
class Spread:
    count: Ints
    mean: Floats
    squares: Floats

    @classmethod
    def of(cls, values: Floats) -> "Spread":
        count = (~np.isnan(values)).sum(axis=0)
        mean = np.nansum(values, axis=0) / np.maximum(count, 1)
        return cls(count, mean, np.nansum((values - mean) ** 2, axis=0))

    def merge(self, other: "Spread") -> "Spread":
        count, shift = self.count + other.count, other.mean - self.mean
        share = other.count / np.maximum(count, 1)
        return Spread(
            count, self.mean + share * shift, self.squares + other.squares + self.count * share * shift**2
        )

    @property
    def variance(self) -> Floats:
        variance: Floats = self.squares / np.maximum(self.count - 1, 1)
        return variance

    def largest(self, count: int) -> list[int]:
        """Their positions, ascending. Rounding lets file order break ties, not the order of summing."""
        mantissa, exponent = np.frexp(self.variance)
        order = np.argsort(-np.ldexp(mantissa.round(10), exponent), kind="stable")
        return sorted(order[:count].tolist())
