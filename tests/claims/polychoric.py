"""A polychoric correlation the slow and plain way."""

import numpy as np
import pandas as pd
from scipy import optimize, stats


def polychoric(first, second):
    counts = pd.crosstab(first, second).to_numpy(float, copy=True)
    across, up = (stats.norm.ppf(np.append(0, counts.sum(axis).cumsum() / counts.sum())) for axis in (1, 0))
    across, up = across.clip(-8, 8), up.clip(-8, 8)
    if counts.shape == (2, 2):
        counts[counts == 0] = 0.5
    nodes, weights = np.polynomial.legendre.leggauss(200)
    half = np.diff(across)[:, None] / 2
    x = across[:-1, None] + half * (nodes + 1)

    def misfit(r):
        given_x = np.diff(stats.norm.cdf((up - r * x[..., None]) / np.sqrt(1 - r**2)))
        chances = ((half * weights * stats.norm.pdf(x))[..., None] * given_x).sum(axis=1)
        return -(counts * np.log(chances.clip(1e-300))).sum()

    return optimize.minimize_scalar(misfit, bounds=(-0.9999, 0.9999), method="bounded").x


def smoothed(matrix):
    sizes, vectors = np.linalg.eigh(matrix)
    mended = vectors @ np.diag(sizes.clip(0)) @ vectors.T
    return pd.DataFrame(mended / np.sqrt(np.outer(*[np.diag(mended)] * 2)), matrix.index, matrix.columns)
