"""Everything needed to score a row. Fitted rows and new rows go through the same method."""

import json
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from pcareport.plan.record import Plan
from pcareport.plan.source import Recipe
from pcareport.stats.linalg import row_blocks
from pcareport.stats.model.axes import Axes
from pcareport.stats.model.correlation import Correlation
from pcareport.stats.model.imputation import Imputer
from pcareport.stats.model.outlier_limits import OutlierLimits
from pcareport.stats.model.reference import Reference
from pcareport.stats.model.rotation import Rotation
from pcareport.stats.model.scale_keys import ScaleKey
from pcareport.stats.model.tail import Tail
from pcareport.support.arrays import Floats, Mask
from pcareport.support.jsonable import jsonable
from pcareport.version import __version__

FORMAT = "pcareport model"
FORMAT_VERSION = 4
_SCORED_COMPONENTS = 10


@dataclass(frozen=True)
class Placed:
    """Where some rows lie. Without outlier limits the distances are NaN and no row is flagged."""

    filled: Floats
    scores: Floats
    squared_length: Floats
    score_distance: Floats
    orthogonal_distance: Floats
    severity: Floats

    @property
    def flagged(self) -> Mask:
        return self.severity > 1


@dataclass(frozen=True)
class FittedModel:
    recipe: Recipe
    retained: int
    imputer: Imputer
    axes: Axes
    limits: OutlierLimits | None = field(metadata={"key": "screen"})
    """None when there were too few rows to say what is typical."""
    reference: Reference
    rotation: Rotation | None = None
    tail: Tail | None = None
    """None without limits, and in a model of a format that did not record it."""
    plan: Plan = field(default_factory=Plan, metadata={"derived": True})
    """The choices that the recipe carries out, and their labels. Empty in a model from before plans."""
    quintile_cuts: Floats | None = None
    """Of the first component, if it is an index."""
    correlation: Correlation | None = field(default=None, metadata={"optional": True})
    """None for Pearson's."""
    scales: tuple[ScaleKey, ...] | None = field(default=None, metadata={"optional": True})

    @cached_property
    def solution(self) -> Axes:
        """The components on which rows are scored."""
        return self.rotation.of(self.axes) if self.rotation else self.axes

    @property
    def score_names(self) -> list[str]:
        return self.solution.names[: self.scored]

    @property
    def scored(self) -> int:
        """How many components get scores."""
        return min(self.solution.count, max(_SCORED_COMPONENTS, self.retained))

    def as_scored(self, filled: Floats) -> Floats:
        return self.correlation.as_scored(filled, self.axes) if self.correlation else filled

    def scale_scores(self, values: Floats) -> dict[str, Floats]:
        return {key.name: key.score(values) for key in self.scales or ()}

    def place(self, values: Floats) -> Placed:
        axes, limits, rows = self.solution, self.limits, len(values)
        filled = self.imputer.fill(values)
        scores, length = np.empty((rows, self.scored)), np.empty(rows)
        within, off = np.full((2, rows), np.nan)
        weights, squared_weights = axes.coefficients[:, : self.scored] / axes.scale[:, None], axes.scale**-2
        scored = self.as_scored(filled)
        for block in row_blocks(filled):
            centred = scored[block] - axes.center
            scores[block] = centred @ weights
            length[block] = np.square(centred, out=centred) @ squared_weights
            if limits:
                within[block], off[block] = limits.distances(filled[block], np.isnan(values[block]))
        # A component without variance is an exact relation between variables; its scores are rounding error.
        scores[:, axes.variances[: self.scored] == 0] = 0
        return Placed(
            filled, scores, length, within, off, limits.severity(within, off) if limits else np.zeros(rows)
        )

    def to_json(self) -> str:
        """The content of model.json."""
        header = {"format": FORMAT, "format_version": FORMAT_VERSION, "written_by": __version__}
        return (
            json.dumps(
                header | jsonable(self) | {"plan": self.plan.to_dict()}, ensure_ascii=False, allow_nan=False
            )
            + "\n"
        )
