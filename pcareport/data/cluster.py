"""Dask: its data frames as input, and its clusters as workers. The only file that imports it."""

from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

from pcareport.data.frames import read_pandas
from pcareport.data.raw import Part, RawTable
from pcareport.errors import InputError, PcaReportError

T = TypeVar("T")

_CONNECT_SECONDS = 3
_WORKER_SECONDS = 60
# Results wait in memory until their batch is done, so a batch is only large enough to keep the workers busy.
_BATCH_PER_THREAD = 4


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

    def map(self, tasks: list[Callable[[Part], T]], parts: list[Part]) -> Iterator[T]:
        import dask
        from dask.delayed import Delayed, delayed
        from dask.system import CPU_COUNT

        # Dask would take a part that is a dataclass to pieces, unless it is bound to its task.
        calls = [
            delayed(task, pure=False)(part)
            if isinstance(part, Delayed)
            else delayed(partial(task, part), pure=False)()
            for task, part in zip(tasks, parts, strict=True)
        ]
        threads = sum(self.client.nthreads().values()) if self.client else CPU_COUNT
        size = _BATCH_PER_THREAD * max(threads, 2)
        for start in range(0, len(calls), size):
            yield from dask.compute(*calls[start : start + size], scheduler=self.client)  # type: ignore[attr-defined,no-untyped-call]


@contextmanager
def connected(address: str | None) -> Iterator[DaskCluster]:
    if address is None:
        yield DaskCluster()
        return
    try:
        from distributed import Client, KilledWorker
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
        try:
            yield DaskCluster(client)
        except (KilledWorker, CancelledError) as error:
            raise PcaReportError(
                "The cluster could not finish: its workers keep dying, or the scheduler is gone. "
                "See their logs; smaller files need less memory."
            ) from error
