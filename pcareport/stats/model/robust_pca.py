"""Fits the outlier limits to the bulk of the rows, so that a cluster of outliers cannot hide itself.

The steps follow ROBPCA (Hubert, Rousseeuw and Vanden Branden 2005): start from the least outlying rows,
concentrate, then take back every row that fits.
"""

from dataclasses import dataclass, replace

import numpy as np
import scipy

from pcareport import rules
from pcareport.stats.eigen import LARGE_SIDE, Principal, gram, principal, spectrum
from pcareport.stats.linalg import nonzero, skewness, standardised
from pcareport.stats.model.encoding import Encoding
from pcareport.stats.model.outlier_limits import OutlierLimits, RobustScaler, Subspace
from pcareport.stats.model.tail import Tail, fit_tail
from pcareport.support.arrays import Floats, Ints, Mask

_DIRECTIONS = 250
_MOST_DIMENSIONS = 10
_MAD_TO_SD = 1.4826
_DECILE_Z = 1.2816
_STRONGEST_BEND = 2.0
_TAKE_BACK_LEVELS = (0.01, 0.002, 0.001)
_SMALL_SAMPLE_ROWS = 4  # Set by simulation, for 12 to 40 rows.
_COARSE_SHARE = 0.4
_FEWEST_ORDINARY = 3
_TAME, _WILD = 4.0, 8.0  # Robust standard deviations.


@dataclass(frozen=True)
class RobustFit:
    limits: OutlierLimits
    skewness: Floats
    """Of each variable, without the rows that are flagged."""
    tail: Tail


@dataclass(frozen=True)
class _Units:
    spread: Floats
    ridge: Floats
    """Added to each standardised variance."""


def fit_limits(
    values: Floats,
    gaps: Mask,
    groups: Ints | None,
    total_rows: int,
    encoding: Encoding,
    scaled: bool,
    rng: np.random.Generator,
) -> RobustFit:
    rows, variables = values.shape
    strata = _strata(groups, rows)
    level = rules.FALSE_OUTLIER_LEVEL / 2 / total_rows
    linear, coarse = _linear_scaler(values, scaled)
    # Levels stay 0 and 1, and get a spread of their own, so that a rare one makes no outlier by itself.
    is_level = encoding.is_level
    linear, coarse = replace(linear, spread=np.where(is_level, 1, linear.spread)), coarse | is_level
    is_yes_or_no = ((values == values.min(axis=0)) | (values == values.max(axis=0)) | gaps).all(axis=0)
    is_yes_or_no &= (
        np.minimum(*((values == end).sum(axis=0) for end in (values.min(axis=0), values.max(axis=0))))
        >= _FEWEST_ORDINARY
    )
    ridge = np.where(is_level | is_yes_or_no, rules.LEVEL_VARIANCE, rules.TIGHTEST_RELATION)
    dimensions = _dimensions(encoding.orthogonal(linear.transform(values) / linear.weight)[0])
    in_full = variables <= min(rows / rules.FULL_DISTANCE_ROWS, rules.FULL_DISTANCE_VARIABLES)

    def limits_by(scaler: RobustScaler) -> OutlierLimits:
        z = scaler.transform(values)
        core = _core(z, coarse, strata, dimensions, rng)
        tame = core & (np.abs(z / scaler.weight)[:, coarse] <= _WILD).all(axis=1)
        core = tame if tame.sum() > rows / 2 else core
        units = _Units(scaler.weight, ridge) if in_full else None
        return OutlierLimits(scaler, *_fit(z, core, dimensions, level, units))

    limits = limits_by(linear)
    severity = limits.severity(*limits.distances(values, gaps))
    flagged = severity > 1

    # A skewed variable is still skewed without its most extreme rows. One with outliers is not.
    skew = skewness(values[~flagged])
    skew[is_level] = 0
    error, typical = np.sqrt(6 / rows), np.median(skew)
    lopsided = np.abs(skew) > max(rules.BENDING_SKEW, 2 * error)
    if variables > 2 and abs(typical) > max(rules.BENDING_SKEW, error):
        # Few rows cannot prove it of each variable, but a table that leans one way throughout does.
        lopsided |= skew * typical > 0
    if lopsided.any():
        bent = limits_by(_bent(linear, values, np.sign(skew) * lopsided))
        once_bent = bent.severity(*bent.distances(values, gaps))
        still_flagged = once_bent > 1
        if still_flagged.sum() <= flagged.sum():
            return RobustFit(bent, skewness(values[~still_flagged]), fit_tail(once_bent))
    return RobustFit(limits, skew, fit_tail(severity))


def _dimensions(z: Floats) -> int:
    """Those above the Marchenko-Pastur edge of noise. Minor ones would let a few outliers in as a pattern."""
    rows, variables = z.shape
    products = gram(standardised(z.clip(-_TAME, _TAME)), rough=min(z.shape) >= LARGE_SIDE)
    variances = spectrum(products, _MOST_DIMENSIONS) / (rows - 1)
    large = int((variances > (1 + np.sqrt(variables / rows)) ** 2).sum())
    return min(max(large, 2), _MOST_DIMENSIONS, variables - 1, rows // 4)


def _strata(groups: Ints | None, rows: int) -> list[Ints]:
    """Each sizeable group takes part in the fit: being in a distinct group does not make a row an outlier."""
    if groups is None:
        return [np.arange(rows)]
    sizes = np.bincount(groups + 1)[groups + 1]
    codes = np.where(sizes >= max(rules.FEWEST_ROWS_FOR_ELLIPSE, rows / 50), groups, -1)
    return [np.flatnonzero(codes == code) for code in np.unique(codes)]


def _linear_scaler(values: Floats, scaled: bool) -> tuple[RobustScaler, Mask]:
    """Also says which variables are coarse: mostly one value, as a yes/no column or a sparse count is."""
    center = np.median(values, axis=0)
    deviations = np.abs(values - center)
    typical = _MAD_TO_SD * np.median(deviations, axis=0)
    spread = np.sqrt((np.minimum(deviations, 4 * typical) ** 2).mean(axis=0))
    at_an_end = np.maximum(
        (values == values.min(axis=0)).mean(axis=0), (values == values.max(axis=0)).mean(axis=0)
    )
    coarse = (typical == 0) | (at_an_end >= _COARSE_SHARE)
    for column in np.flatnonzero(typical == 0):
        # Its other values are ordinary too, unless there are hardly any.
        others = deviations[deviations[:, column] > 0, column]
        if len(others) < _FEWEST_ORDINARY:
            spread[column] = values[:, column].std()
        else:
            spread[column] = np.quantile(others, 0.75, method="lower")
    spread = nonzero(spread)
    return RobustScaler(
        center, spread, np.zeros_like(center), np.ones_like(center) if scaled else spread
    ), coarse


def _bent(linear: RobustScaler, values: Floats, side: Floats) -> RobustScaler:
    """Matches a shifted lognormal to the median and the outer deciles (Tukey's g distribution)."""
    low, high = np.abs(np.quantile(values, [0.1, 0.9], axis=0) - linear.center)
    long, short = np.where(side > 0, high, low), np.where(side > 0, low, high)
    usable = (side != 0) & (long > short)
    ratio = np.where(usable, long / np.maximum(short, nonzero(long) * 1e-3), 2)
    # Without a short side, as in counts with many zeros, the ratio says nothing about the tail.
    bend = np.minimum(np.log(ratio) / _DECILE_Z, np.where(short > 0, _STRONGEST_BEND, 1))
    spread = np.where(usable, long * bend / np.expm1(bend * _DECILE_Z), linear.spread)
    return replace(linear, spread=spread, bend=np.where(usable, bend * side, 0))


def _fit(
    z: Floats, core: Mask, dimensions: int, level: float, units: _Units | None
) -> tuple[Subspace, float, float]:
    fit = _Fit.to(z, core, dimensions, units)
    for take_back in _TAKE_BACK_LEVELS:
        score_limit, orthogonal_limit = fit.limits(take_back)
        inside = core | ((fit.score <= score_limit) & (fit.orthogonal <= orthogonal_limit))
        if not np.array_equal(inside, fit.inside):
            fit = _Fit.to(z, inside, dimensions, units)
    return fit.subspace, *fit.limits(level)


def _core(z: Floats, coarse: Mask, strata: list[Ints], dimensions: int, rng: np.random.Generator) -> Mask:
    """The rows to trust at first.

    Trimming on a variable that is mostly one value would keep that value alone and make every other an
    outlier, so such a variable only rules out its wild values.
    """
    graded = z[:, ~coarse] if coarse.any() else z
    inside = np.ones(len(z), dtype=bool)
    if graded.shape[1] > 1:
        dimensions = min(dimensions, graded.shape[1] - 1)
        inside = _least(_outlyingness(graded, rng), strata)
        for _ in range(2):
            fit = _Fit.to(graded, inside, dimensions)
            residual = fit.principal.total - fit.principal.variances.sum()
            per_dimension = max(residual / (graded.shape[1] - dimensions), fit.floor**2)
            inside = _least(fit.score**2 + fit.orthogonal**2 / per_dimension, strata)
    return inside


def _outlyingness(z: Floats, rng: np.random.Generator) -> Floats:
    """Stahel and Donoho's: the furthest a row stands out along lines through pairs of rows."""
    first, second = rng.integers(len(z), size=(2, _DIRECTIONS))
    along = (z[first] - z[second]) @ z.T
    judges = slice(500)  # The rows are in random order.
    along = np.abs(along - np.median(along[:, judges], axis=1, keepdims=True))
    spread = np.median(along[:, judges], axis=1, keepdims=True)
    along *= np.where(spread > 0, 1 / nonzero(spread), 0)
    # Among many variables, every row is extreme on a line drawn through itself.
    along[np.arange(_DIRECTIONS), first] = along[np.arange(_DIRECTIONS), second] = 0
    furthest: Floats = along.max(axis=0)
    return furthest


def _least(distance: Floats, strata: list[Ints]) -> Mask:
    chosen = np.zeros(len(distance), dtype=bool)
    for rows in strata:
        chosen[
            rows[np.argsort(distance[rows], kind="stable")[: round(rules.CLEAN_SHARE * len(rows) - 0.01)]]
        ] = True
    return chosen


def _whitening(centred: Floats, vectors: Floats, units: _Units) -> Floats:
    """Gives the Mahalanobis distance from the space of `vectors`. Found in standard units, for accuracy."""
    divisor = units.spread * np.sqrt(units.ridge)
    found = principal(centred / divisor, len(divisor))
    root = found.vectors / np.sqrt(found.variances + 1) / divisor[:, None]
    across = np.linalg.qr(root.T @ vectors, mode="complete")[0][:, vectors.shape[1] :]
    whitening: Floats = root @ across
    return whitening


@dataclass(frozen=True)
class _Fit:
    subspace: Subspace
    inside: Mask
    principal: Principal
    score: Floats
    orthogonal: Floats
    floor: float
    """Distances below this are rounding."""
    degrees: int
    """Of the distance off the space, where it is Mahalanobis's."""

    @classmethod
    def to(cls, z: Floats, inside: Mask, dimensions: int, units: _Units | None = None) -> "_Fit":
        """With the variables' `units`, the distance off the space is Mahalanobis's."""
        count = int(inside.sum())
        centred = z[inside]
        centred -= (mean := centred.mean(axis=0))
        found = principal(centred, dimensions)
        floor = 1e-6 * float(np.sqrt(found.total) or 1)
        whitening = None if units is None else _whitening(centred, found.vectors, units)
        subspace = Subspace(mean, np.maximum(found.variances, floor**2), found.vectors, whitening)
        score, orthogonal = subspace.distances(z)
        # A fit leans towards its own rows. Judge them as if each had been left out, like any other row.
        fitted = score**2 if units is None else score**2 + orthogonal**2
        leverage = np.minimum(1 / count + fitted / (count - 1), 0.5)
        orthogonal = np.where(
            inside, orthogonal / (1 - leverage) ** (1 if units is None else 0.5), orthogonal
        )
        degrees = z.shape[1] - dimensions
        if units is not None and np.ptp(units.ridge):  # A level counts for less than a whole dimension.
            degrees = min(int(np.ceil((orthogonal[inside] ** 2).mean())) + 1, degrees)
        return cls(subspace, inside, found, score, orthogonal, floor, degrees)

    def limits(self, level: float) -> tuple[float, float]:
        """The distances that a clean row exceeds with probability `level` each."""
        count, dimensions = int(self.inside.sum()), len(self.subspace.variances)
        # Of few rows, the tightest three quarters are far tighter than the population.
        allowance = 1 + _SMALL_SAMPLE_ROWS / len(self.inside)

        def hotelling(size: int) -> float:
            free = count - size
            return float(
                np.sqrt(scipy.special.fdtri(size, free, 1 - level) * size * (count**2 - 1) / (count * free))
            )

        # Wilson and Hilferty's cube root makes the squared distance nearly normal.
        roots = self.orthogonal[self.inside] ** (2 / 3)
        by_spread = (roots.mean() - roots.std(ddof=1) * scipy.special.stdtrit(count - 1, level)) ** 1.5
        if self.subspace.whitening is not None:
            # Hotelling's limit allows for the estimated spreads, so its own allowance fades faster.
            off = max(float(by_spread), hotelling(self.degrees))
            return allowance * hotelling(dimensions), off * (1 + (2 * (allowance - 1)) ** 2)
        # Its far tail is too light when a few left-out components dominate. Pearson's three moments are not.
        first, second, third = self.principal.rest(self.floor**2)
        by_moments = 0.0
        if first > 1:
            degrees = second**3 / third**2
            excess = (scipy.special.chdtri(degrees, level) - degrees) * np.sqrt(second / degrees)
            by_moments = self.floor * np.sqrt(first + excess)
        return allowance * hotelling(dimensions), allowance * float(max(by_spread, by_moments, self.floor))
