"""Correlations other than Pearson's."""

from itertools import combinations

import numpy as np
import pandas as pd

from pcareport.findings import correlation
from tests.claims.checks import check


@check(correlation.CorrelationChosen)
def correlation_chosen(t, e):
    is_binary = t.correlation == "polychoric" and (t.values.nunique() == 2).all()
    assert e.method == ("tetrachoric" if is_binary else t.correlation)
    assert t.results.variance.proportion.tolist() == t.about(t.shares.tolist())


@check(correlation.CorrelationsSmoothed)
def correlations_smoothed(t, e):
    assert e.eigenvalue < 0 and e.eigenvalue == t.about(np.linalg.eigvalsh(t.unsmoothed)[0])
    assert e.largest_change == t.about((t.between - t.unsmoothed).abs().max(axis=None))


@check(correlation.EmptyCellsCorrected)
def empty_cells_corrected(t, e):
    tables = [pd.crosstab(t.values[one], t.values[other]) for one, other in combinations(t.variables, 2)]
    assert e.pairs == sum(one.shape == (2, 2) and (one == 0).any(axis=None) for one in tables)


@check(correlation.CorrelationsAtLimit)
def correlations_at_limit(t, e):
    assert e.pairs == sum(abs(t.unsmoothed.loc[pair]) >= e.least for pair in combinations(t.variables, 2))
