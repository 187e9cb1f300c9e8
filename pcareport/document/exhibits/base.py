"""What the tables share: which variables are listed, and how rows and scores are written."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from pcareport.document.escaping import Markdown, escape
from pcareport.presentation.content import Content
from pcareport.presentation.numerals import MISSING, fixed, number
from pcareport.support.arrays import Ints

MOST_COMPONENTS = 6
Rows = list[list[str]]


@dataclass(frozen=True)
class Exhibit:
    columns: list[str]
    """The headers that come from the data."""
    rows: Rows
    partial: bool = False
    """Whether variables or rows were left out to make it fit."""


class Base:
    def __init__(self, content: Content) -> None:
        self._content = content

    @cached_property
    def identity(self) -> list[str | None]:
        """The headers of the columns that say which row is which: None for the row number, then the group."""
        content = self._content
        has_ids = content.analysis.rows.scored.points["id"].notna().any()
        id_column = next(
            (column.name for column in content.analysis.table.columns if column.role == "id"), None
        )
        first = (
            content.label(content.analysis.table.recipe.id or id_column) if has_ids and id_column else None
        )
        return [
            first,
            *([content.label(content.analysis.table.group)] if content.analysis.table.group else []),
        ]

    @property
    def _listed(self) -> Ints:
        content = self._content
        if content.analysis.structure.ordered and len(content.display.bar_variables) < len(
            content.analysis.variables
        ):
            return content.analysis.structure.relationships.tabulated
        return content.display.bar_variables

    @property
    def _tabulated_components(self) -> int:
        return min(max(self._content.analysis.shown, 4), MOST_COMPONENTS, self._content.analysis.axes.count)

    @property
    def _who_is_first(self) -> Rows:
        head = self._content.analysis.rows.head
        assert head is not None
        groups = head.codes[:, 0] if self._content.analysis.table.group else -1
        return self._who(
            pd.DataFrame({"row": head.rows, "id": list(map(str, head.names())), "group": groups})
        )

    def _who(self, points: pd.DataFrame) -> Rows:
        levels = [*self._content.analysis.levels, MISSING]
        return [
            [
                str(row) if pd.isna(name) else name,
                *([levels[group]] if self._content.analysis.table.group else []),
            ]
            for row, name, group in zip(points["row"], points["id"], points["group"], strict=True)
        ]

    def _labels(self, variables: Iterable[Any]) -> list[str]:
        return [self._content.label(self._content.analysis.variables[at]) for at in variables]

    def _scores(self, scores: Iterable[float], component: int) -> list[str]:
        """With as many decimals as the component's spread deserves."""
        spread = self._content.analysis.axes.sdev[component]
        if spread and not 1e-4 <= spread < 1e12:
            return [number(score) for score in scores]
        decimals = (
            2 if self._content.analysis.axes.scaled else max(2 - int(np.floor(np.log10(spread or 1))), 0)
        )
        return [fixed(score, decimals) for score in scores]


def bold(cell: str) -> Markdown:
    return Markdown(f"**{escape(cell)}**")
