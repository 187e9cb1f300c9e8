"""Draws a report's figures in another process, which loads plotnine while this one does the statistics.

It is a plain subprocess: multiprocessing would need a main guard, and fails in a daemonic process.
"""

import copyreg
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Self

from pcareport.errors import PcaReportError
from pcareport.support.processes import cores
from pcareport.support.resources import cache_dir
from pcareport.support.scratch import using_scratch

if TYPE_CHECKING:
    from pcareport.presentation.view import View

_START = (
    "import gc, os, sys; sys.path[:0] = sys.argv[2:]; gc.disable(); "
    # This very copy of the package, though the rest of its folder must not pass for libraries.
    "from importlib import machinery, util; "
    "own = machinery.PathFinder.find_spec('pcareport', sys.argv[1:2]); "
    "own.loader.exec_module(sys.modules.setdefault(own.name, util.module_from_spec(own))); "
    "parent = os.getppid(); "
    "answers = os.dup(1); os.dup2(2, 1); "  # Nothing that a library prints may pass for an answer.
    "from pcareport.figures.export.worker import serve; serve(answers, parent)"
)
# The first could name the current folder. The second would hide the shipped font too.
_NOT_INHERITED = ("PYTHONPATH", "MPL_IGNORE_SYSTEM_FONTS")
_ONE_THREAD = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


class DrawingProcess:
    def __init__(self, share_of_cores: int | None = None) -> None:
        self._cores = share_of_cores or cores()
        self._lock = threading.Lock()
        self._is_interrupted = False
        self._cleanup = ExitStack()
        self._worker: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._stop()

    def warm_up(self) -> None:
        """Have it load its libraries now, unless it has."""
        if self._lock.acquire(blocking=False):
            try:
                self._running()
            finally:
                self._lock.release()

    def interrupt(self) -> None:
        """Makes a job on another thread end soon, and every later one at once."""
        self._is_interrupted = True
        if worker := self._worker:
            worker.terminate()

    def draw(
        self,
        views: Sequence["View"],
        folder: Path,
        formats: Sequence[str] = ("svg",),
        fonts: Sequence[Path] = (),
    ) -> None:
        """Writes STEM.svg for each view, and STEM.png or STEM.pdf if `formats` has "png" or "pdf"."""
        self.run(packed(views, folder, formats, fonts))

    def run(self, job: bytes) -> None:
        if not job:
            return
        with self._lock:
            worker = self._running()
            assert worker.stdin and worker.stdout
            if self._is_interrupted:
                return
            try:
                pickle.dump(self._cores, worker.stdin)
                worker.stdin.write(job)
                worker.stdin.flush()
                failure = pickle.load(worker.stdout)
            except (OSError, EOFError, pickle.UnpicklingError):
                failure = f"The process that draws the figures stopped: {self._last_words()}"
                self._stop()
            except BaseException:
                self._stop()  # Its answer would be taken for the next job's.
                raise
        if failure:
            raise PcaReportError(failure)

    def _running(self) -> "subprocess.Popen[bytes]":
        return self._worker if self._worker and self._worker.poll() is None else self._start()

    @using_scratch()
    def _start(self) -> "subprocess.Popen[bytes]":
        self._stop()
        try:
            scratch = self._cleanup.enter_context(
                TemporaryDirectory(prefix="pcareport-", ignore_cleanup_errors=True)
            )
            self._log = Path(scratch, "errors.txt")
            with self._log.open("wb") as log:
                self._worker = subprocess.Popen(
                    [sys.executable, "-P", "-c", _START, str(Path(__file__).parents[3]), *_import_path()],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=log,
                    cwd=Path(__file__).parent,  # Matplotlib reads a matplotlibrc in the current folder.
                    env=_environment(scratch),
                )
        except OSError as error:
            self._stop()
            raise PcaReportError(f"Cannot start the process that draws the figures: {error}") from None
        return self._worker

    def _stop(self) -> None:
        worker, self._worker = self._worker, None
        with self._cleanup:
            if worker is None:
                return
            worker.terminate()  # It takes its children with it.
            try:
                worker.wait(5)
            except subprocess.TimeoutExpired:
                worker.kill()
            with suppress(OSError), worker:
                pass

    def _last_words(self) -> str:
        lines = self._log.read_text(errors="replace").strip().splitlines() if self._log.exists() else []
        return lines[-1] if lines else "it was killed, perhaps for lack of memory."


def packed(views: Sequence["View"], folder: Path, formats: Sequence[str], fonts: Sequence[Path]) -> bytes:
    """Every path in it, such as that of the catalogues, becomes absolute: the worker has another folder."""
    if not views:
        return b""
    pickler = pickle.Pickler(job := BytesIO(), pickle.HIGHEST_PROTOCOL)
    pickler.dispatch_table = {
        **copyreg.dispatch_table,
        type(Path()): lambda path: (Path, (str(path.absolute()),)),
    }
    pickler.dump((list(views), Path(folder), list(formats), list(map(Path, fonts))))
    return job.getvalue()


def _import_path() -> list[str]:
    """This process's, without the current folder, where a file of the user's could pass for a library."""
    absolute = [entry for entry in map(str, sys.path) if Path(entry).is_absolute()]
    with suppress(OSError):
        return [entry for entry in absolute if Path(entry) != Path.cwd()]
    return absolute


def _environment(scratch: str) -> dict[str, str]:
    lasting = cache_dir() / "matplotlib"  # Saves it listing the machine's fonts in every run.
    with suppress(OSError):
        lasting.mkdir(parents=True, exist_ok=True)
    own = {
        "PCAREPORT_SCRATCH": scratch,
        "MPLCONFIGDIR": str(lasting) if os.access(lasting, os.W_OK) else scratch,
        "MATPLOTLIBRC": os.devnull,
        "MPLBACKEND": "agg",
        "PYTHONWARNINGS": "ignore",
    }
    inherited = {name: value for name, value in os.environ.items() if name not in _NOT_INHERITED}
    return inherited | own | dict.fromkeys(_ONE_THREAD, "1")
