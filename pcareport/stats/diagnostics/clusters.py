"""Clusters on the retained scores, accepted only where thinly populated valleys lie between them.

k-means cuts any cloud into parts, and compactness rewards skew. A single cloud of any shape has no valley,
and the flattest one, a uniform ball, comes nearest to showing one by chance, so that is the null.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from pcareport import rules
from pcareport.stats.linalg import standardised
from pcareport.support.arrays import Floats, Ints

MOST_ROWS = 1000
_STARTS = 4
_NULL_CLOUDS = 39
_WORTH_TESTING = 2.0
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

    @property
    def count(self) -> int:
        return len(self.centers)

    def assign(self, scores: Floats) -> Ints:
        return _nearest(scores[:, : self.centers.shape[1]], self.centers)


def smallest_cluster(rows: int) -> float:
    return max(rules.FEWEST_ROWS_FOR_OVERLAP, rules.SMALLEST_CLUSTER_SHARE * rows)


def find_clusters(scores: Floats, values: Floats, rng: np.random.Generator) -> Clusters:
    """`scores` and `values` are of the same rows, in random order."""
    searched = scores[:MOST_ROWS]
    candidates = _candidates(searched, rng)
    needed = _BEYOND_DOUBT
    if any(_WORTH_TESTING < depth <= _BEYOND_DOUBT for depth, _ in candidates):
        null = [max(d for d, _ in _candidates(_ball_like(searched, rng), rng)) for _ in range(_NULL_CLOUDS)]
        needed = float(np.clip(np.sort(null)[-2], _WORTH_TESTING, _BEYOND_DOUBT))
    accepted = [centers for depth, centers in candidates if depth > needed]
    if not accepted:
        return Clusters(len(searched), scores[:0], np.zeros(0), values[:0].copy())
    centers = accepted[-1]
    centers = centers[np.argsort(-np.bincount(_nearest(scores, centers)), kind="stable")]
    members = _nearest(scores, centers) == np.arange(len(centers))[:, None]
    return Clusters(
        len(searched),
        centers,
        members.mean(axis=1),
        members @ standardised(values) / members.sum(axis=1)[:, None],
    )


def _candidates(scores: Floats, rng: np.random.Generator) -> list[tuple[float, Floats]]:
    most = min(rules.MOST_CLUSTERS, len(scores) // 10)
    fits = [_k_means(scores, count, rng) for count in range(2, most + 1)]
    return [(_shallowest_valley(scores, centers), centers) for centers in fits]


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
