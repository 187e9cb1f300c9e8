"""Spearman's correlations, of weighted mid-ranks."""

from dataclasses import dataclass

import numpy as np

from pcareport.stats.linalg import nonzero
from pcareport.stats.model.correlation import interpolated
from pcareport.support.arrays import Floats


@dataclass(frozen=True)
class Spearman:
    values: tuple[Floats, ...]
    ranks: tuple[Floats, ...]
    """Each variable's distinct values, rising, and their ranks with a mean of 0 and a variance of 1."""

    @classmethod
    def of(cls, rows: Floats, weights: Floats | None) -> "Spearman":
        values, ranks = [], []
        for column in rows.T:
            seen = ~np.isnan(column)
            distinct, places = np.unique(column[seen], return_inverse=True)
            sizes = np.bincount(places, None if weights is None else weights[seen])
            middles = sizes.cumsum() - sizes / 2 - sizes.sum() / 2
            spread = np.sqrt(sizes @ middles**2 / max(sizes.sum() - 1, 1)) or 1
            values.append(distinct if len(distinct) else np.zeros(1))
            ranks.append(middles / spread if len(distinct) else np.zeros(1))
        return cls(tuple(values), tuple(ranks))

    def ranked(self, rows: Floats) -> Floats:
        return np.where(np.isnan(rows), np.nan, interpolated(rows, self.values, self.ranks))

    def tally(self, values: Floats, weights: Floats | None) -> Floats:
        """For each pair, sums over the rows that have both values. Those of several chunks add up."""
        seen, ranks = ~np.isnan(values) * 1.0, np.nan_to_num(self.ranked(values))
        each = 1.0 if weights is None else weights[:, None]
        counted = seen * each
        return np.array([seen.T @ counted, ranks.T @ counted, ranks.T**2 @ counted, ranks.T @ (ranks * each)])

    def matrix(self, tally: Floats) -> Floats:
        count, sums, squares, products = tally
        spread = (squares - sums**2 / nonzero(count)).clip(0)
        matrix = (products - sums * sums.T / nonzero(count)) / nonzero(np.sqrt(spread * spread.T))
        np.fill_diagonal(matrix, 1)
        return np.asarray(matrix.clip(-1, 1))
