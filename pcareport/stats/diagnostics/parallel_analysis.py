"""Permutation parallel analysis: how large components get when each column is shuffled on its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import scipy

from pcareport import rules
from pcareport.plan.source import Recipe
from pcareport.stats.diagnostics.closure import Closure, find_closure
from pcareport.stats.eigen import LARGE_SIDE, completed, gram, spectrum
from pcareport.stats.linalg import nonzero, standardised
from pcareport.stats.model.encoding import Encoding
from pcareport.stats.randomness import repeats
from pcareport.stats.threads import both, in_batches
from pcareport.support.arrays import Floats, Mask

_BUDGET = 3e7
_FEWEST = 39
# Shuffles of a large table, and the standard deviations of the null past which more would change nothing.
_GLANCES = ((4, 1000), (8, 50))
_LEADING = 6

_Measured = tuple[Floats, Floats, float]
"""The spectra with and without scaling, and the strongest correlation."""


@dataclass(frozen=True)
class Shuffles:
    """Component variances, one row per shuffle. Row 0 is the table as it is."""

    values: Floats
    encoding: Encoding
    """The rows that were shuffled, with orthogonal columns for each category, and the blocks of those."""
    weights: Floats | None
    table: Floats
    products: Floats
    """Those rows as `reweighted` gives them, and their `gram`."""
    scaled: Floats
    unscaled: Floats | None
    strongest_pair: float | None
    """The correlation that the strongest pair without gaps reaches by chance. None for a wide table."""
    closure: Closure | None

    @property
    def rows(self) -> int:
        return len(self.values)


def shuffle(
    values: Floats, sd: Floats | None, recipe: Recipe, rng: np.random.Generator, weights: Floats | None = None
) -> Shuffles:
    """`values` has its gaps: testing filled values would find the pattern that filled them.

    With `sd`, the same shuffles also give the null for unscaled data, where each variable keeps its variance.
    """
    closure = find_closure(values, recipe)
    values, encoding = Encoding.of(recipe).orthogonal(values)
    rows, variables = values.shape
    side, wide, is_large = min(rows, variables), variables > rows, min(rows, variables) >= LARGE_SIDE
    table = np.divide(standardised(values).T, np.sqrt(rows - 1), order="C")
    seen = np.ascontiguousarray(~np.isnan(values.T))
    gappy = int((~seen[encoding.starts].all(axis=1)).sum())
    count = repeats(rows * variables * (1 + side / 200) + 5 * side**2 + 500 * gappy, _BUDGET, _FEWEST, 499)

    as_if_complete: Floats | float = 1.0
    if gappy and not wide:
        # A gap counts as zero below, so a pair's chance correlation depends on the rows that it shares.
        shared = (present := seen.astype(np.float32)) @ present.T
        as_if_complete = np.sqrt(np.outer(np.diag(shared), np.diag(shared)) / np.maximum(shared, 1) / rows)

    def measure(drawn: Floats, products: Floats, count: int | None = None) -> _Measured:
        scaled = unscaled = spectrum(products, count)
        if sd is not None:
            unscaled = spectrum(in_units(drawn, products, sd), count)
        pairs = np.abs(products * as_if_complete)
        np.fill_diagonal(pairs, 0)
        return scaled, unscaled, float(pairs.max())

    def draw(size: int, rng: np.random.Generator, rough: bool = is_large) -> list[_Measured]:
        drawn, measured = table.astype(np.float32) if rough and not wide else table, []
        for _ in range(size):
            # Gaps stay where they are, because columns that are missing together are more alike by chance.
            drawn = encoding.permuted(drawn, rng, seen if gappy else None)
            weighted = reweighted(drawn, seen, weights, encoding)
            weighted = closure.impose(weighted) if closure else weighted
            measured.append(measure(weighted, gram(weighted, rough), _LEADING if rough else None))
        return measured

    def observe() -> tuple[Floats, _Measured]:
        return (products := gram(own)), measure(own, products)

    own = reweighted(table, seen, weights, encoding)
    found, measured = both(observe, partial(draw, int(is_large), rng, False), table.size)
    products, observed = found
    for wanted, far_beyond in (*(_GLANCES if count == _FEWEST else ()), (count, 0)):
        measured += in_batches(draw, wanted - len(measured), table.size, rng)
        largest = np.array([[one[0][0], one[1][0]] for one in (observed, *measured)])
        if (largest[0] - largest[1:].mean(axis=0) > far_beyond * spread_of(largest[1:])).all():
            break
    scaled, unscaled, pairs = zip(observed, *measured, strict=True)

    def falling(spectra: Sequence[Floats]) -> Floats:
        return np.vstack([spectra[0], completed(spectra[1:])])[:, : min(rows - 1, variables)]

    by_chance = None if wide else min(float(upper_limit(np.array(pairs[1:]))), 1)
    return Shuffles(
        values,
        encoding,
        weights,
        own,
        products,
        falling(scaled),
        None if sd is None else falling(unscaled),
        by_chance,
        closure,
    )


def in_units(table: Floats, products: Floats, sd: Floats) -> Floats:
    """The `gram` of a table with a row for each variable, once those have these lengths."""
    return gram(table * sd[:, None]) if len(table) > table.shape[1] else products * sd * sd[:, None]


def reweighted(table: Floats, seen: Mask, weights: Floats | None, encoding: Encoding) -> Floats:
    """Standardised anew, so that its products are weighted correlations. The weights stay with their rows.

    `table` and the result have a row of length 1 for each variable, with 0 in the gaps.
    """
    if weights is None:
        return table
    table = (table - seen * (table @ weights / nonzero(seen @ weights))[:, None]) * np.sqrt(weights)
    for block in encoding.blocks:
        squares, turn = np.linalg.eigh(table[block] @ table[block].T)
        table[block] = (turn * (squares > 1e-9 * squares[-1]) / np.sqrt(nonzero(squares))).T @ table[block]
    return np.asarray(table / nonzero(np.linalg.norm(table, axis=1))[:, None])


def p_values(observed: Floats, null: Floats) -> Floats:
    if len(null) < _FEWEST:
        return np.asarray(
            scipy.special.stdtr(len(null) - 1, (null.mean(axis=0) - observed) / nonzero(spread_of(null)))
        )
    reached: Floats = (1 + (null >= observed * (1 - 1e-10)).sum(axis=0)) / (len(null) + 1)
    return reached


def upper_limit(null: Floats) -> Floats:
    """The order statistic that a value must exceed to be significant. Of a few draws, a prediction limit."""
    if len(null) < _FEWEST:
        return np.asarray(
            null.mean(axis=0) - scipy.special.stdtrit(len(null) - 1, rules.NOISE_LEVEL) * spread_of(null)
        )
    limit: Floats = np.sort(null, axis=0)[-round(rules.NOISE_LEVEL * (len(null) + 1))]
    return limit


def spread_of(null: Floats) -> Floats:
    """Of one more draw about the mean of these."""
    unit = nonzero(np.abs(null).max(axis=0))  # The squares of variances can overflow.
    return np.asarray(unit * (null / unit).std(axis=0, ddof=1) * np.sqrt(1 + 1 / len(null)))
