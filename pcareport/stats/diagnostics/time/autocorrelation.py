"""How far a row resembles those before it, and how many independent rows that leaves."""

import numpy as np
import scipy

from pcareport import rules
from pcareport.stats.diagnostics.time.series import Series
from pcareport.stats.linalg import f_test, nonzero, standardised
from pcareport.support.arrays import Floats, Mask

_LAGS = 40
_MOST_PAIRED = 60
_FARTHEST = 4.0  # Standard deviations. Two neighbouring outliers must not make a series.


def autocorrelation(series: Series, values: Floats, lag: int, tests: int) -> tuple[Floats, Mask]:
    """Each variable's correlation with its unit's value `lag` rows earlier, and whether that counts."""
    later = np.flatnonzero(series.places >= lag)
    now, before = values[later], values[later - lag]
    gaps = np.isnan(now + before)
    now, before = (standardised(np.where(gaps, np.nan, one)) for one in (now, before))
    pairs = (~gaps).sum(axis=0)
    # Lone high values, as in rare counts, meet by chance far more often than a normal limit allows.
    products = now.clip(-_FARTHEST, _FARTHEST) * before.clip(-_FARTHEST, _FARTHEST)
    limit = -scipy.special.ndtri(rules.SERIAL_LEVEL / tests / 2)
    is_spread = np.abs(products.sum(axis=0)) > 2 * np.sqrt((products**2).sum(axis=0))
    r = (np.einsum("ij,ij->j", now, before) / max(len(later) - 1, 1)).clip(-1, 1)
    is_real = np.abs(np.arctanh(r * (1 - 1e-12))) * np.sqrt((pairs - 3).clip(0)) > limit
    return r, is_real & is_spread & (np.abs(r) >= rules.SIZEABLE_AUTOCORRELATION)


def effective_rows(series: Series, values: Floats) -> Floats:
    """For the correlation of each pair of the most persistent variables, after Bartlett (1935)."""
    z = standardised(values)
    z = z[:, np.argsort(-np.abs(np.einsum("ij,ij->j", z[1:], z[:-1])), kind="stable")[:_MOST_PAIRED]]
    longest = max(min(int(series.sizes.max()) - 1, len(series) // 2), 1)
    lags = np.unique(np.geomspace(1, longest, _LAGS).round().astype(int))
    inflation = np.ones((z.shape[1], z.shape[1]))
    for lag, width in zip(lags, np.diff(lags, prepend=0), strict=True):
        later = np.flatnonzero(series.places >= lag)
        r = np.einsum("ij,ij->j", z[later], z[later - lag]) / max(len(later), 1)
        inflation += 2 * width * len(later) / len(z) * np.outer(r, r)
    pairs = inflation[np.triu_indices(len(inflation), k=1)]
    return np.asarray((len(z) / nonzero(pairs)).clip(3, len(z)))


def pair_by_chance(rows: Floats, variables: int) -> float:
    """The correlation that the strongest pair reaches in unrelated series with these effective rows."""
    limits = np.linspace(0, 1, 201)
    each = f_test(limits**2, 1, rows[:, None] - 2).mean(axis=0)
    return float(limits[np.argmax(each * variables * (variables - 1) / 2 <= rules.TEST_LEVEL)])
