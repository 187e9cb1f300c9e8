"""What changed between a baseline's batch and this one, allowing for the sampling error of both."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from pcareport import rules
from pcareport.arrays import Floats, Mask
from pcareport.stats.axes import Axes
from pcareport.stats.linalg import nonzero, procrustes
from pcareport.stats.model import Model
from pcareport.stats.scoring import Scored

_KINDS_OF_CHANGE = 3
_MOST_LINKS_NAMED = 50


@dataclass(frozen=True)
class Drift:
    baseline: Model
    points: pd.DataFrame
    """The new rows on the baseline's axes and against its limits, with the columns of `Scored.points`."""
    mean_shift: Floats
    """In baseline standard deviations."""
    mean_moved: Mask
    spread_ratio: Floats
    spread_moved: Mask
    link_before: Floats
    link_after: Floats
    """Each variable's correlation with what the other variables predict for it."""
    link_moved: Mask
    loading_shift: Floats
    """How far each variable moved on the compared components, once these are turned to match."""
    compared: int
    angle: float
    """The largest principal angle between the two subspaces, in degrees."""
    beyond_share: float | None
    beyond_blamed: tuple[int, ...]
    """The variables behind a rise in the share of rows beyond the limits, if it rose."""

    @property
    def responsible(self) -> list[int]:
        moved = np.flatnonzero(self.mean_moved | self.spread_moved | self.link_moved).tolist()
        return list(moved or self.beyond_blamed)


def compare(baseline: Model, model: Model, on_baseline: Scored) -> Drift:
    old, new = baseline.reference, model.reference
    level = rules.DRIFT_LEVEL / _KINDS_OF_CHANGE / len(old.mean)
    before, after = np.maximum(old.observed, 2), np.maximum(new.observed, 2)
    # The larger batch knows the spread better, but a small batch's error has the heavier tails of its size.
    critical = -special.stdtrit(np.minimum(before, after) - 1, level / 2)
    both = 1 / before + 1 / after

    unit = nonzero(old.sd)
    shift, ratio = np.where(new.observed > 0, (new.mean - old.mean) / unit, 0), new.sd / unit
    error = np.sqrt(np.maximum(1 / before + ratio**2 / after, both))
    mean_moved = np.abs(shift) > np.maximum(critical * error, rules.DRIFT_MEAN)

    # Heavy tails make a standard deviation erratic, and a batch that missed the tail does not know it.
    tails = np.maximum(np.maximum(old.kurtosis, new.kurtosis), 3) - 1
    change = np.abs(np.log(np.maximum(ratio, 1e-9)))
    spread_moved = change > np.maximum(critical * np.sqrt(tails * both / 4), np.log(rules.DRIFT_SPREAD_RATIO))
    spread_moved &= (old.sd > 0) | (new.sd > 0)

    link_error = np.sqrt(np.maximum(old.link_inflation, new.link_inflation) * both)
    links = _links_that_moved(baseline, model, critical * link_error)

    compared = min(max(baseline.retained, 1), baseline.axes.count, model.axes.count)
    old_axes, new_axes = baseline.axes.eigenvectors[:, :compared], model.axes.eigenvectors[:, :compared]
    cosine = np.linalg.svd(old_axes.T @ new_axes, compute_uv=False)[-1]
    old_loadings = baseline.axes.correlations[:, :compared]
    turned = procrustes(model.axes.correlations[:, :compared], old_loadings)
    return Drift(
        baseline,
        on_baseline.points,
        shift,
        mean_moved,
        ratio,
        spread_moved,
        *links,
        np.linalg.norm(turned - old_loadings, axis=1),
        compared,
        float(np.degrees(np.arccos(min(cosine, 1)))),
        on_baseline.outlier_count / new.rows if baseline.screen else None,
        _blamed_for_outliers(baseline, model, on_baseline),
    )


def _links_that_moved(baseline: Model, model: Model, needed: Floats) -> tuple[Floats, Floats, Mask]:
    """A variable that breaks away weakens its neighbours' links, so they are judged without it."""
    old, new = baseline.reference.rows, model.reference.rows
    count = max(baseline.retained, model.retained, 1)
    # Both batches choose the predictors, so neither is flattered by them.
    pooled = np.hstack(
        [
            baseline.axes.correlations[:, :count] * np.sqrt(old / (old + new)),
            model.axes.correlations[:, :count] * np.sqrt(new / (old + new)),
        ]
    )
    moved = np.zeros(len(needed), dtype=bool)
    for _ in range(_MOST_LINKS_NAMED):
        before, after = _links(baseline.axes, pooled, moved), _links(model.axes, pooled, moved)
        evidence = np.abs(np.arctanh(after) - np.arctanh(before)) / needed
        evidence[moved | (np.abs(after - before) < rules.DRIFT_CORRELATION)] = 0
        if evidence.max() <= 1:
            break
        # Of a pair that parted, nothing tells which one left.
        moved |= evidence >= max(1, 0.9 * evidence.max())
    named_before, named_after = (
        _links(axes, pooled, np.zeros_like(moved)) for axes in (baseline.axes, model.axes)
    )
    return np.where(moved, named_before, before), np.where(moved, named_after, after), moved


def _links(axes: Axes, pooled: Floats, set_aside: Mask) -> Floats:
    """The variable-component correlations factor the correlation matrix, which is never formed."""
    factor = axes.correlations
    predictors = np.where(set_aside[:, None], 0, pooled)
    varies = axes.sd > 0
    image = factor @ (factor.T @ predictors) + (varies - (factor**2).sum(axis=1))[:, None] * predictors
    own, with_all = (pooled * predictors).sum(axis=1) * varies, (image * pooled).sum(axis=1)
    variance = ((pooled @ (predictors.T @ image)) * pooled).sum(axis=1) - 2 * own * with_all + own**2
    links: Floats = (with_all - own) / np.sqrt(np.maximum(variance, 1e-12))
    return links.clip(-0.9999, 0.9999)


def _blamed_for_outliers(baseline: Model, model: Model, on_baseline: Scored) -> tuple[int, ...]:
    old, new, count = baseline.reference, model.reference, on_baseline.outlier_count
    pooled = (old.outlier_share * old.rows + count) / (old.rows + new.rows)
    error = np.sqrt(pooled * (1 - pooled) * (1 / old.rows + 1 / new.rows))
    needed = max(rules.DRIFT_BEYOND_LIMITS, -special.ndtri(rules.DRIFT_LEVEL / 10) * error)
    if count < 3 or count / new.rows - old.outlier_share <= needed:
        return ()
    blamed = Counter(outlier.variables[0] for outlier in on_baseline.outliers).most_common()
    return tuple(sorted(variable for variable, times in blamed if times >= blamed[0][1] / 2))
