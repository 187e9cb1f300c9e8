"""Small linear-algebra steps that several diagnostics share."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from pcareport.support.arrays import Floats, Ints

_CELLS_IN_CACHE = 100_000
_ROUNDED_MEAN = 1e-9
_LANCZOS_SIDE, _LANCZOS_COUNT, _LANCZOS_RESTARTS = 400, 20, 100
_WITHIN_RANK = 1e-9


def row_blocks(values: Floats) -> Iterator[slice]:
    """Slices small enough that the temporaries of a block stay in the processor's cache."""
    rows, columns = values.shape
    step = max(_CELLS_IN_CACHE // columns, min(columns, 512))
    return (slice(start, start + step) for start in range(0, rows, step))


def nonzero(spread: Floats) -> Floats:
    """A divisor that leaves a constant variable at zero."""
    return np.where(spread > 0, spread, 1.0)


def standardised(values: Floats) -> Floats:
    """Columns with mean 0 and variance 1, and 0 in the gaps."""
    seen = ~np.isnan(values)
    mean = np.where(seen, values, 0).sum(axis=0) / np.maximum(seen.sum(axis=0), 1)
    centred = np.where(seen, values - mean, 0)
    spread = np.sqrt(np.einsum("ij,ij->j", centred, centred) / max(len(values) - 1, 1))
    # The rounding of a constant's mean would be blown up into a variable.
    tiny = np.flatnonzero(spread < _ROUNDED_MEAN * np.abs(mean))
    centred[:, tiny] *= np.fmin.reduce(values[:, tiny], initial=np.inf) < np.fmax.reduce(
        values[:, tiny], initial=-np.inf
    )
    return centred / nonzero(spread)


def cross_correlations(first: Floats, second: Floats, weights: Floats | None = None) -> Floats:
    """Of each column of `first` with each of `second`. Neither may have gaps, and a constant gets 0."""
    root = 1.0 if weights is None else np.sqrt(weights)[:, None]
    left, right = (unit_columns((one - np.average(one, 0, weights)) * root) for one in (first, second))
    return np.clip(left.T @ right, -1, 1)


@dataclass(frozen=True)
class Principal:
    """The first components of a table."""

    variances: Floats
    vectors: Floats
    products: Floats
    """The covariances, or for a wide table the products of its rows, which have the same eigenvalues."""
    eigenvectors: Floats
    """Of `products`."""

    @property
    def total(self) -> float:
        return float(np.trace(self.products))

    def rest(self, unit: float) -> Floats:
        """The sums of the other components' variances in that unit, of their squares and of their cubes."""
        others = (self.products - (self.eigenvectors * self.variances) @ self.eigenvectors.T) / unit
        square = others @ others.T
        return np.array([np.trace(others), np.trace(square), np.vdot(square, others)])


def principal(centred: Floats, count: int) -> Principal:
    rows, columns = centred.shape
    wide = columns > rows
    products = centred @ centred.T if wide else centred.T @ centred
    products /= rows - 1
    variances, vectors = _leading(products, count)
    return Principal(variances, np.linalg.qr(centred.T @ vectors)[0] if wide else vectors, products, vectors)


def _leading(products: Floats, count: int) -> tuple[Floats, Floats]:
    if len(products) >= _LANCZOS_SIDE and 0 < count <= _LANCZOS_COUNT and products.any():
        from scipy.sparse.linalg import ArpackError, eigsh  # Slow to import, and seldom needed.

        with suppress(ArpackError):
            start = np.random.default_rng(0).normal(size=len(products))
            variances, vectors = eigsh(products, count, which="LA", v0=start, maxiter=_LANCZOS_RESTARTS)
            # Past the table's rank, its axes would not repeat from run to run.
            if variances[0] > _WITHIN_RANK * variances[-1]:
                return variances[::-1], vectors[:, ::-1]
    variances, vectors = np.linalg.eigh(products)
    return variances[::-1][:count].clip(0), vectors[:, ::-1][:, :count]


def spectrum(table: Floats) -> Floats:
    """The squared singular values alone, falling, which cost half as much as with their axes."""
    products = table @ table.T if len(table) <= table.shape[1] else table.T @ table
    return np.linalg.eigvalsh(products)[::-1].clip(0)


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
    third: Floats = (z * z * z).mean(axis=0)
    return third


def f_test(explained: ArrayLike, used: ArrayLike, free: ArrayLike) -> Floats:
    """The p-value of a share of variance that `used` degrees of freedom explain, with `free` left over."""
    return np.asarray(special.betainc(np.divide(free, 2), np.divide(used, 2), 1 - np.clip(explained, 0, 1)))
