"""The list of columns in one page: which are found, shown and selected, and what each line holds."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from pcareport.edit.workspace import Workspace
from pcareport.plan.executor.summaries import histogram
from pcareport.plan.source import Column, ColumnSummary
from pcareport.stats.sampled import Sampled
from pcareport.support.reasons import Reason

PAGE = 40


@dataclass(frozen=True)
class Listing:
    search: str = ""
    page: int = 0
    selected: frozenset[str] = field(default_factory=frozenset)
    last_ticked: str | None = None

    def found(self, columns: tuple[Column, ...]) -> list[Column]:
        return [one for one in columns if self.search.casefold() in one.name.casefold()]

    def ticking(self, columns: tuple[Column, ...], name: str, on: bool, extend: bool) -> "Listing":
        """`extend` takes in the columns between the last one ticked and this."""
        order, names = [one.name for one in self.found(columns)], {name}
        if extend and name in order and self.last_ticked in order:
            first, last = sorted((order.index(name), order.index(self.last_ticked)))
            names = set(order[first : last + 1])
        return replace(
            self, selected=self.selected | names if on else self.selected - names, last_ticked=name
        )


def lines(workspace: Workspace, columns: list[Column]) -> list[dict[str, Any]]:
    """What the draft states shows at once, before the analysis has followed it."""
    assert workspace.preview is not None
    results, stated = workspace.preview.results, workspace.draft.content.get("column", {})
    table, sampled, found = results.analysis.table, Sampled(results.analysis), []
    # The plan gives the reason for a proposed transform in English.
    reasons = results.content.words("reasons.toml")
    proposed = {one.text(): reasons[one.value] for one in (Reason.LONG_TAIL, Reason.GROWS_BY_SHARES)}
    for column in columns:
        entry, own = table.plan.columns.get(column.name), stated.get(column.name, {})
        summary = workspace.summaries.get(column.name) or _of_a_variable(sampled, column.name)
        logged = entry.reason if entry and entry.transform not in (None, "none") else None
        found.append(
            {
                "name": column.name,
                "reason": proposed.get(logged, logged)
                if column.role == "active" and logged
                else results.content.reason(column),
                "summary": summary,
                "gaps": table.rows_read - summary.filled if summary else None,
                "role": own.get("role", column.role),
                "transform": own.get("transform", (entry and entry.transform) or "none"),
                "per": own.get("per", ""),
                "label": own.get("label", ""),
                "is_stated": bool(own),
            }
        )
    return found


def _of_a_variable(sampled: Sampled, name: str) -> ColumnSummary | None:
    """A very wide table comes without summaries of its variables."""
    analysis = sampled.analysis
    if analysis.row_side is None or name not in analysis.terms or analysis.options.anonymous:
        return None
    at = analysis.terms.index(name)
    values = (sampled.rows.values if sampled.as_written is None else sampled.as_written)[:, at]
    values = values[~np.isnan(values)]
    return ColumnSummary(
        analysis.table.present[at], ends=(values.min(), values.max()), bins=histogram(values)
    )
