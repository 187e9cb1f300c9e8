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
from pcareport.support.arrays import Floats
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

    widths = analysis.axes.encoding.widths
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
        return Correlated(names, r, r > 0, grade, abs(r) > by_chance(pair.variables), measure)

    strongest, negative = relationships.strongest, relationships.most_negative
    least = by_chance(negative.variables) if analysis.is_tested else rules.SALIENT_CORRELATION
    opposed = negative != strongest and negative.correlation < -least
    is_plain = analysis.row_side is not None and not analysis.mixed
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
    if not is_plain:
        return
    featured, every = relationships.featured, relationships.every
    places = np.searchsorted(relationships.tabulated, featured)
    counted = featured if every is None or len(every) > _MOST_COUNTED else np.arange(len(every))
    r = (
        relationships.correlation[np.ix_(places, places)]
        if every is None
        else every[np.ix_(counted, counted)]
    )
    present, pairs = seen[:, counted].astype(np.float32), np.triu_indices(len(counted), 1)
    sizes = np.abs(r[pairs])
    real = sizes[sizes > _reach(relationships.by_chance, (present.T @ present)[pairs].clip(1) / len(seen))]
    strong = int((real > rules.STRONG_CORRELATION).sum())
    yield FeaturedPairs(len(sizes), len(real), strong, drawn=len(featured) * (len(featured) - 1) // 2)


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
    least = np.tanh(-special.ndtri(rules.TEST_LEVEL / count / (count - 1)) / np.sqrt(max(rows - 3, 1)))
    on_ranks = observed_correlations(pd.DataFrame(white).rank().to_numpy())[0, 1]  # One shock is no relation.
    return r if abs(r) > max(least, rules.SALIENT_CORRELATION) and on_ranks * np.sign(r) > least / 2 else None


def _on_ranks(analysis: Analysis) -> float | None:
    if not severely_skewed(analysis.rows.skewness, analysis.rows.margins):
        return None
    ranks = pd.DataFrame(analysis.rows.scored.sample.values).rank().to_numpy()
    r = float(np.abs(np.triu(np.nan_to_num(observed_correlations(ranks)), 1)).max())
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
