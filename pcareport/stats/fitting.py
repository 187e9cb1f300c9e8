"""From the summary of pass one to the model."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from pcareport import rules
from pcareport.errors import InputError
from pcareport.options import Options
from pcareport.plan.source import Chunk, Source, Table
from pcareport.stats.correlation.estimate import Estimate, estimate_correlations, with_correlations
from pcareport.stats.diagnostics.dimension import Dimension, find_dimension
from pcareport.stats.diagnostics.items import scale_keys
from pcareport.stats.diagnostics.parallel_analysis import shuffle
from pcareport.stats.diagnostics.structure import OtherScaling
from pcareport.stats.diagnostics.time.autocorrelation import pair_by_chance
from pcareport.stats.diagnostics.time.dependence import Dependence, Timeline, follow_in_time, richest
from pcareport.stats.linalg import skewness
from pcareport.stats.model.axes import Axes, from_moments, from_rows
from pcareport.stats.model.direction import signs_for
from pcareport.stats.model.encoding import Encoding
from pcareport.stats.model.fitted import FittedModel
from pcareport.stats.model.imputation import Imputer, fit_imputer
from pcareport.stats.model.reference import describe_batch
from pcareport.stats.model.robust_pca import RobustFit, fit_limits
from pcareport.stats.model.rotation import Rotation, find_rotation
from pcareport.stats.moments import Moments
from pcareport.stats.randomness import generator
from pcareport.stats.summary import Summary
from pcareport.stats.tested import tested_rows
from pcareport.stats.threads import both, side_by_side
from pcareport.support.arrays import Floats, Ints

_FEWEST_COMPONENTS_KEPT = 10
_CELLS_OF_ALL_COMPONENTS = 40_000


@dataclass(frozen=True)
class Fit:
    model: FittedModel
    noise: Dimension
    other: OtherScaling | None
    moments: Moments | None
    """Of all rows, gaps filled. None for a wide table."""
    pair_by_chance: float | None
    skewness: Floats
    filled: Floats
    groups: Ints | None
    """Both for the rows of the sample."""
    resampled: Ints
    weights: Floats | None
    """The positions in the sample that resampling steps use, and their weights."""
    timeline: Timeline | None
    serial_counts: tuple[int, ...]
    """Under dependence, the components above the noise in each of its stand-ins for the table."""
    estimate: Estimate | None
    """The correlations that are decomposed, unless they are those of `moments`."""

    @property
    def analysed(self) -> Moments | None:
        own = self.moments
        return with_correlations(own, self.estimate.matrix) if own and self.estimate else own

    @property
    def dependence(self) -> Dependence | None:
        return self.timeline.dependence if self.timeline else None


def fit_model(source: Source, summary: Summary, options: Options, baseline: FittedModel | None) -> Fit:
    table, observed = source.table, summary.sample.values
    recipe, names, encoding = table.recipe, table.recipe.term_names, Encoding.of(table.recipe)
    resampled, weights = tested_rows(
        table, len(observed), summary.sample.weights, generator(options.seed, "tested")
    )
    groups = summary.sample.codes[:, 0] if table.group else None

    # The first is standardised. Categories have no units, and so no other scaling.
    units = [None] if encoding.blocks else [None, summary.margins.sd]
    rng = generator(options.seed, "noise")
    shuffles = shuffle(observed[resampled], units[-1], recipe, rng, weights)
    streams = rng, generator(options.seed, "unscaled noise")
    tests = [partial(find_dimension, shuffles, sd, own) for sd, own in zip(units, streams, strict=False)]
    dimensions = side_by_side(tests, shuffles.values.size)
    imputer = fit_imputer(observed[resampled], summary.margins, dimensions[0].count, encoding, weights)
    timeline, counts = follow_in_time(table, summary.sample, options.seed), tuple[int, ...]()
    if dependence := timeline.dependence if timeline else None:
        # The gaps were filled from the levels, whose correlations predict them even where time is the cause.
        each = [
            dependence.dimensions(
                observed, np.ones(len(observed), bool), sd, recipe, rng, summary.sample.weights
            )
            for sd in units
        ]
        dimensions = list(map(richest, each))
        counts = tuple(one.count for one in each[not options.scale])
    imputer = imputer.with_rounded_range() if options.anonymous else imputer
    filled = imputer.fill(observed)
    lost = imputer.lost_squares(
        (summary.weight - summary.margins.weight) * (summary.margins.count < summary.rows)
    )
    moments = _moments_of_all_rows(source, summary, imputer, lost)

    estimate, by_chance = None, shuffles.strongest_pair
    if options.correlation != "pearson":
        estimate = estimate_correlations(source, summary, options, dependence is not None)
        dimension, by_chance = estimate.test(observed[resampled], weights, recipe, rng)
        units, dimensions = [None], [dimension]

    def decomposed(scaled: bool) -> Axes:
        if moments and estimate:
            return from_moments(with_correlations(moments, estimate.matrix), recipe, scaled)
        return (
            from_moments(moments, recipe, scaled)
            if moments
            else from_rows(filled, lost, recipe, scaled, summary.sample.weights)
        )

    def screened() -> RobustFit | None:
        if summary.rows < rules.FEWEST_ROWS_TO_SCREEN:
            return None
        # The order of the columns must not decide which rows are outliers.
        strata = None if groups is None or table.group_is_by_position else groups[resampled]
        gaps = np.isnan(observed[resampled])
        rng = generator(options.seed, "outliers")
        return fit_limits(filled[resampled], gaps, strata, table.observations, encoding, options.scale, rng)

    def decompositions() -> list[Axes]:
        return [decomposed(scaled) for scaled in (options.scale, not options.scale)[: len(units)]]

    fitted, robust = both(decompositions, screened, shuffles.values.size)
    axes, *others = fitted
    noise = dimensions[not options.scale].beside(axes)
    other = OtherScaling(others[0], dimensions[options.scale].count) if others else None
    retained = retained_of(options, axes, noise, baseline.retained if baseline else 0)
    if len(names) * axes.count > _CELLS_OF_ALL_COMPONENTS:
        axes = axes.leading(max(_FEWEST_COMPONENTS_KEPT, retained + 2))
    if baseline:
        axes = axes.aligned_to(baseline.axes, min(retained, noise.count))
        noise = noise.reordered(axes.ranks)
    else:
        axes = directed(options, axes, table, retained)

    limits, skew = (robust.limits, robust.skewness) if robust else (None, skewness(observed))
    loadings = axes.correlations[:, : max(retained, 1)]
    reference = describe_batch(table, summary.margins, filled[resampled], loadings)
    rotation = rotation_of(options, axes, retained, table)
    rotation = rotation.aligned(axes, baseline.solution) if rotation and baseline else rotation
    tail = robust.tail if robust else None
    model = FittedModel(table.recipe, retained, imputer, axes, limits, reference, rotation, tail, table.plan)
    model = replace(model, correlation=estimate.saved if estimate else None)
    if options.rotate and moments:
        model = replace(
            model, scales=scale_keys(model.solution, retained, moments, summary.margins, observed)
        )
    if by_chance is not None and not shuffles.closure:
        by_chance *= (shuffles.rows / table.observations) ** 0.5
    if dependence:
        by_chance = max(by_chance or 0, pair_by_chance(dependence.effective_rows, len(names)))
    return Fit(
        model,
        noise,
        other,
        moments,
        by_chance,
        skew,
        filled,
        groups,
        resampled,
        weights,
        timeline,
        counts,
        estimate,
    )


def directed(options: Options, axes: Axes, table: Table, retained: int) -> Axes:
    """Turned as the plan asks, unless it is the rotated components that are reported."""
    if options.rotate and retained > 1:
        return axes
    return replace(
        axes, eigenvectors=axes.eigenvectors * signs_for(axes, table.recipe.term_names, table.plan)
    )


def rotation_of(options: Options, axes: Axes, retained: int, table: Table) -> Rotation | None:
    if not (options.rotate and retained > 1):
        return None
    found = find_rotation(options.rotate, axes, retained, table.recipe.term_names)
    return replace(found, turn=found.turn * signs_for(found.of(axes), table.recipe.term_names, table.plan))


def retained_of(options: Options, axes: Axes, noise: Dimension, inherited: int = 0) -> int:
    """`inherited` is a baseline's number. One without structure has none to pass on."""
    available = int(np.count_nonzero(axes.variances))
    if options.components is not None and options.components > available:
        raise InputError(
            f"--components {options.components} is more than the {available} that this table has. "
            f"Ask for {available} or fewer."
        )
    return options.components or min(inherited, available) or noise.count


def _moments_of_all_rows(source: Source, summary: Summary, imputer: Imputer, lost: Floats) -> Moments | None:
    if summary.complete is None or not summary.has_gaps:
        return summary.complete
    filled = source.fold(partial(_of_filled_rows, imputer), Moments.merge, "Filling the gaps")
    return imputer.encoding.restored(summary.complete.merge(filled).widened(lost))


def _of_filled_rows(imputer: Imputer, chunk: Chunk) -> Moments:
    gappy = chunk.take(np.asarray(np.isnan(chunk.values).any(axis=1)))
    return Moments.of(imputer.fill(gappy.values), gappy.weights)
