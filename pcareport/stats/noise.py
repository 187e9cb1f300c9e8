"""Permutation parallel analysis: how large components get when each column is shuffled on its own."""

from dataclasses import dataclass, replace

import numpy as np

from pcareport import rules
from pcareport.arrays import Floats, Ints, Mask
from pcareport.stats.axes import Axes
from pcareport.stats.linalg import standardised
from pcareport.stats.randomness import repeats

_BUDGET = 3e7


@dataclass(frozen=True)
class Shuffles:
    """Component variances, one row per shuffle. Row 0 is the table as it is."""

    rows: int
    has_gaps: bool
    scaled: Floats
    unscaled: Floats | None
    strongest_pair: float | None
    """The correlation that the strongest pair of variables reaches by chance. None for a wide table."""

    @property
    def rank(self) -> int:
        """How many components of the standardised table stand above the noise."""
        return _leading_run(_p_values(self.scaled[0], self.scaled[1:]) <= rules.NOISE_LEVEL)


@dataclass(frozen=True)
class NoiseTest:
    rows: int
    shuffles: int
    low: Floats
    high: Floats
    """The band of variance that shuffled data gives each component."""
    p_values: Floats
    count: int
    """Components that carry structure."""

    @property
    def above(self) -> Mask:
        return self.p_values <= rules.NOISE_LEVEL

    def reordered(self, ranks: Ints) -> "NoiseTest":
        at = ranks[: len(self.high)]
        return replace(self, low=self.low[at], high=self.high[at], p_values=self.p_values[at])


def shuffle(values: Floats, sd: Floats | None, rng: np.random.Generator) -> Shuffles:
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
    count = repeats(rows * variables * (1 + side / 200) + 5 * side**2 + 500 * len(gappy), _BUDGET, 39, 499)

    scaled, unscaled, pairs = [], [], []
    for _ in range(count + 1):
        products = table.T @ table if wide else table @ table.T
        scaled.append(np.linalg.eigvalsh(products))
        if sd is not None:
            weighted = table * sd[:, None] if wide else products * sd * sd[:, None]
            unscaled.append(np.linalg.eigvalsh(weighted.T @ weighted if wide else weighted))
        if not wide:
            np.fill_diagonal(products, 0)
            pairs.append(np.abs(products).max())
        if gappy:
            table[whole] = rng.permuted(table[whole], axis=1)
            for column, at in gappy:
                table[column, at] = rng.permutation(table[column, at])
        else:
            rng.permuted(table, axis=1, out=table)

    def falling(spectra: list[Floats]) -> Floats:
        return np.array(spectra)[:, ::-1][:, : min(rows - 1, variables)].clip(0)

    # A gap counts as zero above, which shrinks a correlation by about the share of rows it takes away.
    strongest = (
        None if wide else float(_upper(np.array(pairs[1:])) / np.sort(seen.mean(axis=1))[:2].prod() ** 0.5)
    )
    return Shuffles(rows, bool(gappy), falling(scaled), None if sd is None else falling(unscaled), strongest)


def judge(shuffles: Shuffles, axes: Axes) -> NoiseTest:
    spectra = shuffles.scaled if axes.scaled else shuffles.unscaled
    assert spectra is not None
    variances, null = axes.variances[: spectra.shape[1]], spectra[1:]
    if shuffles.has_gaps:
        # The test is made on the observed values. Its margin is carried over to the filled table's variances.
        null = null * np.divide(variances, spectra[0], out=np.ones_like(variances), where=spectra[0] > 0)
    p_values = _p_values(variances, null)
    above = p_values <= rules.NOISE_LEVEL
    count = _leading_run(above)
    if not axes.scaled and shuffles.scaled[:, 0].argmax() == 0:
        # A variable with large units is a component of its own, and must not hide the patterns behind it.
        alone = (axes.eigenvectors**2).max(axis=0)[: len(above)] >= rules.DOMINANT_WEIGHT
        reach = _leading_run(above[: len(alone)] | alone)
        count = max(count, int(np.flatnonzero(above[:reach]).max(initial=-1)) + 1)
    return NoiseTest(shuffles.rows, len(null), -_upper(-null), _upper(null), p_values, count)


def _p_values(observed: Floats, null: Floats) -> Floats:
    reached: Floats = (1 + (null >= observed * (1 - 1e-10)).sum(axis=0)) / (len(null) + 1)
    return reached


def _upper(null: Floats) -> Floats:
    """The order statistic that a value must exceed to be significant."""
    limit: Floats = np.sort(null, axis=0)[-round(rules.NOISE_LEVEL * (len(null) + 1))]
    return limit


def _leading_run(passed: Mask) -> int:
    return int(np.cumprod(passed).sum())
