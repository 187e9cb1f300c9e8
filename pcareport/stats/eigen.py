"""The leading components of a table, which for a large one cost far less than all of them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from pcareport.support.arrays import Floats

LARGE_SIDE = 400
_LANCZOS_COUNT, _LANCZOS_RESTARTS = 20, 100
_WITHIN_RANK = 1e-9
_RESIDUAL_FOR_VALUES = 1e-4  # An eigenvalue's error is about the square of it.
SINGLE_PRECISION_RANGE = 1e-3
"""A variance above this share of the largest keeps four digits or more in single precision."""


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
        square = gram(others, rough=len(others) >= LARGE_SIDE)
        return np.array([np.trace(others), np.trace(square), np.vdot(square, others)])


def principal(centred: Floats, count: int) -> Principal:
    def found(rough: bool) -> Principal:
        products = gram(centred.T, rough) / (len(centred) - 1)
        variances, vectors = leading(products, count)
        return Principal(variances, axes_of(centred, vectors), products, vectors)

    if min(centred.shape) >= LARGE_SIDE and 0 < count <= _LANCZOS_COUNT:
        rough = found(rough=True)
        least = min(rough.variances[-1], rough.total - rough.variances.sum())
        if least > SINGLE_PRECISION_RANGE * rough.variances[0]:
            return rough
    return found(rough=False)


def axes_of(centred: Floats, eigenvectors: Floats) -> Floats:
    """From those of its `gram`."""
    is_wide = centred.shape[1] > len(centred)
    return np.linalg.qr(centred.T @ eigenvectors)[0] if is_wide else eigenvectors


def gram(table: Floats, rough: bool = False) -> Floats:
    """The products along its shorter side. `rough` takes half the time, in single precision."""
    table = table if len(table) <= table.shape[1] else table.T
    if not rough or table.dtype == np.float32:
        return (table @ table.T).astype(float, copy=False)
    unit = max(table.max(), -table.min()) or 1  # Single precision has little range.
    single = np.multiply(table, 1 / unit, out=np.empty_like(table, np.float32), casting="same_kind")
    return np.asarray(np.multiply(single @ single.T, unit**2, dtype=float))


def leading(products: Floats, count: int) -> tuple[Floats, Floats]:
    if found := _by_lanczos(products, count, tolerance=0):
        return found
    variances, vectors = np.linalg.eigh(products)
    return variances[::-1][:count].clip(0), vectors[:, ::-1][:, :count]


def spectrum(products: Floats, count: int | None = None) -> Floats:
    """The eigenvalues alone, falling: all of them, or at least `count`."""
    if count and (found := _by_lanczos(products, count, _RESIDUAL_FOR_VALUES)):
        return found[0]
    return np.linalg.eigvalsh(products)[::-1].clip(0)


def completed(spectra: Sequence[Floats]) -> Floats:
    """Of random tables alike. The first is whole, and lends its shape to those that stop short.

    The later eigenvalues are given the relative spread of the last leading one. Their own is smaller.
    """
    whole, count = spectra[0], min(map(len, spectra))
    known = np.array([own[:count] for own in spectra])
    return np.hstack([known, known[:, -1:] / (known[:, -1].mean() or 1) * whole[count:]])


def _by_lanczos(products: Floats, count: int, tolerance: float) -> tuple[Floats, Floats] | None:
    if len(products) >= LARGE_SIDE and 0 < count <= _LANCZOS_COUNT and products.any():
        from scipy.sparse.linalg import ArpackError, eigsh  # Slow to import, and seldom needed.

        with suppress(ArpackError):
            start = np.random.default_rng(0).normal(size=len(products))
            unit = np.trace(products)  # ARPACK takes any tiny value to have converged.
            variances, vectors = eigsh(
                products / unit, count, which="LA", v0=start, maxiter=_LANCZOS_RESTARTS, tol=tolerance
            )
            # Past the table's rank, its axes would not repeat from run to run.
            if variances[0] > _WITHIN_RANK * variances[-1]:
                return variances[::-1] * unit, vectors[:, ::-1]
    return None
