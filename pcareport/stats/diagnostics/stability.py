"""Bootstrap intervals for the components, and which components are too close in size to tell apart."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from pcareport import rules
from pcareport.stats.correlation.estimate import Estimate
from pcareport.stats.linalg import match, nonzero, procrustes
from pcareport.stats.model.axes import Axes
from pcareport.stats.model.rotation import towards
from pcareport.stats.randomness import repeats
from pcareport.stats.threads import in_batches
from pcareport.support.arrays import Floats, Ints, Mask

_BUDGET = 5e7
_MOST_VARIABLES_DIRECT = 80
_SPARE_AXES = 2
_MOST_ESTIMATED = 200
_TAILS = [(1 - rules.CONFIDENCE) / 2, (1 + rules.CONFIDENCE) / 2]


@dataclass(frozen=True)
class Stability:
    rows: int
    resamples: int
    proportion_intervals: Floats
    correlation_intervals: Floats
    """Variables by components by (low, high), up to the last component that is retained or read."""
    tied_with_next: Mask
    """Whether each component is near-equal to the next smaller one."""
    ties: list[list[int]]
    """The runs of near-equal retained components."""
    rotation_intervals: Floats | None
    first_coefficients: Floats
    """Of the standardised terms in PC1's score, for each resample."""


@dataclass(frozen=True)
class Resampling:
    """The rows to resample, and what is needed to make them speak for the whole table."""

    filled: Floats
    gaps: Mask
    uncertainty: Floats
    total_rows: int
    correlation: Floats | None
    """Of all rows. Needed when `filled` is only a sample."""
    draw: Callable[[np.random.Generator], Ints] | None = None
    """The rows of one resample, where they cannot be drawn one by one."""
    weights: Floats | None = None
    estimate: Estimate | None = None
    """With it, `filled` has its gaps, and each resample's correlations are estimated as the table's were."""


@dataclass(frozen=True)
class _Covariance:
    """One resample's covariances of the standardised variables. A wide table's matrix is never formed."""

    variances: Floats
    times: Callable[[Floats], Floats]


def bootstrap(
    data: Resampling,
    axes: Axes,
    retained: int,
    covered: int,
    solution: Axes,
    rng: np.random.Generator,
) -> Stability:
    count = min(max(retained, covered), axes.count)
    tracked = min(count + _SPARE_AXES, axes.count)
    vectors, ranks = axes.eigenvectors[:, :tracked], axes.ranks[:count]
    rows, variables = data.filled.shape
    resamples = (
        repeats(rows * variables + 40 * min(variables, _MOST_VARIABLES_DIRECT) ** 2, _BUDGET, 99, 399) + 1
    )

    resamples = min(resamples, _MOST_ESTIMATED) if data.estimate else resamples
    resample = _estimating(data, data.estimate) if data.estimate else _resampler(data, axes)
    fitted_weights = axes.sd / axes.scale

    def measure(covariance: _Covariance) -> tuple[Floats, ...]:
        sd = np.sqrt(np.maximum(covariance.variances, 0))
        weights = fitted_weights / nonzero(sd) if axes.scaled else fitted_weights
        basis, image = _subspace(covariance, weights[:, None], vectors)
        small = basis.T @ image
        variances, turn = np.linalg.eigh(small)
        variances, turn = np.maximum(variances[::-1][:tracked], 0), turn[:, ::-1][:, :tracked]
        fitted = basis.T @ vectors
        partners, signs = match(fitted[:, :count].T @ turn)
        spreads = nonzero(weights * sd)[:, None] * nonzero(np.sqrt(variances[partners]))
        return (
            variances[ranks] / (((weights * sd) ** 2).sum() or 1),
            np.clip(image @ turn[:, partners] * signs / spreads, -1, 1).astype(np.float32),
            fitted.T @ small @ fitted,
            weights * (basis @ turn[:, partners[0]]) * signs[0],
        )

    def draw(size: int, rng: np.random.Generator) -> list[tuple[Floats, ...]]:
        return [measure(resample(rng)) for _ in range(size)]

    draws = in_batches(draw, resamples, data.filled.size, rng)
    shares, correlations, on_fitted_axes, coefficients = map(np.array, zip(*draws, strict=True))

    # A resample lacks the information that the gaps took away.
    widening = 1 / np.sqrt(np.maximum(1 - data.gaps.mean(axis=0), 0.05))
    tied = _ties(axes, on_fitted_axes, count, float(widening.mean()))
    rotation_intervals = None
    if solution is not axes:
        turn = towards if solution.oblique else procrustes
        turned = turn(correlations[:, :, :retained], solution.loadings)
        rotation_intervals = _intervals(turned, solution.loadings, widening)
    return Stability(
        rows,
        resamples,
        _share_intervals(shares, axes.proportion[:count], float(widening.mean())),
        _intervals(correlations, axes.correlations[:, :count], widening),
        tied,
        _runs(axes, tied, retained),
        rotation_intervals,
        coefficients,
    )


def _estimating(data: Resampling, estimate: Estimate) -> Callable[[np.random.Generator], _Covariance]:
    rows, weights = len(data.filled), data.weights
    shrink = np.sqrt(rows / data.total_rows)
    offset = estimate.matrix - shrink * estimate.of(data.filled, weights)

    def resample(rng: np.random.Generator) -> _Covariance:
        chosen = rng.integers(rows, size=rows)
        matrix = offset + shrink * estimate.of(
            data.filled[chosen], None if weights is None else weights[chosen]
        )
        return _Covariance(np.diag(matrix), matrix.__matmul__)

    return resample


def _resampler(data: Resampling, axes: Axes) -> Callable[[np.random.Generator], _Covariance]:
    z = (data.filled - axes.center) / nonzero(axes.sd)
    rows, variables = z.shape
    doubt = data.uncertainty / nonzero(axes.sd)
    gap_rows, gap_columns = np.nonzero(data.gaps)
    # A sample varies more than the whole table, so its departures are shrunk and added to the whole.
    shrink, offset = np.sqrt(rows / data.total_rows), None
    if rows < data.total_rows:
        assert data.correlation is not None
        scatter = np.diag(data.gaps.mean(axis=0) * doubt**2)
        offset = data.correlation - shrink * (np.cov(z, rowvar=False, aweights=data.weights) + scatter)

    if axes.scaled and variables > _MOST_VARIABLES_DIRECT:  # Products with it are bound by memory.
        z = z.astype(np.float32)

    def resample(rng: np.random.Generator) -> _Covariance:
        chosen = np.asarray(data.draw(rng) if data.draw else rng.integers(rows, size=rows))
        counts = np.bincount(chosen, minlength=rows)
        drawn = np.flatnonzero(counts)
        root = z[drawn]
        # Filled values lie exactly on the pattern. Real ones would scatter around it.
        hit = counts[gap_rows] > 0
        columns = gap_columns[hit]
        root[np.searchsorted(drawn, gap_rows[hit]), columns] += doubt[columns] * rng.standard_normal(
            len(columns)
        )
        shares = counts[drawn] if data.weights is None else counts[drawn] * data.weights[drawn]
        shares = shares / shares.sum()
        root -= shares.astype(root.dtype) @ root
        root *= np.sqrt(shares * shrink * len(chosen) / (len(chosen) - 1), dtype=root.dtype)[:, None]
        if variables <= _MOST_VARIABLES_DIRECT:
            matrix = root.T @ root + (0 if offset is None else offset)
            return _Covariance(np.diag(matrix), matrix.__matmul__)
        variances = np.einsum("ij,ij->j", root, root) + (0 if offset is None else np.diag(offset))
        return _Covariance(variances, partial(_product, root, offset))

    return resample


def _product(root: Floats, offset: Floats | None, vectors: Floats) -> Floats:
    return ((root @ vectors.astype(root.dtype)).T @ root).T + (0 if offset is None else offset @ vectors)


def _subspace(covariance: _Covariance, weights: Floats, start: Floats) -> tuple[Floats, Floats]:
    """An orthonormal basis that holds the leading axes, and the analysed matrix times that basis."""

    def times(vectors: Floats) -> Floats:
        return weights * covariance.times(weights * vectors)

    if len(start) <= max(_MOST_VARIABLES_DIRECT, 3 * start.shape[1]):
        identity = np.eye(len(start))
        return identity, times(identity)
    # A resample's axes are near the fitted ones, so two block Lanczos steps from there reach them.
    basis, image = start, times(start)
    for _ in range(2):
        block = image[:, -start.shape[1] :]
        for _ in range(2):
            block = _orthonormal(block - basis @ (basis.T @ block))
        basis, image = np.hstack([basis, block]), np.hstack([image, times(block)])
    return basis, image


def _orthonormal(block: Floats) -> Floats:
    """Directions that rounding has swallowed come back as zero columns."""
    block = block / nonzero(np.sqrt(np.einsum("ij,ij->j", block, block)))
    squares, turn = np.linalg.eigh(block.T @ block)
    lengths: Floats = np.where(squares > 1e-12, np.sqrt(np.abs(squares)), np.inf)
    basis: Floats = block @ (turn / lengths)
    return basis


def _intervals(draws: Floats, estimate: Floats, widening: Floats) -> Floats:
    low, middle, high = np.quantile(draws, [_TAILS[0], 0.5, _TAILS[1]], axis=0, method="weibull").astype(
        float
    )
    low, high = (middle + (bound - middle) * widening[:, None] for bound in (low, high))
    bounds: Floats = np.stack([np.minimum(low, estimate), np.maximum(high, estimate)], axis=-1)
    return bounds.clip(-1, 1)


def _share_intervals(draws: Floats, estimate: Floats, widening: float) -> Floats:
    # Repeated rows inflate the leading shares, so the draws give the width and the fit gives the place.
    middle = np.median(draws, axis=0)
    bounds: Floats = estimate + (np.quantile(draws, _TAILS, axis=0, method="weibull") - middle) * widening
    return bounds.T.clip(0, 1)


def _ties(axes: Axes, on_fitted_axes: Floats, count: int, widening: float) -> Mask:
    """Two equal variances are pulled apart by the error in their difference and in their covariance."""
    errors = (on_fitted_axes - on_fitted_axes.mean(axis=0)) * widening
    tied = np.zeros(count, dtype=bool)
    for larger, smaller in pairwise(np.argsort(axes.ranks)[: min(count + 1, errors.shape[1])]):
        by_chance = np.hypot(
            errors[:, larger, larger] - errors[:, smaller, smaller], 2 * errors[:, larger, smaller]
        )
        first, second = axes.variances[[larger, smaller]]
        undecided = first - second <= np.quantile(by_chance, rules.CONFIDENCE)
        tied[larger] = second >= first * (rules.TIE_POSSIBLE_RATIO if undecided else rules.TIE_CERTAIN_RATIO)
    return tied


def _runs(axes: Axes, tied: Mask, retained: int) -> list[list[int]]:
    runs: list[list[int]] = [[]]
    for component in np.argsort(axes.ranks)[:retained].tolist():
        runs[-1].append(component)
        if not tied[component]:
            runs.append([])
    return sorted(sorted(run) for run in runs if len(run) > 1)
