"""How much two groups overlap: the share of rows that their neighbours or the means would misplace."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
import scipy

from pcareport import rules
from pcareport.stats.linalg import f_test
from pcareport.support.arrays import Floats, Ints, Mask

_MOST_ROWS = 400
_ROWS_OF_ALL_GROUPS = 2400
_MOST_NEIGHBOURS = 15
_LEAST_SPREAD = 1e-3
_FEWEST_SPELLS = 3  # A group of fewer is described by its own rows.


@dataclass(frozen=True)
class Overlap:
    groups: tuple[int, int]
    share: float
    """0 for groups that stand apart; about a half for groups that cannot be told apart."""
    rows: int
    beyond_chance: bool
    error: float
    by_means: float
    """What normal groups with these means and this spread would overlap."""


def measure_overlaps(scores: Floats, groups: Ints, spells: Ints | None = None) -> tuple[Overlap, ...]:
    """The rows must be in random order. Neighbours make no assumption about a group's shape.

    Rows of one spell, such as a patient's visits, resemble each other anyway and are not neighbours.
    """
    codes, sizes = np.unique(groups[groups >= 0], return_counts=True)
    largest = np.sort(np.argsort(-sizes, kind="stable")[: rules.MOST_GROUPS_COMPARED])
    codes = codes[largest][sizes[largest] >= rules.FEWEST_ROWS_FOR_OVERLAP]
    if len(codes) < 2:
        return ()
    most = int(np.clip(_ROWS_OF_ALL_GROUPS // len(codes), 10, _MOST_ROWS))
    members = {int(code): np.flatnonzero(groups == code)[:most] for code in codes}
    # Means are compared on normal scores, where a long tail cannot hide their difference.
    normal = scipy.special.ndtri((pd.DataFrame(scores).rank().to_numpy() - 0.5) / len(scores))
    scores, normal = (one @ _whitening([one[at] for at in members.values()]) for one in (scores, normal))
    kin = -1 - np.arange(len(groups))
    for at in members.values():
        if spells is not None and len(np.unique(spells[at])) >= _FEWEST_SPELLS:
            kin[at] = np.where(spells[at] >= 0, spells[at], kin[at])
    independent = {code: len(np.unique(kin[at])) for code, at in members.items()}

    def distances(first: Ints, second: Ints) -> Floats:
        return np.where(kin[first, None] == kin[second], np.inf, _distances(scores[first], scores[second]))

    own = {code: _nearest(distances(at, at)) for code, at in members.items()}
    means = {code: normal[at].mean(axis=0) for code, at in members.items()}
    to_mean = {code: _to(normal[at], _means_without(normal[at], kin[at])) for code, at in members.items()}

    def nearer_to_other(code: int, other: int) -> float:
        return float((to_mean[code] > _to(normal[members[code]], means[other])).mean())

    pairs = list(combinations(members, 2))
    measured = []
    for first, second in pairs:
        ours, theirs = members[first], members[second]
        between = distances(ours, theirs)
        share = (_misplaced(own[first], between) + _misplaced(own[second], between.T)) / 2
        counts = independent[first], independent[second]
        # Neighbours' errors are not independent, which about doubles their variance.
        error = np.sqrt(2 * (1 / counts[0] + 1 / counts[1])) / 4
        by_line = (nearer_to_other(first, second) + nearer_to_other(second, first)) / 2
        measured.append((share, error, by_line, *_compare_means(normal[ours], normal[theirs], *counts)))
    shares, errors, by_line, by_means, p_values = np.transpose(measured)
    # Among few rows the neighbours can miss a difference that the means show.
    differ = _discoveries(p_values, rules.MEANS_LEVEL)
    real = differ | _discoveries(scipy.special.ndtr((shares - 0.5) / errors), rules.TEST_LEVEL / 2)
    best = np.minimum(np.where(differ & (by_line < shares - errors / 2), by_line, shares), 0.5)
    rows = [len(members[first]) + len(members[second]) for first, second in pairs]
    return tuple(map(Overlap, pairs, best.tolist(), rows, real.tolist(), errors.tolist(), by_means.tolist()))


def _to(rows: Floats, points: Floats) -> Floats:
    return np.asarray(((rows - points) ** 2).sum(axis=1))


def _means_without(rows: Floats, kin: Ints) -> Floats:
    """For each row, the mean of those that are not its kin."""
    others = kin[:, None] != kin
    return np.asarray(others @ rows / others.sum(axis=1, keepdims=True))


def _compare_means(first: Floats, second: Floats, size: int, other_size: int) -> tuple[float, float]:
    """The overlap of normal groups so far apart, and a p-value adapted from Hotelling's."""
    gap, noise = first.mean(axis=0) - second.mean(axis=0), 1 / size + 1 / other_size
    direction = gap / (np.linalg.norm(gap) or 1)
    spreads = np.array([(one @ direction).var(ddof=1) for one in (first, second)])
    distance = np.sqrt(max(gap @ gap / (spreads.mean() or 1) - len(gap) * noise, 0))
    t2, free = gap @ gap / (spreads @ [1 / size, 1 / other_size] or 1), min(size, other_size)
    return float(scipy.special.ndtr(-distance / 2)), float(f_test(t2 / (t2 + free), len(gap), free))


def _whitening(groups: list[Floats]) -> Floats:
    """Distances in units of the spread within groups, or a large component would hide a small gap."""
    residuals = np.vstack([rows - rows.mean(axis=0) for rows in groups])
    free, spread = len(residuals) - len(groups), np.vstack(groups).std(axis=0)
    spread = np.where(spread > 0, spread, 1)
    within = (residuals / spread).T @ (residuals / spread) / free
    # Few rows would find a direction without spread by chance, so the correlations are shrunk.
    variances, turn = np.linalg.eigh(within + np.diag(np.diag(within) * len(within) / free + _LEAST_SPREAD))
    whitening: Floats = turn / np.sqrt(variances) / spread[:, None]
    return whitening


def _discoveries(p_values: Floats, level: float) -> Mask:
    """Benjamini and Hochberg (1995). Importing SciPy's own would take longer than most analyses."""
    ordered = np.sort(p_values)
    passed = ordered[ordered <= level * np.arange(1, len(ordered) + 1) / len(ordered)]
    found: Mask = p_values <= passed.max(initial=-1)
    return found


def _distances(first: Floats, second: Floats) -> Floats:
    squares: Floats = (first**2).sum(axis=1)[:, None] + (second**2).sum(axis=1) - 2 * first @ second.T
    return squares


def _nearest(distances: Floats) -> Floats:
    return np.sort(distances, axis=1)[:, :_MOST_NEIGHBOURS]


def _misplaced(own: Floats, between: Floats) -> float:
    size, other_size = between.shape
    count = min(int(np.sqrt(min(size, other_size))) | 1, _MOST_NEIGHBOURS)
    both = np.hstack([own[:, :count], _nearest(between)[:, :count]])
    reach = np.sort(both, axis=1)[:, count - 1 : count]
    near = both <= reach + 1e-7 * (1 + np.abs(reach))
    # Votes are weighted so that a large group does not outvote a small one by size alone. Both groups
    # must be judged by one threshold, or a vote at it would count for whichever the row is in.
    for_own, for_other = near[:, :count].sum(axis=1) * other_size, near[:, count:].sum(axis=1) * size
    even = near[:, :count].all(axis=1) & near[:, count:].all(axis=1)  # Identical rows in both groups.
    return float(np.where(even | (for_other == for_own), 0.5, for_other > for_own).mean())
