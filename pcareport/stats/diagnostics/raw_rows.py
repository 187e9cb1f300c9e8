"""What only the rows before their transforms can show: the spectra as measured, and the totals of counts."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from pcareport.plan.source import Chunk, Source
from pcareport.stats.linalg import nonzero
from pcareport.stats.model.axes import Axes
from pcareport.support.arrays import Floats, Ints

_MOST_CURVES = 120


@dataclass(frozen=True)
class Curves:
    """A few random rows, in row order."""

    rows: Ints
    raw: Floats | None
    """By the columns that the transforms read. None if there are no transforms."""
    treated: Floats


@dataclass(frozen=True)
class RowTotals:
    correlation: float
    """Of their logarithms with the first component."""
    ratio: float
    """Of the largest to the smallest."""


def draw_curves(source: Source, sample: Chunk) -> Curves:
    some = sample.take(np.argsort(sample.rows[:_MOST_CURVES]))
    raw = None if source.table.recipe.is_as_written else read_raw(source, some.rows).values
    return Curves(some.rows, raw, some.values)


def measure_totals(totals: Floats, first: Floats) -> RowTotals | None:
    """`first` is the first component, for the same rows."""
    is_counted = totals > 0
    if is_counted.sum() < 4 or not np.ptp(totals[is_counted]) or not np.ptp(first[is_counted]):
        return None
    totals, first = totals[is_counted], first[is_counted]
    # Raw counts follow the total itself, and logged ones its logarithm.
    correlations = [np.corrcoef(one, first)[0, 1] for one in (totals, np.log(totals))]
    return RowTotals(float(max(correlations, key=abs)), float(totals.max() / totals.min()))


def read_raw(source: Source, rows: Ints | None) -> Chunk:
    """Those rows, or all, in order."""
    return Chunk.join(*source.untransformed.fold(partial(_among, rows), list.__add__, "Reading rows"))


def _among(rows: Ints | None, chunk: Chunk) -> list[Chunk]:
    return [chunk if rows is None else chunk.take(np.isin(chunk.rows, rows))]


def shape_shares(solution: Axes, count: int) -> Floats:
    """Components by three: how much of the change along each is a constant, then with a tilt, and then with
    a multiple of the mean spectrum in place of the tilt. Those are the marks of a baseline and of scatter.
    """
    changes = solution.correlations[:, :count] * solution.sd[:, None]
    ones, tilt = np.ones(len(changes)), np.linspace(-1, 1, len(changes))
    bases = (np.linalg.qr(np.column_stack(own))[0] for own in ([ones], [ones, tilt], [ones, solution.center]))
    caught = np.column_stack([((basis.T @ changes) ** 2).sum(axis=0) for basis in bases])
    return np.asarray(caught / nonzero((changes**2).sum(axis=0))[:, None])
