"""The rows as the statistics see them: decoded blocks are cleaned, and then cut down to chunks."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, partial, reduce
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pcareport.plan.rescaling import Rescaler
from pcareport.plan.source import Chunk, T, Table
from pcareport.plan.transforms import Chain, row_totals
from pcareport.read.cells.block import Block, flags
from pcareport.read.cells.clock import Clock
from pcareport.read.cells.dates import hashed, joint_key
from pcareport.read.cells.decoder import Decoder
from pcareport.read.cells.gaps import blanked
from pcareport.read.cells.levels import Levels
from pcareport.read.conditions import Condition, satisfying
from pcareport.read.fold import Merge, Passes, Summarise, in_order, merged
from pcareport.support.arrays import Floats, Ints, Mask

_MOST_JOINED = 10


@dataclass(frozen=True)
class Cleaning:
    """What is done to a block after decoding, so that a change in it costs no second decoding."""

    skipped: tuple[int, ...] = ()
    """The rows that are not data, ascending. Those after them move up."""
    gaps: dict[int, tuple[float | str, ...]] = field(default_factory=dict)
    conditions: tuple[Condition, ...] = ()
    dropped: tuple[int, ...] = ()
    """Both leave rows out at the user's wish. The others keep their numbers."""
    divisors: dict[int, int] = field(default_factory=dict)

    def then(self, summarise: Callable[[Block], T], block: Block) -> T | None:
        if self.skipped:
            block = block.take(~np.isin(block.rows, self.skipped))
            block = replace(block, rows=block.rows - np.searchsorted(self.skipped, block.rows))
        block = self._with_gaps(block) if self.gaps else block
        if self.conditions or self.dropped:
            block = block.take(satisfying(self.conditions, block) & ~np.isin(block.rows, self.dropped))
        if self.divisors:
            numbers, divisors = block.numbers.copy(order="F"), block.select(list(self.divisors.values()))
            numbers[:, list(self.divisors)] /= np.where(divisors == 0, np.nan, divisors)
            block = replace(block, numbers=numbers)
        return summarise(block) if len(block) else None

    def _with_gaps(self, block: Block) -> Block:
        numbers, words = block.numbers.copy(order="F"), block.words.copy()
        for column, values in self.gaps.items():
            texts = [one for one in values if isinstance(one, str)]
            numbers[np.isin(numbers[:, column], [one for one in values if one not in texts]), column] = np.nan
            if texts and (codes := block.codes(column)) is not None:
                is_gap = np.append(flags(pc.is_in(block.vocabulary, pa.array(texts))), False)
                words[is_gap[codes], np.searchsorted(block.worded, column)] = -1
        return replace(block, numbers=numbers, words=words)


@dataclass(frozen=True)
class RowNames:
    columns: tuple[int, ...] = ()
    gaps: tuple[str, ...] = ()
    """The labels in them that name nothing."""

    def __call__(self, block: Block) -> pa.Array | None:
        parts = [block.ids(at) for at in self.columns]
        if self.gaps:
            parts = [blanked(part, pc.is_in(part, pa.array(self.gaps))) for part in parts]
        return pc.binary_join_element_wise(*parts, " ") if len(parts) > 1 else next(iter(parts), None)


@dataclass(frozen=True)
class CleanBlocks:
    """The table's blocks, as the plan reads them."""

    passes: Passes
    decoder: Decoder
    counted: tuple[int, ...]
    """The numeric columns whose values a profile counts one by one."""
    cleaning: Cleaning = field(default_factory=Cleaning)

    def summaries(self, summarise: Summarise[T], merge: Merge[T], step: str) -> Iterator[T]:
        return self.passes.summaries(self.decoder, partial(self.cleaning.then, summarise), merge, step)

    def fold(self, summarise: Summarise[T], merge: Merge[T], step: str = "Reading the data") -> T | None:
        return merged(self.summaries(summarise, merge, step), merge)


@dataclass(frozen=True)
class RowFilter:
    """Which rows are used."""

    columns: list[int]
    complete: bool
    """Whether a row needs all of the columns, or just one."""
    labels: dict[int, list[str]] = field(default_factory=dict)
    """The categories among the columns, each with the labels that are not gaps."""
    weight: int | None = None
    """A row whose weight is zero is not used."""

    def __call__(self, block: Block) -> Mask:
        filled = ~np.isnan(block.select(self.columns))
        for column, labels in self.labels.items():
            filled[:, self.columns.index(column)] = flags(
                pc.is_in(block.labels(column), pa.array(labels, pa.string()))
            )
        used = filled.all(axis=1) if self.complete else filled.any(axis=1)
        return np.asarray(used if self.weight is None else used & (block.numbers[:, self.weight] > 0))


@dataclass(frozen=True)
class Chunker:
    """Makes a Chunk of a block. Columns are given by their positions in the table."""

    inputs: list[int]
    transform: Chain = field(default_factory=Chain)
    kept: list[int] | None = None
    """The positions in `inputs` that stay after the transform; None for all."""
    rows: RowFilter | None = None
    numbers: list[int] = field(default_factory=list)
    number_scales: Rescaler = field(default_factory=lambda: Rescaler({}, ()))
    categories: dict[int, Levels] = field(default_factory=dict)
    names: RowNames = field(default_factory=RowNames)
    clock: Clock | None = None
    unit: tuple[int, ...] = ()
    """The columns that together name a panel's unit."""
    person: int | None = None
    """The column whose units an anonymous run counts."""
    indicated: dict[int, Levels] = field(default_factory=dict)
    """The categories among the variables. Each becomes a column of 0 and 1 for every level."""
    order: list[int] = field(default_factory=list)
    """Where there are such, the order of all the variables."""
    weight: tuple[int, float] | None = None
    """The column of weights, and what they are divided by."""
    totalled: bool = False

    @cached_property
    def _places(self) -> tuple[Ints, Ints | None]:
        return np.array(self.inputs, int), None if self.kept is None else np.array(self.kept, int)

    @property
    def measurements(self) -> list[int]:
        return self.inputs if self.kept is None else [self.inputs[at] for at in self.kept]

    @property
    def variables(self) -> list[int]:
        used = {*self.measurements, *self.indicated}
        return [at for at in self.order if at in used] if self.indicated else self.measurements

    @property
    def widths(self) -> list[int]:
        return [len(self.indicated[at].names) if at in self.indicated else 1 for at in self.variables]

    def fold(self, summarise: Callable[[Chunk], T], merge: Merge[T], block: Block) -> T | None:
        """In parts, where levels would make a block's chunk many times its size."""
        parts = sum(self.widths) // block.numbers.shape[1] if self.indicated else 1
        shares = np.arange(len(block)) * parts // len(block)
        return merged((self.then(summarise, block.take(shares == at)) for at in range(max(parts, 1))), merge)

    def then(self, summarise: Callable[[Chunk], T], block: Block) -> T | None:
        if not len(block := block.take(self.rows(block)) if self.rows else block):
            return None
        inputs, kept = self._places
        values = self.transform(written := block.select(inputs), block.rows, kept)
        values = self._with_indicators(values, block) if self.indicated else values
        codes = np.empty((len(block), len(self.categories)), np.int32)
        for at, (column, levels) in enumerate(self.categories.items()):
            codes[:, at] = levels.codes(block.labels(column))
        weights = None if self.weight is None else block.numbers[:, self.weight[0]] / self.weight[1]
        numbers, when, ids = (
            self.number_scales(block.select(self.numbers)),
            self.when(block),
            self.names(block),
        )
        people, totals = self.people(block), _totals(written) if self.totalled else None
        return summarise(Chunk(block.rows, values, numbers, codes, when, ids, weights, people, totals))

    def people(self, block: Block) -> Floats | None:
        return None if self.person is None else hashed(block.labels(self.person))

    def _with_indicators(self, values: Floats, block: Block) -> Floats:
        terms = {column: values[:, at] for at, column in enumerate(self.measurements)}
        for column, levels in self.indicated.items():
            count = len(levels.names)
            terms[column] = np.vstack([np.eye(count), np.full(count, np.nan)])[
                levels.codes(block.labels(column))
            ]
        return np.column_stack([terms[column] for column in self.variables])

    def when(self, block: Block) -> Floats:
        if self.clock is None:
            return np.empty((len(block), 0))
        units = joint_key([hashed(block.labels(at)) for at in self.unit] or [np.zeros(len(block))])
        return np.column_stack([self.clock(block), units])


def _batches(chunks: Iterator[Chunk], size: int) -> Iterator[list[Chunk]]:
    """Of copies, since a view would hold on to its whole block."""
    return iter(lambda: [chunk.take(np.arange(len(chunk))) for chunk in islice(chunks, size)], [])


def _totals(values: Floats) -> Floats:
    totals = row_totals(values)
    return row_totals(np.nan_to_num(values)) if np.isnan(totals).any() else totals


@dataclass(frozen=True)
class ChunkedSource:
    table: Table
    blocks: CleanBlocks
    chunker: Chunker

    @property
    def remote(self) -> bool:
        return self.blocks.passes.cluster is not None

    @property
    def untransformed(self) -> "ChunkedSource":
        return replace(self, chunker=replace(self.chunker, transform=Chain(), kept=None))

    def fold(self, summarise: Callable[[Chunk], T], merge: Merge[T], step: str) -> T:
        # A few of very many columns leave chunks of so few rows that merging would be most of the work.
        chunker = self.chunker
        width = sum(chunker.widths) + len(chunker.numbers) + len(chunker.categories) + 1
        if (together := min(len(self.table.columns) // width, _MOST_JOINED)) > 2 and not self.remote:
            batches = _batches(self.chunks(step), together)
            joined = (partial(lambda some: summarise(Chunk.join(*some)), some) for some in batches)
            return reduce(merge, in_order(joined))

        # Boxed, because a summary may itself be None.
        def merge_boxes(first: list[T], second: list[T]) -> list[T]:
            return [merge(first[0], second[0])]

        boxed = partial(self.chunker.fold, lambda chunk: [summarise(chunk)], merge_boxes)
        boxes = self.blocks.summaries(boxed, merge_boxes, step)
        return reduce(merge, (box[0] for box in boxes))

    def chunks(self, step: str = "Reading rows") -> Iterator[Chunk]:
        listed = partial(self.chunker.then, lambda chunk: [chunk])
        for chunks in self.blocks.summaries(listed, list.__add__, step):
            yield from chunks

    def index(self, rows: Ints) -> Any:
        # Rows of totals have no number, but they have a place in the frame.
        skipped = np.array(self.blocks.cleaning.skipped, dtype=int)
        above = np.searchsorted(skipped - np.arange(len(skipped)), rows, side="right")
        return self.blocks.passes.index(rows - 1 + above)
