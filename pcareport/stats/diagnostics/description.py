"""The variables before any PCA: their relationships, their order and their gaps."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from scipy import special

from pcareport import rules
from pcareport.stats.linalg import skewness, standardised
from pcareport.stats.model.axes import Axes
from pcareport.stats.moments import Moments
from pcareport.support.arrays import Floats, Ints, Mask

MOST_FEATURED = 6
_MOST_TABULATED = 14
_MOST_PATTERNS = 12
_FAR_NEIGHBOUR = 5


@dataclass(frozen=True)
class Pair:
    variables: tuple[int, int]
    correlation: float


@dataclass(frozen=True)
class Relationships:
    tabulated: Ints
    """The variables whose covariances and correlations the report prints, in file order."""
    covariance: Floats
    correlation: Floats
    featured: Ints
    """The few of them that the scatter-plot matrix shows."""
    within_groups: Floats
    """Groups by featured by featured correlations of observed values; NaN where a group has too few rows."""
    strongest: Pair
    most_negative: Pair
    """Of all variables, or for a wide table of the tabulated ones."""
    by_chance: float
    """The correlation that the strongest of all pairs reaches in unrelated data."""


@dataclass(frozen=True)
class GapPatterns:
    rows: int
    missing: Mask
    """The commonest patterns, by variables."""
    counts: Ints


def is_ordered(filled: Floats) -> bool:
    """Whether the columns trace a curve, as in a spectrum: neighbours alike, and less so further apart."""
    if filled.shape[1] < rules.FEWEST_ORDERED_VARIABLES:
        return False
    z = standardised(filled[:200])
    near, far = (
        np.median(np.einsum("ij,ij->j", z[:, lag:], z[:, :-lag])) / (len(z) - 1)
        for lag in (1, _FAR_NEIGHBOUR)
    )
    return bool(near >= rules.NEIGHBOUR_CORRELATION and 1 - near < (1 - far) / 1.5)


def telling_variables(axes: Axes, components: int, count: int, ordered: bool) -> Ints:
    """Up to `count` variables, the most telling first: each component in turn names its strongest."""
    variables = len(axes.sd)
    if ordered and variables > count:
        return np.linspace(0, variables - 1, count).round().astype(np.intp)
    strength = np.abs(axes.eigenvectors[:, :components])
    turns = np.argsort(-strength.round(9), axis=0, kind="stable")[:count].ravel().tolist()
    return np.array(list(dict.fromkeys(turns))[:count], dtype=np.intp)


def relate(
    moments: Moments | None,
    filled: Floats,
    observed: Floats,
    groups: Ints | None,
    axes: Axes,
    components: int,
    ordered: bool,
    by_chance: float | None,
) -> Relationships:
    variables = filled.shape[1]
    # Two or more variables from each of a few components show more than one from each of many.
    count = variables if variables <= _MOST_TABULATED else 2 * MOST_FEATURED - 1
    telling = telling_variables(axes, min(components, MOST_FEATURED // 2), count, ordered)
    tabulated, featured = np.sort(telling), np.sort(telling[::2] if ordered else telling[:MOST_FEATURED])
    if moments is None:
        searched, moments = tabulated, Moments.of(filled[:, tabulated])
        shown = np.ix_(range(count), range(count))
    else:
        searched, shown = np.arange(variables), np.ix_(tabulated.tolist(), tabulated.tolist())
    correlation = moments.correlation
    first, second = np.triu_indices(len(searched), k=1)
    pairs = correlation[first, second]

    def pair(at: np.intp) -> Pair:
        return Pair((int(searched[first[at]]), int(searched[second[at]])), float(pairs[at]))

    if by_chance is None:
        t = special.stdtrit(len(filled) - 2, rules.TEST_LEVEL / (variables * (variables - 1)))
        by_chance = float(-t / np.sqrt(len(filled) - 2 + t**2))
    levels = range(0 if groups is None else int(groups.max()) + 1)
    drawn = observed[:, featured]
    within = [observed_correlations(drawn[groups == level]) for level in levels]
    return Relationships(
        tabulated,
        moments.covariance[shown],
        correlation[shown],
        featured,
        np.array(within).reshape(len(levels), len(featured), len(featured)),
        pair(np.abs(pairs).round(9).argmax()),
        pair(pairs.round(9).argmin()),
        by_chance,
    )


def observed_correlations(values: Floats) -> Floats:
    """Each from the rows that have both values; NaN where fewer than three do, or one does not vary."""
    seen = (~np.isnan(values)).astype(float)
    z = standardised(values)
    count = seen.T @ seen
    sums = z.T @ seen
    spread = (z**2).T @ seen - sums**2 / np.maximum(count, 1)
    defined = (count >= 3) & (spread > 1e-9) & (spread.T > 1e-9)
    products = z.T @ z - sums * sums.T / np.maximum(count, 1)
    return np.where(defined, products / np.sqrt(np.where(defined, spread * spread.T, 1)), np.nan)


def gap_patterns(observed: Floats, fewest_rows: int) -> GapPatterns:
    gaps = np.isnan(observed)
    seen = Counter(row.tobytes() for row in gaps[gaps.any(axis=1)])
    frequent = [(pattern, count) for pattern, count in seen.items() if count >= fewest_rows]
    common = sorted(frequent, key=lambda item: (-item[1], item[0]))[:_MOST_PATTERNS]
    missing = np.array([np.frombuffer(pattern, dtype=bool) for pattern, _ in common], dtype=bool)
    counts = np.array([count for _, count in common], dtype=int)
    return GapPatterns(len(gaps), missing.reshape(len(common), gaps.shape[1]), counts)


def skew_after_log(values: Floats, low: Floats) -> Floats:
    """The skewness that a logarithm (of 1 + x, if there are zeros) would leave. NaN for negative values."""
    usable = low >= 0
    skew = np.full(len(low), np.nan)
    skew[usable] = skewness(np.log(values[:, usable] + (low[usable] == 0)))
    return skew
