"""The variables before the PCA: gaps, skew and the pairs that stand out."""

from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import Literal

import numpy as np
import pandas as pd
from scipy import special

from pcareport import rules
from pcareport.data.infer.thresholds import FEWEST_RANKS
from pcareport.findings.common import MOST_NAMED, basis, named, variables_named
from pcareport.findings.concentration import Concentration, concentration
from pcareport.stats.analysis import Analysis
from pcareport.stats.diagnostics.description import Pair, observed_correlations, severely_skewed
from pcareport.stats.linalg import skewness, standardised
from pcareport.support.arrays import Floats
from pcareport.support.finding import Caution, Finding, Record

_ROWS_RANKED, _MOST_RANKED = 1000, 300
_MOST_WITH_ZEROS = 30


Measure = Literal["r", "eta", "V"]
_MEASURES: tuple[Measure, ...] = ("r", "eta", "V")


class Gaps(Record):
    name: str
    cells: int
    share: float


class Lacking(Record):
    """A level of a category whose rows lack some variables that other rows have."""

    column: str
    level: str
    variables: list[str]
    count: int


class ValuesImputed(Caution):
    cells: int
    share: float
    rows: int
    rank: int
    """How many components predicted the values. With none, they are means."""
    heavy: bool
    variable_count: int
    variables: list[Gaps]
    lacking: Lacking | None
    mostly: Concentration | None
    """Of the rows with gaps."""


class SkewedVariables(Finding):
    count: int
    variables: list[str]
    skewness: list[float]
    suggestion: Literal["log", "log1p"] | None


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


class CorrelationReverses(Finding):
    variables: list[str]
    overall: float
    rising: bool
    within: list[float]
    """The lowest and the highest correlation within a group."""


def judge_variables(analysis: Analysis) -> Iterator[Finding]:
    for judge in (
        (_gaps, _skew, _shared_zeros, _pairs, _same_order, _reversal) if analysis.row_side else (_pairs,)
    ):
        yield from judge(analysis)


def _gaps(analysis: Analysis) -> Iterator[Finding]:
    rows = analysis.table.rows_used
    missing = analysis.gap_counts
    if not missing.any():
        return
    worst = np.argsort(-missing, kind="stable")[: min(np.count_nonzero(missing), MOST_NAMED)]
    share = missing.sum() / rows / len(missing)
    heavy = share >= rules.HEAVY_IMPUTATION or missing.max() >= rules.HEAVY_IMPUTATION_OF_VARIABLE * rows
    sample = analysis.rows.scored.sample
    yield ValuesImputed(
        cells=missing.sum(),
        share=share,
        rows=rows - analysis.rows.complete_rows,
        rank=analysis.model.imputer.rank,
        heavy=heavy,
        variable_count=int(np.count_nonzero(missing)),
        variables=[Gaps(analysis.variables[at], missing[at], missing[at] / rows) for at in worst],
        lacking=_lacking(analysis),
        mostly=concentration(analysis, sample.rows[np.isnan(sample.values).any(axis=1)]),
    )


def _lacking(analysis: Analysis) -> Lacking | None:
    """The one with the most gaps, if they are a fair part of those variables' gaps."""
    gaps, found = np.isnan(analysis.rows.scored.by_variable), []
    totals = gaps.sum(axis=0)
    for category, codes in zip(analysis.table.categories, analysis.rows.scored.sample.codes.T, strict=True):
        for level in np.flatnonzero(np.bincount(codes + 1)[1:] >= rules.FEWEST_ROWS_FOR_OVERLAP).tolist():
            own = gaps[codes == level].sum(axis=0)
            is_whole = (own >= rules.WHOLE_LEVEL * (codes == level).sum()) & (4 * own >= totals)
            if len(at := np.flatnonzero(is_whole)):
                names = variables_named(analysis, at[:MOST_NAMED])
                found.append((own[at].sum(), Lacking(category.name, category.levels[level], names, len(at))))
    return max(found, key=lambda one: one[0])[1] if found else None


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
    cured, spoilt = (after[skewed] < rules.SYMMETRIC_SKEW).sum(), (after >= rules.MARKED_SKEW).sum()
    helps = (lows >= 0).all() and cured >= len(skewed) / 2 and spoilt < len(skewed)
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
    if analysis.table.sort or not 2 <= often.sum() <= _MOST_WITH_ZEROS:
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


def pair_measure(analysis: Analysis, first: int, second: int) -> Measure:
    return _MEASURES[int((analysis.axes.encoding.widths[[first, second]] > 1).sum())]


def _pairs(analysis: Analysis) -> Iterator[Finding]:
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
    counted = featured if every is None or len(every) > _MOST_RANKED else np.arange(len(every))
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
    return r if abs(r) > max(least, rules.SALIENT_CORRELATION) else None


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
