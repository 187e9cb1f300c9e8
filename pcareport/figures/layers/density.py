"""Many rows in few marks: shading where they are dense, and points for the rest."""

from typing import Any

import numpy as np
import pandas as pd
from contourpy import contour_generator
from plotnine.stats.stat import stat
from plotnine.stats.stat_identity import stat_identity

from pcareport import rules
from pcareport.support.arrays import Floats, Ints, Mask

SHADED_SHARES = (0.4, 0.7, 0.9, 0.99)
_FEWEST_TO_SHADE = 300
_GRID = 56
_COARSE_VALUES = 12


def shades(data: pd.DataFrame) -> pd.DataFrame:
    """Each large group's densest regions, which hold `SHADED_SHARES` of it, as polygons."""
    at, groups = data[["x", "y"]].to_numpy(), data["group"].to_numpy()
    firsts, outlines, depths = [], [np.empty((0, 2))], []
    for group in np.unique(groups):
        own = at[rows := np.flatnonzero(groups == group)]
        for depth, outline in enumerate(_regions(own, own)[0] if len(own) >= _FEWEST_TO_SHADE else ()):
            outlines.append(np.clip(outline, own.min(axis=0), own.max(axis=0)))
            firsts += [rows[0]] * len(outline)
            depths += [group * len(SHADED_SHARES) + depth] * len(outline)
    x, y = np.concatenate(outlines).T
    return data.iloc[firsts].assign(x=x, y=y, group=np.array(depths, int)).reset_index(drop=True)


def thinned(data: pd.DataFrame, spots: int, shaded: str | None) -> pd.DataFrame:
    """Drops the points that another of their group hides, on a grid of `spots` by `spots`, unless `keep`.

    `shaded` is "groups" or "all" if `shades` stand for the `fair` points of each group or of all.
    Shading of all says nothing of the groups, so the points must: they are then a random part of each.
    """
    data = data.dropna(subset=["x", "y"])
    at, fair, group = data[["x", "y"]].to_numpy(), data["fair"].to_numpy(), data["group"].to_numpy()
    if shaded == "all":
        sizes = np.bincount(group, fair)[group].clip(min=1)
        share = np.maximum(10 * spots / max(fair.sum(), 1), spots / 5 / sizes)
        chosen: Mask = fair & (lots(len(data), "thin") < share)
        return data[data["keep"] | chosen]
    is_shaded = np.zeros(len(data), dtype=bool)
    for crowd in np.unique(group) if shaded else ():
        if ((own := group == crowd) & fair).sum() >= _FEWEST_TO_SHADE:
            is_shaded[own] = _regions(at[own & fair], at[own])[1]
    span = np.ptp(at[fair], axis=0) if fair.any() else np.ones(2)
    cells = np.rint(at / np.where(span > 0, span, 1) * spots)
    hidden = pd.DataFrame(np.column_stack([cells, group, is_shaded])).duplicated().to_numpy()
    return data[data["keep"].to_numpy() | ~(is_shaded | hidden)]


class stat_shade(stat):
    REQUIRED_AES = {"x", "y"}
    DEFAULT_PARAMS = {"geom": "polygon", "position": "identity", "na_rm": False}

    def compute_panel(self, data: pd.DataFrame, scales: Any) -> pd.DataFrame:
        return shades(data)


class stat_thin(stat_identity):
    DEFAULT_PARAMS = stat_identity.DEFAULT_PARAMS | {"spots": 200, "shaded": None}

    def compute_panel(self, data: pd.DataFrame, scales: Any) -> pd.DataFrame:
        return thinned(data, self.params["spots"], self.params["shaded"])


class stat_beyond_whiskers(stat_identity):
    """The rows that a box plot draws as points: those past its whiskers, and all of a group with no box."""

    def compute_panel(self, data: pd.DataFrame, scales: Any) -> pd.DataFrame:
        groups = data.groupby("x")["y"]
        lower, upper = groups.transform("quantile", 0.25), groups.transform("quantile", 0.75)
        inside = data["y"].between(lower - 1.5 * (upper - lower), upper + 1.5 * (upper - lower))
        alone = data[~inside | (groups.transform("size") < rules.FEWEST_ROWS_FOR_ELLIPSE)]
        spots = (alone["y"] / ((upper - lower).max() or 1) * 100).round()
        return alone[~alone.assign(y=spots).duplicated(["x", "y"])]


def lots(count: int, purpose: str) -> Floats:
    """Repeatable uniform numbers. From a seed such as 0, they would be those that made a simulated table."""
    return np.random.default_rng(list(purpose.encode())).random(count)


def density_curve(values: Floats, low: float, high: float, least_bandwidth: float = 0) -> Floats:
    """A Gaussian kernel estimate at even steps from `low` to `high`, with Silverman's bandwidth."""
    step = (high - low) / (_GRID - 1)
    counts = np.bincount(np.clip(np.rint((values - low) / step), 0, _GRID - 1).astype(int), minlength=_GRID)
    bandwidth = max(0.9 * _spread(values) * len(values) ** -0.2, least_bandwidth, 0.8 * step)
    return _smoother(bandwidth / step) @ counts / len(values)


def _regions(points: Floats, probes: Floats) -> tuple[list[Floats], Mask]:
    """An outline for each of `SHADED_SHARES`, and which of the probes lie in the widest."""
    low, high = np.quantile(points[:: len(points) // 4000 + 1], [0.001, 0.999], axis=0)
    margin = np.where(high > low, 0.2 * (high - low), 1)
    low, step = low - margin, (high - low + 2 * margin) / (_GRID - 1)

    def cells(at: Floats) -> Ints:
        """What is off the grid lands on its border, which is kept empty so that every outline closes."""
        return np.asarray(np.clip((at - low) / step + 0.5, 0, _GRID - 1).astype(int) @ (1, _GRID))

    own, inner = cells(points), np.pad(np.ones((_GRID - 2, _GRID - 2)), 1)
    counts = np.bincount(own, minlength=_GRID**2).reshape(_GRID, _GRID) * inner
    bandwidths = [_spread(axis) * len(points) ** (-1 / 6) for axis in points.T] / step
    smooth_x, smooth_y = (_smoother(max(bandwidth, 0.9)) for bandwidth in bandwidths)
    density = smooth_y @ counts @ smooth_x * inner
    levels = np.maximum(np.quantile(density.ravel()[own], 1 - np.array(SHADED_SHARES)), 1e-6) * 0.999
    contours = contour_generator(z=density, line_type="Separate")
    # Each ring goes back to one point, which makes the islands and holes a single polygon.
    rings: list[Any] = [contours.lines(level) for level in levels]
    outlines = [np.vstack([np.vstack([ring, own[0][0]]) for ring in own]) for own in rings]
    return [low + outline * step for outline in outlines], density.ravel()[cells(probes)] >= levels[-1]


def _spread(values: Floats) -> float:
    lower, upper = np.quantile(values[:: len(values) // 2000 + 1], [0.25, 0.75])
    return float(min(values.std(), (upper - lower) / 1.34 or np.inf))


def _smoother(bandwidth: float) -> Floats:
    steps = np.arange(_GRID)
    weights: Floats = np.exp(-0.5 * np.minimum(((steps[:, None] - steps) / bandwidth) ** 2, 200))
    return weights / (bandwidth * float(np.sqrt(2 * np.pi)))


def coarse_step(values: Floats) -> float:
    """The gap between neighbouring values if they are few, as on a rating scale. Otherwise 0."""
    distinct = np.unique(values[~np.isnan(values)])
    return float(np.diff(distinct).min()) if 1 < len(distinct) <= min(_COARSE_VALUES, len(values) / 5) else 0
