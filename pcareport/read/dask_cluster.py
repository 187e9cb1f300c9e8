"""Dask: its data frames as input, and its clusters as workers. The only file that imports it."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

from pcareport.errors import InputError, PcaReportError
from pcareport.read.formats.pandas_frames import read_pandas
from pcareport.read.raw_table import Part, RawTable

T = TypeVar("T")
_CONNECT_SECONDS = 3
_WORKER_SECONDS = 60
# Results wait in memory until their batch is done, so a batch is only large enough to keep the workers busy.
_BATCH_PER_THREAD = 4
_BROKEN = (
    "The cluster could not finish: its workers keep dying, or the scheduler is gone. "
    "See their logs; smaller files need less memory."
)


def is_dask_frame(data: object) -> bool:
    return hasattr(data, "to_delayed") and hasattr(data, "columns")


def read_dask(frame: Any) -> RawTable:
    import dask

    empty = frame._meta
    described = read_pandas(empty)
    # Categories that Dask has not yet seen have no declared order.
    orders = {
        at: () if "__UNKNOWN_CATEGORIES__" in order else order for at, order in described.orders.items()
    }
    as_part = dask.delayed(partial(_frame_part, len(described.names)))  # type: ignore[attr-defined]
    return replace(described, parts=[as_part(partition) for partition in frame.to_delayed()], orders=orders)


def _frame_part(columns: int, frame: Any) -> Part:
    table = read_pandas(frame)
    if len(table.names) != columns:
        raise InputError(
            "A partition of the Dask DataFrame has other columns than its metadata says. Fix `meta`."
        )
    return table.parts[0]


@dataclass(frozen=True)
class DaskCluster:
    client: Any = None
    """None stands for whatever scheduler Dask is set to use."""

    def map(self, tasks: Sequence[Callable[[Part], T]], parts: list[Part]) -> Iterator[T]:
        """Each task's result on its part, in order."""
        import dask
        from dask.base import get_scheduler
        from dask.delayed import Delayed, delayed
        from dask.system import CPU_COUNT

        # Dask would take a part that is a dataclass to pieces, unless it is bound to its task.
        calls = [
            delayed(task, pure=False)(part)
            if isinstance(part, Delayed)
            else delayed(partial(task, part), pure=False)()
            for task, part in zip(tasks, parts, strict=True)
        ]
        # When the user has a client of their own, Dask's scheduler is a method of it.
        client = self.client or getattr(get_scheduler(), "__self__", None)  # type: ignore[no-untyped-call]
        is_remote = hasattr(client, "nthreads")
        size = _BATCH_PER_THREAD * max(_threads(client) if is_remote else CPU_COUNT, 2)
        for start in range(0, len(calls), size):
            batch = calls[start : start + size]
            yield from _computed(client, batch) if is_remote else dask.compute(*batch)  # type: ignore[attr-defined,no-untyped-call]


def _threads(client: Any) -> int:
    try:
        return sum(client.nthreads().values())
    except (OSError, RuntimeError, AttributeError) as error:  # A client that has closed raises any of them.
        raise PcaReportError(_BROKEN) from error


def _computed(client: Any, calls: list[Any]) -> Any:
    """Dask itself would wait for ever for a worker to come back."""
    from distributed import KilledWorker

    futures = client.compute(calls)
    pool = ThreadPoolExecutor(1)
    gathered, last_seen = pool.submit(client.gather, futures), time.monotonic()
    try:
        while not wait([gathered], timeout=1).done:
            if _threads(client):
                last_seen = time.monotonic()
            elif time.monotonic() - last_seen > _WORKER_SECONDS:
                raise PcaReportError(
                    f"The Dask cluster has had no worker for {_WORKER_SECONDS} seconds, so the run was "
                    "stopped. See the workers' logs, start them, and run again."
                )
        return gathered.result()
    except (KilledWorker, CancelledError) as error:
        raise PcaReportError(_BROKEN) from error
    finally:
        if not gathered.done():
            with suppress(OSError, RuntimeError, AttributeError):
                client.cancel(futures)  # Which also ends the thread.
        pool.shutdown(wait=False)


@contextmanager
def connected(address: str | None) -> Iterator[DaskCluster]:
    if address is None:
        yield DaskCluster()
        return
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs an extra: pip install 'pcareport[dask]'.") from None
    try:
        client: Any = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError):
        raise InputError(
            f"Cannot reach a Dask scheduler at {address}. Check the address, and that it is running."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        except TimeoutError:
            raise InputError(
                f"The Dask scheduler at {address} has no workers. Start some, and run again."
            ) from None
        yield DaskCluster(client)
