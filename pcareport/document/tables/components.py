"""Tables of the components and their variables."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from pcareport.document.tables.base import MOST_COMPONENTS, Base, TextTable, bold, headers
from pcareport.presentation.display import linked_variables, mapped_levels
from pcareport.support.arrays import Floats, Ints

_FEWEST_VARIANCES, _MOST_VARIANCES = 6, 8
_MOST_LEVELS = 60


class ComponentTables(Base):
    @cached_property
    def variance(self) -> TextTable:
        axes, stability = self._axes, self._structure.stability
        wanted = max(_FEWEST_VARIANCES, self._analysis.retained + 2, self._display.components[-1] + 1)
        count = min(wanted, 3 * _MOST_VARIANCES, len(axes.variances))
        bounds = stability.proportion_intervals.tolist() if stability else []
        ranges = [
            self._language.span(self._numerals.fixed(low * 100, 1), self._numerals.percent(high))
            for low, high in bounds
        ] + [""] * count
        noise = self._structure.noise
        # The test ends at the first component that fails, so later limits decide nothing.
        limits = zip(noise.high / (axes.variances.sum() or 1), axes.ranks <= noise.count, strict=False)
        limit = [self._numerals.percent(one) if is_tested else "" for one, is_tested in limits]
        share, total = (
            map(self._numerals.percent, one) for one in (axes.proportion, axes.proportion.cumsum())
        )
        eigenvalue, sdev = (map(self._standard_deviation, one) for one in (axes.variances, axes.sdev))
        columns: list[Iterable[str]] = [headers(self._axes, range(count)), eigenvalue, sdev, share]
        columns += [ranges, total, limit] if self._analysis.is_tested else [total]
        return TextTable([], [list(row) for row in zip(*columns, strict=False)], count < len(axes.variances))

    @cached_property
    def eigenvectors(self) -> TextTable:
        return self._by_variable(self._axes.eigenvectors, 3)

    @cached_property
    def component_correlations(self) -> TextTable:
        """Bold where the interval supports naming the variable."""
        table = self._by_variable(self._axes.correlations, 2)
        if (stability := self._structure.stability) and self._structure.noise.count:
            retained = [at for at in self._tabulated_components if at < self._analysis.retained]
            bounds = stability.correlation_intervals[self._sorted][:, retained]
            for row, column in np.argwhere((bounds[..., 0] > 0) | (bounds[..., 1] < 0)):
                table.rows[row][column + 1] = bold(table.rows[row][column + 1])
        return table

    @cached_property
    def contributions(self) -> TextTable:
        count = min(self._analysis.shown, MOST_COMPONENTS // 2)
        weights, held = self._analysis.axes.contributions[:, :count], self._analysis.axes.cos2[:, :count]
        listed = (
            linked_variables(self._analysis, self._display.components)
            if self._analysis.mixed
            else self._listed
        )
        rows = [
            [
                *self._variable_labels([at]),
                *map(self._numerals.percent, weights[at]),
                *map(self._numerals.fixed, held[at]),
            ]
            for at in listed
        ]
        return TextTable(headers(self._axes, range(count)), rows, len(rows) < len(self._variables))

    @cached_property
    def levels(self) -> TextTable:
        components, terms, scores = (
            self._display.components,
            self._table.recipe.terms,
            self._axes.level_scores,
        )
        shown, margins = mapped_levels(self._analysis, components, _MOST_LEVELS), self._rows.margins
        means = [self._scores(scores[shown, component], component) for component in components]
        rows = [
            [
                self._content.label(terms[at].variable),
                str(terms[at].level),
                self._numerals.whole(margins.mean[at] * margins.weight[at]),
                self._numerals.percent(margins.mean[at]),
                *own,
            ]
            for at, *own in zip(shown, *means, strict=True)
        ]
        return TextTable(
            headers(self._axes, components), rows, len(shown) < self._axes.encoding.is_level.sum()
        )

    @cached_property
    def scalings(self) -> TextTable:
        scaled, unscaled = self._analysis.both_scalings
        count = min(len(scaled.variances), max(self._analysis.shown + 1, 4), _MOST_VARIANCES)
        columns = []
        for axes in (scaled, unscaled):
            sdev = list(map(self._standard_deviation, axes.sdev[:count]))
            columns += [sdev, list(map(self._numerals.percent, axes.proportion[:count]))]
        return TextTable(
            [], [list(row) for row in zip(headers(self._axes, range(count)), *columns, strict=True)]
        )

    @cached_property
    def _sorted(self) -> Ints:
        """By the component that each follows most, then by how closely, as in the figure."""
        strength = np.abs(self._axes.correlations[self._listed][:, self._display.components]).round(9)
        order = np.lexsort((-strength.max(axis=1), strength.argmax(axis=1)))
        return self._listed if self._structure.ordered else self._listed[order]

    def _by_variable(self, matrix: Floats, decimals: int) -> TextTable:
        rows = [
            [
                *self._labels([at]),
                *(self._numerals.fixed(value, decimals) for value in matrix[at, self._tabulated_components]),
            ]
            for at in self._sorted
        ]
        return TextTable(headers(self._axes, self._tabulated_components), rows, len(rows) < len(matrix))

    def _standard_deviation(self, value: float) -> str:
        """With four decimals, as R prints it, unless that would be too few digits or too many."""
        return self._numerals.fixed(value, 4) if 0.001 <= value < 1000 else self._numerals.number(value, 4)
