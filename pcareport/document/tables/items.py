"""Tables of a rotated solution, as a paper prints them."""

from functools import cached_property

import numpy as np

from pcareport import rules
from pcareport.document.tables.base import Base, Rows, TextTable, bold
from pcareport.language.numerals import MISSING
from pcareport.support.arrays import Floats, Ints

_MOST_STRONGEST = 30


class ItemTables(Base):
    @cached_property
    def rotated(self) -> TextTable:
        """The pattern, with each variable's largest loading in bold."""
        return self._matrix(self._loadings, hide_small=False)

    @cached_property
    def rotated_structure(self) -> TextTable:
        return self._matrix(self._solution.correlations, hide_small=False)

    @cached_property
    def paper(self) -> TextTable:
        """The same without the small loadings, and with each variable's communality and KMO."""
        table, adequacy = self._matrix(self._loadings, hide_small=True), self._structure.adequacy
        communalities = self._axes.cos2[:, : self._analysis.retained].sum(axis=1)
        for row, at in zip(table.rows, self._by_home, strict=True):
            row += [
                self._numerals.fixed(communalities[at]),
                self._numerals.fixed(adequacy.item_kmo[at]) if adequacy else MISSING,
            ]
        return table

    @cached_property
    def paper_foot(self) -> Rows:
        """For each component: its variance, that as a share, and Cronbach's alpha."""
        count = self._analysis.retained
        return [
            [*map(self._numerals.fixed, self._solution.variances[:count]), "", ""],
            [*map(self._numerals.percent, self._solution.proportion[:count]), "", ""],
            [*(self._numerals.fixed(scale.alpha) for scale in self._structure.scales), "", ""],
        ]

    @cached_property
    def between_components(self) -> TextTable:
        names = self._solution.names
        rows = [
            [name, *map(self._numerals.fixed, row[: at + 1]), *[""] * (len(names) - at - 1)]
            for at, (name, row) in enumerate(zip(names, self._solution.between, strict=True))
        ]
        return TextTable(names, rows)

    @property
    def _loadings(self) -> Floats:
        return self._solution.loadings[:, : self._analysis.retained]

    @cached_property
    def _by_home(self) -> Ints:
        sizes = np.abs(self._loadings)
        strongest = np.argsort(-sizes.max(axis=1), kind="stable")[
            : None if self._structure.scales else _MOST_STRONGEST
        ]
        return strongest[np.argsort(sizes.argmax(axis=1)[strongest], kind="stable")]

    def _matrix(self, matrix: Floats, *, hide_small: bool) -> TextTable:
        rows = []
        for at in self._by_home:
            home = int(np.abs(self._loadings[at]).argmax())
            cells = [
                ""
                if hide_small and round(abs(value), 2) < rules.SALIENT_CORRELATION
                else self._numerals.fixed(value)
                for value in matrix[at]
            ]
            cells[home] = bold(self._numerals.fixed(matrix[at, home]))
            rows.append([*self._labels([at]), *cells])
        return TextTable(self._solution.names[: matrix.shape[1]], rows, len(rows) < len(matrix))
