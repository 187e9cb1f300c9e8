"""The variables before the PCA, and what in them can mislead: skew, shared zeros, copies and reversals."""

from collections.abc import Iterator
from itertools import combinations
from typing import Literal

import numpy as np

from pcareport import rules
from pcareport.data.infer.thresholds import FEWEST_RANKS
from pcareport.findings.common import MOST_NAMED, basis, named
from pcareport.findings.gaps import judge_gaps
from pcareport.findings.pairs import judge_pairs
from pcareport.stats.analysis import Analysis
from pcareport.stats.diagnostics.description import observed_correlations, severely_skewed
from pcareport.stats.linalg import skewness
from pcareport.support.finding import Caution, Finding

_ROWS_RANKED, _MOST_RANKED = 1000, 300
_MOST_PAIRED = 30
_ROUNDING = 1e-9


class SkewedVariables(Finding):
    count: int
    variables: list[str]
    skewness: list[float]
    suggestion: Literal["log", "log1p"] | None


class VariablesInSameOrder(Caution):
    """One is probably the other's logarithm, square or the like."""

    pairs: list[list[str]]


class SharedZeros(Caution):
    """Two amounts that correlate mainly because they are zero in the same rows."""

    variables: list[str]
    share: float
    """Of the rows."""
    overall: float
    elsewhere: float
    """The correlation where neither is zero."""


class VariablesOftenEqual(Caution):
    smaller: str
    larger: str
    share: float
    """Of the rows that have both, and in which the larger is not zero."""


class VariablesByDesign(Caution):
    variables: list[str]


class CorrelationReverses(Finding):
    variables: list[str]
    overall: float
    rising: bool
    within: list[float]
    """The lowest and the highest correlation within a group."""


def judge_variables(analysis: Analysis) -> Iterator[Finding]:
    for judge in (
        (judge_gaps, _skew, _shared_zeros, judge_pairs, _same_order, _often_equal, _design, _reversal)
        if analysis.row_side
        else (judge_pairs,)
    ):
        yield from judge(analysis)


def _skew(analysis: Analysis) -> Iterator[Finding]:
    skew, margins = analysis.rows.skewness, analysis.rows.margins
    by_chance = 3 * np.sqrt(6 / analysis.structure.noise.rows)
    least = max(rules.MARKED_SKEW, by_chance)
    # Outliers alone are no skew. But they are analysed, so they count in what is said of it.
    if not (np.abs(skew[~margins.two_valued]) >= least).any():
        return
    is_severe, sample = severely_skewed(skew, margins), analysis.rows.scored.sample
    skew = skewness(sample.values) * np.sqrt((~np.isnan(sample.values)).mean(axis=0))
    skewed = np.flatnonzero((np.abs(skew) >= least) & ~margins.two_valued)
    if not len(skewed):
        return
    skewed = skewed[np.argsort(-np.abs(skew[skewed]), kind="stable")]
    is_number = ~analysis.axes.encoding.is_level
    after, lows = np.where(is_number, np.abs(analysis.rows.skewness_after_log), 0), margins.low[is_number]
    cured, spoilt = (
        (after[skewed] < np.minimum(np.abs(skew[skewed]) / 2, rules.MARKED_SKEW)).sum(),
        (np.delete(after * ~margins.two_valued, skewed) >= rules.MARKED_SKEW).sum(),
    )
    helps = (lows >= 0).all() and cured >= len(skewed) / 2 and 2 * spoilt < cured
    suggestion: Literal["log", "log1p"] = "log" if (lows > 0).all() else "log1p"
    yield SkewedVariables(
        level="warning"
        if is_severe
        or (len(skewed) > len(analysis.variables) / 2 and abs(skew[skewed[0]]) >= rules.WIDESPREAD_SKEW)
        else "info",
        sample=basis(analysis, len(sample)),
        count=len(skewed),
        variables=named(analysis, skewed[:MOST_NAMED]),
        skewness=skew[skewed[:MOST_NAMED]].tolist(),
        suggestion=suggestion
        if helps and not (analysis.model.recipe.transform or analysis.table.sort)
        else None,
    )


def _shared_zeros(analysis: Analysis) -> Iterator[Finding]:
    """Abundances have a warning of their own."""
    margins, values = analysis.rows.margins, analysis.rows.scored.sample.values
    often = ((values == 0).mean(axis=0) >= rules.SHARED_ZEROS) & (margins.low == 0) & ~margins.two_valued
    if analysis.table.sort or not 2 <= often.sum() <= _MOST_PAIRED:
        return
    values, is_zero = values[:, often], (values[:, often] == 0) * 1.0
    overall, elsewhere = (
        observed_correlations(values),
        observed_correlations(np.where(is_zero, np.nan, values)),
    )
    is_due = (observed_correlations(is_zero) >= rules.STRONG_CORRELATION) & (
        overall >= rules.SALIENT_CORRELATION
    )
    is_due &= (elsewhere < overall / 2) & (
        (values > 0).T @ (values > 0).astype(int) >= rules.FEWEST_ROWS_TO_REFIT
    )
    if is_due.any():
        at = divmod(int(np.where(is_due, overall - elsewhere, 0).argmax()), len(overall))
        share = float(is_zero[:, at].prod(axis=1).mean())
        names = named(analysis, np.flatnonzero(often)[sorted(at)])
        yield SharedZeros(names, share, overall[at], elsewhere[at], sample=basis(analysis, len(values)))


def _same_order(analysis: Analysis) -> Iterator[Finding]:
    """Straight-line copies are the reader's to report. In a curve or a trend, one order is natural."""
    values, course = analysis.rows.scored.sample.values[:_ROWS_RANKED], analysis.rows.course
    if (
        analysis.structure.ordered
        or values.shape[1] > _MOST_RANKED
        or (course and not course.timeline.series.is_panel)
    ):
        return
    first_with: dict[bytes, int] = {}
    pairs = []
    for at, column in enumerate(values.T):
        levels, ranks = np.unique(column, return_inverse=True)
        if len(levels) < FEWEST_RANKS:
            continue
        other = first_with.get(np.unique(-column, return_inverse=True)[1].tobytes())
        other = first_with.setdefault(ranks.tobytes(), at) if other is None else other
        if other != at and observed_correlations(values[:, [other, at]])[0, 1] ** 2 < rules.LINEAR_COPY:
            pairs.append(named(analysis, (other, at)))
    if pairs:
        yield VariablesInSameOrder(pairs[:MOST_NAMED], sample=basis(analysis, len(values)))


def _often_equal(analysis: Analysis) -> Iterator[Finding]:
    """Coarse values agree by chance, but then each is sometimes the larger."""
    values = analysis.rows.scored.sample.values[:_ROWS_RANKED]
    if values.shape[1] > _MOST_PAIRED or analysis.table.sort:
        return
    at = np.flatnonzero([len(np.unique(own[own > 0])) >= FEWEST_RANKS for own in values.T])
    first, second = values[:, at, None], values[:, None, at]
    shares = ((first == second) & (second > 0)).sum(axis=0) / ((first >= 0) & (second > 0)).sum(axis=0).clip(
        1
    )
    shares *= ~(first > second).any(axis=0) & ((first < second).sum(axis=0) >= rules.FEWEST_CONCENTRATED)
    if shares.max(initial=0) >= rules.OFTEN_EQUAL:
        smaller, larger = named(analysis, at[list(divmod(shares.argmax(), len(at)))])
        yield VariablesOftenEqual(smaller, larger, shares.max(), sample=basis(analysis, len(values)))


def _design(analysis: Analysis) -> Iterator[Finding]:
    """Half of the variables or more are symmetric, take few values, and are exactly uncorrelated."""
    every, values = analysis.structure.relationships.every, analysis.rows.scored.sample.values
    if every is None or analysis.mixed or len(every) > _MOST_PAIRED:
        return
    symmetric = np.flatnonzero(np.abs(skewness(values)) < _ROUNDING)
    at = [one for one in symmetric if 2 * len(np.unique(values[:, one])) <= len(values)]
    if len(at) >= max(len(every) / 2, 2) and np.allclose(
        every[np.ix_(at, at)], np.eye(len(at)), 0, _ROUNDING
    ):
        yield VariablesByDesign(named(analysis, at))


def _reversal(analysis: Analysis) -> Iterator[Finding]:
    """Simpson's paradox: a pair that goes one way in every group, and the other way overall."""
    relationships = analysis.structure.relationships
    sizes = analysis.rows.group_sizes[: len(relationships.within_groups)]
    if len(sizes) < 2 or sizes.min() < rules.FEWEST_ROWS_FOR_ELLIPSE or len(sizes) < len(analysis.levels):
        return
    places = np.searchsorted(relationships.tabulated, relationships.featured)
    reversals = []
    for first, second in combinations(range(len(places)), 2):
        overall = relationships.correlation[places[first], places[second]]
        within = relationships.within_groups[:, first, second]
        if np.isnan(within).any():  # A group in which one of the two is constant goes neither way.
            continue
        opposite = -np.sign(overall) * within
        real = min(abs(overall), np.average(opposite, weights=sizes)) > relationships.by_chance
        if real and min(abs(overall), opposite.min()) >= rules.REVERSAL_CORRELATION:
            reversals.append((abs(overall) + opposite.min(), first, second, overall, within))
    if reversals:
        _, first, second, overall, within = max(reversals, key=lambda reversal: reversal[0])
        yield CorrelationReverses(
            sample=basis(analysis, analysis.rows.sample_rows),
            variables=named(analysis, relationships.featured[[first, second]]),
            overall=overall,
            rising=overall > 0,
            within=[within.min(), within.max()],
        )
