"""Information that a table holds twice: copies, totals, products and parts of a whole.

Of an exact relation, the total or else the later column leaves the variables. Exact means within rounding,
in every row. Parts of a whole all stay, and a relation that is only close is only pointed out.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Literal

import numpy as np

from pcareport.plan import findings
from pcareport.plan import thresholds as th
from pcareport.plan.detectors.linear import (
    Misfit,
    Relation,
    are_parts,
    closest,
    is_steady_total,
    pairs,
    refitted,
    step_of,
)
from pcareport.plan.detectors.shapes import is_curve
from pcareport.plan.draft import Proposal, set_aside
from pcareport.plan.evidence import Evidence
from pcareport.plan.transforms import chain_named
from pcareport.read.findings import SHOWN
from pcareport.read.hints import words_of
from pcareport.read.summary_words import TOTAL
from pcareport.read.thresholds import COMPARED_COLUMNS
from pcareport.support.arrays import Floats
from pcareport.support.finding import Finding
from pcareport.support.reasons import Reason

Form = Literal["copy", "sum", "mean", "formula", "points", "parts", "close"]


@dataclass(frozen=True)
class _Found:
    form: Form
    relation: Relation
    """Solved for the column that would leave."""
    steps: Floats
    low: float = 0.0
    high: float = 0.0
    determined: float = 1.0
    """These three are known once every row is checked. The ends are the residual's."""

    @property
    def column(self) -> int:
        return int(self.relation.columns[0])

    @property
    def others(self) -> list[int]:
        return sorted(self.relation.columns[1:].tolist())


@dataclass(frozen=True)
class _Search:
    evidence: Evidence

    @cached_property
    def rows(self) -> Floats:
        sample = self.evidence.sample
        return np.asarray(sample.numbers[:: len(sample) // th.SEARCHED_ROWS + 1])

    @cached_property
    def steps(self) -> Floats:
        steps, variables = np.zeros(self.rows.shape[1]), self.evidence.variables[:COMPARED_COLUMNS]
        steps[self.evidence.variables] = [step_of(self.rows[:, at]) for at in variables] + [0] * (
            len(self.evidence.variables) - len(variables)
        )
        return steps

    def is_total(self, at: int) -> bool:
        name = self.evidence.names[at]
        return bool(TOTAL.search(" ".join(words_of(name)))) or name.casefold() in ("score", "points")

    def everything(self, left: list[int]) -> Iterator[_Found]:
        """Each relation's first column takes part in no later one."""
        has_curve, is_narrow = is_curve(self.evidence, left), len(left) <= COMPARED_COLUMNS
        left = list(left)
        for found in self._copies(left) if is_narrow and not has_curve else ():
            left.remove(found.column)
            yield found
        if found_total := self._total_of_all(left):
            left.remove(found_total.column)
            yield found_total
        # Along a curve, every point follows from the next.
        totals = [at for at in left if self.is_total(at)] if is_narrow and not has_curve else None
        for logged in (False, True) if totals is not None else ():
            unsure = list[int]()
            for _ in range(th.MOST_RELATIONS):
                columns = [at for at in left if at not in unsure]
                if len(columns) < 2 or not (relation := closest(self.rows, columns, logged, totals or [])):
                    break
                found = self._judged(relation, left)
                (unsure.append if found.form in ("close", "parts") else left.remove)(found.column)
                yield found
        parts = _plain(left)
        if (
            len(left) > 1
            and are_parts(self.rows[:, left])
            and (totals is None or len(self.rows) < len(left) + th.SPARE_ROWS)
        ):
            yield _Found("parts", parts, self.steps[parts.columns])

    def _copies(self, columns: list[int]) -> Iterator[_Found]:
        """A total goes, or the coarser, or else the later. One that was asked for stays."""
        free, found = set(self.evidence.free), dict[int, _Found]()
        ranks = {at: (at in free, self.is_total(at), -len(np.unique(self.rows[:, at])), at) for at in columns}
        close = [
            one.solved_for(max(one.columns, key=ranks.__getitem__))
            for one in pairs(self.rows, columns, self.steps)
        ]
        # The best original first, so that every copy is named after one that stays.
        for pair in sorted(close, key=lambda one: ranks[one.columns[1]]):
            if pair.columns[0] not in found and (exact := self._exact("copy", refitted(pair, self.rows))):
                found[exact.column] = exact
        return (found[at] for at in sorted(found))

    def _total_of_all(self, columns: list[int]) -> _Found | None:
        """This needs no more rows than columns."""
        rows = self.rows[~np.isnan(self.rows[:, columns]).any(axis=1)][:, columns]
        if len(columns) < 3 or not len(rows):
            return None
        rest = rows.sum(axis=1, keepdims=True) - rows
        for divisor in (1, len(columns) - 1):
            at = int((misfits := np.abs(rows - rest / divisor).max(axis=0)).argmin())
            others = columns[:at] + columns[at + 1 :]
            if misfits[at] < rows[:, at].std() and (total := self._as_total(columns[at], others)):
                return total
        return None

    def _as_total(self, column: int, parts: list[int]) -> _Found | None:
        members = _plain([column, *parts])
        forms: dict[Form, float] = {"sum": 1, "mean": 1 / len(parts)}
        for form, weight in forms.items():
            relation = replace(members, weights=np.append(1, np.full(len(parts), -weight)))
            found, own = self._exact(form, relation), self.rows[:, relation.columns]
            # A point of a smooth curve is close to the mean of the curve, but closer still to its neighbour.
            if (
                found
                and 3 * np.nanstd(relation.residuals(self.rows))
                < np.nanstd(own[:, :1] - own[:, 1:], axis=0).min()
            ):
                return found
        return None

    def _judged(self, relation: Relation, left: list[int]) -> _Found:
        members, is_linear = relation.columns, not relation.logged.any()
        sides = [
            side for side in (relation.weights > 0, relation.weights < 0) if side.sum() == 1 and len(side) > 2
        ]
        lone = int(members[sides[0]][0]) if sides else None
        if (
            is_linear
            and lone is not None
            and (total := self._as_total(lone, sorted({*members.tolist()} - {lone})))
        ):
            return total
        if is_linear and (parts := self._parts(relation, left)):
            return _Found("parts", parts, self.steps[parts.columns])
        called = [at for at in members.tolist() if self.is_total(at)]
        relation = refitted(relation.solved_for(called[0] if len(called) == 1 else members.max()), self.rows)
        # Small whole weights, or halves for a root, are a formula however many columns it has.
        halves = (2 * relation.weights).round() / 2
        simple = (
            replace(relation, weights=halves).centred(self.rows)
            if halves.all() and np.abs(halves).max() <= 10
            else None
        )
        tried = [simple, relation if len(members) <= th.FORMULA_COLUMNS else None]
        for one in filter(None, tried):
            if exact := self._exact("copy" if len(members) == 2 else "formula", one):
                return exact
        # A total that nearly is one other column may as well be a measurement of its own.
        terms = relation.terms(self.rows)
        nearest = np.abs(np.corrcoef(terms[~np.isnan(terms).any(axis=1)].T))[0, 1:].max()
        is_points = is_linear and len(called) == 1 and len(members) > 3 and nearest**2 <= th.POINTS_COPY
        return _Found("points" if is_points else "close", relation, self.steps[relation.columns])

    def _parts(self, relation: Relation, left: list[int]) -> Relation | None:
        """Its like-weighted columns, if they add up to a whole. A trace counts, though no fit shows it."""
        parts = relation.columns[np.abs(relation.weights - 1) < 0.5].tolist()
        if len(parts) < 2 or not are_parts(self.rows[:, parts]):
            return None
        sums = self.rows[:, parts].sum(axis=1)
        whole = 10 ** np.log10(np.nanmean(sums)).round()
        for at in (at for at in left if at not in parts and np.nanmin(self.rows[:, at]) >= 0):
            more = sums + np.nan_to_num(self.rows[:, at])
            if (
                np.nanmean((more - whole) ** 2)
                < np.nanmean((sums - whole) ** 2)
                <= (th.ROUNDED_SUM * whole) ** 2
            ):
                parts, sums = [*parts, at], more
        return _plain(sorted(parts))

    def _exact(self, form: Form, relation: Relation) -> _Found | None:
        """Whether it holds within rounding, on more rows than chance would allow."""
        residuals = relation.residuals(self.rows)
        rows, residuals = self.rows[~np.isnan(residuals)], residuals[~np.isnan(residuals)]
        if len(rows) < th.FEWEST_RELATED_ROWS:
            return None
        own, steps = relation.terms(rows)[:, 0], self.steps[relation.columns]
        # Only the first column may be coarse. Otherwise any two ratings would agree within their rounding.
        is_fine = np.append(True, steps[1:] <= th.FINE_STEP * rows[:, relation.columns[1:]].std(axis=0))
        steps = np.where(is_fine, steps, 0) * (1 if form in ("sum", "mean") else th.FITTED_SLACK)
        rounding, counts = relation.rounding(rows, steps), np.unique(own, return_counts=True)[1]
        varying, misfit = len(own) - counts.max(), np.abs(residuals).max() / own.std().clip(1e-300)
        is_within = (np.abs(residuals) <= rounding.sum(axis=1)).all() and residuals @ residuals <= (
            rounding**2
        ).sum()
        is_telling = varying >= min(th.SPARE_ROWS, len(own) - 2) and (
            len(counts) >= th.ITEM_TOP or misfit < th.SAME_VALUE
        )
        fitted = 0 if form in ("sum", "mean") else len(steps)
        by_chance = min(misfit, 1) ** max(varying - fitted, 0)
        return (
            _Found(form, relation, steps) if is_within and is_telling and by_chance < th.EXACT_FIT else None
        )


def _plain(columns: list[int]) -> Relation:
    return Relation(np.array(columns), np.ones(len(columns)), np.zeros(len(columns), bool))


def relations(evidence: Evidence) -> Iterator[Proposal]:
    variables, search, profile = evidence.variables, _Search(evidence), evidence.profile
    sizes = np.fmax(-profile.low, profile.high)[variables]
    # Values that are too large or too small to square are refused later, with their reason.
    if len(variables) < 2 or not 1e-75 < sizes.min() <= sizes.max() < 1e75:
        return
    found, free = _checked(evidence, search, list(search.everything(variables))), set(evidence.free)
    leaving, count = list[_Found](), len(variables)
    for one in found:
        if one.form not in ("parts", "close") and one.column in free and count - len(leaving) > 2:
            leaving.append(one)
    kinds: list[tuple[tuple[Form, ...], Reason]] = [
        (("copy",), Reason.COPY),
        (("sum", "mean"), Reason.TOTAL),
        (("formula",), Reason.FORMULA),
        (("points",), Reason.POINTS),
    ]
    for forms, reason in kinds:
        if own := [one for one in leaving if one.form in forms]:
            role: Literal["ignored", "supplementary"] = (
                "ignored" if reason is Reason.COPY else "supplementary"
            )
            yield set_aside(
                [one.column for one in own], reason, partial(_set_aside, evidence.names, own), role
            )
    gone = {one.column for one in leaving}
    staying = [one for one in found if not gone.intersection(one.relation.columns.tolist())]
    yield Proposal(tell=lambda _: _held_twice(evidence, staying, len(variables) - len(gone)))


def _checked(evidence: Evidence, search: _Search, found: list[_Found]) -> list[_Found]:
    """On every row. An exact relation that fails there may still be a close one."""
    if not found:
        return []
    origins = np.array([np.nanmedian(one.relation.terms(search.rows)[:, 0]) for one in found])
    of_values = partial(Misfit.of, [(one.relation, one.steps) for one in found], origins)
    misfit, held = evidence.over_all_rows(lambda block: of_values(block.numbers), Misfit.merge), []
    for one, (below, high, excess), determined in zip(found, misfit.ends, misfit.determined, strict=True):
        one = replace(one, low=-below, high=high, determined=min(float(determined), 1))
        holds = {
            "parts": is_steady_total(-below, high),
            "points": determined >= th.POINTS_FIT,
            "close": False,
        }
        if holds.get(one.form, excess <= 1):
            held.append(one)
        elif (
            one.form != "parts"
            and determined >= th.DETERMINED
            and _holds_in_the_bulk(one.relation, search.rows)
        ):
            held.append(replace(one, form="close"))
    return held


def _holds_in_the_bulk(relation: Relation, rows: Floats) -> bool:
    """One huge row makes any two columns correlate, and a few rare species fit each other by chance."""
    residuals = relation.residuals(rows)
    pair = np.column_stack([residuals, relation.terms(rows)[:, 0]])[~np.isnan(residuals)]
    misfit, spread = np.subtract(*np.quantile(pair, [0.9, 0.1], axis=0))
    varying = len(pair) - np.unique(pair[:, 1], return_counts=True)[1].max()
    return bool(misfit <= th.BULK_MISFIT * spread and varying >= len(relation.columns) + th.SPARE_ROWS - 1)


def _set_aside(names: list[str], found: list[_Found], _: list[int]) -> list[Finding]:
    shown = [
        (names[one.column], [names[at] for at in one.others[:SHOWN]], len(one.others), one)
        for one in found[:SHOWN]
    ]
    match found[0].form:
        case "copy":
            return [
                findings.CopiesSetAside(
                    [findings.CopiedColumn(name, of[0]) for name, of, *_ in shown], len(found)
                )
            ]
        case "formula":
            return [findings.FormulasSetAside([findings.SummedColumn(*one[:3]) for one in shown], len(found))]
        case "points":
            return [*findings.PointsSetAside.if_any(names, [one.column for one in found])]
    totals = [findings.TotalColumn(name, of, count, one.form == "mean") for name, of, count, one in shown]
    return [findings.TotalsSetAside(totals, len(found))]


def _held_twice(evidence: Evidence, found: list[_Found], variables: int) -> Iterator[Finding]:
    """The relations that stay among the variables, each said once."""
    names, options, recipe = evidence.names, evidence.request.options, evidence.request.recipe
    chain = recipe.chain if recipe else chain_named(options.chain)
    copies, sums, others = [], [], []
    # A transform of whole rows makes a relation of its own, and breaks the others.
    for one in found:
        name, parts = names[one.column], [names[at] for at in one.others]
        is_logged = bool(one.relation.logged.any())
        if (
            one.form == "copy"
            and not is_logged
            and np.allclose([*one.relation.weights, one.relation.level], [1, -1, 0])
        ):
            copies.append(findings.CopiedColumn(name, parts[0]))
        elif one.form == "sum":
            sums.append(findings.SummedColumn(name, parts[:SHOWN], len(parts)))
        elif one.form == "parts" and len(parts) + 1 == variables and not chain.row_wise:
            rows = evidence.sample.select(one.relation.columns.tolist())
            suggestion = "clr" if np.nanmin(rows) > 0 else f"clr:{rows[rows > 0].min() / 2:.1g}"
            yield findings.ConstantRowSum(_roundest(one.low, one.high), suggestion)
        elif not chain.reads_all and (
            is_logged == chain.spreads_tiny_values if chain.name or is_logged else True
        ):
            total = _roundest(one.low, one.high) if one.form == "parts" else None
            others.append(findings.Dependence(name, parts[:SHOWN], len(parts), total, one.determined))
    yield from [findings.CopiedColumns(copies[:SHOWN], len(copies))] * bool(copies)
    yield from [findings.SummedColumns(sums[:SHOWN], len(sums))] * bool(sums)
    yield from [findings.LinearDependence(others, len(others), chain.spreads_tiny_values)] * bool(others)


def _roundest(low: float, high: float) -> float:
    rounded = (float(f"{(low + high) / 2:.{digits}g}") for digits in range(1, 18))
    return next(
        value for value in rounded if low * (1 - th.SAME_VALUE) <= value <= high * (1 + th.SAME_VALUE)
    )
