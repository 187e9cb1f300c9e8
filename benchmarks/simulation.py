"""Tables whose truth is known, for the calibration study."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter

import pcareport

LOADING = 0.8


def analyze(values, others=None, **options):
    frame = pd.DataFrame(values).add_prefix("v")
    columns = list(frame)
    if others is not None:
        frame = pd.concat([frame, pd.DataFrame(others)], axis=1)
    return pcareport.analyze(frame, columns=columns, **options)


def blocks(rng, rows, sizes, loading=LOADING, factors=None):
    """Standard normal variables. Each block of them shares one factor."""
    factors = rng.normal(size=(rows, len(sizes))) if factors is None else factors
    shared = np.repeat(factors, sizes, axis=1)
    return loading * shared + np.sqrt(1 - loading**2) * rng.normal(size=shared.shape)


def noise(rng, kind=None):
    shape = rng.choice([20, 60, 300]), rng.choice([3, 10, 50])
    draws = {
        "normal": lambda: rng.normal(size=shape),
        "skewed": lambda: rng.lognormal(size=shape),
        "heavy": lambda: rng.standard_t(3, shape),
        "ratings": lambda: rng.integers(1, 6, shape).astype(float),
    }
    return draws[kind or rng.choice(list(draws))]()


def with_gaps(rng, values, share):
    return np.where(rng.random(values.shape) < share, np.nan, values)


def with_blocks_of_gaps(rng, values):
    """A third of the rows lack half of the variables, as when a questionnaire's second page is skipped."""
    gappy = values.copy()
    gappy[rng.random(len(values)) < 1 / 3, values.shape[1] // 2 :] = np.nan
    return gappy


def persistent(shocks, memory, units=1):
    """Autoregressive series, which start afresh in each unit. A memory of 1 gives random walks."""
    return lfilter([1], [1, -memory], shocks.reshape(units, -1, shocks.shape[1]), axis=1).reshape(
        shocks.shape
    )


def dates(rows, units=1, step="D"):
    columns = {"date": np.tile(pd.date_range("2000-01-01", periods=rows // units, freq=step), units)}
    return columns | ({"subject": [f"s{row * units // rows}" for row in range(rows)]} if units > 1 else {})


def labels(rng, rows, count):
    return np.array(list("abcdefgh"))[rng.permutation(np.arange(rows) % count)]


def cut(rng, values):
    """Each column as 2 to 5 labels of unequal shares, which follow its values."""
    columns = []
    for column in values.T:
        edges = np.quantile(column, np.cumsum(rng.dirichlet(np.full(rng.integers(2, 6), 4)))[:-1])
        columns.append(np.array(list("abcde"), dtype=object)[np.searchsorted(edges, column)])
    return np.column_stack(columns)


def classes(rng, rows, count, variables, fidelity=0.7):
    """Latent classes, each with a favourite level of every variable."""
    favourites = np.array([rng.permutation(count) for _ in range(variables)]).T[
        rng.integers(count, size=rows)
    ]
    chosen = np.where(
        rng.random(favourites.shape) < fidelity, favourites, rng.integers(count, size=favourites.shape)
    )
    return np.array(list("abcdefgh"), dtype=object)[chosen]


def half_cut(rng, values):
    return pd.DataFrame(
        {at: cut(rng, own[:, None])[:, 0] if at % 2 else own for at, own in enumerate(values.T)}
    )
