"""What changed between a baseline's batch and this one, allowing for the sampling error of both."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy

from pcareport import rules
from pcareport.options import Options
from pcareport.plan.source import Departure, Novelty, Table
from pcareport.read.margins import Margins
from pcareport.stats.diagnostics.alarm import Alarm, find_alarm
from pcareport.stats.diagnostics.scoring import Outlier, Scored
from pcareport.stats.linalg import nonzero, procrustes
from pcareport.stats.model.axes import Axes
from pcareport.stats.model.fitted import FittedModel
from pcareport.stats.model.reference import Reference
from pcareport.support.arrays import Floats, Mask

_TESTS_PER_VARIABLE, _TESTS_PER_LEVEL = 5, 3
_MOST_LINKS_NAMED = 50


@dataclass(frozen=True)
class Drift:
    baseline: FittedModel
    reference: Reference
    """Of the batch."""
    points: pd.DataFrame
    """The new rows on the baseline's axes and against its limits, with the columns of `Scored.points`."""
    outliers: tuple[Outlier, ...]
    outlier_count: int
    """Both are of the rows beyond those limits."""
    alarm: Alarm
    mean_shift: Floats
    """In baseline standard deviations."""
    mean_moved: Mask
    """For a level, whether its share did."""
    spread_ratio: Floats
    spread_moved: Mask
    link_before: Floats
    link_after: Floats
    """Each variable's correlation with a weighted sum of its partners in the baseline."""
    link_moved: Mask
    link_gained: Mask
    """Where the two above are with its partners in this batch instead, because that is what changed."""
    gaps_rose: Mask
    departures: tuple[Departure, ...]
    """From the baseline's constants, in enough rows to count."""
    novelties: tuple[Novelty, ...]
    detectable_shift: float
    """The shift of a mean that four tests in five would detect, in standard deviations."""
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
        moved = np.flatnonzero(
            self.mean_moved | self.spread_moved | self.link_moved | self.gaps_rose
        ).tolist()
        return list(moved or self.beyond_blamed)

    @property
    def has_steady_variables(self) -> bool:
        return len(self.responsible) < len(self.mean_shift)


def compare(
    baseline: FittedModel,
    new: Reference,
    model: FittedModel | None,
    on_baseline: Scored,
    margins: Margins,
    table: Table,
    options: Options,
) -> Drift:
    """Without a `model` of the batch, the correlations and the components are not compared."""
    old, is_refitted, model = baseline.reference, model is not None, model or baseline
    level = rules.DRIFT_LEVEL / _TESTS_PER_VARIABLE / len(old.mean)
    before, after = np.maximum(old.observed, 2), np.maximum(new.observed, 2)
    # The larger batch knows the spread better, but a small batch's error has the heavier tails of its size.
    critical = -scipy.special.stdtrit(np.minimum(before, after) - 1, level / 2)
    both = 1 / before + 1 / after

    unit = nonzero(old.sd)
    shift, ratio = np.where(new.observed > 0, (new.mean - old.mean) / unit, 0), new.sd / unit
    # A constant has no standard deviation to measure a change in, so its departures speak for it.
    constant = np.isin(baseline.recipe.term_names, list(baseline.recipe.constants)) & (old.sd == 0)
    shift, ratio = np.where(constant, 0, shift), np.where(constant, 1, ratio)
    error = np.sqrt(np.maximum(1 / before + ratio**2 / after, both))
    mean_moved = np.abs(shift) > np.maximum(critical * error, rules.DRIFT_MEAN)
    is_level = baseline.axes.encoding.is_level
    for at in np.flatnonzero(is_level):
        sides = [np.array([one.mean[at], 1 - one.mean[at]]) for one in (old, new)]
        own_level = level * _TESTS_PER_VARIABLE / _TESTS_PER_LEVEL
        changed = _rose(sides[0], sides[1], before[at], after[at], own_level, rules.DRIFT_LEVEL_SHARE)
        mean_moved[at] = changed.any() and new.observed[at] > 0

    # Heavy tails make a standard deviation erratic, and a batch that missed the tail does not know it.
    tails = np.maximum(np.maximum(old.kurtosis, new.kurtosis), 3) - 1
    change = np.abs(np.log(np.maximum(ratio, 1e-9)))
    spread_moved = change > np.maximum(critical * np.sqrt(tails * both / 4), np.log(rules.DRIFT_SPREAD_RATIO))
    spread_moved &= ((old.sd > 0) | (new.sd > 0)) & ~is_level & (new.observed > 2)

    link_error = np.sqrt(np.maximum(old.link_inflation, new.link_inflation) * both)
    links = _links_that_moved(
        baseline, model, np.where(is_level | (not is_refitted), np.inf, critical * link_error)
    )

    compared = min(max(baseline.retained, 1), baseline.axes.count, model.axes.count)
    old_axes, new_axes = baseline.axes.eigenvectors[:, :compared], model.axes.eigenvectors[:, :compared]
    cosine = np.linalg.svd(old_axes.T @ new_axes, compute_uv=False)[-1]
    old_loadings = baseline.axes.correlations[:, :compared]
    turned = procrustes(model.axes.correlations[:, :compared], old_loadings)
    gaps = new.gap_shares
    if old.rows_read is None and options.missing == "drop" and not old.gap_shares.any():
        # The baseline may have dropped as many rows unrecorded, so only what all variables lack is news.
        gaps = np.full_like(gaps, gaps.min())
    return Drift(
        baseline,
        new,
        on_baseline.points,
        on_baseline.outliers,
        on_baseline.outlier_count,
        find_alarm(baseline, on_baseline, margins, table.rows_used),
        shift,
        mean_moved,
        ratio,
        spread_moved,
        *links,
        _rose(old.gap_shares, gaps, old.rows_read or old.rows, table.rows_read, level),
        tuple(one for one in table.departures if _has_left(one, old.rows, level)),
        tuple(one for one in table.novelties if _has_left(one, old.rows, level, rules.DRIFT_LEVEL_SHARE)),
        float(np.median((critical + scipy.special.ndtri(0.8)) * np.sqrt(both))),
        np.linalg.norm(turned - old_loadings, axis=1),
        compared,
        float(np.degrees(np.arccos(min(cosine, 1)))),
        on_baseline.outlier_count / new.rows if baseline.limits else None,
        _blamed_for_outliers(old, new, on_baseline),
    )


def _links_that_moved(
    baseline: FittedModel, model: FittedModel, needed: Floats
) -> tuple[Floats, Floats, Mask, Mask]:
    """A variable that breaks away weakens its neighbours' links, so they are judged without it."""
    moved, gained = np.zeros((2, len(needed)), dtype=bool)
    for _ in range(_MOST_LINKS_NAMED):
        lost, new = (_link_change(*pair, moved, needed) for pair in ((baseline, model), (model, baseline)))
        # A variable that left its partners also strengthens those that it joined, so departures come first.
        evidence = lost if lost.max() > 1 else new
        if evidence.max() <= 1:
            break
        # Of a pair that parted, nothing tells which one left.
        found = evidence >= max(1, 0.9 * evidence.max())
        gained |= found & (lost <= 1)
        moved |= found

    def links(axes: Axes) -> Floats:
        nobody = np.zeros_like(moved)
        as_found = np.where(
            gained, _links(axes, _partners(model), nobody), _links(axes, _partners(baseline), nobody)
        )
        return np.where(moved, as_found, _links(axes, _partners(baseline), moved))

    return links(baseline.axes), links(model.axes), moved, gained


def _partners(model: FittedModel) -> Floats:
    return model.axes.correlations[:, : max(model.retained, 1)]


def _link_change(own: FittedModel, other: FittedModel, set_aside: Mask, needed: Floats) -> Floats:
    """How far each link with the partners in `own` differs in `other`, as a multiple of `needed`."""
    partners = _partners(own)
    here, there = _links(own.axes, partners, set_aside), _links(other.axes, partners, set_aside)
    # The batch that chose the partners is flattered by them, as R squared is by its predictors.
    flattery = (1 - here**2) * partners.shape[1] / own.reference.rows
    fair = np.sign(here) * np.sqrt(np.maximum(here**2 - flattery, 0))
    counts = ~set_aside & (np.minimum(np.abs(fair), np.abs(fair - there)) >= rules.DRIFT_CORRELATION)
    return np.where(counts, np.abs(np.arctanh(fair) - np.arctanh(there)) / needed, 0)


def _links(axes: Axes, partners: Floats, set_aside: Mask) -> Floats:
    """The variable-component correlations factor the correlation matrix, which is never formed."""
    factor = axes.correlations
    predictors = np.where(set_aside[:, None], 0, partners)
    varies = axes.sd > 0
    image = factor @ (factor.T @ predictors) + (varies - (factor**2).sum(axis=1))[:, None] * predictors
    own, with_all = (partners * predictors).sum(axis=1) * varies, (image * partners).sum(axis=1)
    variance = ((partners @ (predictors.T @ image)) * partners).sum(axis=1) - 2 * own * with_all + own**2
    links: Floats = (with_all - own) / np.sqrt(np.maximum(variance, 1e-12))
    return links.clip(-0.9999, 0.9999)


def _rose(
    before: Floats,
    after: Floats,
    old_rows: int,
    new_rows: int,
    level: float,
    least: float = rules.DRIFT_SHARE,
) -> Mask:
    """Whether shares of the rows rose, by Fisher's exact test and by enough to matter."""
    old, new = np.round(before * old_rows), np.round(after * new_rows)
    rose: Mask = after - before >= least
    for at in np.flatnonzero(rose):
        total = old[at] + new[at]
        counts = np.arange(new[at], min(total, new_rows) + 1)
        ways = _log_choose(new_rows, counts) + _log_choose(old_rows, total - counts)
        rose[at] = np.exp(ways - _log_choose(old_rows + new_rows, total)).sum() <= level
    return rose


def _has_left(
    departure: Departure | Novelty, old_rows: int, level: float, least: float = rules.DRIFT_SHARE
) -> bool:
    return bool(
        _rose(np.zeros(1), np.array([departure.share]), old_rows, departure.observed, level, least)[0]
    )


def _log_choose(size: int, chosen: Floats) -> Floats:
    ways: Floats = -np.log1p(size) - scipy.special.betaln(size - chosen + 1, chosen + 1)
    return ways


def _blamed_for_outliers(old: Reference, new: Reference, on_baseline: Scored) -> tuple[int, ...]:
    shares = np.array([old.outlier_share]), np.array([on_baseline.outlier_count / new.rows])
    if not _rose(*shares, old.rows, new.rows, rules.DRIFT_LEVEL / 20)[0]:
        return ()
    blamed = Counter(outlier.variables[0] for outlier in on_baseline.outliers).most_common()
    return tuple(sorted(variable for variable, times in blamed if times >= blamed[0][1] / 2))
