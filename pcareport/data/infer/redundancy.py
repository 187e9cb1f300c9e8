"""Columns that repeat others: exact copies, exact sums, and parts that add up to a constant."""

from dataclasses import dataclass

import numpy as np

from pcareport.data.decisions import SHOWN
from pcareport.support.arrays import Floats, Ints, Mask
from pcareport.support.finding import Finding

_MOST_RELATIONS = 200
_SEARCHED_COLUMNS = 200
_EXACT = 1e-9
# Percentages rounded to whole numbers add up to anything from 98 to 102.
_ROUNDED_SUM = 0.045


@dataclass(frozen=True)
class Check:
    """How the suspected relations fare on some rows."""

    broken: Mask
    lowest_sum: float
    highest_sum: float

    def merge(self, other: "Check") -> "Check":
        return Check(
            self.broken | other.broken,
            min(self.lowest_sum, other.lowest_sum),
            max(self.highest_sum, other.highest_sum),
        )


@dataclass(frozen=True)
class Relations:
    """What the first rows suggest. Only a check of every row makes a finding of it."""

    sums: list[tuple[int, list[int]]]
    """A column, and those that add up to it. A copy is the sum of one."""
    constant_sum: bool

    def __bool__(self) -> bool:
        return bool(self.sums) or self.constant_sum

    def check(self, values: Floats) -> Check:
        broken = [
            (
                np.abs(values[:, at] - values[:, parts].sum(axis=1))
                > _EXACT * np.abs(values[:, parts]).sum(axis=1)
            ).any()
            for at, parts in self.sums
        ]
        sums = values.sum(axis=1)
        sums = sums[~np.isnan(sums)]
        return Check(
            np.array(broken, bool), float(sums.min(initial=np.inf)), float(sums.max(initial=-np.inf))
        )

    def findings(self, check: Check, names: list[str]) -> list[Finding]:
        held = [relation for relation, broken in zip(self.sums, check.broken, strict=True) if not broken]
        copies = [{"column": names[at], "copy_of": names[parts[0]]} for at, parts in held if len(parts) == 1]
        sums = [
            {"column": names[at], "parts": [names[part] for part in parts[:SHOWN]], "count": len(parts)}
            for at, parts in held
            if len(parts) > 1
        ]
        found = [
            Finding(code, "warning", {"columns": items[:SHOWN], "count": len(items)})
            for code, items in (("copied_columns", copies), ("summed_columns", sums))
            if items
        ]
        if self.constant_sum and check.highest_sum - check.lowest_sum <= _ROUNDED_SUM * check.highest_sum:
            total = float(f"{(check.lowest_sum + check.highest_sum) / 2:.2g}")
            found.append(Finding("constant_row_sum", "warning", {"total": total}))
        return found


def suspect_relations(head: Floats, totals: Floats, counts: Ints) -> Relations:
    """`head` holds the first rows; `totals` and `counts` describe the whole columns."""
    complete = head[~np.isnan(head).any(axis=1)]
    rows, columns = complete.shape
    # The first rows of sparse counts agree by chance, but then their totals seldom do.
    keys = np.ascontiguousarray(np.vstack([np.nan_to_num(head) + 0.0, counts]).T)
    firsts: dict[tuple[bytes, str], int] = {}
    originals = [firsts.setdefault((key.tobytes(), f"{totals[at]:.9g}"), at) for at, key in enumerate(keys)]
    sums = [(at, [original]) for at, original in enumerate(originals) if original != at][:_MOST_RELATIONS]
    distinct = np.array(list(firsts.values()))
    if rows < 3 or np.abs(complete).max() > 1e100:
        return Relations(sums, False)
    row_sums = complete.sum(axis=1)
    if len(distinct) <= min(_SEARCHED_COLUMNS, rows - 2):
        sums += [
            (int(distinct[at]), distinct[parts].tolist()) for at, parts in _exact_sums(complete[:, distinct])
        ]
    elif columns > 2:
        is_total = (np.abs(2 * complete - row_sums[:, None]) <= _EXACT * np.abs(row_sums[:, None])).all(
            axis=0
        )
        sums += [(at, [*range(at), *range(at + 1, columns)]) for at in np.flatnonzero(is_total)[:1].tolist()]
    # Independent columns far from zero also have a steady sum, but no steadier than they are themselves.
    steady = (
        row_sums.var() < 0.01 * complete.var(axis=0).sum()
        and np.ptp(row_sums) <= _ROUNDED_SUM * row_sums.max()
    )
    return Relations(sums, bool(steady and complete.min() >= 0 and (rows > 5 or np.ptp(row_sums) < _EXACT)))


def _exact_sums(values: Floats) -> list[tuple[int, list[int]]]:
    norms = np.linalg.norm(values, axis=0)
    if not norms.all():
        return []
    scaled = values / norms
    dependent = np.abs(np.diagonal(np.linalg.qr(scaled, mode="r"))) < _EXACT
    found = []
    for at in np.flatnonzero(dependent)[:SHOWN].tolist():
        basis = np.flatnonzero(~dependent[:at])
        weights = np.zeros(len(norms))
        weights[basis] = np.linalg.lstsq(scaled[:, basis], scaled[:, at])[0] * norms[at] / norms[basis]
        weights[at] = -1
        plus, minus = (np.flatnonzero(np.abs(weights - sign) < 1e-5).tolist() for sign in (1, -1))
        if len(plus) + len(minus) == (np.abs(weights) > 1e-5).sum() and 1 in (len(plus), len(minus)):
            found.append((minus[0], plus) if len(minus) == 1 else (plus[0], minus))
    return found
