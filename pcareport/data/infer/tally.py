"""How often each label occurs in each column, in bounded space."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pcareport.support.arrays import Ints

# A column keeps the labels that sort first. Unlike the first seen, those do not depend on the chunks.
KEPT_LABELS = 20_000


@dataclass(frozen=True)
class Tally:
    """Sorted by column, then label."""

    columns: Ints
    labels: pa.Array
    counts: Ints

    @classmethod
    def merged(cls, tallies: Sequence["Tally"]) -> "Tally":
        """The sum of tallies, which need not be sorted or free of repeats."""
        if not any(len(tally.counts) for tally in tallies):
            return cls(np.zeros(0, int), pa.nulls(0, pa.string()), np.zeros(0, int))
        labels = pa.concat_arrays([tally.labels for tally in tallies])
        columns = np.concatenate([tally.columns for tally in tallies])
        ranks = pc.rank(labels, tiebreaker="dense").to_numpy().astype(np.int64)
        _, first, entry = np.unique(
            columns * (len(labels) + 1) + ranks, return_index=True, return_inverse=True
        )
        counts = np.bincount(entry, np.concatenate([tally.counts for tally in tallies])).astype(np.int64)
        columns = columns[first]
        kept = np.arange(len(first)) - np.searchsorted(columns, columns) < KEPT_LABELS
        return cls(columns[kept], labels.take(first[kept]), counts[kept])

    def of(self, column: int) -> dict[str, int]:
        start, stop = np.searchsorted(self.columns, [column, column + 1]).tolist()
        return dict(zip(self.labels[start:stop].to_pylist(), self.counts[start:stop].tolist(), strict=True))
