"""Rows that repeat an earlier one, more often than few distinct values would make them."""

from dataclasses import dataclass

import numpy as np
import numpy.typing as npt

from pcareport.plan import thresholds as th
from pcareport.plan.source import Chunk
from pcareport.support.arrays import Floats, Ints, Mask

Hashes = npt.NDArray[np.uint64]
_PARTS = 4
_CELLS_IN_CACHE, _FEWEST_ROWS = 50_000, 64
_ODD = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Fingerprints:
    """Of the first rows only, so that memory is bounded."""

    rows: Ints
    parts: Hashes
    """Rows by a hash for each quarter of the variables."""
    telling: Mask
    """Not so for a row that is mostly gaps, or has one value throughout."""

    @classmethod
    def of(cls, chunk: Chunk) -> "Fingerprints":
        values = chunk.values[: th.DUPLICATE_ROWS]
        parts, variables = [], values.shape[1]
        step = max(_CELLS_IN_CACHE // variables, _FEWEST_ROWS)
        for start in range(0, len(values), step):
            parts.append(_hashes(values[start : start + step]))
        varied = np.fmin.reduce(values, axis=1) < np.fmax.reduce(values, axis=1)
        is_filled = 2 * np.count_nonzero(np.isnan(values), axis=1) < variables
        return cls(chunk.rows[: len(values)], np.concatenate(parts), varied & is_filled)

    def merge(self, other: "Fingerprints") -> "Fingerprints":
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return Fingerprints(*map(np.concatenate, pairs)).first(th.DUPLICATE_ROWS)

    def first(self, count: int) -> "Fingerprints":
        return Fingerprints(*(own[:count] for own in vars(self).values()))

    def repeats(self) -> tuple[Ints, Ints]:
        """The numbers of the repeating rows, and of their originals. Empty if chance could explain them.

        Where rows agree by chance, still more nearly agree, however the variables depend on each other.
        """
        whole, first, kind, copies = np.unique(
            self.parts.sum(axis=1), return_index=True, return_inverse=True, return_counts=True
        )
        if len(whole) == len(self.rows):
            return self.rows[:0], self.rows[:0]
        alone, near, if_independent = self.telling[first], 0, len(whole) ** 2 / 2
        for part in self.parts[first].T:
            _, rest, sharing = np.unique(whole - part, return_inverse=True, return_counts=True)
            alone, near = alone & (sharing[rest] == 1), max(near, len(whole) - len(sharing))
            if_independent *= ((np.unique(part, return_counts=True)[1] / len(whole)) ** 2).sum()
        by_chance = th.DUPLICATES_PER_NEAR_ONE * near + min(if_independent, near + 1)
        is_real = (alone & (copies > 1)).sum() > by_chance + th.DUPLICATE_ERRORS * np.sqrt(by_chance)
        later = (first[kind] != np.arange(len(kind))) & is_real & self.telling
        return self.rows[later], self.rows[first[kind]][later]


def _hashes(values: Floats) -> Hashes:
    plain, variables = values + 0.0, values.shape[1]  # Without negative zeros.
    plain[np.isnan(plain)] = np.inf
    bits = plain.view(np.uint64)
    for multiplier in (np.arange(1, 2 * variables, 2, dtype=np.uint64) * _ODD, _ODD):
        bits ^= bits >> np.uint64(32)
        bits *= multiplier
    return np.column_stack([bits[:, start::_PARTS].sum(axis=1) for start in range(min(_PARTS, variables))])
