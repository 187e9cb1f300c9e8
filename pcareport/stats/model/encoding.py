"""How variables become the columns that are decomposed: one for a number, one per level for a category."""

from dataclasses import dataclass

import numpy as np

from pcareport.support.arrays import Floats, Ints


@dataclass(frozen=True)
class Encoding:
    widths: Ints
    """How many neighbouring columns each variable has: its block."""

    @classmethod
    def of_numbers(cls, variables: int) -> "Encoding":
        return cls(np.ones(variables, dtype=int))

    @property
    def starts(self) -> Ints:
        return np.cumsum(self.widths) - self.widths

    def by_variable(self, by_column: Floats) -> Floats:
        """The sum of each block's rows."""
        summed: Floats = np.add.reduceat(by_column, self.starts)
        return summed
