"""Pass one: moments, margins and a seeded, bounded, uniform sample of the rows."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa

from pcareport.data.margins import Margins
from pcareport.data.source import Chunk, Source
from pcareport.stats.moments import Moments
from pcareport.stats.randomness import row_keys, sample_size
from pcareport.support.arrays import Ints

FIRST_ROWS = 6


@dataclass(frozen=True)
class Summary:
    rows: int
    complete_rows: int
    complete: Moments | None
    """Of the complete rows. None for a wide table, whose variables-by-variables matrix is never formed."""
    margins: Margins
    group_sizes: Ints
    head: Chunk
    sample: Chunk
    """In random order, so that its first rows are a uniform sample too."""

    @property
    def has_gaps(self) -> bool:
        return self.complete_rows < self.rows


@dataclass(frozen=True)
class _Part:
    complete_rows: int
    complete: Moments | None
    margins: Margins
    group_sizes: Ints
    head: Chunk
    drawn: tuple[Chunk, ...]


def summarise(source: Source, seed: int) -> Summary:
    table = source.table
    rows, variables = table.rows_used, len(table.recipe.variables)
    size = sample_size(rows, variables)
    # Eight standard deviations of slack: enough rows fall under this share, whatever the seed.
    share = 1.0 if size == rows else (size + 8 * np.sqrt(size)) / rows
    groups = len(table.categories[0].levels) if table.group else 0
    part = source.fold(
        partial(_summarise, seed=seed, share=share, wide=variables > rows, groups=groups),
        _merge,
        "Measuring the variables",
    )
    drawn = _joined(part.drawn)
    sample = drawn.take(np.argsort(row_keys(drawn.rows, seed))[:size])
    return Summary(rows, part.complete_rows, part.complete, part.margins, part.group_sizes, part.head, sample)


def _summarise(chunk: Chunk, *, seed: int, share: float, wide: bool, groups: int) -> _Part:
    values = chunk.values
    low, gappy = values.min(axis=0), values[:0]
    if np.isnan(low).any():
        has_gap = np.isnan(values).any(axis=1)
        values, gappy = values[~has_gap], values[has_gap]
        low = values.min(axis=0, initial=np.inf)
    if wide:
        moments, margins = None, Margins.of(chunk.values)
    else:
        moments = Moments.of(values)
        high = values.max(axis=0, initial=-np.inf)
        count = np.full(len(low), len(values))
        margins = Margins(count, moments.mean, np.diag(moments.cross), low, high).merge(Margins.of(gappy))
    sizes = np.bincount(chunk.codes[:, 0] + 1, minlength=groups + 1)[1:] if groups else np.zeros(0, int)
    head = chunk.take(np.arange(min(FIRST_ROWS, len(chunk))))
    drawn = chunk if share == 1 else chunk.take(row_keys(chunk.rows, seed) < share)
    return _Part(len(values), moments, margins, sizes, head, (drawn,))


def _merge(first: _Part, second: _Part) -> _Part:
    head = first.head.join(second.head)
    return _Part(
        first.complete_rows + second.complete_rows,
        first.complete.merge(second.complete) if first.complete and second.complete else None,
        first.margins.merge(second.margins),
        first.group_sizes + second.group_sizes,
        head.take(np.arange(min(FIRST_ROWS, len(head)))),
        first.drawn + second.drawn,
    )


def _joined(chunks: tuple[Chunk, ...]) -> Chunk:
    if len(chunks) == 1:
        return chunks[0]
    return Chunk(
        np.concatenate([chunk.rows for chunk in chunks]),
        np.concatenate([chunk.values for chunk in chunks]),
        np.concatenate([chunk.numbers for chunk in chunks]),
        np.concatenate([chunk.codes for chunk in chunks]),
        None if chunks[0].ids is None else pa.concat_arrays([chunk.ids for chunk in chunks]),
    )
