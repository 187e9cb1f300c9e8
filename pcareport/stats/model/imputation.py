"""Gaps filled from the components that stand above the noise.

This is regularised iterative PCA (Josse and Husson 2012) in its probabilistic form: a gap gets its expected
value given the rest of its row. With no such component, that is the variable's mean.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from pcareport.read.margins import Margins
from pcareport.stats.eigen import principal
from pcareport.stats.linalg import nonzero
from pcareport.stats.model.encoding import Encoding
from pcareport.support.arrays import Floats

_HIGHEST_RANK = 20
_MOST_ROUNDS = 30
_SETTLED = 2e-3  # Standard deviations.
_LEAST_NOISE = 1e-4
_REACH = 3.0  # Standard deviations. Further out, a straight line through the other rows predicts nonsense.
_WILD = 2.0  # Times the range of the middle 90%, beyond it.
_FEWEST_TO_JUDGE = 10


@dataclass(frozen=True)
class Imputer:
    center: Floats
    scale: Floats
    loadings: Floats
    """Variables by components, for the standardised variables."""
    noise: float
    low: Floats
    high: Floats
    """The observed range, which no filled value leaves."""
    encoding: Encoding = field(metadata={"derived": True})

    @property
    def rank(self) -> int:
        return int(self.loadings.shape[1])

    @property
    def uncertainty(self) -> Floats:
        """The standard deviation of a true value around the one filled in, in each variable's units."""
        whole = self.encoding.variances(self.center)
        unexplained = np.clip(whole - (self.loadings**2).sum(axis=1), whole * self.noise / 2, 1)
        spread: Floats = self.scale * np.sqrt(unexplained)
        return spread

    def with_rounded_range(self) -> "Imputer":
        """The ends of the range are single rows' values, which an anonymous model must not hold."""
        step = 10.0 ** np.ceil(np.log10(nonzero(self.scale)))
        step = np.where(self.encoding.is_level, 1, step)
        return replace(self, low=np.floor(self.low / step) * step, high=np.ceil(self.high / step) * step)

    def lost_squares(self, gaps: Floats) -> Floats:
        """The variation that filling so many gaps removes. Left out, it would inflate every correlation."""
        return gaps * self.uncertainty**2

    def fill(self, values: Floats) -> Floats:
        """Each row is filled from its own values alone."""
        gaps = np.isnan(values)
        gappy = np.flatnonzero(gaps.any(axis=1))
        if not len(gappy):
            return values
        seen, rank = ~gaps[gappy], self.rank
        z = _within_reach(
            np.where(seen, (values[gappy] - self.center) / nonzero(self.scale), 0), self.encoding
        )
        products = (self.loadings[:, :, None] * self.loadings[:, None, :]).reshape(len(self.center), rank**2)
        precision = (seen @ products).reshape(len(z), rank, rank) + self.noise * np.eye(rank)
        factors = np.linalg.solve(precision, (z @ self.loadings)[:, :, None])[:, :, 0]
        filled = values.copy()
        expected = (self.center + self.scale * (factors @ self.loadings.T)).clip(self.low, self.high)
        for block in self.encoding.blocks:  # A gap in a category gets the chance of each level.
            expected[:, block] /= nonzero(expected[:, block].sum(axis=1, keepdims=True))
        filled[gappy] = np.where(seen, values[gappy], expected)
        return filled


def _within_reach(z: Floats, encoding: Encoding) -> Floats:
    """A rare level is far from its mean, and no wild value."""
    reach = np.where(encoding.is_level, np.inf, _REACH)
    return z.clip(-reach, reach)


def fit_imputer(
    values: Floats, margins: Margins, rank: int, encoding: Encoding, weights: Floats | None = None
) -> Imputer:
    """Fitted to complete tables too, so that a saved model can fill the gaps of new rows."""
    dimensions = encoding.dimensions
    rank = min(rank, _HIGHEST_RANK, dimensions - 1)
    values, mean, sd = _tamed(values, margins)
    sd = encoding.spread(mean, sd)
    scale = nonzero(sd)
    low, high = np.minimum(margins.low, mean), np.maximum(margins.high, mean)
    imputer = Imputer(mean, sd, np.zeros((len(mean), 0)), 1.0, low, high, encoding)
    if rank == 0:
        return imputer
    gaps = np.isnan(values)
    filled, roots = imputer.fill(values), 1 if weights is None else np.sqrt(weights / weights.mean())[:, None]
    for _ in range(_MOST_ROUNDS):
        center = np.average(filled, axis=0, weights=weights)
        found = principal(_within_reach((filled - center) / scale, encoding) * roots, rank)
        # Filled cells leave no residual, so the noise is spread over the observed ones.
        noise = max(
            (found.total - found.variances.sum()) / (dimensions - rank) / (1 - gaps.mean()), _LEAST_NOISE
        )
        loadings = found.vectors * np.sqrt(np.maximum(found.variances - noise, 0))
        imputer = Imputer(center, sd, loadings, float(noise), low, high, encoding)
        before, filled = filled, imputer.fill(values)
        if not gaps.any() or np.sqrt(np.mean(((filled - before) / scale)[gaps] ** 2)) < _SETTLED:
            break
    return imputer


def _tamed(values: Floats, margins: Margins) -> tuple[Floats, Floats, Floats]:
    """Wild values pulled in, or one typing error would spread into every gap of its column."""
    ordered, last = np.sort(values, axis=0), np.maximum((~np.isnan(values)).sum(axis=0) - 1, 0)
    inset, columns = np.ceil(last / 20).astype(int), np.arange(values.shape[1])
    low, high = ordered[inset, columns], ordered[last - inset, columns]
    reach = _WILD * (high - low)
    wild = (
        (reach > 0)
        & (last >= _FEWEST_TO_JUDGE)
        & ((margins.low < low - reach) | (margins.high > high + reach))
    )
    if not wild.any():
        return values, margins.mean, margins.sd
    tamed = np.where(wild, np.clip(values, low - reach, high + reach), values)
    own = Margins.of(tamed)
    return tamed, np.where(wild, own.mean, margins.mean), np.where(wild, own.sd, margins.sd)
