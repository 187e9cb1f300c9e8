"""Scale scores: the mean of a component's items, reversed where needed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pcareport.support.arrays import Floats


@dataclass(frozen=True)
class ScaleKey:
    name: str
    items: Sequence[int]
    reversed: Sequence[int]
    """Positions among the variables. The reversed ones are the items that fall with the component."""
    low: float
    high: float

    def score(self, values: Floats) -> Floats:
        """The mean of the answers given. NaN where they are fewer than half."""
        own = values[:, self.items]
        own = np.where(np.isin(self.items, self.reversed), self.low + self.high - own, own)
        given = (~np.isnan(own)).sum(axis=1)
        return np.asarray(np.nansum(own, axis=1) / np.where(2 * given >= len(self.items), given, np.nan))
