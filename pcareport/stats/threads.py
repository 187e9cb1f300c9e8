"""How an analysis uses the cores.

BLAS stays on one thread: its matrices are small, so its threads would only contend with the reader's and the
figures', and would make the last digits depend on the number of cores. Resampling is shared out instead.
"""

import operator
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from threading import Lock
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

T = TypeVar("T")
U = TypeVar("U")

_BATCHES = 4
_WORTH_THREADS = range(100_000, 20_000_000)
_lock = Lock()
_restore = ExitStack()
_analyses = 0


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The setting is the whole process's, so the last of several analyses at once restores it."""
    global _analyses
    with _lock:
        if not _analyses:
            _restore.enter_context(_controller().limit(limits=1, user_api="blas"))
        _analyses += 1
    try:
        yield
    finally:
        with _lock:
            _analyses -= 1
            if not _analyses:
                _restore.close()


def in_batches(
    draw: Callable[[int, np.random.Generator], list[T]], count: int, cells: int, rng: np.random.Generator
) -> list[T]:
    """`count` random draws on a table of `cells`. Threads change nothing: each batch has a stream."""
    sizes = [len(batch) for batch in np.array_split(np.arange(count), _BATCHES)]
    tasks = [partial(draw, size, own) for size, own in zip(sizes, rng.spawn(_BATCHES), strict=True)]
    return [item for batch in side_by_side(tasks, cells) for item in batch]


def side_by_side(tasks: Sequence[Callable[[], T]], cells: int) -> list[T]:
    """The results of tasks on a table of `cells`. They must share no random stream."""
    # Small tables would only pass the interpreter's lock about, and each thread copies a large one.
    threads = min(os.cpu_count() or 1, len(tasks)) if cells in _WORTH_THREADS else 1
    with ThreadPoolExecutor(threads) as pool:
        return list((pool.map if threads > 1 else map)(operator.call, tasks))


def both(first: Callable[[], T], second: Callable[[], U], cells: int) -> tuple[T, U]:
    tasks: list[Callable[[], Any]] = [first, second]
    one, other = side_by_side(tasks, cells)
    return one, other
