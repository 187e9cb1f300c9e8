"""The noise test for polychoric correlations, which vary more by chance than Pearson's do.

Every table of the null has the real one's answers, gaps and weights, and its correlations are estimated anew.
"""

import numpy as np

from pcareport import rules
from pcareport.stats.correlation.polychoric import Polychoric
from pcareport.stats.diagnostics.dimension import Dimension
from pcareport.stats.diagnostics.parallel_analysis import p_values, upper_limit
from pcareport.stats.randomness import repeats
from pcareport.support.arrays import Floats

_BUDGET = 3e5
_FEWEST_DRAWS, _MOST_DRAWS = 39, 199
_FACTORING_ROUNDS = 30


def find_polychoric_dimension(
    estimator: Polychoric, values: Floats, weights: Floats | None, rng: np.random.Generator
) -> tuple[Dimension, float]:
    """Also the correlation that the strongest pair reaches by chance."""
    rows, variables = values.shape
    gaps, rising = np.isnan(values.T), np.sort(values.T, axis=1)

    def draw(loadings: Floats) -> Floats:
        """The observed answers, dealt out in the order of traits that share only these factors."""
        own = np.sqrt((1 - (loadings**2).sum(axis=1, keepdims=True)).clip(0))
        traits = loadings @ rng.normal(size=(loadings.shape[1], rows)) + own * rng.normal(size=gaps.shape)
        dealt = np.empty_like(rising)
        np.put_along_axis(dealt, np.where(gaps, np.inf, traits).argsort(axis=1), rising, axis=1)
        return estimator.matrix(estimator.tally(dealt.T, weights))

    matrix = estimator.matrix(estimator.tally(values, weights))
    count = repeats(estimator.answers.size**2 / 2, _BUDGET, _FEWEST_DRAWS, _MOST_DRAWS)
    shuffled = np.array([draw(np.zeros((variables, 0))) for _ in range(count)])
    tested, null = _spectra(matrix), _spectra(shuffled)
    low, high, p = -upper_limit(-null), upper_limit(null), p_values(tested, null)
    horn, beyond_chance = int(np.cumprod(p <= rules.NOISE_LEVEL).sum()), np.zeros(variables, bool)
    # What beats shuffled columns by the least effect would beat the milder null too.
    bar = np.maximum(high, rules.LEAST_EXCESS * np.median(null, axis=0))
    kept = min(horn, 1)
    while 0 < kept < variables - 1:
        if tested[kept] > bar[kept]:
            high[kept] = bar[kept]
        else:
            loadings, rest = _factors(matrix, kept), slice(kept, None)
            null = _spectra(np.array([draw(loadings) for _ in range(_FEWEST_DRAWS)]))[:, rest]
            low[rest], by_chance = -upper_limit(-null), upper_limit(null)
            high[rest] = np.maximum(by_chance, rules.LEAST_EXCESS * np.median(null, axis=0))
            p[rest], bar[rest] = p_values(tested[rest] - (high[rest] - by_chance), null), np.inf
            beyond_chance[kept] = tested[kept] > null[:, 0].max()
        if p[kept] > rules.NOISE_LEVEL:
            break
        kept += 1
    strongest = float(upper_limit(np.abs(np.triu(shuffled, 1)).max(axis=(1, 2))))
    return Dimension(rows, count, tested, low, high, p, beyond_chance, kept, horn, False), strongest


def _spectra(matrices: Floats) -> Floats:
    return np.asarray(np.linalg.eigvalsh(matrices)[..., ::-1].clip(0))


def _factors(matrix: Floats, count: int) -> Floats:
    """The loadings of principal axis factoring."""
    reduced = matrix.copy()
    for _ in range(_FACTORING_ROUNDS):
        sizes, vectors = np.linalg.eigh(reduced)
        loadings: Floats = vectors[:, -count:] * np.sqrt(sizes[-count:].clip(0))
        np.fill_diagonal(reduced, (loadings**2).sum(axis=1).clip(max=1))
    return loadings
