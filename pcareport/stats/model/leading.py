"""The first few axes alone, which cost a third as much as all of them."""

import numpy as np
from scipy import linalg

from pcareport.plan.source import Recipe
from pcareport.stats.model.axes import Axes, oriented
from pcareport.stats.model.encoding import Encoding
from pcareport.stats.threads import one_blas_thread
from pcareport.support.arrays import Floats

_DISTINCT = 1e-8


def leading_axes(values: Floats, recipe: Recipe, scaled: bool, count: int) -> Axes | None:
    """Of numbers without gaps or constants. The later variances are given as their mean.

    None where only the whole decomposition will do: for a wide table, or components that are tied or tiny.
    """
    rows, variables = values.shape
    if not count < variables < rows:
        return None
    mean = values.mean(axis=0)
    centred = values - mean
    cross = centred.T @ centred
    root = np.sqrt(np.diag(cross))
    cross /= np.outer(root, root) if scaled else rows - 1
    total, wanted = np.trace(cross), (variables - count - 1, variables - 1)
    with one_blas_thread():  # It takes many small steps, at each of which threads wait for one another.
        variances, vectors = linalg.eigh(
            cross.T, subset_by_index=wanted, overwrite_a=True, check_finite=False
        )
    if np.diff(variances).min() <= _DISTINCT * variances[-1]:
        return None
    variances, vectors = variances[:0:-1], oriented(vectors[:, :0:-1], recipe.variables)
    later = np.full(variables - count, (total - variances.sum()) / (variables - count))
    sd = root / np.sqrt(rows - 1)
    return Axes(scaled, mean, sd, np.append(variances, later), vectors, Encoding.of(recipe))
