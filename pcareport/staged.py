"""An analysis that goes only as far as is asked: the components, the filling of gaps, or the results."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from pcareport import pipeline
from pcareport.model import opened_for_scoring
from pcareport.options import Options
from pcareport.plan.reader import AsWritten, open_table
from pcareport.plan.source import Matrix, Recipe
from pcareport.read import limits
from pcareport.read.cells.spelling import unique_names
from pcareport.read.thresholds import LAST_BITS
from pcareport.results import Results
from pcareport.stats.diagnostics.dimension import Dimension
from pcareport.stats.fitting import fit_model, retained_of, rotation_of
from pcareport.stats.model.axes import Axes, from_moments, from_rows
from pcareport.stats.model.correlation import Correlation
from pcareport.stats.model.fitted import FittedModel
from pcareport.stats.model.leading import leading_axes
from pcareport.stats.summary import summarise
from pcareport.stats.threads import one_blas_thread
from pcareport.support.arrays import Floats


@dataclass(frozen=True)
class Components:
    recipe: Recipe
    solution: Axes
    count: int
    """How many get scores: those retained, and at least one."""
    correlation: Correlation | None = None


class StagedAnalysis:
    """`data` is kept, and must not change. `share` asks for the fewest components that hold more."""

    def __init__(self, data: AsWritten, options: Options, share: float | None = None) -> None:
        self._data, self._options = data, options
        self._is_plain = False
        if options.components is None and share is None:
            self._fitted = self.results.model.fitted
            self.components = _components_of(self._fitted)
        else:
            self.components = self._of_plain_numbers(share) or self._of_table(share)

    @cached_property
    def results(self) -> Results:
        return pipeline.analyze(self._data, self._options)

    def scores(self, frame: Any) -> Floats:
        """A row that has no value, or no change from a row before it, is NaN."""
        solution, count = self.components.solution, self.components.count
        if self._is_plain and (values := _as_floats(frame)) is not None and _are_readable(values):
            return solution.scores(values, count)
        rows = frame.obs if not isinstance(frame, pd.DataFrame) else frame
        scores = np.full((len(rows), count), np.nan)
        with opened_for_scoring(AsWritten(frame), self.components.recipe, Options()) as source:
            for chunk in source.chunks():
                gaps = np.isnan(chunk.values)
                filled = self._fitted.imputer.fill(chunk.values) if gaps.any() else chunk.values
                own = solution.scores(
                    self._fitted.as_scored(filled) if self.components.correlation else filled, count
                )
                scores[chunk.rows - 1] = np.where(gaps.all(axis=1, keepdims=True), np.nan, own)
        return scores

    @cached_property
    def _fitted(self) -> FittedModel:
        """Gaps are filled from the components above the noise, so they cost the noise test."""
        with one_blas_thread(), open_table(self._data, self._options) as source:
            assert not isinstance(source, Matrix), "a frame that is taken as written is never a matrix"
            return fit_model(source, summarise(source, self._options.seed), self._options, None).model

    def _of_plain_numbers(self, share: float | None) -> Components | None:
        """Where a plan would have nothing to settle, since making one takes longer than the decomposition."""
        options, frame = self._options, self._data.frame
        plain = Options(
            columns=options.columns, scale=options.scale, components=options.components, seed=options.seed
        )
        if (
            options != plain
            or (values := _as_floats(frame)) is None
            or list(options.columns) != frame.columns.tolist()
        ):
            return None
        low, high = ends = np.array([values.min(axis=0, initial=np.inf), values.max(axis=0, initial=-np.inf)])
        if len(values) < 3 or len(low) < 2 or not _are_readable(ends):
            return None
        if (high - low <= np.maximum(LAST_BITS * np.abs(high), limits.SMALLEST_RANGE)).any():
            return None
        limits.check_shape(*values.shape)
        recipe, self._is_plain = Recipe(tuple(unique_names(options.columns))), True
        axes = leading_axes(values, recipe, options.scale, options.components) if options.components else None
        with one_blas_thread():
            axes = axes or from_rows(values, np.zeros(len(low)), recipe, options.scale)
        count = self._settle_count(axes, share)
        return Components(recipe, axes.leading(count), count)

    def _of_table(self, share: float | None) -> Components:
        with one_blas_thread(), open_table(self._data, self._options) as source:
            assert not isinstance(source, Matrix), "a frame that is taken as written is never a matrix"
            table, summary = source.table, summarise(source, self._options.seed)
            recipe, sample, scaled = table.recipe, summary.sample, self._options.scale
            if summary.has_gaps or self._options.correlation != "pearson":
                if share is not None:
                    self._settle_count(fit_model(source, summary, self._options, None).model.axes, share)
                self._fitted = fit_model(source, summary, self._options, None).model
                return _components_of(self._fitted)
            if summary.complete:
                axes = from_moments(summary.complete, recipe, scaled)
            else:
                axes = from_rows(sample.values, np.zeros(len(recipe.terms)), recipe, scaled, sample.weights)
        count = self._settle_count(axes, share)
        rotation = rotation_of(self._options, axes, count, table)
        return Components(recipe, rotation.of(axes) if rotation else axes.leading(count), count)

    def _settle_count(self, axes: Axes, share: float | None) -> int:
        """A share becomes the number that the later stages are asked for."""
        if share is not None:
            enough = int(np.searchsorted(axes.proportion.cumsum(), share, side="right")) + 1
            self._options = replace(
                self._options, components=min(enough, int(np.count_nonzero(axes.variances)))
            )
        return retained_of(self._options, axes, Dimension.by_kaiser(axes))


def _components_of(model: FittedModel) -> Components:
    return Components(model.recipe, model.solution, max(model.retained, 1), model.correlation)


def _as_floats(frame: Any) -> Floats | None:
    if not isinstance(frame, pd.DataFrame):
        return None
    is_numbers = all(isinstance(dtype, np.dtype) and dtype.kind in "fiu" for dtype in set(frame.dtypes))
    return frame.to_numpy(float) if is_numbers else None


def _are_readable(values: Floats) -> bool:
    """False for a gap too."""
    return bool(np.abs(values).max(initial=0) <= limits.MAGNITUDE)
