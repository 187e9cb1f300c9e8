"""The model's diagnostics, gathered into one frozen record of numbers."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from pcareport import rules
from pcareport.errors import InputError
from pcareport.options import Options
from pcareport.plan.source import Chunk, Table
from pcareport.read.margins import Margins
from pcareport.stats.diagnostics.association import Association
from pcareport.stats.diagnostics.clusters import Clusters
from pcareport.stats.diagnostics.description import (
    GapPatterns,
)
from pcareport.stats.diagnostics.drift import Drift
from pcareport.stats.diagnostics.environment import Fitted
from pcareport.stats.diagnostics.focus import Focus
from pcareport.stats.diagnostics.group_statistics import GroupStatistics
from pcareport.stats.diagnostics.influence import Influence
from pcareport.stats.diagnostics.overlap import Overlap
from pcareport.stats.diagnostics.ranking import Ranking
from pcareport.stats.diagnostics.raw_rows import Curves, RowTotals
from pcareport.stats.diagnostics.refits import Refit
from pcareport.stats.diagnostics.scoring import Scored
from pcareport.stats.diagnostics.structure import Structure
from pcareport.stats.diagnostics.time.course import Course
from pcareport.stats.diagnostics.time.levels import Levels
from pcareport.stats.linalg import nonzero
from pcareport.stats.model.axes import Axes
from pcareport.stats.model.fitted import FittedModel
from pcareport.stats.model.rotation import RotatedAxes
from pcareport.support.arrays import Floats, Ints


@dataclass(frozen=True, repr=False, eq=False)
class Rows:
    """The row side: values, gaps, scores, outliers and groups."""

    model: FittedModel
    head: Chunk | None
    """The first rows. None in an anonymous run."""
    sample_rows: int
    complete_rows: int
    group_sizes: Ints
    margins: Margins
    gaps: GapPatterns
    scored: Scored
    index: pd.Index | None
    """The data frame's own labels for the rows of `scored.points`."""
    drift: Drift | None
    # The rest need components that were fitted to these rows.
    drift_index: pd.Index | None = None
    """The data frame's labels for the rows of `drift.points`."""
    skewness: Floats = field(default_factory=lambda: np.zeros(0))
    skewness_after_log: Floats = field(default_factory=lambda: np.zeros(0))
    associations: tuple[Association, ...] = ()
    influences: tuple[Influence, ...] = ()
    overlaps: tuple[Overlap, ...] = ()
    clusters: Clusters | None = None
    """None when there was no search for them."""
    arch: float = 0
    """The share of PC2 that a parabola in PC1 explains."""
    course: Course | None = None
    """None without a time column."""
    levels: Levels | None = None
    """Only where changes are analysed."""
    curves: Curves | None = None
    totals: RowTotals | None = None
    environment: tuple[Fitted, ...] = ()
    """Those two are for tables of counts."""
    ranking: Ranking | None = None
    """With --ranks, unless the run is anonymous."""

    def contributions(self, points: pd.DataFrame) -> Floats:
        """The share of each of these scored rows in each component's variance."""
        squares = self.scored.score_squares
        return np.asarray(
            points[self.model.score_names] ** 2 * points[["weight"]].to_numpy() / nonzero(squares)
        )

    def cos2(self, points: pd.DataFrame) -> Floats:
        """Each principal component's share in these rows' squared distances from the centre.

        Rotated components have no such shares: even varimax's are not at right angles among the variables.
        """
        solution, scores = self.model.solution, points[self.model.score_names].to_numpy()
        if isinstance(solution, RotatedAxes):
            scores = np.column_stack(list(solution.unrotated(scores).values()))
        return np.asarray(scores**2 / nonzero(points[["squared_length"]].to_numpy())).clip(max=1)


@dataclass(frozen=True, repr=False, eq=False)
class Analysis:
    options: Options
    table: Table
    axes: Axes
    solution: Axes
    """The components that the report reads and that rows are scored on: `axes`, unless they were rotated."""
    retained: int
    variable_side: Structure | None
    """None for a batch that is too small to fit. The components are then its baseline's."""
    focus: Focus
    refits: tuple[Refit, ...]
    """The other scaling is the last, if there is one."""
    row_side: Rows | None
    """None for a correlation or covariance matrix."""

    @property
    def structure(self) -> Structure:
        if self.variable_side is None:
            raise InputError(
                "This batch is too small for components of its own. It has only scores on its baseline's."
            )
        return self.variable_side

    @property
    def rotation(self) -> str | None:
        """The method, if one was applied."""
        return self.solution.rotation.method if isinstance(self.solution, RotatedAxes) else None

    @property
    def rows(self) -> Rows:
        if self.row_side is None:
            raise InputError("A correlation or covariance matrix has no rows, and so no scores and no model.")
        return self.row_side

    @property
    def model(self) -> FittedModel:
        return self.rows.model

    @property
    def drift(self) -> Drift | None:
        return self.row_side.drift if self.row_side else None

    @property
    def has_two_fits(self) -> bool:
        """Whether the rows have scores on a baseline's components and on their own."""
        return self.drift is not None and self.variable_side is not None

    @property
    def associations(self) -> tuple[Association, ...]:
        return self.row_side.associations if self.row_side else ()

    @property
    def is_serial(self) -> bool:
        """Whether the rows depend on one another."""
        course = self.row_side.course if self.row_side else None
        return course is not None and course.timeline.dependence is not None

    @property
    def is_one_series(self) -> bool:
        timing = self.table.timing
        return bool(timing and timing.columns and not timing.unit)

    @property
    def units(self) -> list[str]:
        """The columns that tell a panel's units apart, if its rows depend on one another."""
        return list(self.table.timing.units) if self.table.timing and self.is_serial else []

    @property
    def shown(self) -> int:
        return shown_of(self.retained)

    @property
    def variables(self) -> tuple[str, ...]:
        return self.table.recipe.variables

    @property
    def terms(self) -> tuple[str, ...]:
        """The names of the columns that are decomposed. Without categories, they are the variables."""
        return self.table.recipe.term_names

    @property
    def gap_counts(self) -> Ints:
        """By variable."""
        return self.table.rows_used - self.rows.margins.count[self.axes.encoding.starts]

    @property
    def is_tested(self) -> bool:
        """Not so for a matrix without its number of observations."""
        return self.table.rows_used > 0

    @property
    def mixed(self) -> bool:
        """Whether any variable is a category."""
        return bool(self.table.recipe.categories)

    @property
    def levels(self) -> tuple[str, ...]:
        """The groups' names."""
        return self.table.categories[0].levels if self.table.group else ()

    @property
    def group_statistics(self) -> GroupStatistics:
        if not self.levels:
            raise InputError("The rows have no groups. Name a column with --group.")
        fewest = rules.FEWEST_ANONYMOUS_ROWS if self.options.anonymous else 1
        sums = self.rows.scored.group_sums
        return GroupStatistics(sums, self.levels, self.table.stands_for_more, not self.is_serial, fewest)

    @property
    def both_scalings(self) -> tuple[Axes, Axes]:
        """Scaled, then unscaled, with their components in one order."""
        assert self.structure.other is not None
        other = self.structure.other.axes.reordered(self.axes.ranks)
        return (self.axes, other) if self.axes.scaled else (other, self.axes)


def shown_of(retained: int) -> int:
    """PC1 and PC2 are shown whatever is retained."""
    return max(retained, 2)
