"""Prewhitening: what is left of each value once its own past, a trend and the season have predicted it."""

import numpy as np
import pandas as pd

from pcareport.stats.diagnostics.time.series import Cycle, Series
from pcareport.stats.linalg import nonzero, standardised
from pcareport.support.arrays import Floats, Ints

_ROUNDING = 1e-20
_FEWEST_ALIKE = 10
_MOST_LAGS = 3
_ROWS_PER_LAG = 5
_FEWEST_ROWS = 4  # For a first lag.
_FEWEST_CYCLES = 6  # For a seasonal lag, which costs the first of them.


def whiten(series: Series, values: Floats, cycles: list[Cycle], *, alike: bool) -> tuple[Ints, Floats]:
    """The rows' positions in the sample, and their remainders with the gaps kept.

    `alike` gives all variables one filter, so that rows with a fixed total keep it.
    """
    bridged = series.bridged(values)
    trend = series.trend() if series.is_panel else series.trend(1)
    season = series.season(cycles)
    left = series.remainder(bridged, trend, season)[0]
    left[:, left.var(axis=0) <= _ROUNDING * bridged.var(axis=0)] = 0
    lags = list(
        range(1, min(_MOST_LAGS, max(series.length // _ROWS_PER_LAG, series.length >= _FEWEST_ROWS)) + 1)
    )
    seasonal = [rows for rows in map(series.cycle_rows, cycles) if rows * _FEWEST_CYCLES <= series.length]
    lags += [lag for rows in seasonal[-1:] for lag in (rows, rows + 1) if lag > _MOST_LAGS]
    weights = _filters(series, left, lags, alike)
    used = [lag for lag, own in zip(lags, weights.T, strict=True) if own.any()]
    kept = np.flatnonzero(series.places >= max(used, default=0))
    white, waves = left[kept], season[kept]
    for lag in used:
        white -= weights[:, lags.index(lag)] * left[kept - lag]
        waves -= weights[:, lags.index(lag)].mean() * season[kept - lag]
    if cycles and used:
        # A season fitted to wandering levels is partly their noise, and its error would be shared by all.
        white -= waves @ np.linalg.lstsq(waves, white, rcond=1e-8)[0]
    white[np.isnan(values[kept])] = np.nan
    if series.is_panel:
        white = _contrasts(white, series.units[kept])
    filled = ~np.isnan(white).all(axis=1)
    kept, white = kept[filled], white[filled]
    return series.at[kept], _evened(series, kept, white) + bridged.mean(axis=0)


def _filters(series: Series, values: Floats, lags: list[int], alike: bool) -> Floats:
    """Variables by lags: least-squares autoregressions, each with as many of the lags as BIC allows."""
    longest = max(lags, default=0)
    usable = (series.places[longest:] >= longest).astype(float)
    shifted = [values[longest - lag : len(values) - lag] for lag in (0, *lags)]
    cross = np.array([[np.einsum("i,ij,ij->j", usable, a, b) for a in shifted] for b in shifted]).T
    cross = np.broadcast_to(cross.sum(axis=0), cross.shape) if alike else cross
    rows, weights = usable.sum(), np.zeros((values.shape[1], len(lags)))
    best = cross[:, 0, 0]
    for count in range(1, len(lags) + 1):
        own = slice(1, count + 1)
        fitted = np.einsum("pij,pj->pi", np.linalg.pinv(cross[:, own, own], 1e-12, True), cross[:, own, 0])
        cost = (cross[:, 0, 0] - (fitted * cross[:, own, 0]).sum(axis=1)) * rows ** (count / rows)
        # The first lag is always kept: a short series could not prove it, and needs it most.
        better = (cost < best) | (count == 1)
        weights[better, :count], best = fitted[better], np.where(better, cost, best)
    return weights


def _evened(series: Series, kept: Ints, values: Floats) -> Floats:
    """After a long wait, or early in a unit, all variables scatter alike, which would pass for a pattern."""
    if len(kept) <= 2 * _FEWEST_ALIKE:
        return values
    waits = np.diff(series.times, prepend=series.times[0])[kept] / series.step
    kinds = np.log2(waits.clip(*np.sort(waits)[[_FEWEST_ALIKE, -_FEWEST_ALIKE]]).clip(1e-3)).round()
    kinds += 100 * series.is_panel * series.places[kept].clip(max=3)
    _, kind, rows = np.unique(kinds, return_inverse=True, return_counts=True)
    seen = (~np.isnan(values)).sum(axis=1)
    squares = np.bincount(kind, (standardised(values) ** 2).sum(axis=1)) / np.bincount(kind, seen)
    spreads = np.sqrt(nonzero(np.where(rows >= _FEWEST_ALIKE, squares, 1)))
    return np.asarray(values / spreads[kind, None])


def _contrasts(values: Floats, units: Ints) -> Floats:
    """Helmert's: each value against its unit's earlier ones, which leaves them uncorrelated."""
    known = np.nan_to_num(values)
    sums, counts = (
        pd.DataFrame(one).groupby(units).cumsum().to_numpy() - one for one in (known, 1.0 * ~np.isnan(values))
    )
    counts = np.where(counts > 0, counts, np.nan)
    return np.asarray((values - sums / counts) * np.sqrt(counts / (counts + 1)))
