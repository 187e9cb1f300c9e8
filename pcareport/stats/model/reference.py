"""What a model remembers of its own batch, so that a later batch can be compared with it fairly."""

from dataclasses import dataclass, replace

import numpy as np

from pcareport.plan.source import Table
from pcareport.read.margins import Margins
from pcareport.stats.linalg import row_blocks, standardised
from pcareport.support.arrays import Floats, Ints


@dataclass(frozen=True)
class Reference:
    rows: int
    observed: Ints
    mean: Floats
    sd: Floats
    """Of the observed values, which filling has not narrowed."""
    kurtosis: Floats
    link_inflation: Floats
    """How much more a variable's correlation with the rest varies than it would in normal data."""
    rows_read: int | None
    """With those left out for their gaps. None where an old model did not record it."""
    present: Ints
    """How many of the rows read have a value."""
    outlier_share: float = 0.0

    @property
    def gap_shares(self) -> Floats:
        return 1 - self.present / (self.rows_read or self.rows)


def describe_margins(table: Table, margins: Margins) -> Reference:
    """With the tails of a normal distribution, for rows too few to show their own."""
    # Unequal weights leave less to go by than the rows' number says.
    observed = np.round(margins.count * min(table.effective_rows / table.rows_used, 1)).astype(int)
    ones = np.ones(len(observed))
    return Reference(
        table.rows_used,
        observed,
        margins.mean,
        margins.sd,
        3 * ones,
        ones,
        table.rows_read,
        np.array(table.present),
    )


def describe_batch(table: Table, margins: Margins, filled: Floats, loadings: Floats) -> Reference:
    z = standardised(filled)
    scores, (kurtosis, inflation) = z @ loadings, np.empty((2, z.shape[1]))
    for at in row_blocks(z.T, fewest=16):
        own, weights = np.asfortranarray(z[:, at]), loadings[at]
        rest = standardised((weights @ scores.T).T - own * (weights**2).sum(axis=1))
        products, squares = own * rest, own * own
        link = products.sum(axis=0) / (len(z) - 1)
        influence = products - link * (squares + rest * rest) / 2
        inflation[at] = influence.var(axis=0) / np.maximum(1 - link**2, 1e-6) ** 2
        kurtosis[at] = np.einsum("ij,ij->j", squares, squares) / len(z)
    return replace(
        describe_margins(table, margins), kurtosis=kurtosis, link_inflation=np.maximum(inflation, 1)
    )
