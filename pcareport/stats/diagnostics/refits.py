"""The analysis done again in other defensible ways, to see which conclusions survive."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from pcareport import rules
from pcareport.plan.source import Chunk, Table
from pcareport.read.margins import Margins
from pcareport.stats.correlation.estimate import Estimate, with_correlations
from pcareport.stats.diagnostics.dimension import find_dimension
from pcareport.stats.diagnostics.parallel_analysis import shuffle
from pcareport.stats.diagnostics.time.dependence import Dependence, richest
from pcareport.stats.linalg import cross_correlations, standardised, unit_columns
from pcareport.stats.model.axes import Axes, from_moments, from_rows
from pcareport.stats.model.fitted import FittedModel
from pcareport.stats.model.imputation import fit_imputer
from pcareport.stats.model.rotation import RotatedAxes, find_rotation
from pcareport.stats.moments import Moments
from pcareport.stats.randomness import resampling_size
from pcareport.stats.tested import tested_rows
from pcareport.support.arrays import Floats, Ints, Mask

Kind = Literal["without_outliers", "complete_rows", "ranks", "other_scaling"]

SPARE_PLACES = 3
"""A component's counterpart in a refit is sought up to this far past its own position."""


@dataclass(frozen=True)
class Refit:
    kind: Kind
    rows: int
    axes: Axes
    solution: Axes
    """The same, rotated if the main analysis is."""
    above_noise: int
    agreement: Floats
    """For each component that may be read, how its scores correlate with those of its counterpart here."""
    counterparts: Ints
    """Their positions."""


@dataclass(frozen=True)
class Refitter:
    """Holds the sample, in random order, and the choices that every refit shares with the main analysis."""

    table: Table
    sample: Chunk
    filled: Floats
    scores: Floats
    """Of the main analysis, on the components that may be read."""
    model: FittedModel
    shown: int
    dependence: Dependence | None = None
    estimate: Estimate | None = None

    def described(self, kind: Kind, rows: int, axes: Axes, above_noise: int, kept: Mask | slice) -> Refit:
        axes = axes.leading(self.model.axes.count)
        solution = like(self.model.solution, axes, self.model.recipe.term_names)
        weights = None if self.sample.weights is None else self.sample.weights[kept]
        return Refit(
            kind,
            rows,
            axes,
            solution,
            above_noise,
            *agreement(self.scores[kept], solution, self.model.as_scored(self.filled[kept]), weights),
        )

    def on_rows(self, kind: Kind, kept: Mask, rng: np.random.Generator) -> Refit | None:
        """None when too few rows remain for a refit to mean anything."""
        rows = int(kept.sum())
        enough = min(len(kept) / 2, rules.FEWEST_ROWS_TO_REFIT)
        if rows < max(rules.FEWEST_ROWS_TO_RESAMPLE, self.shown + 2, enough):
            return None
        recipe, observed, every = self.model.recipe, self.sample.values, self.sample.weights
        weights = None if every is None else every[kept]
        if self.estimate:
            moments = Moments.of(self.model.as_scored(self.filled[kept]), weights)
            axes = from_moments(
                with_correlations(moments, self.estimate.of(observed[kept], weights)), recipe, True
            )
            tested, weights = tested_rows(self.table, rows, weights, rng)
            count = self.estimate.test(observed[kept][tested], weights, recipe, rng)[0].count
            return self.described(kind, rows, axes, count, kept)
        gaps, imputer, filled = np.isnan(observed[kept]), self.model.imputer, self.filled[kept]
        if gaps.any() and not gaps.all(axis=0).any():
            # The rows that are left out must not live on in the filled values.
            first = slice(resampling_size(*gaps.shape))
            margins, own = Margins.of(observed[kept], weights), None if weights is None else weights[first]
            imputer = fit_imputer(observed[kept][first], margins, imputer.rank, imputer.encoding, own)
            filled = imputer.fill(observed[kept])
        lost = imputer.lost_squares(gaps.sum(axis=0) * 1.0 if weights is None else weights @ gaps)
        axes = from_rows(filled, lost, recipe, self.model.axes.scaled, weights)
        sd = None if axes.scaled else axes.sd
        if self.dependence:
            found = self.dependence.dimensions(observed, kept, sd, recipe, rng, every)
            return self.described(kind, rows, axes, richest(found).count, kept) if found else None
        tested, weights = tested_rows(self.table, rows, weights, rng)
        noise = find_dimension(shuffle(observed[kept][tested], sd, recipe, rng, weights), sd, rng)
        return self.described(kind, rows, axes, noise.count, kept)

    def on_ranks(self, rng: np.random.Generator) -> Refit | None:
        """The ranks keep each variable's mean and spread, and so its part in an unscaled analysis."""
        ranks = standardised(pd.DataFrame(self.filled).rank().to_numpy())
        ranks = self.filled.mean(axis=0) + ranks * self.filled.std(axis=0, ddof=1)
        sample = replace(self.sample, values=np.where(np.isnan(self.sample.values), np.nan, ranks))
        return replace(self, sample=sample, filled=ranks).on_rows("ranks", np.ones(len(ranks), bool), rng)


def agreement(
    scores: Floats, refit: Axes, rows: Floats, weights: Floats | None = None
) -> tuple[Floats, Ints]:
    """Each column of `scores` against the refit's component that follows it best in the same rows."""
    theirs = refit.scores(rows, min(scores.shape[1] + SPARE_PLACES, refit.count))
    sizes = np.abs(cross_correlations(scores, theirs, weights))
    return sizes.max(axis=1), sizes.argmax(axis=1)


def like(solution: Axes, axes: Axes, names: Sequence[str]) -> Axes:
    """`axes`, rotated as `solution` was."""
    if not isinstance(solution, RotatedAxes) or np.count_nonzero(axes.variances) < solution.count:
        return axes
    return find_rotation(solution.rotation.method, axes, solution.count, names).of(axes)


def counterparts(axes: Axes, refit: Axes, block: Sequence[int], among: int) -> tuple[Ints, float]:
    """Those of a refit's first components that are most like `block`, and how congruent the spaces are."""
    ours = np.linalg.qr(axes.loadings[:, block])[0]
    theirs = unit_columns(refit.loadings[:, :among])
    partners = np.sort(np.argsort(-((ours.T @ theirs) ** 2).sum(axis=0), kind="stable")[: len(block)])
    cosines = np.linalg.svd(ours.T @ np.linalg.qr(theirs[:, partners])[0], compute_uv=False)
    return partners, float(cosines[-1])
