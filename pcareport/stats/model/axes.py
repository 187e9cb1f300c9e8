"""The decomposition itself."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar

import numpy as np

from pcareport.plan.source import Recipe
from pcareport.stats.linalg import match, nonzero
from pcareport.stats.model.encoding import Encoding
from pcareport.stats.moments import Moments
from pcareport.support.arrays import Floats, Ints

_ROUNDING = 1e-13
_LIKE_UNITS = 10
_ACCURATE = 1e-6  # Of the largest eigenvalue, for another to keep ten digits.
_NEAR_TIE = 1e-6


@dataclass(frozen=True)
class Axes:
    scaled: bool
    center: Floats
    sd: Floats
    variances: Floats
    """Of every component, including those whose eigenvectors are not kept."""
    eigenvectors: Floats
    """Terms by components."""
    encoding: Encoding = field(metadata={"derived": True})

    prefix: ClassVar[str] = "PC"

    def name(self, component: int) -> str:
        return f"{self.prefix}{component + 1}"

    @property
    def names(self) -> list[str]:
        return list(map(self.name, range(self.count)))

    @property
    def oblique(self) -> bool:
        return False

    @property
    def between(self) -> Floats:
        """The correlations of the components with each other."""
        return np.eye(self.count)

    @property
    def count(self) -> int:
        return int(self.eigenvectors.shape[1])

    @property
    def scale(self) -> Floats:
        return _scale(self.encoding, self.center, self.sd) if self.scaled else np.ones_like(self.sd)

    @property
    def sdev(self) -> Floats:
        return np.sqrt(self.variances)

    @property
    def proportion(self) -> Floats:
        return self.variances / (self.variances.sum() or 1)

    @property
    def correlations(self) -> Floats:
        """Of each term with each component's scores."""
        loadings = self.eigenvectors * self.sdev[: self.count]
        return np.clip(loadings * (self.scale / nonzero(self.sd))[:, None], -1, 1)

    @property
    def loadings(self) -> Floats:
        """What a component is read from.

        They differ from the correlations only if the components correlate.
        """
        return self.correlations

    @property
    def coefficients(self) -> Floats:
        """Scaled terms times these are the scores."""
        return self.eigenvectors

    @property
    def score_sd(self) -> Floats:
        return self.sdev

    def held(self, components: Sequence[int]) -> Floats:
        """The share of each term's variance that these components hold together."""
        own = self.correlations[:, components]
        return np.asarray(
            (own @ np.linalg.inv(self.between[np.ix_(components, components)]) * own).sum(axis=1)
        )

    def share(self, components: Sequence[int]) -> float:
        """Likewise of the whole table's."""
        if not self.oblique:
            return float(self.proportion[list(components)].sum())
        return float(np.average(self.held(components), weights=(self.sd / self.scale) ** 2))

    @property
    def contributions(self) -> Floats:
        """Each variable's share in each component."""
        return self.encoding.by_variable(self.eigenvectors**2)

    @property
    def links(self) -> Floats:
        """The share of each component's variance that each variable explains: r squared, or eta squared."""
        return self.encoding.by_variable(
            self.correlations**2 * self.encoding.variances(self.center)[:, None]
        ).clip(0, 1)

    @property
    def cos2(self) -> Floats:
        """Each component's share in each variable's variance."""
        return self.links / self.encoding.degrees[:, None]

    @property
    def level_scores(self) -> Floats:
        """The mean score of the rows that have each level. The rows for numbers mean nothing."""
        reach = self.encoding.variances(self.center) / nonzero(self.sd)
        return self.correlations * self.sdev[: self.count] * reach[:, None]

    @property
    def level_coordinates(self) -> Floats:
        """An MCA's principal coordinates: the mean scores in each component's standard deviations, by n."""
        return np.asarray(
            self.correlations * np.sqrt((1 - self.center).clip(0) / nonzero(self.center))[:, None]
        )

    def scores(self, values: Floats, count: int) -> Floats:
        return (values - self.center) @ (self.coefficients[:, :count] / self.scale[:, None])

    def leading(self, count: int) -> "Axes":
        return replace(self, eigenvectors=np.ascontiguousarray(self.eigenvectors[:, :count]))

    def aligned_to(self, baseline: "Axes", movable: int) -> "Axes":
        """The first `movable` components put in the baseline's order, and all given its signs."""
        shared = min(self.count, baseline.count)
        movable = min(movable, shared)
        cosines = baseline.eigenvectors[:, :shared].T @ self.eigenvectors[:, :shared]
        order = np.arange(len(self.variances))
        order[:movable] = match(cosines[:movable, :movable])[0]
        signs = np.ones(self.count)
        signs[:shared] = np.where(cosines[np.arange(shared), order[:shared]] < 0, -1, 1)
        ordered = self.reordered(order)
        return replace(ordered, eigenvectors=ordered.eigenvectors * signs)

    def reordered(self, order: Ints) -> "Axes":
        return replace(
            self, variances=self.variances[order], eigenvectors=self.eigenvectors[:, order[: self.count]]
        )

    @property
    def ranks(self) -> Ints:
        """Each component's place by variance. Only alignment to a baseline disturbs the order."""
        return np.argsort(np.argsort(-self.variances, kind="stable"))


def _scale(encoding: Encoding, center: Floats, sd: Floats) -> Floats:
    """By custom, a correspondence analysis takes the mean over its variables, and not the sum."""
    count = len(encoding.widths) if encoding.method == "MCA" else 1
    return np.asarray(nonzero(encoding.spread(center, sd)) * np.sqrt(count))


def from_moments(moments: Moments, recipe: Recipe, scaled: bool) -> Axes:
    encoding, names = Encoding.of(recipe), recipe.term_names
    moments = encoding.restored(moments)
    weights = nonzero(moments.sd) / _scale(encoding, moments.mean, moments.sd) if scaled else moments.sd
    count = min(round(moments.count) - 1, encoding.dimensions)
    variances, vectors = _falling(moments.correlation * weights * weights[:, None])
    like_units = scaled or moments.sd.max() < _LIKE_UNITS * moments.sd.min()
    if not like_units and not variances[count - 1] > _ACCURATE * variances[0]:
        # Decomposing the covariances directly loses the small components when the units differ widely.
        variances, vectors = _falling(moments.correlation)
        rank = np.count_nonzero(variances)
        _, singular, rows = np.linalg.svd(np.sqrt(variances)[:, None] * vectors.T * moments.sd)
        variances, vectors = np.where(np.arange(len(singular)) < rank, singular**2, 0), rows.T
    return Axes(
        scaled, moments.mean, moments.sd, variances[:count], oriented(vectors[:, :count], names), encoding
    )


def _falling(matrix: Floats) -> tuple[Floats, Floats]:
    variances, vectors = np.linalg.eigh(matrix)
    return _without_rounding(variances[::-1]), vectors[:, ::-1]


def from_rows(
    values: Floats, lost_squares: Floats, recipe: Recipe, scaled: bool, weights: Floats | None = None
) -> Axes:
    """`lost_squares` is the variation that each variable lost when its gaps were filled."""
    rows, variables = values.shape
    if variables <= rows:
        return from_moments(Moments.of(values, weights).widened(lost_squares), recipe, scaled)
    centred = values - values[0]
    mean, total = np.average(centred, axis=0, weights=weights), rows if weights is None else weights.sum()
    centred -= mean
    if weights is not None:  # As if there were as many observations as rows.
        centred *= np.sqrt(weights * (rows - 1) / (total - 1))[:, None]
        lost_squares = lost_squares * (rows - 1) / (total - 1)
    encoding, center, squares = Encoding.of(recipe), values[0] + mean, np.einsum("ij,ij->j", centred, centred)
    lost_squares = np.where(
        encoding.is_level, center * (1 - center) * total * (rows - 1) / (total - 1) - squares, lost_squares
    ).clip(0)
    sd, count = np.sqrt((squares + lost_squares) / (rows - 1)), min(rows - 1, encoding.dimensions)
    scale = _scale(encoding, center, sd) if scaled else 1.0
    variances, vectors = _wide(centred / scale)
    # Among more variables than rows, unshared variation falls on all the components alike.
    variances = variances[:count] + (lost_squares / scale**2).sum() / (rows - 1) ** 2
    return Axes(scaled, center, sd, variances, oriented(vectors[:, :count], recipe.term_names), encoding)


def _wide(centred: Floats) -> tuple[Floats, Floats]:
    rows = len(centred)
    squares, left = np.linalg.eigh(centred @ centred.T)
    squares, left = squares[:0:-1], left[:, :0:-1]
    if squares[-1] > _ACCURATE * squares[0]:
        return squares / (rows - 1), centred.T @ (left / np.sqrt(squares))
    # Squaring has cost the small components their accuracy, so pay for the direct decomposition.
    right, singular, _ = np.linalg.svd(centred.T, full_matrices=False)
    return _without_rounding(singular) ** 2 / (rows - 1), right


def _without_rounding(falling: Floats) -> Floats:
    return np.where(falling > _ROUNDING * falling[0], falling, 0)


def oriented(vectors: Floats, names: Sequence[str]) -> Floats:
    """Each column turned so that its largest weight is positive. Near-ties go to the first name."""
    sizes = np.abs(vectors)
    by_name = np.argsort(np.array(names, dtype=object), kind="stable")
    largest = by_name[(sizes >= sizes.max(axis=0) * (1 - _NEAR_TIE))[by_name].argmax(axis=0)]
    return vectors * np.where(vectors[largest, np.arange(vectors.shape[1])] < 0, -1.0, 1.0)
