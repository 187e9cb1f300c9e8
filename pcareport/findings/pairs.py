"""The pairs of variables that stand out, and how many relate beyond chance."""

from collections.abc import Iterable, Iterator
from typing import Literal

import numpy as np
import pandas as pd
from scipy import special

from pcareport import rules
from pcareport.findings.common import variables_named
from pcareport.stats.analysis import Analysis
from pcareport.stats.diagnostics.description import Pair, observed_correlations, severely_skewed
from pcareport.stats.linalg import standardised
from pcareport.support.arrays import Floats, Mask
from pcareport.support.finding import Finding, Record

Measure = Literal["r", "eta", "V"]
_MEASURES: tuple[Measure, ...] = ("r", "eta", "V")
_MOST_COUNTED = 300


class Correlated(Record):
    variables: list[str]
    correlation: float
    rising: bool
    grade: rules.CorrelationGrade
    beyond_chance: bool
    measure: Measure
    """With one category it is the correlation ratio, and with two Cramér's V."""

    @property
    def is_signed(self) -> bool:
        return self.measure == "r"


class StrongestPair(Finding, Correlated):
    by_chance: float
    stands_alone: bool
    faint: bool
    of_all: bool
    """Whether every pair was searched."""
    opposed: Correlated | None
    without_outliers: float | None
    """The correlation in the other rows, if it is much weaker. With no outliers, without one far row."""
    observed: float | None
    """That in the rows that have both values, if filling the gaps changed it."""
    in_changes: float | None
    """That of their prewhitened values, if only it is beyond chance."""
    on_ranks: float | None
    """The largest of any pair's ranks, if long tails make the correlations faint."""

    @property
    def near_copies(self) -> bool:
        return (
            self.beyond_chance
            and self.is_signed
            and self.without_outliers is None
            and abs(self.correlation) >= rules.SAME_INFORMATION
        )


class FeaturedPairs(Finding):
    pairs: int
    beyond_chance: int
    strong: int
    drawn: int
    """Of the pairs, which are all of them unless the variables are hundreds."""
    on_ranks: bool
    """Whether ranks were counted, since long tails reach large correlations by chance."""

    @property
    def all_drawn(self) -> bool:
        return self.drawn == self.pairs

    @property
    def all_real(self) -> bool:
        return self.beyond_chance == self.pairs

    @property
    def some_strong(self) -> bool:
        return 0 < self.strong < self.beyond_chance


def pair_measure(analysis: Analysis, first: int, second: int) -> Measure:
    return _MEASURES[int((analysis.axes.encoding.widths[[first, second]] > 1).sum())]


def judge_pairs(analysis: Analysis) -> Iterator[Finding]:
    relationships = analysis.structure.relationships

    widths, is_plain = analysis.axes.encoding.widths, analysis.row_side is not None and not analysis.mixed
    seen = (
        ~np.isnan(analysis.rows.scored.by_variable) if analysis.row_side else np.ones((1, len(widths)), bool)
    )

    def by_chance(variables: Iterable[int]) -> float:
        complete = max(seen[:, list(variables)].all(axis=1).mean(), 1 / len(seen))
        return float(_reach(relationships.by_chance, np.asarray(complete)))

    def described(pair: Pair) -> Correlated:
        r = pair.correlation
        grade = rules.grade(abs(r), rules.CORRELATION_GRADES)
        names, measure = variables_named(analysis, pair.variables), pair_measure(analysis, *pair.variables)
        # Filling the gaps of unrelated variables with their means weakens a pair.
        size = max(abs(r), abs(_observed(analysis, pair) or 0) if is_plain else 0)
        return Correlated(names, r, r > 0, grade, size > by_chance(pair.variables), measure)

    strongest, negative = relationships.strongest, relationships.most_negative
    least = by_chance(negative.variables) if analysis.is_tested else rules.SALIENT_CORRELATION
    opposed = negative != strongest and negative.correlation < -least
    faint = analysis.structure.moments is not None and abs(strongest.correlation) < rules.FAINT_CORRELATION
    closest = described(strongest)
    yield StrongestPair(
        **vars(closest),
        by_chance=by_chance(strongest.variables),
        stands_alone=abs(strongest.correlation) > by_chance(strongest.variables) + rules.CLEAR_OF_CHANCE,
        faint=faint,
        of_all=analysis.structure.moments is not None
        or len(relationships.tabulated) == len(analysis.variables),
        opposed=described(negative) if opposed else None,
        without_outliers=_without_outliers(analysis, strongest) if is_plain else None,
        observed=_observed(analysis, strongest) if is_plain else None,
        in_changes=_in_changes(analysis, strongest) if is_plain and not closest.beyond_chance else None,
        on_ranks=_on_ranks(analysis) if is_plain and faint else None,
    )
    if is_plain:
        yield _counted(analysis, seen)


def _counted(analysis: Analysis, seen: Mask) -> FeaturedPairs:
    relationships = analysis.structure.relationships
    featured, every = relationships.featured, relationships.every
    places = np.searchsorted(relationships.tabulated, featured)
    counted = featured if every is None or len(every) > _MOST_COUNTED else np.arange(len(every))
    r = (
        relationships.correlation[np.ix_(places, places)]
        if every is None
        else every[np.ix_(counted, counted)]
    )
    present, pairs = seen[:, counted].astype(np.float32), np.triu_indices(len(counted), 1)
    limit = _normal_limit(len(seen), len(analysis.variables))
    if on_ranks := relationships.by_chance > rules.TAILS_BY_CHANCE * limit and _may_rank(analysis):
        r = _rank_correlations(analysis.rows.scored.sample.values[:, counted])
    else:
        limit = relationships.by_chance
    sizes = np.abs(r[pairs])
    real = sizes[sizes > _reach(limit, (present.T @ present)[pairs].clip(1) / len(seen))]
    strong = int((real > rules.STRONG_CORRELATION).sum())
    return FeaturedPairs(len(sizes), len(real), strong, len(featured) * (len(featured) - 1) // 2, on_ranks)


def _may_rank(analysis: Analysis) -> bool:
    """Dependence, weights and a fixed total widen the limit too, and would do so for ranks."""
    is_widened = analysis.is_serial or analysis.table.recipe.weights or analysis.structure.noise.closed
    return not is_widened and severely_skewed(analysis.rows.skewness, analysis.rows.margins)


def _normal_limit(rows: int, variables: int) -> float:
    """What the strongest pair reaches by chance, by Fisher's z with Bonferroni's adjustment."""
    z = -special.ndtri(rules.TEST_LEVEL / variables / (variables - 1))
    return float(np.tanh(z / np.sqrt(max(rows - 3, 1))))


def _rank_correlations(values: Floats) -> Floats:
    return np.nan_to_num(observed_correlations(pd.DataFrame(values).rank().to_numpy()))


def _reach(by_chance: float, complete: Floats) -> Floats:
    """A pair that only this share of the rows have reaches further by chance."""
    return np.asarray(np.tanh(np.arctanh(min(by_chance, 1 - 1e-12)) / np.sqrt(complete)))


def _observed(analysis: Analysis, pair: Pair) -> float | None:
    values = analysis.rows.scored.sample.values[:, list(pair.variables)]
    r = float(observed_correlations(values)[0, 1])
    return r if np.isnan(values).any() and abs(r - pair.correlation) >= rules.CORRELATION_FROM_GAPS else None


def _in_changes(analysis: Analysis, pair: Pair) -> float | None:
    course, count = analysis.rows.course, len(analysis.variables)
    if not (course and course.timeline.dependence):
        return None
    white = course.timeline.dependence.white[:, list(pair.variables)]
    r, rows = float(observed_correlations(white)[0, 1]), int((~np.isnan(white).any(axis=1)).sum())
    least = _normal_limit(rows, count)
    on_ranks = _rank_correlations(white)[0, 1]  # One shock is no relation.
    return r if abs(r) > max(least, rules.SALIENT_CORRELATION) and on_ranks * np.sign(r) > least / 2 else None


def _on_ranks(analysis: Analysis) -> float | None:
    if not severely_skewed(analysis.rows.skewness, analysis.rows.margins):
        return None
    r = float(np.abs(np.triu(_rank_correlations(analysis.rows.scored.sample.values), 1)).max())
    return r if r >= rules.SALIENT_CORRELATION else None


def _without_outliers(analysis: Analysis, pair: Pair) -> float | None:
    scored = analysis.rows.scored
    usual = ~np.isin(scored.sample.rows, scored.points.loc[scored.points["outlier"], "row"])
    if usual.all():
        products = standardised(scored.sample.values[:, list(pair.variables)]).prod(axis=1)
        usual[(products * np.sign(pair.correlation)).argmax()] = False
    r = float(observed_correlations(scored.sample.values[:, list(pair.variables)][usual])[0, 1])
    return (
        r if (pair.correlation - r) * np.sign(pair.correlation) >= rules.CORRELATION_FROM_OUTLIERS else None
    )
