"""The Kaiser-Meyer-Olkin index and Bartlett's test of sphericity."""

from dataclasses import dataclass

import numpy as np
import scipy

from pcareport.stats.linalg import nonzero
from pcareport.stats.moments import Moments
from pcareport.support.arrays import Floats

_SINGULAR = 1e-10


@dataclass(frozen=True)
class Adequacy:
    rows: int
    kmo: float
    item_kmo: Floats
    chi_square: float
    degrees: int
    p_value: float


def measure_adequacy(complete: Moments | None, efficiency: float = 1) -> Adequacy | None:
    """On complete rows, since filled values would flatter both. None if the correlations are singular.

    `efficiency` is what a row is worth, where the weights are unequal.
    """
    if complete is None or (rows := complete.count * efficiency) <= len(complete.mean):
        return None
    correlation, variables = complete.correlation, len(complete.mean)
    try:
        pivots, inverse = np.diag(np.linalg.cholesky(correlation)), np.linalg.inv(correlation)
    except np.linalg.LinAlgError:
        return None
    if not 0 < np.trace(inverse) < 1 / _SINGULAR:
        return None
    partial = inverse / np.sqrt(np.outer(np.diag(inverse), np.diag(inverse)))
    pairs = ~np.eye(variables, dtype=bool)
    plain, beyond = (correlation**2 * pairs).sum(axis=1), (partial**2 * pairs).sum(axis=1)
    if not plain.any():
        return None
    chi_square = max(-(rows - 1 - (2 * variables + 5) / 6) * 2 * np.log(pivots).sum(), 0)
    degrees = variables * (variables - 1) // 2
    p_value = scipy.special.chdtrc(degrees, chi_square)
    kmo = float(plain.sum() / (plain + beyond).sum())
    return Adequacy(
        round(complete.count),
        kmo,
        plain / nonzero(plain + beyond),
        float(chi_square),
        degrees,
        float(p_value),
    )
