"""Tables of the components and their variables."""

from functools import cached_property

import numpy as np

from pcareport.arrays import Floats
from pcareport.document.exhibits.base import MOST_COMPONENTS, Base, Exhibit, Rows, bold
from pcareport.document.numerals import fixed, number, percent
from pcareport.stats.model import component_names

_MOST_VARIANCES = 8
_MOST_ROTATED = 8


class ComponentExhibits(Base):
    @cached_property
    def variance(self) -> Exhibit:
        results = self._results
        count = min(
            max(_MOST_VARIANCES, results.retained + 1), 3 * _MOST_VARIANCES, len(results.axes.variances)
        )
        frame = results.variance[:count]
        sdev = list(map(_standard_deviation, frame["sdev"]))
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
                self._listed, : min(results.retained, MOST_COMPONENTS)
            ]
            _embolden(exhibit.rows, intervals)
        return exhibit

    @cached_property
    def contributions(self) -> Exhibit:
        results, count = self._results, min(self._results.shown, MOST_COMPONENTS // 2)
        weights, held = results.axes.eigenvectors[:, :count] ** 2, results.axes.correlations[:, :count] ** 2
        rows = [
            [*self._labels([at]), *map(percent, weights[at]), *map(fixed, held[at])] for at in self._listed
        ]
        return Exhibit(component_names(count), rows, len(rows) < len(results.variables))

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
            row[column + 1] = bold(row[column + 1])
        columns = [name.replace("PC", "RC") for name in component_names(matrix.shape[1])]
        return Exhibit(columns, rows, len(rows) < len(results.variables))

    @cached_property
    def scalings(self) -> Exhibit:
        scaled, unscaled = self._results.both_scalings
        count = min(len(scaled.variances), max(self._results.shown + 1, 4), _MOST_VARIANCES)
        columns = []
        for axes in (scaled, unscaled):
            sdev = list(map(_standard_deviation, axes.sdev[:count]))
            columns += [sdev, list(map(percent, axes.proportion[:count]))]
        return Exhibit([], [list(row) for row in zip(component_names(count), *columns, strict=True)])

    def _by_variable(self, matrix: Floats, count: int, decimals: int) -> Exhibit:
        rows = [
            [*self._labels([at]), *(fixed(value, decimals) for value in matrix[at, :count])]
            for at in self._listed
        ]
        return Exhibit(component_names(count), rows, len(rows) < len(matrix))


def _standard_deviation(value: float) -> str:
    """With four decimals, as R prints it, unless that would be too few digits or too many."""
    return fixed(value, 4) if 0.001 <= value < 1000 else number(value, 4)


def _embolden(rows: Rows, intervals: Floats) -> None:
    for row, column in zip(*np.nonzero((intervals[..., 0] > 0) | (intervals[..., 1] < 0)), strict=True):
        rows[row][column + 1] = bold(rows[row][column + 1])
