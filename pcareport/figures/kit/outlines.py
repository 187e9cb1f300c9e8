"""Shapes that sum up many points: ellipses, hulls and densities."""

import math

import numpy as np
from contourpy import contour_generator

from pcareport.support.arrays import Floats, Ints, Mask

NORMAL_95 = 2.4477
"""The radius, in standard deviations, that holds 95% of a normal distribution in two dimensions."""
SHADED_SHARES = (0.99, 0.9, 0.7, 0.4)
_GRID = 56


def ellipse(centre: Floats, covariance: Floats, radius: float = NORMAL_95) -> Floats:
    # Factored by hand, since the covariance may be singular or span many orders of magnitude.
    sd = np.sqrt(np.diag(covariance))
    lag = np.arccos(np.clip(covariance[0, 1] / (sd.prod() or 1), -1, 1))
    turn = np.linspace(0, 2 * np.pi, 96, endpoint=False)
    outline: Floats = centre + radius * sd * np.column_stack([np.cos(turn), np.cos(turn + lag)])
    return outline


def hull(points: Floats) -> Floats:
    """Andrew's monotone chain. Qhull refuses points on a line, which tiny groups often are."""
    ordered = sorted(map(tuple, points.tolist()))

    def half(run: list[tuple[float, ...]]) -> list[tuple[float, ...]]:
        kept: list[tuple[float, ...]] = []
        for x, y in run:
            while len(kept) > 1:
                (far_x, far_y), (near_x, near_y) = kept[-2:]
                if (near_x - far_x) * (y - far_y) > (near_y - far_y) * (x - far_x):
                    break
                kept.pop()
            kept.append((x, y))
        return kept[:-1]

    return np.array(half(ordered) + half(ordered[::-1]))


def density_curve(values: Floats, low: float, high: float, count: int = 90) -> Floats:
    """A Gaussian kernel estimate at `count` even steps, with Silverman's bandwidth."""
    step = (high - low) / (count - 1)
    cells = (values - low) / step
    counts = np.bincount(np.clip(np.rint(cells), 0, count - 1).astype(int), minlength=count)
    gaps = np.diff(np.unique(cells[:500]))
    # Values on a coarse scale would otherwise give a comb.
    coarse = 0.55 * float(np.median(gaps)) if 2 < len(gaps) < len(values[:500]) / 5 else 0
    bandwidth = max(0.9 * _spread(cells) * len(values) ** -0.2, coarse, 1)
    return _smoother(count, bandwidth) @ counts / len(values)


def density_regions(points: Floats, least_span: Floats, probes: Floats) -> tuple[list[list[Floats]], Mask]:
    """The outlines of the densest regions that hold `SHADED_SHARES` of the points, and the probes in any."""
    low, high = np.quantile(points[:: len(points) // 4000 + 1], [0.001, 0.999], axis=0)
    margin = np.maximum(0.2 * (high - low), least_span)
    low, step = low - margin, (high - low + 2 * margin) / (_GRID - 1)

    def cells(at: Floats) -> Ints:
        """What is off the grid lands on its border, which is kept empty so that every outline closes."""
        across, up = (
            np.clip((at[:, axis] - low[axis]) / step[axis] + 0.5, 0, _GRID - 1).astype(int) for axis in (0, 1)
        )
        return np.asarray(up * _GRID + across)

    own, inner = cells(points), np.pad(np.ones((_GRID - 2, _GRID - 2)), 1)
    counts = np.bincount(own, minlength=_GRID**2).reshape(_GRID, _GRID) * inner
    bandwidths = [_spread(axis) * len(points) ** (-1 / 6) for axis in points.T] / step
    smooth_x, smooth_y = (_smoother(_GRID, max(bandwidth, 0.9)) for bandwidth in bandwidths)
    density = smooth_y @ counts @ smooth_x * inner
    levels = np.maximum(np.quantile(density.ravel()[own], 1 - np.array(SHADED_SHARES)), 1e-6) * 0.999
    contours = contour_generator(z=density, line_type="Separate")
    regions = [[low + np.asarray(line) * step for line in contours.lines(level)] for level in levels]
    return regions, density.ravel()[cells(probes)] >= levels[0]


def _spread(values: Floats) -> float:
    lower, upper = np.quantile(values[:: len(values) // 2000 + 1], [0.25, 0.75])
    return float(min(values.std(), (upper - lower) / 1.34 or np.inf))


def _smoother(count: int, bandwidth: float) -> Floats:
    steps = np.arange(count)
    weights: Floats = np.exp(-0.5 * np.minimum(((steps[:, None] - steps) / bandwidth) ** 2, 200))
    return weights / (bandwidth * math.sqrt(math.tau))
