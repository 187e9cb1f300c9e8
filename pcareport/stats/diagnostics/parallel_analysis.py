"""Permutation parallel analysis: how large components get when each column is shuffled on its own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pcareport import rules
from pcareport.stats.diagnostics.closure import find_closure
from pcareport.stats.linalg import standardised
from pcareport.stats.model.axes import Axes
from pcareport.stats.randomness import repeats
from pcareport.stats.threads import in_batches
from pcareport.support.arrays import Floats, Ints, Mask

_BUDGET = 3e7


@dataclass(frozen=True)
class Shuffles:
    """Component variances, one row per shuffle. Row 0 is the table as it is."""

    rows: int
    observed_share: float
    scaled: Floats
    unscaled: Floats | None
    sd: Floats | None
    strongest_pair: float | None
    """The correlation that the strongest pair of variables reaches by chance. None for a wide table."""
    closed: bool

    @property
    def rank(self) -> int:
        """How many components of the standardised table stand above the noise."""
        return _leading_run(_p_values(self.scaled[0], self.scaled[1:]) <= rules.NOISE_LEVEL)


@dataclass(frozen=True)
class ParallelAnalysis:
    rows: int
    shuffles: int
    low: Floats
    high: Floats
    """The band of variance that shuffled data gives each component."""
    p_values: Floats
    count: int
    """Components that carry structure."""
    closed: bool
    """Whether the rows have a fixed total, which the shuffled rows were given too."""

    @property
    def above(self) -> Mask:
        return self.p_values <= rules.NOISE_LEVEL

    def reordered(self, ranks: Ints) -> "ParallelAnalysis":
        at = ranks[: len(self.high)]
        return replace(self, low=self.low[at], high=self.high[at], p_values=self.p_values[at])


def shuffle(values: Floats, sd: Floats | None, transform: str | None, rng: np.random.Generator) -> Shuffles:
    """`values` has its gaps: testing filled values would find the pattern that filled them.

    With `sd`, the same shuffles also give the null for unscaled data, where each variable keeps its variance.
    """
    rows, variables = values.shape
    side, wide = min(rows, variables), variables > rows
    table = np.ascontiguousarray(standardised(values).T) / np.sqrt(rows - 1)
    seen = ~np.isnan(values.T)
    has_gap = ~seen.all(axis=1)
    # Gaps stay where they are, because columns that are missing together are more alike by chance.
    gappy = [(column, np.flatnonzero(seen[column])) for column in np.flatnonzero(has_gap)]
    whole = np.flatnonzero(~has_gap)
    closure = find_closure(values, transform)
    count = repeats(rows * variables * (1 + side / 200) + 5 * side**2 + 500 * len(gappy), _BUDGET, 39, 499)

    def measure(drawn: Floats) -> tuple[Floats, Floats, float]:
        products = drawn.T @ drawn if wide else drawn @ drawn.T
        scaled = unscaled = np.linalg.eigvalsh(products)
        if sd is not None:
            weighted = drawn * sd[:, None] if wide else products * sd * sd[:, None]
            unscaled = np.linalg.eigvalsh(weighted.T @ weighted if wide else weighted)
        np.fill_diagonal(products, 0)
        return scaled, unscaled, float(np.abs(products).max())

    def draw(size: int, rng: np.random.Generator) -> list[tuple[Floats, Floats, float]]:
        drawn, measured = table.copy(), []
        for _ in range(size):
            if gappy:
                drawn[whole] = rng.permuted(drawn[whole], axis=1)
                for column, at in gappy:
                    drawn[column, at] = rng.permutation(drawn[column, at])
            else:
                rng.permuted(drawn, axis=1, out=drawn)
            measured.append(measure(closure.impose(drawn) if closure else drawn))
        return measured

    scaled, unscaled, pairs = zip(measure(table), *in_batches(draw, count, table.size, rng), strict=True)

    def falling(spectra: Sequence[Floats]) -> Floats:
        return np.array(spectra)[:, ::-1][:, : min(rows - 1, variables)].clip(0)

    # A gap counts as zero above, which shrinks a correlation by about the share of rows it takes away.
    shrinkage = np.sqrt(np.sort(seen.mean(axis=1))[:2].prod()) or 1
    return Shuffles(
        rows,
        float(seen.mean()),
        falling(scaled),
        None if sd is None else falling(unscaled),
        sd,
        None if wide else min(float(_upper(np.array(pairs[1:])) / shrinkage), 1),
        closure is not None,
    )


def judge(shuffles: Shuffles, axes: Axes) -> ParallelAnalysis:
    spectra = shuffles.scaled if axes.scaled else shuffles.unscaled
    assert spectra is not None
    variances, null = axes.variances[: spectra.shape[1]], spectra[1:]
    has_gaps = shuffles.observed_share < 1
    p_values = _p_values(spectra[0] if has_gaps else variances, null)
    above, low, high = p_values <= rules.NOISE_LEVEL, -_upper(-null), _upper(null)
    if has_gaps:
        # The observed values decide, but the band is drawn beside the filled table. The shrinkage from the
        # gaps is undone, and in a close call the limit is moved to the side that the test chose.
        own = _without_correlation(None if axes.scaled else shuffles.sd, len(axes.sd), len(variances))
        filled = _without_correlation(None if axes.scaled else axes.sd, len(axes.sd), len(variances))
        low, high = ((filled + (bound - own) / shuffles.observed_share).clip(0) for bound in (low, high))
        high = np.where(above, np.minimum(high, variances * 0.999), np.maximum(high, variances))
        low = np.minimum(low, high)
    count = _leading_run(above)
    if not axes.scaled and shuffles.scaled[:, 0].argmax() == 0:
        # A variable with large units is a component of its own, and must not hide the patterns behind it.
        alone = (axes.eigenvectors**2).max(axis=0)[: len(above)] >= rules.DOMINANT_WEIGHT
        reach = _leading_run(above[: len(alone)] | alone)
        count = max(count, int(np.flatnonzero(above[:reach]).max(initial=-1)) + 1)
    return ParallelAnalysis(shuffles.rows, len(null), low, high, p_values, count, shuffles.closed)


def _without_correlation(sd: Floats | None, variables: int, count: int) -> Floats:
    """The variances of `count` components when the variables share nothing."""
    variances = np.ones(variables) if sd is None else np.sort(sd**2)[::-1]
    return variances[:count] + float(variances[count:].sum()) / count


def _p_values(observed: Floats, null: Floats) -> Floats:
    reached: Floats = (1 + (null >= observed * (1 - 1e-10)).sum(axis=0)) / (len(null) + 1)
    return reached


def _upper(null: Floats) -> Floats:
    """The order statistic that a value must exceed to be significant."""
    limit: Floats = np.sort(null, axis=0)[-round(rules.NOISE_LEVEL * (len(null) + 1))]
    return limit


def _leading_run(passed: Mask) -> int:
    return int(np.cumprod(passed).sum())
