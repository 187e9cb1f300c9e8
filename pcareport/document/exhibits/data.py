"""Tables of the data before the PCA, and of its changes since a baseline."""

from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np

from pcareport.document.exhibits.base import Base, Exhibit, Rows, bold
from pcareport.presentation.numerals import aligned, fixed, number

_MOST_ROLES = 25
_LONGEST_HEADER = 14
_MOST_CHANGES = 14


class DataExhibits(Base):
    @cached_property
    def first_rows(self) -> Exhibit:
        content, head = self._content, self._content.analysis.rows.head
        assert head is not None
        shown = content.analysis.structure.relationships.featured
        cells = [
            aligned(head.values[:, variable], 5, content.analysis.rows.margins.sd[variable] * 10)
            for variable in shown
        ]
        rows = [[*who, *values] for who, *values in zip(self._who_is_first, *cells, strict=True)]
        return Exhibit(self._labels(shown), rows, len(shown) < len(content.analysis.variables))

    @cached_property
    def roles(self) -> list[dict[str, Any]]:
        """Columns with the same role for the same reason share a line."""
        order = {"active": 0, "group": 1, "id": 2, "supplementary": 3, "ignored": 4}
        columns = sorted(
            self._content.analysis.table.columns, key=lambda column: (order[column.role], column.reason_text)
        )
        lines = [
            {"role": role, "reason": reason, "names": [column.name for column in alike]}
            for (role, reason), alike in groupby(
                columns, key=lambda column: (column.role, column.reason_text)
            )
        ]
        return lines[:_MOST_ROLES]

    @cached_property
    def statistics(self) -> Exhibit:
        content, margins = self._content, self._content.analysis.rows.margins
        rows = []
        for at in self._listed:
            sd = margins.sd[at]
            centre = aligned([margins.mean[at], sd], 3, sd)
            ends = (
                []
                if content.analysis.options.anonymous
                else aligned([margins.low[at], margins.high[at]], 3, sd)
            )
            missing = [f"{content.analysis.table.rows_used - margins.count[at]:,}"] * bool(
                content.finding("values_imputed")
            )
            rows.append([content.label_with_unit(content.analysis.variables[at]), *centre, *ends, *missing])
        return Exhibit([], rows, len(rows) < len(content.analysis.variables))

    @cached_property
    def spread_range(self) -> list[dict[str, Any]]:
        """The variables with the smallest and the largest standard deviation."""
        sd = self._content.analysis.rows.margins.sd
        return [
            {"name": self._content.analysis.variables[at], "sd": sd[at]} for at in (sd.argmin(), sd.argmax())
        ]

    @cached_property
    def covariances(self) -> Exhibit:
        matrix = self._content.analysis.structure.relationships.covariance
        return self._triangle([[number(value) for value in row] for row in matrix])

    @cached_property
    def correlations(self) -> Exhibit:
        matrix = self._content.analysis.structure.relationships.correlation
        return self._triangle([[fixed(value) for value in row] for row in matrix])

    @cached_property
    def changes(self) -> Exhibit:
        content, drift = self._content, self._content.analysis.rows.drift
        assert drift is not None
        blamed = np.isin(np.arange(len(content.analysis.variables)), drift.responsible)
        size = np.abs(drift.mean_shift) + np.abs(drift.link_after - drift.link_before)
        rows = []
        for at in np.lexsort([-size, ~blamed])[:_MOST_CHANGES]:
            link = f"{fixed(drift.link_before[at])} → {fixed(drift.link_after[at])}"
            tested = zip(
                (fixed(drift.mean_shift[at]), fixed(drift.spread_ratio[at]), link),
                (drift.mean_moved[at], drift.spread_moved[at], drift.link_moved[at]),
                strict=True,
            )
            cells = [bold(cell) if moved else cell for cell, moved in tested]
            rows.append([*self._labels([at]), *cells, fixed(drift.loading_shift[at])])
        return Exhibit([], rows, len(rows) < len(content.analysis.variables))

    def _triangle(self, cells: Rows) -> Exhibit:
        """Many or long names are numbered, and the numbers head the columns."""
        tabulated = self._content.analysis.structure.relationships.tabulated
        labels = columns = self._labels(tabulated)
        if sum(map(len, labels)) > 5 * _LONGEST_HEADER:
            columns = [f"({place})" for place in range(1, len(labels) + 1)]
            labels = [f"{place} {label}" for place, label in zip(columns, labels, strict=True)]
        rows = [
            [label, *row[: place + 1], *[""] * (len(row) - place - 1)]
            for place, (label, row) in enumerate(zip(labels, cells, strict=True))
        ]
        return Exhibit(columns, rows, len(tabulated) < len(self._content.analysis.variables))
