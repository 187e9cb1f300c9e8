"""The analysis done again in other defensible ways, to see which conclusions survive."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from pcareport import rules
from pcareport.stats.diagnostics.dimension import find_dimension
from pcareport.stats.diagnostics.overlap import Overlap, measure_overlaps
from pcareport.stats.diagnostics.parallel_analysis import shuffle
from pcareport.stats.diagnostics.time.dependence import Dependence, richest
from pcareport.stats.linalg import unit_columns
from pcareport.stats.model.axes import Axes, from_rows
from pcareport.stats.model.fitted import FittedModel
from pcareport.stats.randomness import resampling_size
from pcareport.support.arrays import Floats, Ints, Mask

Kind = Literal["without_outliers", "complete_rows", "other_scaling"]

SPARE_PLACES = 3
"""A component's counterpart in a refit is sought up to this far past its own position."""


@dataclass(frozen=True)
class Refit:
    kind: Kind
    rows: int
    axes: Axes
    above_noise: int
    overlaps: tuple[Overlap, ...]


@dataclass(frozen=True)
class Refitter:
    """Holds the sample, in random order, and the choices that every refit shares with the main analysis."""

    observed: Floats
    filled: Floats
    groups: Ints | None
    model: FittedModel
    shown: int
    compared: tuple[int, ...]
    dependence: Dependence | None = None

    def described(self, kind: Kind, rows: int, axes: Axes, above_noise: int, kept: Mask | slice) -> Refit:
        axes = axes.leading(self.model.axes.count)
        overlaps: tuple[Overlap, ...] = ()
        if self.groups is not None:
            same, _ = counterparts(self.model.axes, axes, self.compared, max(self.compared) + SPARE_PLACES)
            scores = axes.scores(self.filled[kept], same.max() + 1)[:, same]
            spells = self.dependence.spells(len(self.groups))[kept] if self.dependence else None
            overlaps = measure_overlaps(scores, self.groups[kept], spells)
        return Refit(kind, rows, axes, above_noise, overlaps)

    def on_rows(self, kind: Kind, kept: Mask, rng: np.random.Generator) -> Refit | None:
        """None when too few rows remain for a refit to mean anything."""
        rows = int(kept.sum())
        enough = min(len(kept) / 2, rules.FEWEST_ROWS_TO_REFIT)
        if rows < max(rules.FEWEST_ROWS_TO_RESAMPLE, self.shown + 2, enough):
            return None
        lost = self.model.imputer.lost_squares(np.isnan(self.observed[kept]).sum(axis=0))
        axes = from_rows(self.filled[kept], lost, self.model.recipe, self.model.axes.scaled)
        resampled = self.observed[kept][: resampling_size(rows, len(axes.sd))]
        sd = None if axes.scaled else axes.sd
        if self.dependence:
            found = self.dependence.dimensions(self.observed, kept, sd, self.model.recipe, rng)
            return self.described(kind, rows, axes, richest(found).count, kept) if found else None
        noise = find_dimension(shuffle(resampled, sd, self.model.recipe, rng), sd, rng)
        return self.described(kind, rows, axes, noise.count, kept)


def counterparts(axes: Axes, refit: Axes, block: Sequence[int], among: int) -> tuple[Ints, float]:
    """Those of a refit's first components that are most like `block`, and how congruent the spaces are."""
    ours = np.linalg.qr(axes.correlations[:, block])[0]
    theirs = unit_columns(refit.correlations[:, :among])
    partners = np.sort(np.argsort(-((ours.T @ theirs) ** 2).sum(axis=0), kind="stable")[: len(block)])
    cosines = np.linalg.svd(ours.T @ np.linalg.qr(theirs[:, partners])[0], compute_uv=False)
    return partners, float(cosines[-1])
