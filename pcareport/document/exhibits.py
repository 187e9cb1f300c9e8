"""The rows of the report's tables, as text. Their headers and captions are in the templates."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd

from pcareport.arrays import Floats, Ints
from pcareport.document.escaping import Markdown, escape
from pcareport.document.numerals import MISSING, aligned, fixed, number, percent
from pcareport.findings.outliers import described_outlier
from pcareport.results import Results
from pcareport.stats.model import component_names
from pcareport.stats.summary import FIRST_ROWS

_MOST_COMPONENTS = 6
_MOST_VARIANCES = 8
_MOST_WORKED = 14
_MOST_OUTLIERS = 12
_MOST_GROUPS = 25
_MOST_ROTATED = 8
_MOST_ROLES = 25
_LONGEST_HEADER = 14

Rows = list[list[str]]


@dataclass(frozen=True)
class Exhibit:
    columns: list[str]
    """The headers that come from the data."""
    rows: Rows
    partial: bool = False
    """Whether variables or rows were left out to make it fit."""


class Exhibits:
    def __init__(self, results: Results) -> None:
        self._results = results

    @cached_property
    def identity(self) -> list[str | None]:
        """The headers of the columns that say which row is which: None for the row number, then the group."""
        results = self._results
        has_ids = results.scored.points["id"].notna().any()
        id_column = next((column.name for column in results.table.columns if column.role == "id"), None)
        first = results.label(results.table.recipe.id or id_column) if has_ids and id_column else None
        return [first, *([results.label(results.table.group)] if results.table.group else [])]

    @cached_property
    def first_rows(self) -> Exhibit:
        results, head = self._results, self._results.head
        assert head is not None
        shown = results.relationships.featured
        cells = [
            aligned(head.values[:, variable], 5, results.margins.sd[variable] * 10) for variable in shown
        ]
        rows = [[*who, *values] for who, *values in zip(self._who_is_first, *cells, strict=True)]
        return Exhibit(self._labels(shown), rows, len(shown) < len(results.variables))

    @cached_property
    def roles(self) -> list[dict[str, Any]]:
        """Columns with the same role for the same reason share a line."""
        order = {"active": 0, "group": 1, "id": 2, "supplementary": 3, "ignored": 4}
        columns = sorted(self._results.table.columns, key=lambda column: (order[column.role], column.reason))
        lines = [
            {"role": role, "reason": reason, "names": [column.name for column in alike]}
            for (role, reason), alike in groupby(columns, key=lambda column: (column.role, column.reason))
        ]
        return lines[:_MOST_ROLES]

    @cached_property
    def statistics(self) -> Exhibit:
        results, margins = self._results, self._results.margins
        rows = []
        for at in self._listed:
            sd = margins.sd[at]
            centre = aligned([margins.mean[at], sd], 3, sd)
            ends = aligned([margins.low[at], margins.high[at]], 3, sd)
            missing = [f"{results.table.rows_used - margins.count[at]:,}"] * bool(
                results.finding("values_imputed")
            )
            rows.append([results.label_with_unit(results.variables[at]), *centre, *ends, *missing])
        return Exhibit([], rows, len(rows) < len(results.variables))

    @cached_property
    def spread_range(self) -> list[dict[str, Any]]:
        """The variables with the smallest and the largest standard deviation."""
        sd = self._results.margins.sd
        return [{"name": self._results.variables[at], "sd": sd[at]} for at in (sd.argmin(), sd.argmax())]

    @cached_property
    def covariances(self) -> Exhibit:
        matrix = self._results.relationships.covariance
        return self._triangle([[number(value) for value in row] for row in matrix])

    @cached_property
    def correlations(self) -> Exhibit:
        matrix = self._results.relationships.correlation
        return self._triangle([[fixed(value) for value in row] for row in matrix])

    @cached_property
    def variance(self) -> Exhibit:
        results = self._results
        count = min(
            max(_MOST_VARIANCES, results.retained + 1), 3 * _MOST_VARIANCES, len(results.axes.variances)
        )
        frame = results.variance[:count]
        sdev = [fixed(value, 4) if 0.01 <= value < 1000 else number(value, 5) for value in frame["sdev"]]
        shares = [list(map(percent, frame[column])) for column in ("proportion", "cumulative", "noise_limit")]
        intervals = [] if results.stability is None else results.stability.proportion_intervals.tolist()
        ranges = [f"{fixed(low * 100, 1)} to {percent(high)}" for low, high in intervals][:count]
        ranges += [""] * (count - len(ranges))
        rows = zip(frame.index, sdev, shares[0], ranges, shares[1], shares[2], strict=True)
        return Exhibit([], [list(row) for row in rows], count < len(results.axes.variances))

    @cached_property
    def eigenvectors(self) -> Exhibit:
        return self._by_variable(self._results.axes.eigenvectors, self._tabulated_components, 3)

    @cached_property
    def component_correlations(self) -> Exhibit:
        """Bold where the interval supports naming the variable."""
        results = self._results
        exhibit = self._by_variable(results.axes.correlations, self._tabulated_components, 2)
        if results.stability and results.noise.count:
            intervals = results.stability.correlation_intervals[
                self._listed, : min(results.retained, _MOST_COMPONENTS)
            ]
            _embolden(exhibit.rows, intervals)
        return exhibit

    @cached_property
    def contributions(self) -> Exhibit:
        results, count = self._results, min(self._results.shown, _MOST_COMPONENTS // 2)
        weights, held = results.axes.eigenvectors[:, :count] ** 2, results.axes.correlations[:, :count] ** 2
        rows = [
            [*self._labels([at]), *map(percent, weights[at]), *map(fixed, held[at])] for at in self._listed
        ]
        return Exhibit(component_names(count), rows, len(rows) < len(results.variables))

    @cached_property
    def contributing_rows(self) -> Exhibit:
        """The rows that shape PC1 most."""
        results = self._results
        ends = results.scored.ends
        top = ends.loc[ends["PC1"].abs().sort_values(ascending=False, kind="stable").index[:3]]
        squares = top[["PC1", "PC2"]].to_numpy() ** 2
        shares = squares / np.maximum(results.scored.score_squares[:2], 1e-300)
        held = squares / np.maximum(top[["squared_length"]].to_numpy(), 1e-300)
        rows = [
            [*who, *map(percent, share), *map(fixed, cos2)]
            for who, share, cos2 in zip(self._who(top), shares, held, strict=True)
        ]
        return Exhibit(component_names(2), rows)

    @cached_property
    def rotated(self) -> Exhibit:
        results, matrix = self._results, self._results.rotated_correlations
        assert matrix is not None
        matrix = matrix[:, :_MOST_ROTATED]
        home, strength = np.abs(matrix).argmax(axis=1), np.abs(matrix).max(axis=1)
        strongest = np.argsort(-strength, kind="stable")[: len(self._listed)]
        order = strongest[np.argsort(home[strongest], kind="stable")]
        rows = [[*self._labels([at]), *map(fixed, matrix[at])] for at in order]
        for row, column in zip(rows, home[order], strict=True):
            row[column + 1] = _bold(row[column + 1])
        columns = [name.replace("PC", "RC") for name in component_names(matrix.shape[1])]
        return Exhibit(columns, rows, len(rows) < len(results.variables))

    @cached_property
    def first_scores(self) -> Exhibit:
        results, count = self._results, self._tabulated_components
        if results.head is None:
            first = results.scored.points[:FIRST_ROWS]
            # All of a row's scores would give its values away.
            count = min(results.shown, count)
            who, scores = self._who(first), first[component_names(count)].to_numpy()
        else:
            who, scores = self._who_is_first, results.model.place(results.head.values).scores
        cells = [self._scores(scores[:, component], component) for component in range(count)]
        return Exhibit(
            component_names(count), [[*row, *values] for row, *values in zip(who, *cells, strict=True)]
        )

    @cached_property
    def worked(self) -> dict[str, Any]:
        """One row taken from its values to its first two scores."""
        results, head, axes = self._results, self._results.head, self._results.axes
        assert head is not None
        index = int(np.isnan(head.values).sum(axis=1).argmin())
        values = results.model.imputer.fill(head.values[index : index + 1])[0]
        z = (values - axes.center) / axes.scale
        parts = z[:, None] * axes.eigenvectors[:, :2]
        shown = np.arange(len(z))
        if len(z) > _MOST_WORKED:
            shown = np.sort(np.argsort(-np.abs(parts[:, 0]), kind="stable")[: _MOST_WORKED // 2])
        rows = []
        for at in shown:
            value, mean, sd = aligned([values[at], axes.center[at], axes.sd[at]], 3, axes.sd[at])
            steps = [value, mean, sd, fixed(z[at])] if axes.scaled else [value, mean, number(z[at])]
            products = [
                (fixed(axes.eigenvectors[at, component], 3), *self._scores([parts[at, component]], component))
                for component in range(2)
            ]
            rows.append([*self._labels([at]), *steps, *products[0], *products[1]])
        totals, rest = parts.sum(axis=0), np.delete(parts, shown, axis=0).sum(axis=0)
        return {
            "name": head.names()[index],
            "filled": bool(np.isnan(head.values[index]).any()),
            "rows": rows,
            "others": len(z) - len(shown),
            "rest": [self._scores([rest[component]], component)[0] for component in range(2)],
            "scores": [self._scores([totals[component]], component)[0] for component in range(2)],
            "largest_part": results.variables[int(np.abs(parts[:, 0]).argmax())],
        }

    @cached_property
    def group_means(self) -> Exhibit:
        results = self._results
        association, count = results.associations[0], results.display.panels
        shown = np.sort(np.argsort(-association.counts, kind="stable")[:_MOST_GROUPS])
        cells = [self._scores(association.means[shown, component], component) for component in range(count)]
        rows = [
            [results.levels[level], f"{association.counts[level]:,}", *means]
            for level, *means in zip(shown, *cells, strict=True)
        ]
        return Exhibit(component_names(count), rows, len(shown) < len(results.levels))

    @cached_property
    def outliers(self) -> list[dict[str, Any]]:
        return [
            described_outlier(self._results, row) for row in self._results.scored.outliers[:_MOST_OUTLIERS]
        ]

    @cached_property
    def scalings(self) -> Exhibit:
        scaled, unscaled = self._results.both_scalings
        count = min(len(scaled.variances), max(self._results.shown + 1, 4), _MOST_VARIANCES)
        columns = []
        for axes in (scaled, unscaled):
            sdev = [
                fixed(value, 4) if 0.01 <= value < 1000 else number(value, 5) for value in axes.sdev[:count]
            ]
            columns += [sdev, list(map(percent, axes.proportion[:count]))]
        return Exhibit([], [list(row) for row in zip(component_names(count), *columns, strict=True)])

    @cached_property
    def changes(self) -> Exhibit:
        results, drift = self._results, self._results.drift
        assert drift is not None
        blamed = np.isin(np.arange(len(results.variables)), drift.responsible)
        size = np.abs(drift.mean_shift) + np.abs(drift.link_after - drift.link_before)
        rows = []
        for at in np.lexsort([-size, ~blamed])[:_MOST_WORKED]:
            link = f"{fixed(drift.link_before[at])} → {fixed(drift.link_after[at])}"
            tested = zip(
                (fixed(drift.mean_shift[at]), fixed(drift.spread_ratio[at]), link),
                (drift.mean_moved[at], drift.spread_moved[at], drift.link_moved[at]),
                strict=True,
            )
            cells = [_bold(cell) if moved else cell for cell, moved in tested]
            rows.append([*self._labels([at]), *cells, fixed(drift.loading_shift[at])])
        return Exhibit([], rows, len(rows) < len(results.variables))

    @property
    def _listed(self) -> Ints:
        results = self._results
        if results.ordered and len(results.display.bar_variables) < len(results.variables):
            return results.relationships.tabulated
        return results.display.bar_variables

    @property
    def _tabulated_components(self) -> int:
        return min(max(self._results.shown, 4), _MOST_COMPONENTS, self._results.axes.count)

    @property
    def _who_is_first(self) -> Rows:
        head = self._results.head
        assert head is not None
        groups = head.codes[:, 0] if self._results.table.group else -1
        return self._who(
            pd.DataFrame({"row": head.rows, "id": list(map(str, head.names())), "group": groups})
        )

    def _who(self, points: pd.DataFrame) -> Rows:
        levels = [*self._results.levels, MISSING]
        return [
            [str(row) if pd.isna(name) else name, *([levels[group]] if self._results.table.group else [])]
            for row, name, group in zip(points["row"], points["id"], points["group"], strict=True)
        ]

    def _labels(self, variables: Iterable[Any]) -> list[str]:
        return [self._results.label(self._results.variables[at]) for at in variables]

    def _scores(self, scores: Iterable[float], component: int) -> list[str]:
        """With as many decimals as the component's spread deserves."""
        spread = self._results.axes.sdev[component]
        if spread and not 1e-4 <= spread < 1e12:
            return [number(score) for score in scores]
        decimals = 2 if self._results.axes.scaled else max(2 - int(np.floor(np.log10(spread or 1))), 0)
        return [fixed(score, decimals) for score in scores]

    def _by_variable(self, matrix: Floats, count: int, decimals: int) -> Exhibit:
        rows = [
            [*self._labels([at]), *(fixed(value, decimals) for value in matrix[at, :count])]
            for at in self._listed
        ]
        return Exhibit(component_names(count), rows, len(rows) < len(matrix))

    def _triangle(self, cells: Rows) -> Exhibit:
        """Many or long names are numbered, and the numbers head the columns."""
        tabulated = self._results.relationships.tabulated
        labels = columns = self._labels(tabulated)
        if sum(map(len, labels)) > 5 * _LONGEST_HEADER:
            columns = [f"({place})" for place in range(1, len(labels) + 1)]
            labels = [f"{place} {label}" for place, label in zip(columns, labels, strict=True)]
        rows = [
            [label, *row[: place + 1], *[""] * (len(row) - place - 1)]
            for place, (label, row) in enumerate(zip(labels, cells, strict=True))
        ]
        return Exhibit(columns, rows, len(tabulated) < len(self._results.variables))


def _bold(cell: str) -> Markdown:
    return Markdown(f"**{escape(cell)}**")


def _embolden(rows: Rows, intervals: Floats) -> None:
    for row, column in zip(*np.nonzero((intervals[..., 0] > 0) | (intervals[..., 1] < 0)), strict=True):
        rows[row][column + 1] = _bold(rows[row][column + 1])
