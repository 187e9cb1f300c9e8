"""A check on prewhitening: the filters of short series all err alike, and many variables add that up."""

import numpy as np

from pcareport.stats.diagnostics.time.series import Cycle, Series
from pcareport.stats.diagnostics.time.whitening import whiten
from pcareport.stats.eigen import principal
from pcareport.stats.linalg import standardised
from pcareport.support.arrays import Floats

_DRAWS = 39
_MOST_ROWS = 200
_MOST_SEASONAL_ROWS = 500  # A season costs each variable the same dozen degrees of freedom.
_ROWS_PER_VARIABLE = 10


def surrogate_p_value(
    series: Series, values: Floats, white: Floats, cycles: list[Cycle], rng: np.random.Generator
) -> float:
    """Of PC1 of `white`, against unrelated random walks, which the filters fit worst. 0 where needless."""
    most = _MOST_SEASONAL_ROWS if cycles else min(_MOST_ROWS, _ROWS_PER_VARIABLE * values.shape[1])
    if not 2 < len(white) <= most:
        return 0.0
    waits = np.diff(series.times, prepend=np.inf)
    steps = np.sqrt(np.where(waits > 0, waits / series.step, 1))[:, None]

    def draw() -> Floats:
        drawn = (steps * rng.standard_normal(values.shape)).cumsum(axis=0)
        return whiten(series, np.where(np.isnan(values), np.nan, drawn), cycles, alike=False)[1]

    observed = _largest(white)
    return (1 + sum(_largest(draw()) >= observed for _ in range(_DRAWS))) / (1 + _DRAWS)


def _largest(white: Floats) -> float:
    """Relative to what noise gives, since the filters leave different numbers of rows."""
    rows, variables = white.shape
    return float(principal(standardised(white), 1).variances[0] / (1 + np.sqrt(variables / rows)) ** 2)
