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
_MOST_STACKED, _STACKED_CELLS = 13, 150_000
_SINGLE_ROUNDING = 1e-5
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
class _Covariances:
    """Of the standardised variables, for a stack of resamples. A wide table's matrices are never formed."""

    variances: Floats
    times: Callable[[Floats], Floats]

    @classmethod
    def of(cls, matrices: list[Floats]) -> "_Covariances":
        stack = np.array(matrices)
        return cls(np.diagonal(stack, axis1=1, axis2=2), stack.__matmul__)


_Resample = Callable[[int, np.random.Generator], _Covariances]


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

    def measure(covariances: _Covariances) -> tuple[Floats, ...]:
        sd = np.sqrt(np.maximum(covariances.variances, 0))
        weights = fitted_weights / (nonzero(sd) if axes.scaled else np.ones_like(sd))
        basis, image = _subspace(covariances, weights[:, :, None], vectors)
        small = basis.mT @ image
        variances, turn = np.linalg.eigh(small)
        variances, turn = np.maximum(variances[:, ::-1][:, :tracked], 0), turn[:, :, ::-1][:, :, :tracked]
        fitted = basis.mT @ vectors
        partners, signs = map(np.array, zip(*map(match, fitted[:, :, :count].mT @ turn), strict=True))
        turn = np.take_along_axis(turn, partners[:, None], axis=2) * signs[:, None]
        score_sd = nonzero(np.sqrt(np.take_along_axis(variances, partners, axis=1)))
        correlations = image @ (turn / score_sd[:, None]) / nonzero(weights * sd)[:, :, None]
        return (
            variances[:, ranks] / nonzero(((weights * sd) ** 2).sum(axis=1))[:, None],
            correlations.astype(np.float32).clip(-1, 1),
            fitted.mT @ small @ fitted,
            weights * (basis @ turn[:, :, :1])[:, :, 0],
        )

    def draw(size: int, rng: np.random.Generator) -> list[tuple[Floats, ...]]:
        held = variables * (variables if data.estimate else tracked)
        stacks = np.array_split(range(size), -(-size // np.clip(_STACKED_CELLS // held, 1, _MOST_STACKED)))
        return [measure(resample(len(stack), rng)) for stack in stacks]

    draws = in_batches(draw, resamples, data.filled.size, rng)
    shares, correlations, on_fitted_axes, coefficients = map(np.concatenate, zip(*draws, strict=True))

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


def _estimating(data: Resampling, estimate: Estimate) -> _Resample:
    rows, weights = len(data.filled), data.weights
    shrink = np.sqrt(rows / data.total_rows)
    offset = estimate.matrix - shrink * estimate.of(data.filled, weights)

    def matrix(rng: np.random.Generator) -> Floats:
        chosen = rng.integers(rows, size=rows)
        found = estimate.of(data.filled[chosen], None if weights is None else weights[chosen])
        return np.asarray(offset + shrink * found)

    return lambda size, rng: _Covariances.of([matrix(rng) for _ in range(size)])


def _resampler(data: Resampling, axes: Axes) -> _Resample:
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

    def choose(rng: np.random.Generator) -> tuple[Floats, float]:
        """Each row's share of a resample, and the factor for its covariances."""
        chosen = np.asarray(data.draw(rng) if data.draw else rng.integers(rows, size=rows))
        shares = np.bincount(chosen, minlength=rows) * (1 if data.weights is None else data.weights)
        return shares / shares.sum(), shrink * len(chosen) / (len(chosen) - 1)

    def scattered(drawn: Mask, rng: np.random.Generator) -> Floats:
        """Filled values lie exactly on the pattern. Real ones would scatter around it."""
        some, hit = z[drawn], drawn[gap_rows]
        columns = gap_columns[hit]
        some[drawn.cumsum()[gap_rows[hit]] - 1, columns] += doubt[columns] * rng.standard_normal(len(columns))
        return some

    def matrix(rng: np.random.Generator) -> Floats:
        shares, factor = choose(rng)
        root, shares = scattered(shares > 0, rng), shares[shares > 0]
        root -= shares @ root
        root *= np.sqrt(shares * factor)[:, None]
        return root.T @ root + (0 if offset is None else offset)

    if variables <= _MOST_VARIABLES_DIRECT:
        return lambda size, rng: _Covariances.of([matrix(rng) for _ in range(size)])

    if axes.scaled:  # Products with them are bound by memory.
        z, offset = z.astype(np.float32), None if offset is None else offset.astype(np.float32)

    def stack(size: int, rng: np.random.Generator) -> _Covariances:
        """One pass over the rows serves them all, so they share the values that are drawn for the gaps."""
        shares, factors = (np.array(own, z.dtype) for own in zip(*map(choose, [rng] * size), strict=True))
        table = scattered(np.ones(rows, bool), rng) if len(gap_rows) else z
        squares = shares @ table**2
        variances = squares - (shares @ table) ** 2
        variances = np.where(variances > _SINGLE_ROUNDING * squares, variances, 0) * factors[:, None]
        variances = variances.astype(float) + (0 if offset is None else np.diag(offset))
        return _Covariances(variances, partial(_products, table, shares, factors, offset))

    return stack


def _products(
    table: Floats, shares: Floats, factors: Floats, offset: Floats | None, vectors: Floats
) -> Floats:
    size, variables, count = vectors.shape
    flat = np.ascontiguousarray(vectors.mT, table.dtype).reshape(-1, variables)
    scores = (flat @ table.T).reshape(size, count, -1)
    scores -= scores @ shares[:, :, None]
    scores *= (shares * factors[:, None])[:, None]
    image = scores.reshape(len(flat), -1) @ table + (0 if offset is None else flat @ offset)
    return np.asarray(image.reshape(size, count, variables).mT)


def _subspace(covariances: _Covariances, weights: Floats, start: Floats) -> tuple[Floats, Floats]:
    """For each resample, an orthonormal basis that holds the leading axes, and its matrix times that."""

    def times(vectors: Floats) -> Floats:
        return weights * covariances.times(weights * vectors)

    variables, count = start.shape
    if variables <= max(_MOST_VARIABLES_DIRECT, 3 * count):
        identity = np.eye(variables)[None]
        return identity, times(identity)
    # A resample's axes are near the fitted ones, so two block Lanczos steps from there reach them.
    basis, image = np.empty((2, len(weights), 3 * count, variables)).mT
    basis[:, :, :count], image[:, :, :count] = start, times(start)
    for done in (count, 2 * count):
        block, earlier = image[:, :, done - count : done], basis[:, :, :done]
        for _ in range(2):
            block = _orthonormal(block - (block.mT @ earlier @ earlier.mT).mT)
        basis[:, :, done : done + count], image[:, :, done : done + count] = block, times(block)
    return basis, image


def _orthonormal(blocks: Floats) -> Floats:
    """Directions that rounding has swallowed come back as zero columns."""
    products = blocks.mT @ blocks
    norms = nonzero(np.sqrt(np.diagonal(products, axis1=1, axis2=2)))[:, :, None]
    squares, turn = np.linalg.eigh(products / norms / norms.mT)
    lengths = np.where(squares > 1e-12, np.sqrt(np.abs(squares)), np.inf)
    return np.asarray(((turn / norms / lengths[:, None]).mT @ blocks.mT).mT)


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
