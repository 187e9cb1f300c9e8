"""Draws reports' figures in the background."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from queue import SimpleQueue
from tempfile import TemporaryDirectory, mkdtemp
from typing import TYPE_CHECKING, Self

from pcareport.figures.export.process import DrawingProcess, packed
from pcareport.support.processes import cores
from pcareport.support.scratch import using_scratch

if TYPE_CHECKING:
    from pcareport.presentation.view import View

_MOST_PROCESSES = 4
_REPORTS_TO_REPAY_A_PROCESS = 2


class DrawingPool:
    """The cores share one report's figures, or else whole reports, which saves forking for each."""

    def __init__(self, reports: int = 1) -> None:
        count = max(min(reports // _REPORTS_TO_REPAY_A_PROCESS, cores(), _MOST_PROCESSES), 1)
        self._processes = [DrawingProcess(cores() // count) for _ in range(count)]
        self._idle: SimpleQueue[DrawingProcess] = SimpleQueue()
        for process in self._processes:
            self._idle.put(process)
        self._threads = ThreadPoolExecutor(count, "pcareport")

    def __enter__(self) -> Self:
        with using_scratch():
            self._scratch = TemporaryDirectory(prefix="pcareport-", ignore_cleanup_errors=True)
        return self

    def __exit__(self, *error: object) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        with self._scratch, ExitStack() as stopping:
            for process in self._processes:
                stopping.enter_context(process).interrupt()
            self._threads.shutdown()

    def warm_up(self) -> None:
        for process in self._processes:
            process.warm_up()

    def submit(self, views: Sequence["View"], formats: Sequence[str], fonts: Sequence[Path]) -> Future[Path]:
        """A folder that will hold their files."""
        folder = Path(mkdtemp(dir=self._scratch.name))
        # Packed here, since the caller goes on to fill the views' caches.
        return self._threads.submit(self._draw, packed(views, folder, formats, fonts), folder)

    def _draw(self, job: bytes, folder: Path) -> Path:
        process = self._idle.get()
        try:
            process.run(job)
        finally:
            self._idle.put(process)
        return folder
