"""Each group's mean, spread and interval on a score, and the standardised differences between groups."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy

from pcareport import rules
from pcareport.support.arrays import Floats, Ints

_TAIL = (1 + rules.CONFIDENCE) / 2
_MOST_GROUPS_PAIRED = 50


@dataclass(frozen=True)
class GroupSums:
    names: tuple[str, ...]
    sums: Floats
    """Scores by sums by groups: the rows; w, wx and wx²; and those three times w."""

    @classmethod
    def of(cls, scores: dict[str, Floats], groups: Ints, levels: int, weights: Floats | None) -> "GroupSums":
        bins = (groups + 1).astype(np.intp)

        def sums(score: Floats) -> list[Floats]:
            seen, x = ~np.isnan(score) * 1.0, np.nan_to_num(score)
            powers, times = (seen, x, x * x), [1.0] if weights is None else [weights, weights**2]
            own = [np.bincount(bins, one * w, levels + 1)[1:] * 1.0 for w in times for one in powers]
            return [np.bincount(bins, seen, levels + 1)[1:] * 1.0, *own[:3], *own[-3:]]

        return cls(tuple(scores), np.array(list(map(sums, scores.values()))) if levels else np.zeros(0))

    def merge(self, other: "GroupSums") -> "GroupSums":
        return GroupSums(self.names, self.sums + other.sums)


@dataclass(frozen=True)
class GroupStatistics:
    totals: GroupSums
    levels: tuple[str, ...]
    are_frequencies: bool
    are_independent: bool
    """Rows that depend on one another get no interval."""
    fewest_rows: int

    @property
    def means(self) -> pd.DataFrame:
        return self._table.drop(columns=["error", "freedom"])

    @property
    def differences(self) -> pd.DataFrame:
        """Cohen's d, the first group less the other, among the largest groups."""
        table = self._table.dropna(subset="sd")
        largest = table.groupby("group")["n"].max().nlargest(_MOST_GROUPS_PAIRED).index
        table = table[table["group"].isin(largest)].reset_index(names="place")
        pairs = table.merge(table, on="score", suffixes=("", "_other")).query("place < place_other")
        first, second = pairs["freedom"], pairs["freedom_other"]
        pooled = np.sqrt((first * pairs["sd"] ** 2 + second * pairs["sd_other"] ** 2) / (first + second))
        pooled, difference = pooled.where(pooled > 0), pairs["mean"] - pairs["mean_other"]
        d, own, other = difference / pooled, pairs["error"] ** 2, pairs["error_other"] ** 2
        welch = (own + other) ** 2 / (own**2 / first + other**2 / second)
        margin = scipy.special.stdtrit(welch, _TAIL) * np.sqrt(
            (own + other) / pooled**2 + d**2 / (2 * (first + second))
        )
        found = pairs[["score", "group"]].assign(other=pairs["group_other"], difference=difference)
        return pd.DataFrame(found.assign(d=d, d_low=d - margin, d_high=d + margin)).reset_index(drop=True)

    @property
    def _table(self) -> pd.DataFrame:
        rows, w, wx, wxx, ww, wwx, wwxx = self.totals.sums.transpose(1, 0, 2).reshape(7, -1)
        with np.errstate(divide="ignore", invalid="ignore"):
            n, mean = (w if self.are_frequencies else rows), wx / w
            effective = w if self.are_frequencies else w**2 / ww
            freedom = np.where(effective > 1 + 1e-9, effective - 1, np.nan)
            squares = wxx / w - mean**2
            sd = np.sqrt(np.where(squares > 1e-13 * mean**2, squares, 0) * effective / freedom)
            # That of a ratio of weighted sums, which without weights is sd / sqrt(n).
            linearised = np.sqrt((wwxx - 2 * mean * wwx + mean**2 * ww).clip(0) * effective / freedom) / w
            error = sd / np.sqrt(n) if self.are_frequencies else linearised
        error = error if self.are_independent else error * np.nan
        margin = scipy.special.stdtrit(freedom, _TAIL) * error
        table = pd.MultiIndex.from_product([self.totals.names, self.levels], names=["score", "group"])
        return table.to_frame(index=False).assign(
            n=n, mean=mean, sd=sd, low=mean - margin, high=mean + margin, error=error, freedom=freedom
        )[rows >= self.fewest_rows]
