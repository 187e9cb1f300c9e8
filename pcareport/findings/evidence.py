"""Helpers for writing evidence: plain values, names for positions, and components counted from 1."""

from collections.abc import Iterable
from typing import Any

from pcareport.stats.analysis import Analysis
from pcareport.support.finding import Finding, Level
from pcareport.support.jsonable import jsonable

MOST_NAMED = 20


def found(code: str, level: Level = "info", *, sample: int | None = None, **evidence: Any) -> Finding:
    return Finding(code, level, jsonable(evidence), sample)


def named(analysis: Analysis, variables: Iterable[Any]) -> list[str]:
    return [analysis.variables[variable] for variable in variables]


def numbered(components: Iterable[Any]) -> list[int]:
    return [int(component) + 1 for component in components]


def basis(analysis: Analysis, rows: int) -> int | None:
    """`rows` if they are only a sample."""
    return rows if rows < analysis.table.rows_used else None
