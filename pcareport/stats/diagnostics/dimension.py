"""How many components carry a pattern that several variables share.

The first is tested against shuffled columns. Shuffling would spread a large component over all the later ones
and drown them, so each later one is tested against tables that keep the components before it. That is adapted
from the Next Eigenvalue Sufficiency Test (Achim 2017).
"""

from dataclasses import dataclass, replace

import numpy as np
import scipy

from pcareport import rules
from pcareport.read.margins import Margins
from pcareport.stats import eigen
from pcareport.stats.diagnostics.closure import Closure
from pcareport.stats.diagnostics.parallel_analysis import (
    Shuffles,
    in_units,
    p_values,
    reweighted,
    spread_of,
    upper_limit,
)
from pcareport.stats.linalg import nonzero, standardised
from pcareport.stats.model.axes import Axes
from pcareport.stats.model.encoding import Encoding
from pcareport.stats.model.imputation import fit_imputer
from pcareport.stats.threads import in_batches
from pcareport.support.arrays import Floats, Ints, Mask

# Draws, and the standard deviations of the null from the limit past which more would change nothing.
_STAGES = ((3, 25.0), (7, 5.0), (39, 0.0))
_SURE, _WIDE_GAP = 5.0, 0.1  # A large table's null never varies by such a share of its limit.
_LARGE_TABLE = 100_000
_HUGE_TABLE = 1_000_000  # Its null varies so little that the last stage would only refine a close call.
_FACTORING_ROUNDS = 30
_MOST_SLIGHT = 6
_MOST_PASSED_OVER = 3
_ROUNDING = 1e-11
_FIRST_AXES = 12
_AHEAD = 4


@dataclass(frozen=True)
class Dimension:
    rows: int
    shuffles: int
    tested: Floats
    """Each component's variance in the rows that were tested."""
    low: Floats
    high: Floats
    """The band that noise gives each component. A component must exceed `high`."""
    p_values: Floats
    beyond_chance: Mask
    """Whether each clearly beats the null that keeps those before it, be the excess ever so small."""
    count: int
    """The last component that is above the noise and large enough to matter."""
    horn: int
    """What parallel analysis alone keeps."""
    closed: bool
    """Whether the rows have a fixed total, which the simulated rows were given too."""

    @classmethod
    def by_kaiser(cls, axes: Axes) -> "Dimension":
        """Without rows to test: the components that are larger than the average variable."""
        limit = np.full(len(axes.variances), axes.variances.mean() * rules.KAISER_EIGENVALUE)
        count = int((axes.variances > limit * (1 + _ROUNDING)).sum())
        return cls(0, 0, axes.variances, limit, limit, limit * np.nan, limit < 0, count, count, False)

    @property
    def above(self) -> Mask:
        return self.p_values <= rules.NOISE_LEVEL if self.shuffles else np.arange(len(self.high)) < self.count

    @property
    def is_glance(self) -> bool:
        """Whether the shuffles were too few for a percentile, since PC1 was far beyond them."""
        return (self.shuffles + 1) * rules.NOISE_LEVEL < 1

    @property
    def next_is_weak(self) -> bool:
        """Whether the first that is not counted fails only for its small excess."""
        return bool(self.count and (self.beyond_chance & ~self.above)[self.count :][:1].any())

    def beside(self, axes: Axes) -> "Dimension":
        """With the band in proportion to the whole table's components, of which a part was tested."""
        variances = axes.variances[: len(self.tested)]
        count = len(variances)
        tested, low, high = self.tested[:count], self.low[:count], self.high[:count]
        overall = variances.sum() / (tested.sum() or 1)
        factor = np.where(tested > _ROUNDING * tested[0], variances / nonzero(tested), overall)
        return replace(self._of(np.arange(count)), tested=variances, low=low * factor, high=high * factor)

    def reordered(self, ranks: Ints) -> "Dimension":
        return self._of(ranks[: len(self.high)])

    def _of(self, at: Ints) -> "Dimension":
        each = ("tested", "low", "high", "p_values", "beyond_chance")
        return replace(self, **{name: getattr(self, name)[at] for name in each})


def find_dimension(shuffles: Shuffles, sd: Floats | None, rng: np.random.Generator) -> Dimension:
    """With `sd`, the unscaled table is tested."""
    values = shuffles.values
    spectra = shuffles.scaled if sd is None else shuffles.unscaled
    assert spectra is not None
    tested, null = spectra[0].copy(), spectra[1:]
    low, high, p = -upper_limit(-null), upper_limit(null), p_values(tested, null)
    horn = int(np.cumprod(p <= rules.NOISE_LEVEL).sum())
    # What beats shuffled columns by the least effect would beat the milder null too.
    bar = np.maximum(high, rules.LEAST_EXCESS * np.median(null, axis=0))
    beyond_doubt = tested > bar
    high[1:] = np.where(beyond_doubt, bar, high)[1:]
    # The count must not end between two equals that would each pass as PC1.
    beyond_doubt[1:] |= (tested[1:] > high[0]) & (tested[1:] >= rules.TIE_CERTAIN_RATIO * tested[:-1])
    weights = np.ones(values.shape[1]) if sd is None else sd / (sd.max() or 1)
    unit = 1 if sd is None else sd.max() ** 2
    # A variable with large units is a component of its own, and must not hide the patterns behind it.
    may_hide = sd is not None and shuffles.scaled[:, 0].argmax() == 0
    table, last = (
        _Table(shuffles, weights, tested / (unit or 1)),
        max(min(len(tested), values.shape[1]) - 1, 1),
    )
    # A few exact relations leave fewer dimensions, and the last of those is no more a pattern than any last.
    if values.shape[1] / 2 < (rank := int((shuffles.scaled[0] > _ROUNDING).sum())) <= last:
        last = max(rank - 1, 1)
    beyond_chance = np.zeros(len(p), bool)
    passed: list[int] = []
    slight: list[int] = []
    for at in range(last):
        if tested[at] <= _ROUNDING * tested[0] or len(slight) > _MOST_SLIGHT:
            break
        if passed and not beyond_doubt[at]:
            own, *test = table.test(at, shuffles.closure, rng)
            tested[at:], low[at:], high[at:] = (one[at : len(tested)] * unit for one in (own, *test[:2]))
            p[at:], beyond_doubt[at:] = test[2][at : len(p)], False
            beyond_chance[at] = test[3][at] <= rules.WEAK_LEVEL
            # Two patterns of one size share the excess. The second shows it, and the first is no smaller.
            if at + 1 < last and p[at] > rules.NOISE_LEVEL >= 2 * p[at + 1] and not table.is_one_variable(at):
                high[at], p[at], beyond_doubt[at + 1] = high[at + 1], p[at + 1], True
            if values.size >= _LARGE_TABLE:
                # Keeping more components only lowers the limit, so whatever exceeds this one needs no test.
                beyond_doubt[at:] = tested[at:] > high[at]
                high[at:][beyond_doubt[at:]] = high[at]
                # Nor does a search behind one variable's own variation, where all is as the null has it.
                ahead = slice(at, at + _MOST_PASSED_OVER + 1)
                if p[at] > rules.NOISE_LEVEL and (tested[ahead] < (1 - _WIDE_GAP) * high[ahead]).all():
                    break
        if p[at] <= rules.NOISE_LEVEL:
            passed.append(at)
            slight += [at] * bool(slight or (passed[1:] and table.is_slight(at)))
        elif not (
            (passed or may_hide) and table.is_one_variable(at) and at - len(passed) < _MOST_PASSED_OVER
        ):
            break
    # A few slight components count when the variance then falls away to the noise, as in a clean spectrum.
    cut = bool(
        slight
        and (len(slight) > _MOST_SLIGHT or tested[slight[-1]] < rules.CLEAR_DROP * tested[slight[-1] + 1])
    )
    kept = [at for at in passed if not (cut and at in slight)]
    count = kept[-1] + 1 if kept else 0
    return Dimension(
        shuffles.rows,
        len(null),
        tested,
        low,
        high,
        p,
        beyond_chance,
        count,
        horn,
        bool(shuffles.closure and shuffles.closure.forbidden.size),
    )


class _Table:
    """The tested rows, with each variable's length equal to its weight."""

    def __init__(self, shuffles: Shuffles, weights: Floats, variances: Floats) -> None:
        self._values, self._weights, self._encoding = shuffles.values, weights, shuffles.encoding
        self._row_weights, self._variances = shuffles.weights, variances
        self._z, self._products = shuffles.table.T, shuffles.products
        if (weights != 1).any():
            self._z, self._products = self._z * weights, in_units(shuffles.table, shuffles.products, weights)
        self._vectors: Floats = np.empty((len(weights), 0))

    def _refill(self, values: Floats) -> None:
        unit = standardised(values).T / np.sqrt(len(values) - 1)
        self._z = reweighted(unit, ~np.isnan(values.T), self._row_weights, self._encoding).T * self._weights
        self._products, self._vectors = eigen.gram(self._z.T), self._vectors[:, :0]
        self._variances = eigen.spectrum(self._products)[: len(self._variances)]

    def _axes(self, count: int) -> Floats:
        if self._vectors.shape[1] < min(count, len(self._products)):
            wanted = _FIRST_AXES if count <= _FIRST_AXES else len(self._products)
            self._vectors = eigen.axes_of(self._z, eigen.leading(self._products, wanted)[1])
        return self._vectors[:, :count]

    def is_one_variable(self, at: int) -> bool:
        shares = self._encoding.by_variable(self._axes(at + 1)[:, at] ** 2)
        return bool(shares.max() >= rules.SINGLE_VARIABLE_SHARE)

    def is_slight(self, at: int) -> bool:
        correlations = (
            np.abs(self._axes(at + 1)[:, at]) * np.sqrt(self._variances[at]) / nonzero(self._weights)
        )
        is_small = self._variances[at] < rules.SLIGHT_SHARE * self._variances.sum()
        return bool(is_small and np.sort(correlations)[-2] < rules.SALIENT_CORRELATION)

    def test(self, kept: int, closure: Closure | None, rng: np.random.Generator) -> tuple[Floats, ...]:
        """The variances, the null's band, and p-values with and without the least excess, given `kept`."""
        seen = np.ascontiguousarray(~np.isnan(self._values.T))
        if has_gaps := not seen.all():
            # Filled from the components that are taken as real, the gaps can add no other.
            plain = Encoding.of_numbers(len(self._weights))
            self._refill(
                fit_imputer(
                    self._values, Margins.of(self._values, self._row_weights), kept, plain, self._row_weights
                ).fill(self._values)
            )
        z, vectors, products = self._z, self._axes(kept + 2), self._products
        if self._encoding.blocks:
            # A category's columns are turned until the patterns leave them uncorrelated, as if separate.
            z, vectors = z.copy(), vectors.copy()
            for block in self._encoding.blocks:
                turn = np.linalg.svd(vectors[block, :kept] * np.sqrt(self._variances[:kept]))[0]
                z[:, block], vectors[block] = z[:, block] @ turn, turn.T @ vectors[block]
            products = eigen.gram(z.T)
        leading = vectors[:, :kept]
        loadings, unique = _principal_axes(z, products, vectors, kept)
        factors: Floats = np.linalg.qr(z @ loadings)[0]
        common: Floats = loadings @ factors.T
        residuals: Floats = z.T - leading @ (z @ leading).T

        roots = 1 if self._row_weights is None else np.sqrt(self._row_weights)
        if len(residuals) >= rules.ROW_SPREAD_VARIABLES:
            # Some rows are noisier than others, as shallow libraries are, and each would pass for a
            # component.
            roots = _row_spreads(residuals)
        residuals /= roots

        is_large = min(z.shape) >= eigen.LARGE_SIDE
        if (
            is_large
            and self._variances[: kept + _AHEAD][-1] > eigen.SINGLE_PRECISION_RANGE * self._variances[0]
        ):
            common, residuals, factors = (one.astype(np.float32) for one in (common, residuals, factors))

        def draw(rng: np.random.Generator, count: int | None) -> Floats:
            # A filled value has hardly a residual, so variables that lack the same rows must go on doing so.
            noise = self._encoding.permuted(residuals, rng, seen if has_gaps else None)
            noise *= np.asarray(roots, noise.dtype)
            noise -= noise @ factors @ factors.T
            noise /= nonzero(np.sqrt(np.einsum("ij,ij->i", noise, noise)))[:, None]
            noise = closure.impose(noise) if closure else noise
            noise *= np.sqrt(unique, dtype=noise.dtype)[:, None]
            noise += common
            return eigen.spectrum(eigen.gram(noise), count)[: len(self._variances)]

        def several(count: int, rng: np.random.Generator) -> list[Floats]:
            return [draw(rng, kept + _AHEAD) for _ in range(count)]

        draws = [draw(rng, None)] if is_large else []
        for wanted, decided in _STAGES[z.size < _LARGE_TABLE : -1 if z.size >= _HUGE_TABLE else None]:
            more = wanted - len(draws)
            # Each thread holds several copies of the table.
            is_shared_out = _LARGE_TABLE <= z.size < _HUGE_TABLE
            draws += in_batches(several, more, z.size, rng) if is_shared_out else several(more, rng)
            null = eigen.completed(draws)
            mean, spread = null.mean(axis=0), spread_of(null)
            margin = -scipy.special.stdtrit(wanted - 1, rules.NOISE_LEVEL) * spread
            high = np.maximum(mean + margin, rules.LEAST_EXCESS * np.median(null, axis=0))
            gap = abs(self._variances[kept] - high[kept])
            if gap > (min(decided, _SURE) if gap > _WIDE_GAP * high[kept] else decided) * spread[kept]:
                break
        # Measured from the limit, so that 5% is reached exactly there.
        p = scipy.special.stdtr(len(draws) - 1, (high - margin - self._variances) / nonzero(spread))
        plain = scipy.special.stdtr(len(draws) - 1, (mean - self._variances) / nonzero(spread))
        return self._variances, (mean - margin).clip(0), high, p, plain


def _principal_axes(z: Floats, products: Floats, basis: Floats, count: int) -> tuple[Floats, Floats]:
    """Principal axis factoring, by subspace iteration: the loadings, and each variable's own variance."""
    variances, unique = np.einsum("ij,ij->j", z, z), np.zeros(z.shape[1])
    for _ in range(_FACTORING_ROUNDS):
        image = (z.T @ (z @ basis) if len(z) < z.shape[1] else products @ basis) - unique[:, None] * basis
        sizes, turn = (one[..., ::-1] for one in np.linalg.eigh(basis.T @ image))
        loadings = basis @ turn[:, :count] * np.sqrt(sizes[:count].clip(0))
        # The shift keeps negative eigenvalues from taking over the subspace.
        basis = np.linalg.qr((image + unique.max() * basis) @ turn)[0]
        unique = (variances - (loadings**2).sum(axis=1)).clip(0)
    return loadings, unique


def _row_spreads(residuals: Floats) -> Floats:
    """`residuals` are variables by rows. Each side's spreads hide the other's, so they are found in turn."""
    squares = residuals**2
    of_rows: Floats = np.ones(residuals.shape[1])
    for _ in range(3):
        of_rows = nonzero(1 / nonzero(squares @ (1 / of_rows)) @ squares)
    return np.sqrt(of_rows)
