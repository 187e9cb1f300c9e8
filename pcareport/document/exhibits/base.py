"""What the tables share: which variables are listed, and how rows and scores are written."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from pcareport.arrays import Ints
from pcareport.document.escaping import Markdown, escape
from pcareport.document.numerals import MISSING, fixed, number
from pcareport.results import Results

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

    @property
    def _listed(self) -> Ints:
        results = self._results
        if results.ordered and len(results.display.bar_variables) < len(results.variables):
            return results.relationships.tabulated
        return results.display.bar_variables

    @property
    def _tabulated_components(self) -> int:
        return min(max(self._results.shown, 4), MOST_COMPONENTS, self._results.axes.count)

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


def bold(cell: str) -> Markdown:
    return Markdown(f"**{escape(cell)}**")
