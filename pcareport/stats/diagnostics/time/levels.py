"""The levels behind an analysis of changes: what they would have shown, and how they follow their past."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pcareport.plan.source import Chunk, Source
from pcareport.stats.diagnostics.raw_rows import read_raw
from pcareport.stats.diagnostics.time.series import Series
from pcareport.stats.eigen import gram, spectrum
from pcareport.stats.linalg import standardised
from pcareport.stats.model.fitted import FittedModel
from pcareport.support.arrays import Floats


@dataclass(frozen=True, repr=False, eq=False)
class Levels:
    rows: Chunk
    """With the variables as they are analysed, but for the differences."""
    first_share: float
    """That of the first component of these rows."""
    autocorrelation: Floats
    """Of each variable with the row before it."""


def read_levels(source: Source, sample: Chunk, model: FittedModel) -> Levels:
    recipe = model.recipe
    rows = read_raw(source, None if len(sample) == source.table.rows_used else sample.rows)
    places = pd.Index(recipe.chain.columns).get_indexer(pd.Index(recipe.variables))
    values = recipe.chain(rows.values, rows.rows)[:, places]
    z = standardised(values)
    variances = spectrum(gram(z if model.axes.scaled else z * np.nanstd(values, axis=0)))
    series = Series.of(rows.when if rows.when.size else np.column_stack([rows.rows, 0 * rows.rows]))
    z, follows = z[series.at], series.places[1:] > 0
    products = np.einsum("ij,ij->j", standardised(z[1:][follows]), standardised(z[:-1][follows]))
    return Levels(
        replace(rows, values=values),
        float(variances.max() / variances.sum()),
        products / max(follows.sum() - 1, 1),
    )
