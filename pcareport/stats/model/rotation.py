"""Varimax rotation."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from pcareport.stats.linalg import nonzero
from pcareport.stats.model.axes import oriented
from pcareport.support.arrays import Floats

_R_TOLERANCE = 1e-5  # Where R's `varimax` stops; going further would move the third decimal away from it.
_MOST_ROUNDS = 1000


def varimax(loadings: Floats, names: Sequence[str]) -> Floats:
    """As R's `varimax` gives them, with the columns by falling variance."""
    unit = loadings / nonzero(np.linalg.norm(loadings, axis=1))[:, None]
    turn, criterion = np.eye(loadings.shape[1]), 0.0
    for _ in range(_MOST_ROUNDS):
        left, singular, right = np.linalg.svd(_gradient(unit, turn))
        turn, previous, criterion = left @ right, criterion, float(singular.sum())
        if criterion < previous * (1 + _R_TOLERANCE):
            break
    return _arranged(loadings @ turn, names)


def simplest(correlations: Floats, names: Sequence[str]) -> Floats:
    """Varimax for tied components, by Kaiser's exact turns of one pair at a time.

    Tied axes often start at the very worst angle, where R's iteration stops at once. There is no
    normalisation, since a variable that lies outside their plane should not steer them.
    """
    turned = correlations.copy()
    for _ in range(_MOST_ROUNDS // 20):
        largest = 0.0
        for first, second in combinations(range(turned.shape[1]), 2):
            plane = turned[:, first] + 1j * turned[:, second]
            squares = plane * plane
            angle = float(np.angle((squares * squares).mean() - squares.mean() ** 2)) / 4
            plane *= np.exp(-1j * angle)
            turned[:, first], turned[:, second], largest = plane.real, plane.imag, max(largest, abs(angle))
        if largest < 1e-4:
            break
    return _arranged(turned, names)


def _gradient(unit: Floats, turn: Floats) -> Floats:
    turned = unit @ turn
    squares = turned * turned
    gradient: Floats = unit.T @ (turned * (squares - squares.mean(axis=0)))
    return gradient


def _arranged(rotated: Floats, names: Sequence[str]) -> Floats:
    return oriented(rotated[:, np.argsort(-(rotated**2).sum(axis=0), kind="stable")], names)
