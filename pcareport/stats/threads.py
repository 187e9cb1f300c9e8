"""Keeps BLAS on one thread while an analysis runs.

Its matrices are small, so BLAS threads only contend with the reader's and the figures'. One thread also
makes the last digits the same on any number of cores.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock

from threadpoolctl import ThreadpoolController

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
