"""The sample's rows in order of unit and time, and the trend and season that time can explain."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from pcareport import rules
from pcareport.stats.linalg import nonzero
from pcareport.support.arrays import Floats, Ints

Cycle = Literal["year", "week", "day"]
CYCLE_DAYS: dict[Cycle, float] = {"year": 365.25, "week": 7, "day": 1}
_MOST_HARMONICS = 6
_ROWS_PER_TERM = 4


@dataclass(frozen=True)
class Series:
    at: Ints
    """Positions in the sample, without the rows that lack a time or a unit. The other arrays follow it."""
    times: Floats
    units: Ints
    """From 0, ascending."""
    timed: bool
    """Otherwise the times are only the order of the file."""

    @classmethod
    def of(cls, when: Floats, timed: bool = True) -> "Series":
        known = np.flatnonzero(~np.isnan(when).any(axis=1))
        at = known[np.lexsort(when[known].T)]
        return cls(at, when[at, 0], np.unique(when[at, 1], return_inverse=True)[1], timed)

    def __len__(self) -> int:
        return len(self.at)

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.units)

    @cached_property
    def starts(self) -> Ints:
        return np.cumsum(self.sizes) - self.sizes

    @cached_property
    def places(self) -> Ints:
        """How many rows of its unit come before each."""
        return np.arange(len(self)) - self.starts[self.units]

    @cached_property
    def length(self) -> int:
        """Of the typical row's unit."""
        return int(np.median(self.sizes[self.units]))

    @cached_property
    def step(self) -> float:
        steps = np.diff(self.times)[self.places[1:] > 0]
        return float(np.median(steps[steps > 0])) if (steps > 0).any() else np.inf

    @property
    def is_panel(self) -> bool:
        return len(self.sizes) > 1

    def unit_means(self, values: Floats) -> Floats:
        return pd.DataFrame(values).groupby(self.units).mean().to_numpy()

    def within(self, values: Floats) -> Floats:
        return np.asarray(values - self.unit_means(values)[self.units])

    def possible_cycles(self) -> list[Cycle]:
        """Those that the dates go through about twice or more, in at least four steps."""
        span = np.ptp(self.times) + self.step
        return [name for name, days in CYCLE_DAYS.items() if 3.9 * self.step <= days <= span / 1.9]

    def cycle_rows(self, cycle: Cycle) -> int:
        days = CYCLE_DAYS[cycle]
        # A week of working days has five rows.
        return len(np.unique(self.times // 1 % 7)) if (days, self.step) == (7, 1) else round(days / self.step)

    def trend(self, degree: int = rules.TREND_DEGREE) -> Floats:
        if not self.timed and self.length < 2 * _ROWS_PER_TERM:  # The order of a few rows is seldom a time.
            return np.empty((len(self), 0))
        position = 2 * (self.times - self.times.min()) / (np.ptp(self.times) or 1) - 1
        # A curve through a few visits could follow anything.
        degree = min(degree, max(len(np.unique(self.times)) // _ROWS_PER_TERM, 1))
        return np.asarray(np.polynomial.legendre.legvander(position, degree)[:, 1:])

    def season(self, cycles: list[Cycle]) -> Floats:
        waves = [np.empty((len(self), 0))]
        for cycle in cycles:
            rows = self.cycle_rows(cycle)
            count = min(rows // 2, _MOST_HARMONICS, max(len(self) // (4 * _ROWS_PER_TERM), 1))
            angles = np.outer(2 * np.pi * self.times / CYCLE_DAYS[cycle], np.arange(1, count + 1))
            waves += [np.cos(angles), np.sin(angles)]
        return np.hstack(waves)

    def remainder(self, values: Floats, *terms: Floats) -> tuple[Floats, Floats]:
        """What the units' means and these terms leave of gapless values, and its unbiased variance."""
        left, free = self._fit(values, *terms)
        return left, np.einsum("ij,ij->j", left, left) / free

    def shares(self, values: Floats, cycles: list[Cycle]) -> Floats:
        """Three rows: the shares of variance that the units' means, then a trend, then the season explain.

        Each is less what its number of terms would explain by chance.
        """
        steps = [(), (self.trend(),), (self.trend(), self.season(cycles))]
        fits = [
            (values - values.mean(axis=0), len(self) - 1),
            *(self._fit(values, *terms) for terms in steps),
        ]
        squares, free = (
            np.array([(left**2).sum(axis=0) for left, _ in fits]),
            np.array([one for _, one in fits]),
        )
        by_chance = np.outer(-np.diff(free), squares[-1] / free[-1])
        return np.asarray((-np.diff(squares, axis=0) - by_chance) / nonzero(squares[0])).clip(0, 1)

    def _fit(self, values: Floats, *terms: Floats) -> tuple[Floats, int]:
        values, basis = self.within(values), self.within(np.hstack([np.zeros((len(self), 1)), *terms]))
        weights, _, rank, _ = np.linalg.lstsq(basis, values, rcond=1e-8)
        return values - basis @ weights, max(len(self) - len(self.sizes) - int(rank), 1)

    def bridged(self, values: Floats) -> Floats:
        """With the unit's last value in each gap, or else its next, or else the mean."""
        if not np.isnan(values).any():
            return values
        frame = pd.DataFrame(values).groupby(self.units).ffill().groupby(self.units).bfill()
        return frame.fillna(frame.mean()).fillna(0).to_numpy()
