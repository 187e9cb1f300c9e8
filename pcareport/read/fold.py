"""Running a function over every chunk: on threads with a cache, or on a cluster."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import partial, reduce
from itertools import accumulate, chain, islice
from typing import Any, TypeVar

import numpy as np

from pcareport.errors import InputError
from pcareport.read.cells.block import Block
from pcareport.read.cells.decoder import Decoder
from pcareport.read.dask_cluster import DaskCluster
from pcareport.read.raw_table import Cells, Part, Piece, RawTable
from pcareport.support.arrays import Ints
from pcareport.support.progress import report_progress

T = TypeVar("T")
Summarise = Callable[[Block], T | None]
Merge = Callable[[T, T], T]
_Folded = tuple[list[int], T | None]
"""The sizes of some blocks, and their summary."""

_CACHE_BYTES = 500_000_000
# Each thread holds a few chunks, so more threads would cost more memory than they save time.
_THREADS = min(os.cpu_count() or 1, 4)


def in_order(jobs: Iterator[Callable[[], T]]) -> Iterator[T]:
    """Run the jobs on threads, only a little ahead of the consumer."""
    first = deque(islice(jobs, 2))
    if len(first) < 2:
        yield from (job() for job in first)
        return
    pool = ThreadPoolExecutor(_THREADS, "pcareport")
    pending: deque[Future[T]] = deque()
    try:
        for job in chain((first.popleft() for _ in range(2)), jobs):
            pending.append(pool.submit(job))
            if len(pending) > _THREADS:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def merged(summaries: Iterable[T | None], merge: Merge[T]) -> T | None:
    """The summaries merged in order as they come. None stands for no rows."""
    present = (summary for summary in summaries if summary is not None)
    return None if (first := next(present, None)) is None else reduce(merge, present, first)


def _summary(block: Block, before: int, summarise: Summarise[T]) -> T | None:
    if not len(block):
        return None
    return summarise(replace(block, rows=np.arange(before + 1, before + 1 + len(block))))


def _fold_blocks(
    decoder: Decoder, summarise: Summarise[T], merge: Merge[T], before: int, part: Part
) -> _Folded[T]:
    """What a worker does with one part."""
    sizes: list[int] = []
    result = None
    for piece in part():
        block = decoder(piece())
        result = merged([result, _summary(block, before + sum(sizes), summarise)], merge)
        sizes.append(len(block))
    return sizes, result


def _fold_cells(summarise: Callable[[Cells], T], merge: Merge[T], part: Part) -> T | None:
    return merged((summarise(piece()) for piece in part()), merge)


def _index_at(positions: Ints, part: Any) -> Any:
    return part.index.take(positions)


class Passes:
    """The blocks of a raw table. Their row numbers are right from the second pass on."""

    def __init__(self, raw: RawTable, cluster: DaskCluster | None) -> None:
        self.cluster = cluster
        self._parts = raw.parts
        self._rows, self._indexed = raw.rows, raw.indexed
        self._sizes: list[list[int]] | None = None
        self._decoder: Decoder | None = None
        self._cache: dict[tuple[int, int], Block] = {}
        self._cached_bytes = 0
        # Keeping a sliver of a huge table would save little time.
        self._budget = _CACHE_BYTES if 8 * raw.rows * len(raw.names) < 3 * _CACHE_BYTES else 0

    def summaries(self, decoder: Decoder, summarise: Summarise[T], merge: Merge[T], step: str) -> Iterator[T]:
        """In row order. `merge` may be used to join neighbours where they are made."""
        if decoder is not self._decoder:
            self._decoder, self._cache, self._cached_bytes = decoder, {}, 0
        known = self._sizes or [[] for _ in self._parts]
        starts = list(accumulate(map(sum, known), initial=0))
        results: Iterator[tuple[int, _Folded[T]]]
        if self.cluster:
            fold = partial(_fold_blocks, decoder, summarise, merge)
            results = enumerate(self.cluster.map([partial(fold, at) for at in starts[:-1]], self._parts))
        else:
            results = in_order(self._jobs(decoder, summarise, known, starts))
        sizes: list[list[int]] = [[] for _ in self._parts]
        done = 0
        report_progress(step, 0, self._rows or None)
        for part, (rows, summary) in results:
            sizes[part] += rows
            done += sum(rows)
            report_progress(step, done, max(self._rows, done) if self._rows else None)
            if summary is not None:
                yield summary
        if self._sizes is not None and list(map(sum, sizes)) != list(map(sum, self._sizes)):
            raise InputError("The data changed while it was being read. Run again when it is complete.")
        self._sizes, self._rows = sizes, done

    def fold_cells(self, summarise: Callable[[Cells], T], merge: Merge[T]) -> T | None:
        """A pass over the cells as they were written."""
        if self.cluster:
            fold = partial(_fold_cells, summarise, merge)
            return merged(self.cluster.map([fold] * len(self._parts), self._parts), merge)
        pieces = (piece for part in self._parts for piece in part())
        return merged(in_order(partial(lambda piece: summarise(piece()), piece) for piece in pieces), merge)

    def index(self, positions: Ints) -> Any:
        """The frame's own index at these ascending positions, once a pass has counted each part's rows."""
        if not self._indexed or self._sizes is None:
            return None
        starts = np.cumsum([0, *map(sum, self._sizes)])[:-1]
        shares = np.split(positions, np.searchsorted(positions, starts[1:]))
        tasks = [partial(_index_at, share - start) for share, start in zip(shares, starts, strict=True)]
        first, *rest = self.cluster.map(tasks, self._parts) if self.cluster else [tasks[0](self._parts[0])]
        return first.append(rest) if rest else first

    def _jobs(
        self, decoder: Decoder, summarise: Summarise[T], known: list[list[int]], starts: list[int]
    ) -> Iterator[Callable[[], tuple[int, _Folded[T]]]]:
        def job(key: tuple[int, int], piece: Piece, before: int) -> tuple[int, _Folded[T]]:
            if (block := self._cache.get(key)) is None:
                block = decoder(piece())
                if self._cached_bytes + block.nbytes <= self._budget:
                    self._cached_bytes += block.nbytes
                    self._cache[key] = block
            return key[0], ([len(block)], _summary(block, before, summarise))

        for at, (part, sizes) in enumerate(zip(self._parts, known, strict=True)):
            cached = sizes and all((at, index) in self._cache for index in range(len(sizes)))
            pieces: Any = [None] * len(sizes) if cached else part()
            before = starts[at]
            for index, piece in enumerate(pieces):
                yield partial(job, (at, index), piece, before)
                before += sizes[index] if index < len(sizes) else 0
