"""Measurements that never vary. They cannot enter a PCA, but a later batch may depart from them."""

from functools import partial

import numpy as np

from pcareport.data.cells.block import Block
from pcareport.data.cleaning import Cleaning
from pcareport.data.infer.kinds import Columns
from pcareport.data.infer.profile import Profile
from pcareport.data.source import Departure
from pcareport.support.arrays import Floats

# Storing a number in single precision moves it by less.
_SAME_VALUE = 1e-6
_EPOCH_SECONDS = 1e8


def constant_measurements(columns: Columns, used: Profile, candidates: set[int]) -> dict[int, float]:
    """Not a batch's own number or date, which is constant too, and changes with every batch."""
    constant = used.is_constant & used.is_numeric & (2 * used.numbers >= used.rows)

    def is_measurement(at: int) -> bool:
        is_duration = columns.hints[at] == "time" and used.low[at] < _EPOCH_SECONDS
        return at not in columns.day_numbers and (columns.hints[at] in (None, "measure") or is_duration)

    found = sorted(candidates.intersection(np.flatnonzero(constant).tolist()))
    return {at: float(used.low[at]) for at in found if at in columns.measured or is_measurement(at)}


def departures(cleaning: Cleaning, names: list[str], constants: dict[int, float]) -> tuple[Departure, ...]:
    profile = cleaning.profile
    ends = np.array([profile.low, profile.high])
    moved = {at: value for at, value in constants.items() if _differ(ends[:, at], np.array(value)).any()}
    if not moved or (sums := cleaning.fold(partial(_differing, moved), lambda a, b: a + b)) is None:
        return ()
    return tuple(
        Departure(names[at], value, int(profile.numbers[at]), int(count), total / count)
        for (at, value), (count, total) in zip(moved.items(), sums.T.tolist(), strict=True)
    )


def _differ(values: Floats, constants: Floats) -> Floats:
    return np.asarray(np.abs(values - constants) > _SAME_VALUE * np.abs(constants))


def _differing(constants: dict[int, float], block: Block) -> Floats:
    """Two rows: how many values differ in each column, and their sum."""
    values = block.select(list(constants))
    differs = _differ(values, np.array(list(constants.values())))
    return np.array([differs.sum(axis=0), np.where(differs, values, 0).sum(axis=0)])
