"""What the tables share: which variables are listed, and how rows and scores are written."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from pcareport.document.escaping import Markdown, escape
from pcareport.language.numerals import MISSING
from pcareport.presentation.content import Content
from pcareport.stats.analysis import Rows as RowSide
from pcareport.stats.diagnostics.structure import Structure
from pcareport.stats.model.axes import Axes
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
        self._content, self._analysis, self._display = content, content.analysis, content.display
        self._solution, self._terms = content.analysis.solution, content.analysis.terms
        self._axes, self._table = content.analysis.axes, content.analysis.table
        self._variables, self._anonymous = content.analysis.variables, content.analysis.options.anonymous
        self._language, self._numerals = content.language, content.language.numerals

    @property
    def _structure(self) -> Structure:
        return self._analysis.structure

    @property
    def _rows(self) -> RowSide:
        return self._analysis.rows

    @cached_property
    def id_header(self) -> str | None:
        """None where rows are known by their numbers."""
        name = self._table.recipe.row_header
        return self._content.label(name) if name and self._rows.scored.points["id"].notna().any() else None

    @cached_property
    def group_header(self) -> list[str]:
        return [self._content.label(group)] if (group := self._table.group) else []

    @property
    def _listed(self) -> Ints:
        """Positions among the terms."""
        if self._structure.ordered and len(self._display.bar_variables) < len(self._variables):
            return self._structure.relationships.tabulated
        return self._display.bar_variables

    @property
    def _tabulated_components(self) -> list[int]:
        first = range(min(max(self._analysis.shown, 4), self._axes.count))
        return sorted(list(dict.fromkeys([*self._display.components, *first]))[:MOST_COMPONENTS])

    def _who(self, names: Iterable[object], groups: Iterable[int]) -> Rows:
        """The cells that say which row is which."""
        levels = [*self._analysis.levels, MISSING]
        return [
            [str(name), *[levels[at]] * len(self.group_header)]
            for name, at in zip(names, groups, strict=True)
        ]

    def _beside_first_rows(self, columns: Rows) -> Rows:
        head = self._rows.head
        assert head is not None
        who = self._who(head.names(), head.codes[:, 0] if self._table.group else [-1] * len(head))
        return [[*row, *values] for row, *values in zip(who, *columns, strict=True)]

    def _labels(self, terms: Iterable[Any]) -> list[str]:
        return [self._content.label(self._terms[at]) for at in terms]

    def _variable_labels(self, variables: Iterable[Any]) -> list[str]:
        return [self._content.label(self._variables[at]) for at in variables]

    def _scores(self, scores: Iterable[float], component: int) -> list[str]:
        """With as many decimals as the component's spread deserves."""
        spread = self._solution.score_sd[component]
        if spread and not 1e-4 <= spread < 1e12:
            return [self._numerals.number(score) for score in scores]
        decimals = (
            2
            if self._axes.scaled or self._analysis.rotation
            else max(2 - int(np.floor(np.log10(spread or 1))), 0)
        )
        return [self._numerals.fixed(score, decimals) for score in scores]


def headers(axes: Axes, components: Iterable[int]) -> list[str]:
    return list(map(axes.name, components))


def bold(cell: str) -> Markdown:
    return Markdown(f"**{escape(cell)}**")
