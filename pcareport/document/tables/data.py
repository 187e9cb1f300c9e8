"""Tables of the data before the PCA, and of its changes since a baseline."""

from functools import cached_property
from typing import Any, get_args

import numpy as np

from pcareport.document.tables.base import Base, Rows, TextTable, bold
from pcareport.language.numerals import MISSING
from pcareport.plan.record import Role
from pcareport.plan.source import Column

_MOST_ROLES = 25
_LONGEST_HEADER = 14
_MOST_CHANGES = 14
_MOST_NUMBERS = 30


class DataTables(Base):
    @cached_property
    def first_rows(self) -> TextTable:
        head, shown = self._rows.head, self._structure.relationships.featured
        assert head is not None
        encoding, levels = (
            self._axes.encoding,
            {one.name: one.levels for one in self._table.recipe.categories},
        )
        values, cells = encoding.collapsed(head.values), []
        for at in shown:
            if own := levels.get(self._variables[at]):
                cells.append([MISSING if np.isnan(code) else own[int(code)] for code in values[:, at]])
            else:
                cells.append(
                    self._numerals.aligned(values[:, at], 5, self._rows.margins.sd[encoding.starts[at]] * 10)
                )
        return TextTable(
            self._variable_labels(shown), self._beside_first_rows(cells), len(shown) < len(self._variables)
        )

    @cached_property
    def by_role(self) -> dict[str, list[Column]]:
        return {role: [one for one in self._table.columns if one.role == role] for role in get_args(Role)}

    @cached_property
    def roles(self) -> list[dict[str, Any]]:
        """Columns with the same role for the same reason share a line."""
        lines = []
        for role, columns in self.by_role.items():
            for reason in sorted(set(map(self._content.reason, columns))):
                names = [column.name for column in columns if self._content.reason(column) == reason]
                lines.append(
                    {"role": role, "reason": reason, "names": names, "most": 5 if names[30:] else None}
                )
        return lines[:_MOST_ROLES]

    @cached_property
    def statistics(self) -> TextTable:
        margins, used, rows = self._rows.margins, self._table.rows_used, []
        numbers = np.flatnonzero(~self._axes.encoding.is_level)
        for at in numbers[:_MOST_NUMBERS] if self._analysis.mixed else self._listed:
            sd = margins.sd[at]
            centre = self._numerals.aligned([margins.mean[at], sd], 3, sd)
            ends = (
                [] if self._anonymous else self._numerals.aligned([margins.low[at], margins.high[at]], 3, sd)
            )
            missing = [self._numerals.whole(used - margins.count[at])] * (self._rows.complete_rows < used)
            rows.append([self._content.label_with_unit(self._terms[at]), *centre, *ends, *missing])
        return TextTable([], rows, len(rows) < len(numbers))

    @cached_property
    def covariances(self) -> TextTable:
        matrix = self._structure.relationships.covariance
        return self._triangle([[self._numerals.number(value) for value in row] for row in matrix])

    @cached_property
    def correlations(self) -> TextTable:
        matrix = self._structure.relationships.correlation
        return self._triangle([[self._numerals.fixed(value) for value in row] for row in matrix])

    @cached_property
    def changes(self) -> TextTable:
        drift = self._analysis.drift
        assert drift is not None
        blamed = np.isin(np.arange(len(self._terms)), drift.responsible)
        size = np.abs(drift.mean_shift) + np.abs(drift.link_after - drift.link_before)
        rows = []
        for at in np.lexsort([-size, ~blamed])[:_MOST_CHANGES]:
            link = " → ".join(self._numerals.fixed(one[at]) for one in (drift.link_before, drift.link_after))
            tested = zip(
                (
                    self._numerals.fixed(drift.mean_shift[at]),
                    self._numerals.fixed(drift.spread_ratio[at]),
                    link,
                ),
                (drift.mean_moved[at], drift.spread_moved[at], drift.link_moved[at]),
                strict=True,
            )
            cells = [bold(cell) if moved else cell for cell, moved in tested]
            if self._axes.encoding.is_level[at]:
                shares = " → ".join(
                    self._numerals.percent(one.mean[at], 0)
                    for one in (drift.baseline.reference, drift.reference)
                )
                cells = [bold(shares) if drift.mean_moved[at] else shares, MISSING, MISSING]
            rows.append([*self._labels([at]), *cells, self._numerals.fixed(drift.loading_shift[at])])
        return TextTable([], rows, len(rows) < len(self._terms))

    def _triangle(self, cells: Rows) -> TextTable:
        """Many or long names are numbered, and the numbers head the columns."""
        tabulated = self._structure.relationships.tabulated
        labels = columns = self._variable_labels(tabulated)
        if sum(map(len, labels)) > 5 * _LONGEST_HEADER:
            columns = [f"({place})" for place in range(1, len(labels) + 1)]
            labels = [f"{place} {label}" for place, label in zip(columns, labels, strict=True)]
        rows = [
            [label, *row[: place + 1], *[""] * (len(row) - place - 1)]
            for place, (label, row) in enumerate(zip(labels, cells, strict=True))
        ]
        return TextTable(columns, rows, len(tabulated) < len(self._variables))
