"""How an analysis uses the cores.

BLAS stays on one thread: its matrices are small, so its threads would only contend with the reader's and the
figures', and would make the last digits depend on the number of cores. Resampling is shared out instead.
"""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock
from typing import TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

T = TypeVar("T")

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
    # Small tables would only pass the interpreter's lock about, and each thread copies a large one.
    threads = min(os.cpu_count() or 1, _BATCHES) if cells in _WORTH_THREADS else 1
    with ThreadPoolExecutor(threads) as pool:
        batches = (pool.map if threads > 1 else map)(draw, sizes, rng.spawn(_BATCHES))
        return [item for batch in batches for item in batch]
