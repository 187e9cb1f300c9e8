"""An analysis as users see it: tables, findings, figures and the model."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pcareport.document.messages import figure_words, plain_questions, plain_summary
from pcareport.document.plan_file import plan_text
from pcareport.findings.outliers import described_outlier
from pcareport.model import Model
from pcareport.options import Options
from pcareport.presentation.choices import Palette, RowLabels, choose_view
from pcareport.presentation.content import Content
from pcareport.presentation.display import Display
from pcareport.presentation.results_json import results_dict
from pcareport.presentation.view import View
from pcareport.stats.analysis import Analysis
from pcareport.stats.model.axes import Axes
from pcareport.stats.model.fitted import FittedModel
from pcareport.stats.model.rotation import RotatedAxes
from pcareport.support.arrays import Floats
from pcareport.support.finding import Finding
from pcareport.support.names import unused_name

if TYPE_CHECKING:
    from pcareport.figures.catalog import Plot

_SCREENED = ("score_distance", "orthogonal_distance", "outlier")


def batch_name(name: str) -> str:
    """Of a column that comes from a batch's own fit, where the plain name is its baseline's."""
    return f"batch_{name}"


@dataclass(frozen=True, repr=False, eq=False)
class Results:
    content: Content

    @property
    def analysis(self) -> Analysis:
        return self.content.analysis

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.content.findings

    @property
    def display(self) -> Display:
        return self.content.display

    @property
    def variables(self) -> tuple[str, ...]:
        return self.analysis.variables

    @property
    def axes(self) -> Axes:
        return self.analysis.axes

    @property
    def retained(self) -> int:
        return self.analysis.retained

    @property
    def model(self) -> Model:
        return Model(self.analysis.model)

    @property
    def drifted(self) -> bool:
        return self.finding("drift") is not None

    @property
    def has_outliers(self) -> bool:
        """Whether any row is flagged. With a baseline, whether rows stray further than its own would."""
        if drift := self.analysis.drift:
            return drift.alarm.reason is not None
        return self.finding("outliers_found") is not None

    def finding(self, code: str) -> Finding | None:
        """The first finding with this code."""
        return self.content.finding(code)

    @property
    def plan(self) -> str:
        """The text of plan.toml."""
        return plan_text(self.analysis.table, self.content.questions)

    @property
    def summary(self) -> str:
        """The report's summary as plain text."""
        return plain_summary(self)

    @property
    def questions(self) -> list[str]:
        """What only you can settle, the weightiest first. Each ends with the plan's line that answers it."""
        return plain_questions(self)

    def presented(self, options: Options) -> "Results":
        """The same analysis, under options that differ only in the report's own."""
        return Results(replace(self.content, analysis=replace(self.analysis, options=options)))

    @property
    def columns(self) -> pd.DataFrame:
        """Each input column's role, and the reason."""
        return pd.DataFrame([column.to_dict() for column in self.analysis.table.columns]).set_index("name")

    @property
    def statistics(self) -> pd.DataFrame:
        """Of each variable's observed values, after any transform. A level's mean is its share."""
        margins = self.analysis.rows.margins
        columns = {"mean": margins.mean, "sd": margins.sd}
        if not self.analysis.options.anonymous:  # Each is one row's own value.
            columns |= {"minimum": margins.low, "maximum": margins.high}
        frame = pd.DataFrame(columns, index=pd.Index(self.analysis.terms, name="variable"))
        return frame.assign(missing=self.analysis.table.rows_used - margins.count)

    @property
    def variance(self) -> pd.DataFrame:
        """What R's `summary(prcomp(x))` gives, and the share that noise would reach."""
        axes, noise = self.axes, self.analysis.structure.noise
        columns = {"sdev": axes.sdev, "proportion": axes.proportion, "cumulative": axes.proportion.cumsum()}
        tests = {"noise_limit": noise.high / (axes.variances.sum() or 1), "p_value": noise.p_values}
        # Prewhitening costs a short, wide series its last few dimensions, which are then not tested.
        untested = np.full(len(axes.variances) - len(noise.high), np.nan)
        columns |= {name: np.append(values, untested) for name, values in tests.items()}
        return pd.DataFrame(columns, pd.Index(map(axes.name, range(len(axes.variances))), name="component"))

    @property
    def eigenvectors(self) -> pd.DataFrame:
        return self._by_variable(self.axes.eigenvectors)

    @property
    def correlations(self) -> pd.DataFrame:
        """Of each variable with each component."""
        return self._by_variable(self.axes.correlations)

    @property
    def contributions(self) -> pd.DataFrame:
        """Each variable's share in each component. Columns sum to 1."""
        return self._by_variable(self.analysis.axes.contributions)

    @property
    def cos2(self) -> pd.DataFrame:
        """The share of each variable's variance that each component holds."""
        return self._by_variable(self.analysis.axes.cos2)

    @property
    def links(self) -> pd.DataFrame:
        """The share of each component's variance that each variable explains: r squared, or eta squared."""
        return self._by_variable(self.axes.links)

    @property
    def levels(self) -> pd.DataFrame:
        """Each level of the analysed categories, with its share of the rows and their mean scores."""
        frame = self._by_level(self.axes.level_scores)
        frame.insert(0, "share", self.axes.center[self.axes.encoding.is_level])
        return frame

    @property
    def level_coordinates(self) -> pd.DataFrame | None:
        """Of an MCA: FactoMineR's `var$coord`."""
        return self._by_level(self.axes.level_coordinates) if self.axes.encoding.method == "MCA" else None

    @property
    def rotated_loadings(self) -> pd.DataFrame | None:
        """The pattern matrix."""
        solution = self.analysis.solution
        return self._by_variable(solution.pattern, solution) if isinstance(solution, RotatedAxes) else None

    @property
    def rotated_structure(self) -> pd.DataFrame | None:
        """The correlation of each variable with each rotated component."""
        solution = self.analysis.solution
        return self._by_variable(solution.correlations, solution) if self.analysis.rotation else None

    @property
    def component_correlations(self) -> pd.DataFrame | None:
        solution = self.analysis.solution
        names = pd.Index(solution.names, name="component")
        return pd.DataFrame(solution.between, names, solution.names) if self.analysis.rotation else None

    @property
    def communalities(self) -> pd.Series:
        """The share of each variable's variance that the retained components hold."""
        return self.cos2.iloc[:, : self.retained].sum(axis=1).rename("communality")

    @property
    def scores(self) -> pd.DataFrame:
        """Of every row, or for a very large table of a sample and the outliers.

        With a baseline, the plain names are those of its `project`, and the batch's own start with `batch_`.
        """
        names, rows = self.analysis.model.score_names, self.analysis.rows
        frame, clusters = self._points[[*names, *_SCREENED]], rows.clusters
        if clusters and clusters.count:
            frame = frame.assign(cluster=clusters.assign(frame[names].to_numpy()) + 1)
        frame = frame.join(self._points[self._scales(rows.model)])
        if not (rows.drift and self.analysis.has_two_fits):
            return self._by_row(self._weighted(frame, self._points))
        # Of a very large table, each fit keeps its own outliers beside the sample.
        points = rows.drift.points
        own = frame.astype({"outlier": "boolean"}).set_axis(pd.Index(self._points["row"]))
        own = own.rename(columns=self._own).reindex(points["row"]).set_axis(points.index)
        frame = points[[*rows.drift.baseline.score_names, *_SCREENED, *self._scales(rows.drift.baseline)]]
        frame = frame.join(own)
        return self._labelled(self._weighted(frame, points), points, rows.drift_index)

    @property
    def groups(self) -> pd.DataFrame:
        """Each group's n, mean, SD and 95% interval, on the components shown and on any scale scores."""
        return self.analysis.group_statistics.means.set_index("score").rename(index=self._own)

    @property
    def group_differences(self) -> pd.DataFrame:
        """For each pair of groups, the difference of their means, and Cohen's d with its 95% interval."""
        return self.analysis.group_statistics.differences.set_index("score").rename(index=self._own)

    @property
    def ranks(self) -> pd.DataFrame | None:
        """With `ranks=True`: every row's score on PC1, its rank with an interval, and its quintile."""
        if (ranking := self.analysis.rows.ranking) is None:
            return None
        frame, table = ranking.rows.set_index("row"), self.analysis.table
        unused = ["weight"] * (not table.weighting) + ["id"] * bool(frame["id"].isna().all())
        name = unused_name(table.recipe.row_header or "id", [*frame.columns.drop("id"), "row"])
        frame = frame.drop(columns=unused).rename(columns={"id": name})
        index = self.analysis.rows.index
        return frame.set_axis(index) if index is not None and len(index) == len(frame) else frame

    @property
    def row_contributions(self) -> pd.DataFrame:
        """Each row's share in each component's variance."""
        shares, names = self.analysis.rows.contributions(self._points), self.analysis.model.score_names
        return self._by_row(pd.DataFrame(shares, columns=list(map(self._own, names))))

    @property
    def row_cos2(self) -> pd.DataFrame:
        """The share of each row's squared distance from the centre that each principal component holds."""
        shares = self.analysis.rows.cos2(self._points)
        return self._by_row(
            pd.DataFrame(shares, columns=list(map(self._own, self.axes.names[: shares.shape[1]])))
        )

    @property
    def outliers(self) -> pd.DataFrame:
        """The flagged rows, the most extreme first."""
        rows = [
            vars(row) | {"variables": "; ".join(f"{one.name} {one.direction}" for one in row.variables)}
            for row in (described_outlier(self.analysis, one) for one in self.analysis.rows.scored.outliers)
        ]
        columns = ["row", "row_number", "group", "score_distance", "orthogonal_distance", "kind", "variables"]
        frame = pd.DataFrame(rows, columns=columns).rename(
            columns={name: self._own(name) for name in _SCREENED}
        )
        if (index := self.analysis.rows.index) is None:
            return frame.set_index("row")
        return frame.set_axis(index[np.searchsorted(self._points["row"], frame["row_number"])])

    @property
    def supplementary(self) -> pd.DataFrame:
        """Eta squared or the correlation of the group and each supplementary column with each component."""
        rows = [
            (
                found.name,
                self.analysis.solution.name(component),
                "eta2" if found.categorical else "correlation",
                value,
                p_value,
            )
            for found in self.analysis.associations
            for component, (value, p_value) in enumerate(zip(found.strength, found.p_values, strict=True))
        ]
        columns = ["column", "component", "measure", "value", "adjusted_p_value"]
        return pd.DataFrame(rows, columns=columns).set_index("column")

    def figure(
        self,
        name: str,
        *,
        components: Sequence[int] | None = None,
        colour: str | None = None,
        label: RowLabels | None = None,
        palette: Palette | None = None,
        ellipses: bool | None = None,
    ) -> "Plot":
        """One of `display.figures`, as a plotnine plot to restyle or save.

        `components` are numbered from 1. `colour` is a column's name, or "none". `label` is a list of ids or
        row numbers, a count of the most extreme rows, "all" or "none". `palette` has the groups' colours,
        in order or by name, and `ellipses` says whether each group is outlined.
        """
        # Imported here because the analysis must load no plotting library.
        from pcareport.figures.catalog import make_figure

        return make_figure(
            self.view(
                name, components=components, colour=colour, label=label, palette=palette, ellipses=ellipses
            )
        )

    def view(self, name: str, **choices: Any) -> View:
        """What that figure shows, given the same choices as `figure`. Its caption is written from this."""
        return choose_view(self.content, name, **choices)

    def to_dict(self) -> dict[str, Any]:
        """The content of results.json."""
        return results_dict(self.content, plain_questions(self), self.summary)

    def to_json(self) -> str:
        parts = (
            f"  {json.dumps(key)}: {json.dumps(value, ensure_ascii=False, allow_nan=False)}"
            for key, value in self.to_dict().items()
        )
        return "{\n" + ",\n".join(parts) + "\n}\n"

    def __repr__(self) -> str:
        shape = f"{self.analysis.table.rows_used:,} rows × {len(self.variables):,} variables"
        return f"<Results of {self.analysis.table.name}: {shape}, {self.retained} retained>"

    def _repr_html_(self) -> str:
        from pcareport.document.notebook import notebook_view
        from pcareport.figures.export.notebook import image_tag

        view = self.view("summary")
        caption, description = figure_words(self, view)
        shown = self.display.components[-1] + 1
        tables = (
            [self.scores[: 0 if self.analysis.options.anonymous else None]]
            if self.analysis.variable_side is None
            else [
                self.variance.iloc[: shown + 3, :4],
                self._by_variable(self.analysis.solution.loadings, self.analysis.solution).iloc[
                    self.display.bar_variables, :shown
                ],
            ]
        )
        return notebook_view(self, image_tag(view, description), caption, tables)

    @property
    def _points(self) -> pd.DataFrame:
        return self.analysis.rows.scored.points

    def _by_variable(self, matrix: Floats, axes: Axes | None = None) -> pd.DataFrame:
        names = (axes or self.axes).names
        index = self.variables if len(matrix) == len(self.variables) else self.analysis.terms
        return pd.DataFrame(matrix, pd.Index(index, name="variable"), names)

    def _by_level(self, matrix: Floats) -> pd.DataFrame:
        pairs = [(term.variable, term.level) for term in self.content.level_terms.values()]
        index = pd.MultiIndex.from_tuples(pairs, names=["variable", "level"])
        return pd.DataFrame(matrix[self.axes.encoding.is_level], index, self.axes.names)

    def _own(self, name: str) -> str:
        """The name of a column of rows that comes from this table's own fit."""
        return batch_name(name) if self.analysis.has_two_fits else name

    def _scales(self, model: FittedModel) -> list[str]:
        """None in an anonymous run, where each would give away more of a row's own values."""
        return [] if self.analysis.options.anonymous else [key.name for key in model.scales or ()]

    def _weighted(self, frame: pd.DataFrame, points: pd.DataFrame) -> pd.DataFrame:
        if not (weighting := self.analysis.table.weighting) or self.analysis.options.anonymous:
            return frame
        # As in the file, without the rounding error of scaling them there and back.
        return frame.assign(weight=[float(f"{one:.14g}") for one in points["weight"] * weighting.unit])

    def _by_row(self, frame: pd.DataFrame) -> pd.DataFrame:
        return self._labelled(frame, self._points, self.analysis.rows.index)

    def _labelled(self, frame: pd.DataFrame, points: pd.DataFrame, index: pd.Index | None) -> pd.DataFrame:
        table, frame = self.analysis.table, frame.copy(deep=False)
        if table.group:
            groups = pd.Categorical.from_codes(points["group"].to_numpy(), pd.Index(self.analysis.levels))
            frame.insert(0, unused_name(table.group, [*frame, "row"]), pd.Series(groups))
        if points["id"].notna().any():
            frame.insert(0, unused_name(table.recipe.row_header or "id", [*frame, "row"]), points["id"])
        return frame.set_axis(pd.Index(points["row"]) if index is None else index)
