"""The analysis as a scikit-learn transformer."""

import os
from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from pcareport.errors import InputError, suggest
from pcareport.model import Model, rebuilt_rows
from pcareport.options import SPECS, Options, flag
from pcareport.plan.reader import AsWritten
from pcareport.plan.record import ColumnPlan, Plan
from pcareport.read.cells.spelling import unique_names
from pcareport.read.formats.annotated import Annotated
from pcareport.read.formats.arrays import is_sparse
from pcareport.read.selectors import matching
from pcareport.results import Results
from pcareport.staged import StagedAnalysis
from pcareport.stats.model.axes import Axes
from pcareport.support.arrays import Floats
from pcareport.support.names import unused_name

if TYPE_CHECKING:
    from pcareport.publish.report import Report

Names = Sequence[str] | str | None
# Labels shape the findings, so they cannot change after the fit.
_REPORT_OPTIONS = [name for name, spec in SPECS.items() if spec.panel == "Report" and name != "labels"]


class PCA(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """The parameters are the options of `analyze`.

    Since `transform` is a method, that one is `transforms`. `n_components` is scikit-learn's name for
    `components`, and overrides it. Either may be a share of the variance.
    """

    def __init__(
        self,
        components: float | None = None,
        *,
        n_components: float | None = None,
        scale: bool = True,
        transforms: Names = None,
        correlation: str = "pearson",
        rotate: str | None = None,
        missing: str = "impute",
        mixed: bool = False,
        columns: Names = None,
        exclude: Names = None,
        supplementary: Names = None,
        group: str | None = None,
        id: str | None = None,
        weights: str | None = None,
        top_variable: int | None = None,
        na: Names = None,
        keep_value: Names = None,
        decimal: str | None = None,
        labels: str | os.PathLike[str] | None = None,
        anonymous: bool = False,
        seed: int = 0,
    ) -> None:
        self.components = components
        self.n_components = n_components
        self.scale = scale
        self.transforms = transforms
        self.correlation = correlation
        self.rotate = rotate
        self.missing = missing
        self.mixed = mixed
        self.columns = columns
        self.exclude = exclude
        self.supplementary = supplementary
        self.group = group
        self.id = id
        self.weights = weights
        self.top_variable = top_variable
        self.na = na
        self.keep_value = keep_value
        self.decimal = decimal
        self.labels = labels
        self.anonymous = anonymous
        self.seed = seed

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Weights that are all whole numbers count as repeats of their rows. Others are sampling weights."""
        frame, options = self._frame(X, fitting=True), self.get_params()
        options["transform"] = options.pop("transforms")
        options["columns"] = self.columns or self._features(frame)
        count = self.components if options.pop("n_components") is None else self.n_components
        share = _as_share(count)
        options["components"] = count if share is None else None
        data = AsWritten(frame)
        if sample_weight is not None:
            if self.weights is not None:
                raise InputError("The rows have two sets of weights. Give sample_weight or weights.")
            options["weights"] = unused_name("sample_weight", self._names)
            data = _weighted(frame, options["weights"], sample_weight)
        self._analysis = StagedAnalysis(data, Options.from_mapping(options), share)
        self.n_components_ = self._analysis.components.count
        return self

    def transform(self, X: Any) -> Floats:
        """A row that has no score, as when all its values are missing, is NaN."""
        check_is_fitted(self)
        return self._analysis.scores(self._frame(X, fitting=False))

    @property
    def results_(self) -> Results:
        """With a fixed number of components, the first use runs the diagnostics."""
        check_is_fitted(self)
        return self._analysis.results

    @property
    def model_(self) -> Model:
        return self.results_.model

    @property
    def components_(self) -> Floats:
        """Components by the columns of X, with 0 for a column that was not analysed."""
        return self._by_feature(self._solution.coefficients[:, : self.n_components_], 0).T

    @property
    def mean_(self) -> Floats:
        """After any transform. NaN for a column that was left out, unless that was for being constant."""
        means, recipe = self._by_feature(self._solution.center, np.nan), self._analysis.components.recipe
        constants = recipe.constants if recipe.is_as_written else {}
        return np.array(
            [constants.get(name, mean) for name, mean in zip(unique_names(self._names), means, strict=True)]
        )

    @property
    def scale_(self) -> Floats:
        """What each column is divided by."""
        return self._by_feature(self._solution.scale, 1)

    @property
    def explained_variance_(self) -> Floats:
        return self._solution.variances[: self.n_components_].copy()

    @property
    def explained_variance_ratio_(self) -> Floats:
        return self._solution.proportion[: self.n_components_]

    def inverse_transform(self, X: Any) -> Any:
        """The rows that have these scores, with each category's likeliest level. Other columns are NaN."""
        check_is_fitted(self)
        scores = check_array(X, ensure_all_finite="allow-nan")
        if scores.shape[1] != self.n_components_:
            raise InputError(f"The model has {self.n_components_} components, and X has {scores.shape[1]}.")
        own = self._analysis.components
        rebuilt = rebuilt_rows(own.solution, own.recipe, own.correlation, scores).reindex(columns=self._names)
        if not hasattr(self, "feature_names_in_"):
            return rebuilt.to_numpy()
        return rebuilt.set_axis(X.index) if isinstance(X, pd.DataFrame) else rebuilt

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        check_is_fitted(self)
        if input_features is not None:
            if hasattr(self, "feature_names_in_") and list(input_features) != self._names:
                raise InputError("input_features is not equal to feature_names_in_.")
            if len(input_features) != self.n_features_in_:
                raise InputError(f"input_features should have length equal to {self.n_features_in_}.")
        return np.array(self._solution.names[: self.n_components_], dtype=object)

    def render(self, out: str | os.PathLike[str], *, force: bool = False, **options: Any) -> "Report":
        """Write the report of the fit. `options` are those of the report, such as `title` and `to`."""
        from pcareport.publish import report

        check_is_fitted(self)
        for name in options.keys() - _REPORT_OPTIONS:
            raise InputError(f"A fitted report takes no {flag(name)}. {suggest(name, _REPORT_OPTIONS)}")
        chosen = replace(self.results_.analysis.options, **options)
        return report.render(report.Analysed(self.results_), chosen, Path(out), force=force)

    @property
    def _solution(self) -> Axes:
        check_is_fitted(self)
        return self._analysis.components.solution

    def _by_feature(self, by_term: Floats, otherwise: float) -> Floats:
        recipe = self._analysis.components.recipe
        if recipe.categories:
            raise AttributeError(
                "A category has a value for each level, not one for its column. See results_."
            )
        by_feature = np.full((self.n_features_in_, *by_term.shape[1:]), otherwise, dtype=float)
        by_feature[pd.Index(unique_names(self._names)).get_indexer(pd.Index(recipe.variables))] = by_term
        return by_feature

    @property
    def _names(self) -> list[str]:
        unnamed = (f"V{at + 1}" for at in range(self.n_features_in_))
        return list(getattr(self, "feature_names_in_", unnamed))

    def _features(self, frame: pd.DataFrame | Annotated) -> list[str]:
        """Every numeric column that no parameter names, even one that counts up or takes few values."""
        given = Options(
            exclude=self.exclude,  # type: ignore[arg-type]
            supplementary=self.supplementary,  # type: ignore[arg-type]
        )
        others = filter(None, [*given.exclude, *given.supplementary, self.group, self.id, self.weights])
        named = {at for other in others for at in matching(self._names, other)}
        features = set(self._names)
        if isinstance(frame, pd.DataFrame) and not self.mixed:
            features = set(frame.head(0).select_dtypes(["number", "bool", "boolean"]).columns.tolist())
        return [name for at, name in enumerate(self._names) if at not in named and name in features]

    def _frame(self, X: Any, *, fitting: bool) -> pd.DataFrame | Annotated:
        """For a fit it is a copy, which the diagnostics can read later whatever becomes of X."""
        X = X.to_pandas() if isinstance(X, pa.Table) else X
        if hasattr(X, "columns"):
            validate_data(self, X, reset=fitting, skip_check_array=True)
            frame = X if isinstance(X, pd.DataFrame) else pd.DataFrame({name: X[name] for name in X.columns})
            return frame.set_axis(self._names, axis="columns").copy(deep=fitting)
        least = {"ensure_min_samples": 3, "ensure_min_features": 2} if fitting else {}
        values = validate_data(
            self, X, reset=fitting, copy=fitting, accept_sparse="csr", ensure_all_finite="allow-nan", **least
        )
        if is_sparse(values):
            return Annotated(values, pd.DataFrame(index=range(values.shape[0])), self._names)
        return pd.DataFrame(values, columns=self._names, copy=False)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        return tags


def _as_share(count: Any) -> float | None:
    if isinstance(count, Integral) or not isinstance(count, Real):
        return None
    if not 0 < float(count) < 1:
        raise InputError(f"n_components is a whole number, or a share between 0 and 1, and not {count}.")
    return float(count)


def _weighted(frame: pd.DataFrame | Annotated, name: str, sample_weight: Any) -> AsWritten:
    rows = frame.obs if isinstance(frame, Annotated) else frame
    weights = np.array(sample_weight, dtype=float)
    if weights.shape != (len(rows),):
        raise InputError(f"sample_weight has the shape {weights.shape}, and X has {len(rows):,} rows.")
    rows = pd.concat([rows, pd.DataFrame({name: weights}, index=rows.index)], axis="columns")
    entry = ColumnPlan(kind="frequency" if (weights == weights.round()).all() else "number")
    return AsWritten(
        replace(frame, obs=rows) if isinstance(frame, Annotated) else rows, Plan(columns={name: entry})
    )
