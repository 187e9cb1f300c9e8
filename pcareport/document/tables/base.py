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
class TextTable:
    columns: list[str]
    """The headers that come from the data."""
    rows: Rows
    partial: bool = False
    """Whether variables or rows were left out to make it fit."""


class Base:
    def __init__(self, content: Content) -> None:
        self._content, self._analysis = content, content.analysis

    @cached_property
    def id_header(self) -> str | None:
        """None where rows are known by their numbers."""
        name = self._analysis.table.recipe.id
        return (
            self._content.label(name)
            if name and self._analysis.rows.scored.points["id"].notna().any()
            else None
        )

    @cached_property
    def group_header(self) -> list[str]:
        return [self._content.label(group)] if (group := self._analysis.table.group) else []

    @property
    def _listed(self) -> Ints:
        analysis = self._analysis
        if analysis.structure.ordered and len(self._content.display.bar_variables) < len(analysis.variables):
            return analysis.structure.relationships.tabulated
        return self._content.display.bar_variables

    @property
    def _tabulated_components(self) -> int:
        return min(max(self._analysis.shown, 4), MOST_COMPONENTS, self._analysis.axes.count)

    @property
    def _who_is_first(self) -> Rows:
        head = self._analysis.rows.head
        assert head is not None
        groups = head.codes[:, 0] if self._analysis.table.group else -1
        return self._who(
            pd.DataFrame({"row": head.rows, "id": list(map(str, head.names())), "group": groups})
        )

    def _who(self, points: pd.DataFrame) -> Rows:
        levels = [*self._analysis.levels, MISSING]
        return [
            [
                str(row) if pd.isna(name) else name,
                *([levels[group]] if self._analysis.table.group else []),
            ]
            for row, name, group in zip(points["row"], points["id"], points["group"], strict=True)
        ]

    def _labels(self, variables: Iterable[Any]) -> list[str]:
        return [self._content.label(self._analysis.variables[at]) for at in variables]

    def _scores(self, scores: Iterable[float], component: int) -> list[str]:
        """With as many decimals as the component's spread deserves."""
        spread = self._analysis.axes.sdev[component]
        if spread and not 1e-4 <= spread < 1e12:
            return [number(score) for score in scores]
        decimals = 2 if self._analysis.axes.scaled else max(2 - int(np.floor(np.log10(spread or 1))), 0)
        return [fixed(score, decimals) for score in scores]


def bold(cell: str) -> Markdown:
    return Markdown(f"**{escape(cell)}**")
