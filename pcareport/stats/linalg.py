"""Small linear-algebra steps that several diagnostics share."""

from collections.abc import Iterator

import numpy as np
import scipy
from numpy.typing import ArrayLike

from pcareport.support.arrays import Floats, Ints

_CELLS_IN_CACHE = 100_000
_ROUNDED_MEAN = 1e-9


def row_blocks(values: Floats, fewest: int = 32) -> Iterator[slice]:
    """Slices small enough that the temporaries of a block stay in the processor's cache."""
    rows, columns = values.shape
    step = max(_CELLS_IN_CACHE // columns, fewest)
    return (slice(start, start + step) for start in range(0, rows, step))


def nonzero(spread: Floats) -> Floats:
    """A divisor that leaves a constant variable at zero."""
    return np.where(spread > 0, spread, 1.0)


def standardised(values: Floats) -> Floats:
    """Columns with mean 0 and variance 1, and 0 in the gaps."""
    mean = values.sum(axis=0) / max(len(values), 1)
    if np.isnan(mean).any():
        seen = ~np.isnan(values)
        mean = np.where(seen, values, 0).sum(axis=0) / np.maximum(seen.sum(axis=0), 1)
        centred = np.where(seen, values - mean, 0)
    else:
        centred = values - mean
    spread = np.sqrt(np.einsum("ij,ij->j", centred, centred) / max(len(values) - 1, 1))
    # The rounding of a constant's mean would be blown up into a variable.
    tiny = np.flatnonzero(spread < _ROUNDED_MEAN * np.abs(mean))
    centred[:, tiny] *= np.fmin.reduce(values[:, tiny], initial=np.inf) < np.fmax.reduce(
        values[:, tiny], initial=-np.inf
    )
    centred /= nonzero(spread)
    return centred


def cross_correlations(first: Floats, second: Floats, weights: Floats | None = None) -> Floats:
    """Of each column of `first` with each of `second`. Neither may have gaps, and a constant gets 0."""
    root = 1.0 if weights is None else np.sqrt(weights)[:, None]
    left, right = (unit_columns((one - np.average(one, 0, weights)) * root) for one in (first, second))
    return np.clip(left.T @ right, -1, 1)


def match(similarity: Floats) -> tuple[Ints, Floats]:
    """For each row, the unused column that resembles it most, and the sign of the resemblance."""
    left = np.abs(similarity)
    partners = np.empty(len(left), dtype=np.intp)
    for _ in partners:
        row, column = divmod(int(left.argmax()), left.shape[1])
        partners[row] = column
        left[row, :] = left[:, column] = -1
    return partners, np.where(similarity[np.arange(len(partners)), partners] < 0, -1.0, 1.0)


def procrustes(moving: Floats, target: Floats) -> Floats:
    """`moving`, or each of a stack of them, turned to lie as close to `target` as it can."""
    left, _, right = np.linalg.svd(np.swapaxes(moving, -1, -2) @ target, full_matrices=False)
    turned: Floats = moving @ (left @ right)
    return turned


def unit_columns(matrix: Floats) -> Floats:
    return matrix / nonzero(np.linalg.norm(matrix, axis=0))


def skewness(values: Floats) -> Floats:
    z = standardised(values)
    return np.asarray(np.einsum("ij,ij,ij->j", z, z, z) / len(z))


def f_test(explained: ArrayLike, used: ArrayLike, free: ArrayLike) -> Floats:
    """The p-value of a share of variance that `used` degrees of freedom explain, with `free` left over."""
    return np.asarray(
        scipy.special.betainc(np.divide(free, 2), np.divide(used, 2), 1 - np.clip(explained, 0, 1))
    )
