"""Polychoric correlations by Olsson's (1979) two steps: thresholds from the margins, then each pair's own."""

from dataclasses import dataclass

import numpy as np
import scipy

from pcareport.stats.linalg import nonzero
from pcareport.support.arrays import Floats

_LARGEST = 0.9999
_FAR = 8.0  # Stands for an infinite threshold.
_LEAST_CHANCE = 1e-15
_TOLERANCE = 1e-5
_MOST_ROUNDS = 60
_EMPTY_CELL = 0.5
_ROWS_AT_ONCE = 4096


@dataclass(frozen=True)
class Polychoric:
    answers: Floats
    """Variables by their values, rising, and filled up with NaN."""

    def tally(self, values: Floats, weights: Floats | None) -> Floats:
        """Every pair's table of answers, as blocks of one matrix. Those of several chunks add up."""
        counts = np.zeros((self.answers.size, self.answers.size))
        for start in range(0, len(values), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            given = (values[rows, :, None] == self.answers).reshape(-1, self.answers.size).astype(np.float32)
            rooted = given if weights is None else given * np.sqrt(weights[rows, None])
            counts += rooted.T @ rooted
        return counts

    def matrix(self, tally: Floats) -> Floats:
        tables, thresholds = self._tables(tally)
        tables = tables + _EMPTY_CELL * self._empty_cells(tally)
        first, second = np.triu_indices(len(thresholds), 1)
        matrix = np.eye(len(thresholds))
        matrix[first, second] = matrix[second, first] = _likeliest(
            tables, thresholds[first], thresholds[second]
        )
        return matrix

    def corrected_pairs(self, tally: Floats) -> int:
        return int(self._empty_cells(tally).any(axis=(1, 2)).sum())

    def _margins(self, tally: Floats) -> Floats:
        return np.diag(tally).reshape(self.answers.shape)

    def _tables(self, tally: Floats) -> tuple[Floats, Floats]:
        margins = self._margins(tally)
        first, second = np.triu_indices(len(margins), 1)
        below = margins.cumsum(axis=1)
        thresholds = scipy.special.ndtri(below[:, :-1] / nonzero(below[:, -1:])).clip(-_FAR, _FAR)
        # Owen's formula divides by a threshold.
        return tally.reshape(margins.shape * 2)[first, :, second], np.where(thresholds, thresholds, 1e-12)

    def _empty_cells(self, tally: Floats) -> Floats:
        """Those of two-by-two tables, in which one would force a correlation of 1 or -1."""
        used = self._margins(tally) > 0
        used &= used.sum(axis=1, keepdims=True) == 2
        first, second = np.triu_indices(len(used), 1)
        tables = tally.reshape(used.shape * 2)[first, :, second]
        return np.asarray((tables == 0) & used[first, :, None] & used[second, None], dtype=float)


def _likeliest(tables: Floats, across: Floats, up: Floats) -> Floats:
    """Fisher scoring for all pairs at once, with bisection wherever a step leaves its bracket."""
    count = len(tables)
    found, low, high = np.zeros(count), np.full(count, -_LARGEST), np.full(count, _LARGEST)
    totals, open_ = tables.sum(axis=(1, 2)), np.arange(count)
    for round_ in range(_MOST_ROUNDS):
        now = found[open_]
        chances, slopes = _cells(across[open_], up[open_], now)
        slope = (tables[open_] * slopes / chances).sum(axis=(1, 2))
        information = totals[open_] * (slopes**2 / chances).sum(axis=(1, 2))
        # An answer that is impossible to within rounding has no slope to say that this is too far.
        is_too_far = ((tables[open_] > 0) & (chances <= 10 * _LEAST_CHANCE)).any(axis=(1, 2)) & (now != 0)
        rises = np.where(is_too_far, now < 0, slope > 0)
        low[open_], high[open_] = np.where(rises, now, low[open_]), np.where(rises, high[open_], now)
        step = now + np.where(information > 1e-9, slope / nonzero(information), 0)
        is_safe = (low[open_] <= step) & (step <= high[open_]) & ~is_too_far & (round_ < _MOST_ROUNDS // 4)
        found[open_] = np.where(is_safe, step, (low[open_] + high[open_]) / 2)
        open_ = open_[np.abs(found[open_] - now) > _TOLERANCE]
        if not len(open_):
            break
    return found


def _cells(across: Floats, up: Floats, correlations: Floats) -> tuple[Floats, Floats]:
    """Each cell's chance under a bivariate normal (Owen 1956), and its derivative by the correlation."""
    h, k, r = across[:, :, None], up[:, None, :], correlations[:, None, None]
    root, below_h, below_k = np.sqrt(1 - r**2), scipy.special.ndtr(h), scipy.special.ndtr(k)
    shape = (len(r), across.shape[1] + 2, up.shape[1] + 2)
    below, density = np.zeros(shape), np.zeros(shape)
    below[:, 1:-1, -1:], below[:, -1:, 1:-1], below[:, -1, -1] = below_h, below_k, 1
    below[:, 1:-1, 1:-1] = (
        (below_h + below_k - (h * k < 0)) / 2
        - scipy.special.owens_t(h, (k / h - r) / root)
        - scipy.special.owens_t(k, (h / k - r) / root)
        if correlations.any()
        else below_h * below_k
    )
    density[:, 1:-1, 1:-1] = np.exp((2 * r * h * k - h**2 - k**2) / (2 * root**2)) / (2 * np.pi * root)
    chances, slopes = (np.diff(np.diff(one, axis=1), axis=2) for one in (below, density))
    return chances.clip(_LEAST_CHANCE), slopes
