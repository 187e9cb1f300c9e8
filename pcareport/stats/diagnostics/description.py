"""The variables before any PCA: their relationships, their order and their gaps."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import scipy

from pcareport import rules
from pcareport.read.margins import Margins
from pcareport.stats.linalg import skewness, standardised
from pcareport.stats.model.axes import Axes
from pcareport.stats.model.encoding import Encoding
from pcareport.stats.moments import Moments
from pcareport.support.arrays import Floats, Ints, Mask

MOST_FEATURED = 6
_FEATURED_OF_MANY = 5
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
    """Empty if some variables are categories."""
    correlation: Floats
    """With a category, the correlation ratio or Cramér's V."""
    every: Floats | None
    """The same for all variables, unless the table is wide."""
    featured: Ints
    """The few of them that the scatter-plot matrix shows."""
    strongest: Pair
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
    near, far = (np.einsum("ij,ij->j", z[:, lag:], z[:, :-lag]) / (len(z) - 1) for lag in (1, _FAR_NEIGHBOUR))
    # A block of like columns beside others is no curve, though it can make the typical neighbour alike.
    weaker, typical = np.quantile(near, [0.25, 0.5])
    is_smooth = typical >= rules.NEIGHBOUR_CORRELATION and weaker >= rules.WEAKER_NEIGHBOUR_CORRELATION
    return bool(is_smooth and 1 - typical < (1 - np.median(far)) / 1.5)


def most_telling(strength: Floats, count: int, ordered: bool) -> Ints:
    """Up to `count` rows of `strength`, the most telling first: each column in turn names its strongest."""
    variables = len(strength)
    if ordered and variables > count:
        return np.linspace(0, variables - 1, count).round().astype(np.intp)
    turns = np.argsort(-strength.round(9), axis=0, kind="stable")[:count].ravel().tolist()
    return np.array(list(dict.fromkeys(turns))[:count], dtype=np.intp)


def relate(
    moments: Moments | None,
    filled: Floats,
    axes: Axes,
    components: int,
    ordered: bool,
    by_chance: float | None,
    rows: float,
) -> Relationships:
    """`by_chance` is what shuffles gave the strongest pair. `rows` are as many as are independent."""
    encoding, variables = axes.encoding, len(axes.encoding.widths)
    # Two or more variables from each of a few components show more than one from each of many.
    count = variables if variables <= _MOST_TABULATED else 2 * MOST_FEATURED - 1
    telling = most_telling(
        np.sqrt(axes.contributions[:, : min(components, MOST_FEATURED // 2)]), count, ordered
    )
    most = _FEATURED_OF_MANY if encoding.blocks or variables > MOST_FEATURED else MOST_FEATURED
    tabulated, featured = np.sort(telling), np.sort(telling[::2] if ordered else telling[:most])
    searched, is_wide = tabulated if moments is None else np.arange(variables), moments is None
    own = Encoding(encoding.widths[searched])
    moments = moments or own.restored(Moments.of(filled[:, np.isin(encoding.owners, tabulated)]))
    shown = np.ix_(*[np.searchsorted(searched, tabulated)] * 2)
    correlation = _associations(moments, own) if encoding.blocks else moments.correlation
    first, second = np.triu_indices(len(searched), k=1)
    pairs = correlation[first, second]

    def pair(at: np.intp) -> Pair:
        return Pair((int(searched[first[at]]), int(searched[second[at]])), float(pairs[at]))

    strongest, level = np.abs(pairs).round(9).argmax(), rules.TEST_LEVEL / (variables * (variables - 1))
    if encoding.blocks:
        # Chance gives more to a pair with more levels, so only those beyond it compete.
        degrees = own.degrees[first], own.degrees[second]
        limits = np.sqrt(
            scipy.special.chdtri(np.multiply(*degrees), 2 * level) / np.minimum(*degrees) / (rows - 1)
        )
        strongest = (np.abs(pairs).round(9) + (np.abs(pairs) > limits)).argmax()
        by_chance = min(float(limits[strongest]), 1)
    elif by_chance is None:
        t = scipy.special.stdtrit(len(filled) - 2, level)
        by_chance = float(-t / np.sqrt(len(filled) - 2 + t**2))
    return Relationships(
        tabulated,
        np.zeros((0, 0)) if encoding.blocks else moments.covariance[shown],
        correlation[shown],
        None if is_wide else correlation,
        featured,
        pair(strongest),
        by_chance,
    )


def _associations(moments: Moments, encoding: Encoding) -> Floats:
    """r for two numbers, the correlation ratio for a number and a category, and Cramér's V for two
    categories.
    """
    correlation, shares = moments.correlation, encoding.variances(moments.mean)
    squares = encoding.by_variable(encoding.by_variable(correlation**2 * shares * shares[:, None]).T)
    sizes = np.sqrt(squares / np.minimum.outer(encoding.degrees, encoding.degrees)).clip(0, 1)
    is_number = encoding.widths == 1
    return np.where(
        is_number & is_number[:, None], correlation[np.ix_(encoding.starts, encoding.starts)], sizes
    )


def arch_share(scores: Floats) -> float:
    """How much of the second component a parabola in the first explains."""
    first, second = standardised(scores[:, :2]).T
    curve = np.polynomial.polynomial.polyvander(first, 2)
    return float((curve @ np.linalg.lstsq(curve, second)[0]).var() / (second.var() or 1))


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
    """The skewness that a logarithm (of 1 + x, if the table has zeros) would leave. NaN if negative."""
    usable = low >= 0
    skew = np.full(len(low), np.nan)
    skew[usable] = skewness(np.log(values[:, usable] + (low == 0).any()))
    return skew


def severely_skewed(skew: Floats, margins: Margins) -> bool:
    """One variable with a very long tail, or a long one where most are skewed."""
    sizes = np.abs(skew[~margins.two_valued])
    is_widespread = (sizes >= rules.MARKED_SKEW).sum() > len(skew) / 2
    return bool((sizes >= (rules.WIDESPREAD_SKEW if is_widespread else rules.SEVERE_SKEW)).any())
