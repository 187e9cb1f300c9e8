"""The Kaiser-Meyer-Olkin index and Bartlett's test of sphericity."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from pcareport.stats.moments import Moments

_SINGULAR = 1e-10


@dataclass(frozen=True)
class Adequacy:
    rows: int
    kmo: float
    chi_square: float
    degrees: int
    p_value: float


def measure_adequacy(complete: Moments | None) -> Adequacy | None:
    """On complete rows, since filled values would flatter both. None if the correlations are singular."""
    if complete is None or complete.count <= len(complete.mean):
        return None
    correlation, variables = complete.correlation, len(complete.mean)
    values, vectors = np.linalg.eigh(correlation)
    if values[0] < _SINGULAR:
        return None
    inverse = (vectors / values) @ vectors.T
    partial = inverse / np.sqrt(np.outer(np.diag(inverse), np.diag(inverse)))
    pairs = ~np.eye(variables, dtype=bool)
    plain, beyond = (correlation[pairs] ** 2).sum(), (partial[pairs] ** 2).sum()
    if plain == 0:
        return None
    chi_square = max(-(complete.count - 1 - (2 * variables + 5) / 6) * np.log(values).sum(), 0)
    degrees = variables * (variables - 1) // 2
    p_value = special.chdtrc(degrees, chi_square)
    return Adequacy(
        complete.count, float(plain / (plain + beyond)), float(chi_square), degrees, float(p_value)
    )
