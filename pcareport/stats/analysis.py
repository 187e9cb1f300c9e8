"""The model's diagnostics, gathered into one frozen record of numbers."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pcareport.data.margins import Margins
from pcareport.data.source import Chunk, Table
from pcareport.options import Options
from pcareport.stats.diagnostics.adequacy import Adequacy
from pcareport.stats.diagnostics.association import Association
from pcareport.stats.diagnostics.clusters import Clusters
from pcareport.stats.diagnostics.description import (
    GapPatterns,
    Relationships,
)
from pcareport.stats.diagnostics.dimension import Dimension
from pcareport.stats.diagnostics.drift import Drift
from pcareport.stats.diagnostics.focus import Focus
from pcareport.stats.diagnostics.influence import Influence
from pcareport.stats.diagnostics.overlap import Overlap
from pcareport.stats.diagnostics.refits import Refit
from pcareport.stats.diagnostics.scoring import Scored
from pcareport.stats.diagnostics.stability import Stability
from pcareport.stats.diagnostics.time.course import Course
from pcareport.stats.linalg import nonzero
from pcareport.stats.model.axes import Axes
from pcareport.stats.model.fitted import FittedModel, component_names
from pcareport.stats.moments import Moments
from pcareport.support.arrays import Floats, Ints


@dataclass(frozen=True, repr=False, eq=False)
class Structure:
    """The variable side: what is known of the variables and the components, without a word on any row."""

    ordered: bool
    """Whether the variables trace a curve, as a spectrum's do."""
    moments: Moments | None
    relationships: Relationships
    adequacy: Adequacy | None
    noise: Dimension
    stability: Stability | None
    other_axes: Axes
    """Under the scaling that was not chosen."""
    other_above_noise: int
    other_stability: Stability | None
    """Of its PC1 and PC2, where the variables are few enough to put both into words."""
    rotation: Floats | None
    """Varimax loadings: eigenvectors times standard deviations, rotated."""


@dataclass(frozen=True, repr=False, eq=False)
class Rows:
    """The row side: values, gaps, scores, outliers and groups."""

    head: Chunk | None
    """The first rows. None in an anonymous run."""
    sample_rows: int
    complete_rows: int
    group_sizes: Ints
    margins: Margins
    skewness: Floats
    skewness_after_log: Floats
    gaps: GapPatterns
    scored: Scored
    index: pd.Index | None
    """The data frame's own labels for the rows of `scored.points`."""
    associations: tuple[Association, ...]
    focus: Focus
    influences: tuple[Influence, ...]
    variable_effects: tuple[Floats, Floats] | None
    """Each variable's eta squared by the group, and its p-value."""
    overlaps: tuple[Overlap, ...]
    clusters: Clusters | None
    """None when there was no search for them."""
    refits: tuple[Refit, ...]
    """The last is the other scaling."""
    drift: Drift | None
    course: Course | None
    """None without a time column."""

    def contributions(self, points: pd.DataFrame) -> Floats:
        """The share of each of these scored rows in each component's variance."""
        squares = self.scored.score_squares
        return np.asarray(points[component_names(len(squares))] ** 2 / nonzero(squares))

    def cos2(self, points: pd.DataFrame) -> Floats:
        """Each component's share in these rows' squared distances from the centre."""
        names = component_names(len(self.scored.score_squares))
        return np.asarray(points[names] ** 2 / nonzero(points[["squared_length"]].to_numpy()))


@dataclass(frozen=True, repr=False, eq=False)
class Analysis:
    options: Options
    table: Table
    model: FittedModel
    structure: Structure
    rows: Rows

    @property
    def axes(self) -> Axes:
        return self.model.axes

    @property
    def retained(self) -> int:
        return self.model.retained

    @property
    def shown(self) -> int:
        return shown_of(self.model)

    @property
    def variables(self) -> tuple[str, ...]:
        return self.table.recipe.variables

    @property
    def levels(self) -> tuple[str, ...]:
        """The groups' names."""
        return self.table.categories[0].levels if self.table.group else ()

    @property
    def rotated_correlations(self) -> Floats | None:
        return None if (turned := self.structure.rotation) is None else as_correlations(turned, self.axes)

    @property
    def both_scalings(self) -> tuple[Axes, Axes]:
        """Scaled, then unscaled, with their components in one order."""
        other = self.structure.other_axes.reordered(self.axes.ranks)
        return (self.axes, other) if self.axes.scaled else (other, self.axes)


def shown_of(model: FittedModel) -> int:
    """PC1 and PC2 are shown whatever is retained."""
    return max(model.retained, 2)


def as_correlations(loadings: Floats, axes: Axes) -> Floats:
    return loadings * (axes.scale / nonzero(axes.sd))[:, None]
