"""The tables of scale scores and of groups."""

from functools import cached_property

import numpy as np
import pandas as pd

from pcareport.document.tables.base import Base, Rows, TextTable
from pcareport.language.numerals import MISSING

_MOST_GROUPS = 8
_MOST_GROUPS_PAIRED = 4


class SurveyTables(Base):
    @cached_property
    def scale_keys(self) -> Rows:
        def listed(items: list[int]) -> str:
            return ", ".join(self._labels(items)) or MISSING

        return [
            [
                key.name,
                listed([at for at in key.items if at not in key.reversed]),
                listed(list(key.reversed)),
                self._language.span(*map(self._numerals.as_typed, (key.low, key.high))),
            ]
            for key in (self._rows.model.scales or () if self._analysis.row_side else ())
        ]

    @cached_property
    def group_statistics(self) -> TextTable:
        table, partial = self._of_largest(self._analysis.group_statistics.means, _MOST_GROUPS)
        rows = [
            [
                score,
                group,
                self._numerals.whole(n),
                *self._written(score, [mean, sd]),
                self._span(self._written(score, ends)),
            ]
            for score, group, n, mean, sd, *ends in table.itertuples(index=False)
        ]
        return TextTable([], rows, partial)

    @cached_property
    def group_differences(self) -> TextTable:
        table, partial = self._of_largest(self._analysis.group_statistics.differences, _MOST_GROUPS_PAIRED)
        rows = [
            [
                score,
                f"{group} − {other}",
                self._numerals.fixed(d),
                self._span(list(map(self._numerals.fixed, ends))),
            ]
            for score, group, other, _, d, *ends in table.itertuples(index=False)
        ]
        return TextTable([], rows, partial)

    def _of_largest(self, table: pd.DataFrame, count: int) -> tuple[pd.DataFrame, bool]:
        """The scale scores if there are any, and else the components on display."""
        scores = [key.name for key in self._rows.model.scales or ()]
        scores = scores or list(map(self._solution.name, self._display.components))
        levels = self._analysis.levels
        largest = [levels[at] for at in np.argsort(-self._rows.group_sizes, kind="stable")[:count]]
        is_listed = table.filter(["group", "other"]).isin(largest).all(axis=1)
        return table[is_listed & table["score"].isin(scores)], len(levels) > count

    def _written(self, score: str, values: list[float]) -> list[str]:
        names = self._solution.names
        cells = (
            self._scores(values, names.index(score))
            if score in names
            else list(map(self._numerals.fixed, values))
        )
        return [
            self._numerals.number(value) if np.isnan(value) else cell
            for value, cell in zip(values, cells, strict=True)
        ]

    def _span(self, ends: list[str]) -> str:
        return MISSING if MISSING in ends else self._language.span(*ends)
