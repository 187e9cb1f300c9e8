"""What the sections hold, where that depends on more than one finding. Templates know it as `outline`."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from pcareport.document.markup import is_word
from pcareport.findings.account import CHOICES, FAULTS
from pcareport.plan.findings import LinearDependence
from pcareport.plan.source import Column
from pcareport.presentation.choices import lead_figure
from pcareport.presentation.content import Content
from pcareport.support.finding import Finding
from pcareport.support.reasons import Reason

_LIST_LENGTH = 300
_TOLD_BY_A_FINDING = (
    Reason.TOTAL,
    Reason.COPY,
    Reason.FORMULA,
    Reason.STRUCTURAL_GAPS,
    Reason.NOT_TOP_VARIABLE,
)
_SELF_EVIDENT = (
    Reason.CATEGORY,
    Reason.CODES,
    Reason.FIRST_CATEGORY,
    Reason.MANY_LEVELS,
    Reason.NAMED_IN_GROUP,
    Reason.NAMED_IN_SUPPLEMENTARY,
    Reason.NAMED_IN_PLAN,
    Reason.ASSISTED,
)


@dataclass(frozen=True)
class SetAside:
    """Columns that are not analysed, for one reason."""

    names: list[str]
    reason: str | None
    """None where it goes without saying."""


class Outline:
    def __init__(self, content: Content) -> None:
        self._content, analysis = content, content.analysis
        self.in_order_of_size = bool((np.diff(analysis.axes.ranks) > 0).all())
        self.rows_left_out = analysis.table.rows_read - analysis.table.rows_used
        self.tests_are_sampled = bool(
            analysis.variable_side and analysis.structure.noise.rows < analysis.table.rows_used
        )
        self.is_sampled = bool(analysis.row_side and analysis.rows.sample_rows < analysis.table.rows_used)
        self.is_small_batch = analysis.variable_side is None
        self.is_curve = bool(analysis.variable_side and analysis.structure.ordered)
        self.method = analysis.axes.encoding.method
        self.is_matrix = analysis.row_side is None
        self.has_arrows = len(content.display.arrow_variables) > 0
        self.values_are_relative = any(
            one.row_wise and not one.filters for one in analysis.table.recipe.chain.steps
        )
        self.steps = [step for step in analysis.table.recipe.chain.steps if not step.differences]
        self.has_kmo = len(analysis.variables) > 2
        # A label that is no word needs its column's name before it.
        self.levels_are_words = any(map(is_word, analysis.levels))
        self.has_covariances = not analysis.mixed and analysis.table.sort != "ratings"

    @cached_property
    def first_variables(self) -> tuple[str, ...]:
        """All, or as many as fit in a few lines."""
        names = self._content.analysis.variables
        lengths = np.cumsum([len(self._content.label(name)) + 2 for name in names[:_LIST_LENGTH]])
        return (
            names
            if lengths[-1] <= _LIST_LENGTH
            else names[: max(int((lengths <= _LIST_LENGTH / 3).sum()), 1)]
        )

    @cached_property
    def lead_figure(self) -> str:
        return lead_figure(self._content)

    @cached_property
    def last_figure(self) -> str | None:
        """Of the body: the groups or the course in time, whichever the summary has not shown."""
        figures = self._content.display.figures
        return next(
            (
                one
                for one in ("boxplots", "timeline", "clusters")
                if one in figures and one != self.lead_figure
            ),
            None,
        )

    @cached_property
    def quintiles(self) -> list[dict[Hashable, Any]]:
        """The highest first. Ties can leave one empty."""
        ranking = self._content.analysis.rows.ranking
        assert ranking is not None
        groups = ranking.rows.assign(share=lambda rows: rows["weight"] / rows["weight"].sum()).groupby(
            "quintile", as_index=False
        )
        table = groups.agg(
            rows=("row", "size"), share=("share", "sum"), low=("score", "min"), high=("score", "max")
        )
        return table[::-1].to_dict("records")

    @cached_property
    def tests_units(self) -> bool:
        """Whether the means of a panel's units were tested too."""
        course = self._content.analysis.rows.course
        return course is not None and len(course.counts) > 1

    @cached_property
    def rows_without_group(self) -> int:
        analysis = self._content.analysis
        return analysis.table.rows_used - int(analysis.rows.group_sizes.sum())

    @cached_property
    def paired_groups(self) -> int | None:
        """How many groups had their overlap measured, if not all."""
        analysis = self._content.analysis
        count = len({group for overlap in analysis.rows.overlaps for group in overlap.groups})
        return count if 0 < count < np.count_nonzero(analysis.rows.group_sizes) else None

    @cached_property
    def choices(self) -> list[Finding]:
        return self._of(CHOICES)

    @cached_property
    def faults(self) -> list[Finding]:
        """A relation of levels need not hold for their changes, and in a smooth spectrum it is no fault."""
        table = self._content.analysis.table
        is_moot = table.recipe.chain.differences or table.sort == "spectra"
        return [one for one in self._of(FAULTS) if not (is_moot and isinstance(one, LinearDependence))]

    @cached_property
    def other_decisions(self) -> list[Finding]:
        return [
            one for one in self._content.analysis.table.findings if one not in (*self.choices, *self.faults)
        ]

    @cached_property
    def compared(self) -> list[SetAside]:
        return self._set_aside("group", "supplementary")

    @cached_property
    def unused(self) -> list[SetAside]:
        return self._set_aside("ignored")

    def _of(self, kinds: tuple[type[Finding], ...]) -> list[Finding]:
        return [one for kind in kinds for one in self._content.findings if type(one) is kind]

    def _set_aside(self, *roles: str) -> list[SetAside]:
        table = self._content.analysis.table
        placing = [*table.timing.columns, *table.timing.units] if table.timing else []
        placing += table.plan.table.row_names or ()
        lines: dict[str | None, list[str]] = {}
        for column in (one for role in roles for one in table.columns if one.role == role):
            if column.reason not in _TOLD_BY_A_FINDING and (
                column.role != "ignored" or column.name not in placing
            ):
                lines.setdefault(self._why(column), []).append(column.name)
        return [
            SetAside(lines[reason], reason) for reason in sorted(lines, key=lambda reason: reason is None)
        ]

    def _why(self, column: Column) -> str | None:
        return None if column.reason in _SELF_EVIDENT and not column.remark else self._content.reason(column)
