"""Clean blocks to the chunks that the statistics see."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pcareport.data.cells.block import Block
from pcareport.data.cells.levels import Levels
from pcareport.data.cleaning import Cleaning
from pcareport.data.source import Chunk, T, Table
from pcareport.data.transforms import transformed
from pcareport.support.arrays import Floats, Ints, Mask


@dataclass(frozen=True)
class RowFilter:
    """Which rows are used."""

    columns: list[int]
    complete: bool
    """Whether a row needs all of the columns, or just one."""

    def __call__(self, block: Block) -> Mask:
        filled = ~np.isnan(block.select(self.columns))
        return np.asarray(filled.all(axis=1) if self.complete else filled.any(axis=1))


@dataclass(frozen=True)
class Chunker:
    inputs: list[int]
    transform: str | None = None
    kept: list[int] | None = None
    """The positions in `inputs` that stay after the transform; None for all."""
    rows: RowFilter | None = None
    numbers: list[int] = field(default_factory=list)
    categories: dict[int, Levels] = field(default_factory=dict)
    id: int | None = None
    id_gaps: tuple[str, ...] = ()

    @property
    def variables(self) -> list[int]:
        return self.inputs if self.kept is None else [self.inputs[at] for at in self.kept]

    def used(self, block: Block) -> Block:
        return block.take(self.rows(block)) if self.rows else block

    def values(self, block: Block) -> Floats:
        values = transformed(block.select(self.inputs), self.transform, block.rows)
        return values if self.kept is None else values[:, self.kept]

    def then(self, summarise: Callable[[Chunk], T], block: Block) -> T | None:
        if not len(block := self.used(block)):
            return None
        codes = np.empty((len(block), len(self.categories)), np.int32)
        for at, (column, levels) in enumerate(self.categories.items()):
            spellings = pc.index_in(block.labels(column), pa.array(list(levels.positions), pa.string()))
            codes[:, at] = np.array([*levels.positions.values(), -1])[spellings.fill_null(-1).to_numpy()]
        ids = None if self.id is None else block.ids(self.id)
        if ids is not None and self.id_gaps:
            ids = pc.if_else(pc.is_in(ids, pa.array(self.id_gaps)), None, ids)
        return summarise(Chunk(block.rows, self.values(block), block.select(self.numbers), codes, ids))


@dataclass(frozen=True)
class ChunkedSource:
    table: Table
    cleaning: Cleaning
    chunker: Chunker

    @property
    def remote(self) -> bool:
        return self.cleaning.passes.cluster is not None

    def fold(self, summarise: Callable[[Chunk], T], merge: Callable[[T, T], T], step: str) -> T:
        # Boxed, because a summary may itself be None.
        boxed = self.cleaning.fold(
            partial(self.chunker.then, lambda chunk: (summarise(chunk),)),
            lambda a, b: (merge(a[0], b[0]),),
            step,
        )
        assert boxed is not None, "a source has at least one row"
        result: T = boxed[0]
        return result

    def chunks(self) -> Iterator[Chunk]:
        return self.cleaning.each(partial(self.chunker.then, lambda chunk: [chunk]), "Reading rows")

    def index(self, rows: Ints) -> Any:
        # Rows of totals have no number, but they have a place in the frame.
        skipped = np.array(self.cleaning.edits.skipped, dtype=int)
        above = np.searchsorted(skipped - np.arange(len(skipped)), rows, side="right")
        return self.cleaning.passes.index(rows - 1 + above)
