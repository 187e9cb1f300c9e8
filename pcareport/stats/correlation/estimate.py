"""The chosen correlations of a whole table, and of any part or resample of its rows."""

from dataclasses import dataclass
from functools import partial
from itertools import zip_longest

import numpy as np

from pcareport import rules
from pcareport.errors import InputError
from pcareport.options import Options
from pcareport.plan.source import Chunk, Recipe, Source, Table
from pcareport.stats.correlation.noise import find_polychoric_dimension
from pcareport.stats.correlation.polychoric import Polychoric
from pcareport.stats.correlation.spearman import Spearman
from pcareport.stats.diagnostics.dimension import Dimension, find_dimension
from pcareport.stats.diagnostics.parallel_analysis import shuffle
from pcareport.stats.model.correlation import Correlation
from pcareport.stats.moments import Moments
from pcareport.stats.summary import Summary
from pcareport.support.arrays import Floats

_ROUNDING = 1e-9


@dataclass(frozen=True)
class Estimate:
    estimator: Polychoric | Spearman
    unsmoothed: Floats
    """Of all rows."""
    corrected_pairs: int
    """The pairs of two-valued variables whose table has an empty cell."""

    @property
    def matrix(self) -> Floats:
        return smoothed(self.unsmoothed)

    @property
    def is_tetrachoric(self) -> bool:
        return isinstance(self.estimator, Polychoric) and self.estimator.answers.shape[1] == 2

    @property
    def saved(self) -> Correlation:
        own = self.estimator
        return Correlation.of_ranks(own.values, own.ranks) if isinstance(own, Spearman) else Correlation()

    def of(self, values: Floats, weights: Floats | None) -> Floats:
        own = Spearman.of(values, weights) if isinstance(self.estimator, Spearman) else self.estimator
        return smoothed(own.matrix(own.tally(values, weights)))

    def test(
        self, values: Floats, weights: Floats | None, recipe: Recipe, rng: np.random.Generator
    ) -> tuple[Dimension, float | None]:
        """The noise test, and the correlation that the strongest pair reaches by chance."""
        if isinstance(self.estimator, Polychoric):
            return find_polychoric_dimension(self.estimator, values, weights, rng)
        shuffles = shuffle(Spearman.of(values, weights).ranked(values), None, recipe, rng, weights)
        return find_dimension(shuffles, None, rng), shuffles.strongest_pair


def with_correlations(moments: Moments, matrix: Floats) -> Moments:
    roots = np.sqrt(np.diag(moments.cross))
    return Moments(moments.count, moments.mean, matrix * roots * roots[:, None])


def smoothed(matrix: Floats) -> Floats:
    """Pairs that are estimated one by one may contradict each other, which gives negative eigenvalues."""
    sizes, vectors = np.linalg.eigh(matrix)
    if sizes[0] > -_ROUNDING:
        return matrix
    mended = vectors * sizes.clip(0) @ vectors.T
    return np.asarray(mended / np.sqrt(np.outer(np.diag(mended), np.diag(mended))))


def estimate_correlations(source: Source, summary: Summary, options: Options, is_serial: bool) -> Estimate:
    _require_suitable(source.table, summary, options.correlation, is_serial)
    sample, estimator = summary.sample, _estimator(source, summary, options.correlation)
    tally = (
        _tally(estimator, sample)
        if len(sample) == summary.rows
        else source.fold(partial(_tally, estimator), _added, "Correlating the variables")
    )
    corrected = estimator.corrected_pairs(tally) if isinstance(estimator, Polychoric) else 0
    return Estimate(estimator, estimator.matrix(tally), corrected)


def _tally(estimator: Polychoric | Spearman, chunk: Chunk) -> Floats:
    return estimator.tally(chunk.values, chunk.weights)


def _added(first: Floats, second: Floats) -> Floats:
    return first + second


def _estimator(source: Source, summary: Summary, method: str) -> Polychoric | Spearman:
    sample, names = summary.sample, source.table.recipe.variables
    if method == "spearman":
        return Spearman.of(sample.values, sample.weights)
    if len(names) > rules.MOST_POLYCHORIC_ITEMS:
        raise InputError(
            f"--correlation polychoric takes up to {rules.MOST_POLYCHORIC_ITEMS} variables, and this table "
            f"has {len(names):,}. Choose some with --columns, or use --correlation spearman."
        )
    answers = (
        _answers(sample)
        if len(sample) == summary.rows
        else source.fold(_answers, _united, "Listing the answers")
    )
    if graded := [name for name, own in zip(names, answers, strict=True) if len(own) > rules.MOST_ANSWERS]:
        raise InputError(
            f"--correlation polychoric is for ratings with up to {rules.MOST_ANSWERS} different values, and "
            f"{graded[0]!r} has more{f', as do {len(graded) - 1} more' * (len(graded) > 1)}. "
            "Choose the ratings with --columns, or use --correlation spearman."
        )
    return Polychoric(np.array(list(zip_longest(*answers, fillvalue=np.nan)), float).T)


def _answers(chunk: Chunk) -> list[Floats]:
    return [np.unique(own[~np.isnan(own)])[: rules.MOST_ANSWERS + 1] for own in chunk.values.T]


def _united(first: list[Floats], second: list[Floats]) -> list[Floats]:
    return [np.union1d(*pair)[: rules.MOST_ANSWERS + 1] for pair in zip(first, second, strict=True)]


def _require_suitable(table: Table, summary: Summary, method: str, is_serial: bool) -> None:
    asked = f"--correlation {method}"
    if table.recipe.categories:
        raise InputError(
            f"{asked} needs ordered values, and {table.recipe.categories[0].name!r} is a category. "
            "Give its answers an order in the plan, or leave it out."
        )
    if summary.complete is None:
        raise InputError(f"{asked} needs at least as many rows as variables. Choose some with --columns.")
    if is_serial:
        raise InputError(
            f"The noise test for {asked} needs independent rows, and these depend on one another over time "
            "or within units. Keep one time with --where, or leave out --correlation."
        )
    seen = ~np.isnan(summary.sample.values) * 1.0
    shared = seen.T @ seen + np.diag(np.full(seen.shape[1], np.inf))
    if shared.min() < rules.FEWEST_ROWS_OF_A_PAIR:
        first, second = (table.recipe.variables[at] for at in divmod(int(shared.argmin()), len(shared)))
        raise InputError(
            f"{asked} estimates each pair from the rows that have both values, and {first!r} and {second!r} "
            f"share fewer than {rules.FEWEST_ROWS_OF_A_PAIR}. Leave one out with --exclude."
        )
