"""Seeded randomness, and how much of it a table of a given shape gets. Never sized by the clock."""

import zlib

import numpy as np

from pcareport.support.arrays import Floats, Ints

_SAMPLE_ROWS = 20_000
_RESAMPLING_ROWS = 5_000
_SAMPLE_CELLS = 4_000_000


def generator(seed: int, purpose: str) -> np.random.Generator:
    """An independent stream for each step, so that adding a step changes no other."""
    return np.random.default_rng([seed, zlib.crc32(purpose.encode())])


def row_keys(rows: Ints, seed: int) -> Floats:
    """A uniform number per row that depends on the row's number alone, not on its chunk (SplitMix64)."""
    mixed = (rows.astype(np.uint64) + generator(seed, "rows").integers(2**63, dtype=np.uint64)) * np.uint64(
        0x9E3779B97F4A7C15
    )
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    keys: Floats = ((mixed ^ (mixed >> np.uint64(31))) >> np.uint64(11)) / 2.0**53
    return keys


def sample_size(rows: int, variables: int) -> int:
    """Rows kept in memory. A table with more variables than rows is kept whole."""
    return min(rows, max(min(_SAMPLE_ROWS, _SAMPLE_CELLS // variables), _RESAMPLING_ROWS, 2 * variables))


def resampling_size(rows: int, variables: int) -> int:
    return min(rows, max(_RESAMPLING_ROWS, 2 * variables))


def repeats(work: float, budget: float, fewest: int, most: int) -> int:
    """As many repeats of `work` as `budget` buys, one short of a multiple of 20 for exact 5% tests."""
    return int(np.clip(budget / work // 20 * 20 - 1, fewest, most))
