"""The one input to figures, prose and JSON, so that they cannot disagree."""

import json
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pcareport.arrays import Floats
from pcareport.display import Display
from pcareport.errors import InputError, suggest
from pcareport.finding import Finding
from pcareport.findings.outliers import described_outlier
from pcareport.labels import Labels
from pcareport.results_json import results_dict
from pcareport.stats.analysis import Analysis
from pcareport.stats.linalg import nonzero
from pcareport.stats.model import component_names, unused_name

if TYPE_CHECKING:
    from plotnine import ggplot


@dataclass(frozen=True, repr=False, eq=False)
class Results(Analysis):
    findings: tuple[Finding, ...]
    labels: Labels
    display: Display

    def finding(self, code: str) -> Finding | None:
        """The first finding with this code."""
        return next((finding for finding in self.findings if finding.code == code), None)

    @property
    def drifted(self) -> bool:
        return self.finding("drift") is not None

    def label(self, column: str) -> str:
        return self.labels.names.get(column, column)

    def label_with_unit(self, column: str) -> str:
        """A transformed variable has lost its unit."""
        transformed = self.model.recipe.transform and column in self.variables
        unit = None if transformed else self.labels.units.get(column) or self.table.units.get(column)
        return f"{self.label(column)} ({unit})" if unit else self.label(column)

    def user_text(self) -> str:
        """All of the user's own text that a report can show, for choosing fonts."""
        options, table, scored = self.options, self.table, self.scored
        ids = pd.concat(
            [scored.points.loc[scored.points["drawn"], "id"], scored.ends["id"], scored.points["id"][:10]]
        )
        texts = [
            *(text or "" for text in (options.title, options.author, options.date, table.file, table.name)),
            *(self.label_with_unit(column.name) + column.name + column.reason for column in table.columns),
            *(level for category in table.categories for level in category.levels),
            *ids.dropna(),
            *options.arguments(),
            json.dumps([finding.evidence for finding in table.findings], ensure_ascii=False),
        ]
        return " ".join(texts)

    @property
    def columns(self) -> pd.DataFrame:
        """Each input column's role, and the reason."""
        return pd.DataFrame([vars(column) for column in self.table.columns]).set_index("name")

    @property
    def statistics(self) -> pd.DataFrame:
        """Of each variable's observed values, after any transform."""
        margins = self.margins
        columns = {"mean": margins.mean, "sd": margins.sd}
        if not self.options.anonymous:  # Each is one row's own value.
            columns |= {"minimum": margins.low, "maximum": margins.high}
        frame = pd.DataFrame(columns, index=pd.Index(self.variables, name="variable"))
        return frame.assign(missing=self.table.rows_used - margins.count)

    @property
    def variance(self) -> pd.DataFrame:
        """What R's `summary(prcomp(x))` gives, and the share that noise would reach."""
        axes = self.axes
        frame = pd.DataFrame(
            {"sdev": axes.sdev, "proportion": axes.proportion, "cumulative": axes.proportion.cumsum()},
            index=pd.Index(component_names(len(axes.variances)), name="component"),
        )
        return frame.assign(
            noise_limit=self.noise.high / (axes.variances.sum() or 1), p_value=self.noise.p_values
        )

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
        return self._by_variable(self.axes.eigenvectors**2)

    @property
    def cos2(self) -> pd.DataFrame:
        """The share of each variable's variance that each component holds."""
        return self._by_variable(self.axes.correlations**2)

    @property
    def rotated_loadings(self) -> pd.DataFrame | None:
        if self.rotation is None:
            return None
        return self._by_variable(self.rotation).rename(columns=lambda name: name.replace("PC", "RC"))

    @property
    def scores(self) -> pd.DataFrame:
        """Every row, or a sample and the outliers where `scored.complete` is false."""
        names = [*component_names(self.model.scored), "score_distance", "orthogonal_distance", "outlier"]
        frame = self.scored.points[names]
        if self.clusters and self.clusters.count:
            frame = frame.assign(cluster=self.clusters.assign(self._scores) + 1)
        return self._by_row(frame)

    @property
    def row_contributions(self) -> pd.DataFrame:
        """Each row's share in each component's variance."""
        squares = nonzero(self.scored.score_squares)
        return self._by_row(
            pd.DataFrame(self._scores**2 / squares, columns=component_names(self.model.scored))
        )

    @property
    def row_cos2(self) -> pd.DataFrame:
        """The share of each row's squared distance from the centre that each component holds."""
        lengths = nonzero(self.scored.points[["squared_length"]].to_numpy())
        return self._by_row(
            pd.DataFrame(self._scores**2 / lengths, columns=component_names(self.model.scored))
        )

    @property
    def outliers(self) -> pd.DataFrame:
        """The flagged rows, the most extreme first."""
        rows = [described_outlier(self, outlier) for outlier in self.scored.outliers]
        for row in rows:
            row["variables"] = "; ".join(
                f"{cause['name']} {cause['direction']}" for cause in row["variables"]
            )
        columns = ["row", "row_number", "group", "score_distance", "orthogonal_distance", "kind", "variables"]
        frame = pd.DataFrame(rows, columns=columns)
        if self.index is None:
            return frame.set_index("row")
        return frame.set_axis(self.index[np.searchsorted(self.scored.points["row"], frame["row_number"])])

    @property
    def supplementary(self) -> pd.DataFrame:
        """Eta squared or the correlation of the group and each supplementary column with each component."""
        rows = [
            (found.name, f"PC{component + 1}", "eta2" if found.categorical else "correlation", value, p_value)
            for found in self.associations
            for component, (value, p_value) in enumerate(zip(found.strength, found.p_values, strict=True))
        ]
        columns = ["column", "component", "measure", "value", "adjusted_p_value"]
        return pd.DataFrame(rows, columns=columns).set_index("column")

    def figure(self, name: str) -> "ggplot":
        """One of `display.figures`, as a plotnine plot to restyle or save."""
        # Imported here because the analysis must load no plotting library.
        from pcareport.figures.catalog import make_figure

        if name not in self.display.figures:
            raise InputError(f"This analysis has no figure {name!r}. {suggest(name, self.display.figures)}")
        return make_figure(self, name)

    def to_dict(self) -> dict[str, Any]:
        """The content of results.json."""
        return results_dict(self, self.findings)

    def to_json(self) -> str:
        parts = (
            f"  {json.dumps(key)}: {json.dumps(value, ensure_ascii=False, allow_nan=False)}"
            for key, value in self.to_dict().items()
        )
        return "{\n" + ",\n".join(parts) + "\n}\n"

    def __repr__(self) -> str:
        shape = f"{self.table.rows_used:,} rows × {len(self.variables):,} variables"
        return f"<Results of {self.table.name}: {shape}, {self.retained} retained>"

    def _repr_html_(self) -> str:
        from pcareport.document.messages import notebook_view

        return notebook_view(self)

    @property
    def _scores(self) -> Floats:
        return np.asarray(self.scored.points[component_names(self.model.scored)])

    def _by_variable(self, matrix: Floats) -> pd.DataFrame:
        return pd.DataFrame(
            matrix, pd.Index(self.variables, name="variable"), component_names(matrix.shape[1])
        )

    def _by_row(self, frame: pd.DataFrame) -> pd.DataFrame:
        points, table = self.scored.points, self.table
        frame = frame.assign(row=points["row"])
        if table.group:
            groups = pd.Categorical.from_codes(points["group"].to_numpy(), pd.Index(self.levels))
            frame.insert(0, unused_name(table.group, frame), pd.Series(groups))
        if points["id"].notna().any():
            frame.insert(0, unused_name(table.recipe.id or "id", frame), points["id"])
        return (
            frame.set_index("row") if self.index is None else frame.drop(columns="row").set_axis(self.index)
        )
