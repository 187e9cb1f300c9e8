"""How well the items of a questionnaire measure each component."""

from dataclasses import dataclass

import numpy as np

from pcareport import rules
from pcareport.read.margins import Margins
from pcareport.stats.model.axes import Axes
from pcareport.stats.model.scale_keys import ScaleKey
from pcareport.stats.moments import Moments
from pcareport.support.arrays import Floats, Ints, Mask


@dataclass(frozen=True)
class Scale:
    """The items that load most on one component, and enough to count."""

    items: Ints
    reversed: Mask
    """Those that go against most of the others."""
    alpha: float | None
    """Cronbach's, with those turned round. None for fewer than two items."""


def find_scales(solution: Axes, retained: int, moments: Moments) -> tuple[tuple[Scale, ...], bool]:
    """Also whether the alphas are of standardised items, as they must be if the items have unlike units."""
    loadings, sd = solution.loadings[:, :retained], moments.sd
    standardised = bool(sd.max() > rules.ITEM_SPREAD_RATIO * sd.min())
    covariance = moments.correlation if standardised else moments.covariance
    is_salient, homes = (
        np.abs(loadings).max(axis=1) >= rules.SALIENT_CORRELATION,
        np.abs(loadings).argmax(axis=1),
    )
    scales = []
    for component in range(retained):
        items = np.flatnonzero(is_salient & (homes == component))
        items = items[np.argsort(-np.abs(loadings[items, component]), kind="stable")]
        signs, alpha = np.sign(loadings[items, component]), None
        if len(items) > 1:
            own = covariance[np.ix_(items, items)]
            alpha = float(len(items) / (len(items) - 1) * (1 - np.trace(own) / (signs @ own @ signs)))
        scales.append(Scale(items, signs != (1 if signs.sum() >= 0 else -1), alpha))
    return tuple(scales), standardised


def scale_keys(
    solution: Axes, retained: int, moments: Moments, margins: Margins, observed: Floats
) -> tuple[ScaleKey, ...] | None:
    """For each component whose items are two or more ratings on a like scale. Each rises with it."""
    if not retained or len(solution.sd) > rules.MOST_ITEMS:
        return None
    keys = []
    for component, scale in enumerate(find_scales(solution, retained, moments)[0]):
        items = np.sort(scale.items)
        if len(items) < 2 or (observed[:, items] % 1 > 0).any():
            continue
        lows, highs = margins.low[items], margins.high[items]
        low, high = float(lows.min()), float(highs.max())
        if high - low < min(rules.MOST_ANSWERS, 2 * (highs - lows).min() + 1):
            falling = items[solution.loadings[items, component] < 0]
            keys.append(
                ScaleKey(f"{solution.name(component)}_mean", items.tolist(), falling.tolist(), low, high)
            )
    return tuple(keys) or None
