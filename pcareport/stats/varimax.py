"""Kaiser-normalised varimax."""

from collections.abc import Sequence

import numpy as np

from pcareport.arrays import Floats
from pcareport.stats.axes import oriented
from pcareport.stats.linalg import nonzero

_R_TOLERANCE = 1e-5  # Where R's `varimax` stops; going further would move the third decimal away from it.


def varimax(loadings: Floats, names: Sequence[str], *, like_r: bool = True) -> Floats:
    """The rotated loadings, columns by falling variance.

    R starts from the unrotated axes and weighs all variables alike. Tied axes often start at the very worst
    angle, where its rule stops at once, and a variable outside their plane should not steer them.
    """
    count = loadings.shape[1]
    unit = loadings / nonzero(np.linalg.norm(loadings, axis=1))[:, None] if like_r else loadings
    turn, criterion = np.eye(count), 0.0
    if not like_r:
        turn = np.linalg.qr(turn + 0.1 * np.tri(count, k=-1))[0]
    for _ in range(1000):
        turned = unit @ turn
        gradient = turned**3 - turned * (turned**2).mean(axis=0)
        # On a plane the plain update can swing between two angles; a pull to the present one ends that.
        damping = 0 if like_r else (turned**4).sum() / count
        left, singular, right = np.linalg.svd(unit.T @ gradient + damping * turn)
        before, turn = turn, left @ right
        previous, criterion = criterion, float(singular.sum())
        if criterion < previous * (1 + _R_TOLERANCE) if like_r else np.abs(turn - before).max() < 1e-7:
            break
    rotated = loadings @ turn
    return oriented(rotated[:, np.argsort(-(rotated**2).sum(axis=0), kind="stable")], names)
