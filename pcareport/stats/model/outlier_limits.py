"""How far a row lies from a robust fit: within the components' space, and off it."""

from dataclasses import dataclass, field

import numpy as np

from pcareport.support.arrays import Floats, Ints, Mask

_FAR_OUT = 4.0  # Robust standard deviations.


@dataclass(frozen=True)
class RobustScaler:
    """Robust units for each variable. A logarithm pulls in a long tail, so that skew is not flagged."""

    center: Floats
    spread: Floats
    bend: Floats
    """Positive for a long upper tail, negative for a long lower one, 0 to leave the variable alone."""
    weight: Floats

    def transform(self, values: Floats) -> Floats:
        z = values - self.center
        z *= 1 / self.spread
        if len(bent := np.flatnonzero(self.bend)):
            stretch = z[:, bent] * self.bend[bent]
            z[:, bent] = np.where(stretch > 0, np.log1p(np.abs(stretch)), stretch) / self.bend[bent]
        z *= self.weight
        return z


@dataclass(frozen=True)
class Subspace:
    mean: Floats
    variances: Floats
    vectors: Floats

    def distances(self, z: Floats) -> tuple[Floats, Floats]:
        """The score distance and the orthogonal distance of each row."""
        centred = z - self.mean
        squares = (centred @ self.vectors) ** 2
        outside = np.einsum("ij,ij->i", centred, centred) - squares.sum(axis=1)
        return np.sqrt(squares @ (1 / self.variances)), np.sqrt(np.maximum(outside, 0))


@dataclass(frozen=True)
class OutlierLimits:
    scaler: RobustScaler = field(metadata={"key": "yardstick"})
    subspace: Subspace
    score_limit: float
    orthogonal_limit: float

    def distances(self, values: Floats) -> tuple[Floats, Floats]:
        return self.subspace.distances(self.scaler.transform(values))

    def severity(self, score: Floats, orthogonal: Floats) -> Floats:
        """Distance as a multiple of its limit, whichever is larger."""
        severity: Floats = np.maximum(score / self.score_limit, orthogonal / self.orthogonal_limit)
        return severity

    def flags(self, values: Floats) -> Mask:
        flagged: Mask = self.severity(*self.distances(values)) > 1
        return flagged

    def blame(self, values: Floats) -> tuple[Floats, Mask, Ints]:
        """Each variable's share in each row's distance, positive where its value is too high.

        Also whether that means too high for the row's other values, and how many values are far out anyway.
        """
        space = self.subspace
        centred = self.scaler.transform(values) - space.mean
        scores = centred @ space.vectors
        residuals = centred - scores @ space.vectors.T
        within = centred * np.maximum(np.sign(centred) * ((scores / space.variances) @ space.vectors.T), 0)
        score, orthogonal = self.distances(values)
        off_the_space = orthogonal / self.orthogonal_limit > score / self.score_limit
        parts = np.where(off_the_space[:, None], residuals * np.abs(residuals), within)
        shares: Floats = parts / np.abs(parts).sum(axis=1, keepdims=True)
        return shares, off_the_space, (np.abs(centred / self.scaler.weight) > _FAR_OUT).sum(axis=1)
