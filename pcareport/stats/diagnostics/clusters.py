"""Clusters on the retained scores, accepted only where thinly populated valleys lie between them.

k-means cuts any cloud into parts, and compactness rewards skew. A single cloud of any shape has no valley,
and the flattest one, a uniform ball, comes nearest to showing one by chance, so that is the null.
A second search measures distance by the clusters' own shape, since k-means cuts across elongated ones.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from pcareport import rules
from pcareport.stats.linalg import nonzero, standardised
from pcareport.support.arrays import Floats, Ints

MOST_ROWS = 1000
_STARTS = 4
_NULL_CLOUDS = 39
_RESHAPINGS = 6
_WORTH_TESTING, _WORTH_TESTING_ELONGATED = 2.0, 3.0
_BEYOND_DOUBT = 6.0  # No null cloud comes near this, so simulating them would change nothing.


@dataclass(frozen=True)
class Clusters:
    rows: int
    """How many rows were searched."""
    centers: Floats
    """Clusters, largest first, by retained components. Empty when the rows are one cloud."""
    shares: Floats
    profiles: Floats
    """Clusters by variables: the mean, in standard deviations from the overall mean."""
    metric: Floats | None = None
    """Scores times this make the clusters round. None if they are round as they are."""
    stepped: bool = False
    """Whether there were gaps, but only between the few values of one variable."""

    @property
    def count(self) -> int:
        return len(self.centers)

    def assign(self, scores: Floats) -> Ints:
        return _Partition(self.centers, self.metric).assign(scores[:, : self.centers.shape[1]])


@dataclass(frozen=True)
class _Partition:
    centers: Floats
    metric: Floats | None = None

    def rounded(self, scores: Floats) -> Floats:
        return scores if self.metric is None else scores @ self.metric

    def assign(self, scores: Floats) -> Ints:
        return _nearest(self.rounded(scores), self.rounded(self.centers))

    def depth(self, scores: Floats) -> float:
        """Under a metric, the line between two centres is their discriminant direction."""
        return _shallowest_valley(self.rounded(scores), self.rounded(self.centers))


_Search = Callable[[Floats, int, np.random.Generator], _Partition]


def smallest_cluster(rows: int) -> float:
    return max(rules.FEWEST_ROWS_FOR_OVERLAP, rules.SMALLEST_CLUSTER_SHARE * rows)


def find_clusters(scores: Floats, values: Floats, rng: np.random.Generator, levels: bool = False) -> Clusters:
    """`scores` and `values` are of the same rows, in random order. With `levels`, some are categories."""
    searched = scores[:MOST_ROWS]
    found = _accepted(_round, searched, 2, rng)
    best = next(
        (one for one in found if not (levels and _are_steps(one.assign(searched), values[:MOST_ROWS]))), None
    )
    if 1 < searched.shape[1] <= len(searched) / rules.ROWS_PER_CLUSTER_DIMENSION:
        finer = _accepted(_elongated, searched, len(best.centers) + 1 if best else 2, rng)
        found += finer
        best = next((one for one in finer if not _are_steps(one.assign(searched), values[:MOST_ROWS])), best)
    if best is None:
        return Clusters(len(searched), scores[:0], np.zeros(0), values[:0].copy(), stepped=bool(found))
    centers = best.centers[np.argsort(-np.bincount(best.assign(scores)), kind="stable")]
    members = _Partition(centers, best.metric).assign(scores) == np.arange(len(centers))[:, None]
    return Clusters(
        len(searched),
        centers,
        members.mean(axis=1),
        members @ standardised(values) / members.sum(axis=1)[:, None],
        best.metric,
    )


def _accepted(search: _Search, scores: Floats, fewest: int, rng: np.random.Generator) -> list[_Partition]:
    """The partitions whose valleys beat those of single clouds, the finest first."""
    most = min(rules.MOST_CLUSTERS, len(scores) // 10)

    def candidates(points: Floats, start: int = 2) -> list[tuple[float, _Partition]]:
        fits = [search(points, count, rng) for count in range(start, most + 1)]
        return [(fit.depth(points), fit) for fit in fits]

    # The second search is held to more, so that it adds next to nothing to the false rate.
    least, place = (_WORTH_TESTING, -2) if search is _round else (_WORTH_TESTING_ELONGATED, -1)
    found, needed = candidates(scores, fewest), _BEYOND_DOUBT
    if any(least < depth <= _BEYOND_DOUBT for depth, _ in found):
        null = [max(depth for depth, _ in candidates(_ball_like(scores, rng))) for _ in range(_NULL_CLOUDS)]
        needed = float(np.clip(np.sort(null)[place], least, _BEYOND_DOUBT))
    return [fit for depth, fit in reversed(found) if depth > needed]


def _round(scores: Floats, count: int, rng: np.random.Generator) -> _Partition:
    return _Partition(_k_means(scores, count, rng))


def _elongated(scores: Floats, count: int, rng: np.random.Generator) -> _Partition:
    """Classification EM for normal clusters with one covariance, from k-means on the sphered scores."""
    sphered = scores @ _sphering(scores - scores.mean(axis=0))
    starts = [_nearest(sphered, _k_means(sphered, count, rng))]
    # k-means is drawn to no direction of sphered scores. Parallel clusters lie along the flattest one.
    centred = sphered - sphered.mean(axis=0)
    flattest = centred @ np.linalg.eigh((centred.T * (centred**2).sum(axis=1)) @ centred)[1][:, :1]
    starts.append(_nearest(flattest, _k_means(flattest, count, rng)))
    fits = []
    for labels in starts:
        for _ in range(_RESHAPINGS):
            members = labels == np.arange(count)[:, None]
            centers = members @ scores / np.maximum(members.sum(axis=1, keepdims=True), 1)
            fit = _Partition(centers, _sphering(scores - centers[labels]))
            labels = fit.assign(scores)
        fits.append(fit)
    return max(fits, key=lambda fit: np.linalg.slogdet(fit.rounded(np.eye(scores.shape[1])))[1])


def _sphering(centred: Floats) -> Floats:
    squares, vectors = np.linalg.eigh(centred.T @ centred)
    sphering: Floats = vectors / np.sqrt(nonzero(np.maximum(squares, 1e-10 * squares[-1])))
    return sphering


def _are_steps(labels: Ints, values: Floats) -> bool:
    """Whether two clusters are just the values of a yes/no column or a rating, which have gaps anyway."""
    coarse = values[:, (np.diff(np.sort(values, axis=0), axis=0) > 0).sum(axis=0) < rules.COARSE_VALUES]
    for first, second in combinations(np.unique(labels), 2):
        pair = (labels == first) | (labels == second)
        side = standardised((labels[pair, None] == first) * 1.0)
        if ((side.T @ standardised(coarse[pair]) / (pair.sum() - 1)) ** 2 >= rules.COARSE_SPLIT).any():
            return True
    return False


def _ball_like(scores: Floats, rng: np.random.Generator) -> Floats:
    rows, dimensions = scores.shape
    directions = rng.standard_normal(scores.shape)
    radii = rng.random((rows, 1)) ** (1 / dimensions) / np.linalg.norm(directions, axis=1, keepdims=True)
    ball: Floats = directions * radii * scores.std(axis=0)
    return ball


def _nearest(scores: Floats, centers: Floats) -> Ints:
    nearest: Ints = ((centers**2).sum(axis=1) - 2 * scores @ centers.T).argmin(axis=1)
    return nearest


def _k_means(scores: Floats, count: int, rng: np.random.Generator) -> Floats:
    """The best of several k-means++ starts, all run at once."""
    rows, lengths = len(scores), (scores**2).sum(axis=1)

    def distances(centers: Floats) -> Floats:
        squares: Floats = (centers**2).sum(axis=-1, keepdims=True) - 2 * centers @ scores.T + lengths
        return squares

    centers = scores[rng.integers(rows, size=(_STARTS, 1))]
    for _ in range(count - 1):
        reach = np.cumsum(distances(centers).min(axis=1), axis=1)
        picks = (reach >= rng.random((_STARTS, 1)) * reach[:, -1:]).argmax(axis=1)
        centers = np.concatenate([centers, scores[picks][:, None]], axis=1)
    for _ in range(12):
        squares = distances(centers)
        members = (squares == squares.min(axis=1, keepdims=True)) * 1.0
        centers = members @ scores / np.maximum(members.sum(axis=2, keepdims=True), 1)
    best: Floats = centers[distances(centers).min(axis=1).sum(axis=1).argmin()]
    return best


def _shallowest_valley(scores: Floats, centers: Floats) -> float:
    """For the least separated pair: by how many standard errors the middle is emptier than either centre."""
    labels = _nearest(scores, centers)
    if np.bincount(labels, minlength=len(centers)).min() < smallest_cluster(len(scores)):
        return 0.0
    depths = []
    for first, second in combinations(range(len(centers)), 2):
        line = centers[second] - centers[first]
        along = (scores[(labels == first) | (labels == second)] - centers[first]) @ line / (line @ line)
        near, middle, far = (np.abs(along - np.array([[0], [0.5], [1]])) < 0.2).sum(axis=1)
        peak = min(near, far)
        depths.append((peak - middle) / np.sqrt(peak + middle) if middle < rules.VALLEY_DEPTH * peak else 0.0)
    return float(min(depths))
