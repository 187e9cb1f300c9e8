"""A component in the table's own terms: its variables' values at either end, and the rows that lie there."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from pcareport import rules
from pcareport.findings.common import AboutComponent, basis, named
from pcareport.findings.names import are_dimensions
from pcareport.findings.reading import named_terms
from pcareport.stats.analysis import Analysis
from pcareport.stats.diagnostics.scoring import ROWS_AT_AN_END
from pcareport.stats.sampled import Sampled
from pcareport.support.arrays import Mask
from pcareport.support.finding import Record

Measure = Literal["median", "rate", "change", "relative_change"]

_MOST_TRIED, _FEWEST_AMOUNTS = 4, 3


class Contrast(Record):
    """One variable in two sets of rows, in the units of the table."""

    variable: str
    measure: Measure
    first: float
    second: float
    level: str | None
    """The value that a rate counts."""


class EndsInUnits(AboutComponent):
    parts: Literal[3, 5]
    """Whether the ends are thirds or fifths of the rows."""
    contrasts: list[Contrast]
    """From the low end to the high."""

    @property
    def in_fifths(self) -> bool:
        return self.parts == 5


class RowsAtEnds(AboutComponent):
    highest: list[str]
    lowest: list[str]


class OnlySize(AboutComponent):
    literal: bool
    """Whether its variables are lengths and weights. Otherwise they are amounts that span a wide range."""


def judge_profile(sampled: Sampled, at: int) -> Iterator[AboutComponent]:
    analysis = sampled.analysis
    yield from _size(sampled, at)
    rows = len(sampled.rows)
    parts: Literal[3, 5] = 5 if rows >= 5 * rules.FEWEST_ROWS_IN_BAND else 3
    bands = sampled.bands(at, parts) if rows >= 3 * rules.FEWEST_ROWS_IN_BAND else None
    if bands and (found := contrasts(sampled, at, bands[0], bands[-1], 1 if at else 2)):
        yield EndsInUnits(at + 1, parts, found, sample=basis(analysis, rows))
    highest, lowest = _end(analysis, at, False), _end(analysis, at, True)
    is_ranked = at == 0 and analysis.rows.ranking is not None
    if highest and lowest and not (analysis.is_one_series or is_ranked or set(highest) & set(lowest)):
        yield RowsAtEnds(at + 1, highest, lowest)


def contrasts(sampled: Sampled, at: int, first: Mask, second: Mask, most: int) -> list[Contrast]:
    """Of the variable that follows the component best, and then of the best on the other side, if any."""
    analysis = sampled.analysis
    terms, loadings = named_terms(analysis, at), analysis.solution.loadings[:, at]
    terms = terms[~analysis.axes.encoding.is_level[terms]]
    opposed = [term for term in terms.tolist() if loadings[term] * loadings[terms[0]] < 0]
    tried = dict.fromkeys([*terms[:1].tolist(), *opposed[:1], *terms[:_MOST_TRIED].tolist()])
    each = (contrast(sampled, term, first, second) for term in tried if _moves(sampled, term, first, second))
    found = [one for one in each if one and abs(one.second - one.first) > 1e-9 * abs(one.first)]
    return [one for one in found if one.measure == found[0].measure][:most]


def _moves(sampled: Sampled, term: int, first: Mask, second: Mask) -> bool:
    """Medians that hardly differ illustrate nothing. Those of two values stand for rates."""
    values = sampled.rows.values[:, term]
    move = abs(sampled.median(values, second) - sampled.median(values, first))
    spread = np.ptp(np.nanquantile(values, [0.25, 0.75]))
    return bool(move >= rules.LEAST_MOVE * spread) or len(np.unique(values[~np.isnan(values)])) == 2


def contrast(sampled: Sampled, term: int, first: Mask, second: Mask) -> Contrast | None:
    analysis, name = sampled.analysis, sampled.analysis.terms[term]
    recipe = analysis.table.recipe
    if recipe.chain.differences:
        own, steps = recipe.rescalings.get(name), [step.name for step in recipe.chain.steps[:-1]]
        steps += [own.transform + "+" * bool(own.plus)] if own and own.transform != "none" else []
        low, high = (sampled.median(sampled.rows.values[:, term], rows) for rows in (first, second))
        if steps == ["log"]:
            return Contrast(name, "relative_change", np.expm1(low), np.expm1(high), None)
        return None if steps else Contrast(name, "change", low, high, None)
    if sampled.as_written is None:
        return None
    values = sampled.as_written[:, term]
    if len(seen := np.unique(values[~np.isnan(values)])) == 2:
        is_upper = np.where(np.isnan(values), np.nan, values == seen[1])
        return Contrast(
            name, "rate", sampled.mean(is_upper, first), sampled.mean(is_upper, second), f"{seen[1]:g}"
        )
    return Contrast(name, "median", sampled.median(values, first), sampled.median(values, second), None)


def _size(sampled: Sampled, at: int) -> Iterator[OnlySize]:
    """Rates, ratings and temperatures keep within a narrow range, or have a ceiling."""
    analysis, values = sampled.analysis, sampled.as_written
    terms, loadings, plan = named_terms(analysis, at), analysis.solution.loadings[:, at], analysis.table.plan
    leaders = terms[:_FEWEST_AMOUNTS]
    if (
        values is None
        or analysis.mixed
        or analysis.table.sort
        or analysis.is_one_series
        or analysis.rows.levels
    ):
        return
    if (
        len(leaders) < _FEWEST_AMOUNTS
        or (loadings[leaders] * np.sign(loadings[leaders[0]])).min() < rules.SIZE_CORRELATION
    ):
        return
    if any(name in plan.columns and plan.columns[name].per for name in named(analysis, leaders)):
        return
    own = values[:, leaders]
    is_wide = np.nanstd(own, axis=0) >= rules.SIZE_VARIATION * np.nanmean(own, axis=0)
    is_amount = (
        is_wide & (np.nanmin(own, axis=0) > -1e-6) & (np.nanmax(own, axis=0) > rules.LEAST_SIZE + 1e-6)
    )
    if (loadings * np.sign(loadings[leaders[0]])).min() < -rules.CROSS_LOADING:
        return  # What shrinks as the rest grow is a matter of shape.
    if are_dimensions(named(analysis, terms)):
        yield OnlySize(at + 1, True)
    elif is_amount.all():
        yield OnlySize(at + 1, False)


def extreme_rows(analysis: Analysis, at: int, lowest: bool) -> np.ndarray | None:
    """Positions in `scored.ends`. None where ties or filled gaps leave it open which rows those are."""
    scored, score = analysis.rows.scored, analysis.solution.name(at)
    if at >= rules.MOST_READINGS:
        return None
    sign, count = -1 if lowest else 1, min(ROWS_AT_AN_END, analysis.table.rows_used // 6)
    ends = sign * scored.ends[score].to_numpy()
    order = np.argsort(-ends, kind="stable")[:count]
    every = np.concatenate(
        [sign * scored.points[score].to_numpy(), ends[~scored.ends["row"].isin(scored.points["row"])]]
    )
    order = order[[(every >= ends[one] - 1e-9).sum() <= count for one in order]] if count else order
    weights = analysis.solution.eigenvectors[:, at] ** 2
    gaps = np.isnan(scored.sample.values[np.isin(scored.sample.rows, scored.ends["row"].iloc[order])])
    is_first = len(order) and ends[order[0]] >= every.max()
    return order if is_first and not (gaps @ weights >= rules.GUESSED_SCORE * weights.sum()).any() else None


def _end(analysis: Analysis, at: int, lowest: bool) -> list[str]:
    """A bare number tells a reader nothing of a row."""
    if (order := extreme_rows(analysis, at, lowest)) is None:
        return []
    names = analysis.rows.scored.ends["id"].iloc[order]
    if names.isna().any() or not all(any(map(str.isalpha, name)) for name in names):
        return []
    return list(dict.fromkeys(names))
