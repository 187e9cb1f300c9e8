"""The drawing process. It reads jobs from its input, and answers each with None or what went wrong."""

import gc
import os
import pickle
import select
import shutil
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NoReturn

import pandas as pd

from pcareport.figures.catalog import FIGURES
from pcareport.figures.export.files import export, warm_up
from pcareport.figures.export.fonts import fall_back_on
from pcareport.presentation.view import View

# macOS has fork, but its system libraries do not survive one.
_FORKS = hasattr(os, "fork") and sys.platform != "darwin"
_MOST_CHILDREN = 6
_NICENESS = 3  # Quarto runs beside the drawing and cannot share out its work, so it gets a core first.

Draw = Callable[[View], str | None]


def serve(descriptor: int, parent: int) -> NoReturn:
    answers, scratch = os.fdopen(descriptor, "wb"), Path(os.environ["PCAREPORT_SCRATCH"])
    # plotnine makes thousands of tiny frames, for which Arrow's strings are the slower kind.
    pd.set_option("mode.string_storage", "python")
    warm_up()
    gc.freeze()
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        while True:
            while _FORKS and not _readable([0], parent):
                pass
            cores = pickle.load(sys.stdin.buffer)
            views, folder, formats, fonts = pickle.load(sys.stdin.buffer)
            fall_back_on(fonts)
            views.sort(key=lambda view: list(FIGURES).index(view.kind))
            draw = partial(_draw, folder, formats)
            children = min(cores, len(views), _MOST_CHILDREN)
            pickle.dump(
                _in_parallel(draw, views, children, parent)
                if _FORKS and children > 1
                else _in_turn(draw, views),
                answers,
            )
            answers.flush()
            del views
            gc.collect()
    # The parent is gone without stopping this process, so it has not cleaned up either.
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(0)


def _draw(folder: Path, formats: Sequence[str], view: View) -> str | None:
    name = view.name
    try:
        export(view, folder, formats)
    except OSError as error:
        return f"Cannot write the figure {name!r}: {error.strerror or error}."
    except Exception as error:
        return f"Cannot draw the figure {name!r}: {type(error).__name__}: {error}"
    return None


def _in_turn(draw: Draw, views: Sequence[View]) -> str | None:
    return next(filter(None, map(draw, views)), None)


def _in_parallel(draw: Draw, views: Sequence[View], count: int, parent: int) -> str | None:
    """Each child takes the next figure from a pipe that holds one byte for each."""
    queue, filling = os.pipe()
    os.write(filling, bytes(range(len(views))))
    os.close(filling)
    reports, reporting = os.pipe()
    children: list[int] = []
    report, worker = b"", os.getpid()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    try:
        for _ in range(count):
            children.append(os.fork() or _work(draw, views, queue, reporting, worker))
        os.close(reporting)
        while True:
            ready = _readable([reports, 0], parent)
            if 0 in ready:  # The parent sends nothing during a job, so this is the end of its pipe.
                raise EOFError
            if ready:
                if not (part := os.read(reports, 65536)):
                    break
                report += part
    except BaseException:
        for child in children:
            os.kill(child, signal.SIGKILL)
        raise
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        statuses = [os.waitpid(child, 0)[1] for child in children]
        os.close(queue)
        os.close(reports)
    killed = (
        "A process that draws the figures was killed, perhaps for lack of memory." if any(statuses) else None
    )
    return report.partition(b"\0")[0].decode(errors="replace") or killed


def _work(draw: Draw, views: Sequence[View], queue: int, reporting: int, worker: int) -> NoReturn:
    status = 1
    try:
        while os.getppid() == worker and (place := os.read(queue, 1)):
            if failure := draw(views[place[0]]):
                os.write(reporting, failure.encode(errors="replace")[:500] + b"\0")
                break
        status = 0
    finally:
        os._exit(status)


def _readable(pipes: list[int], parent: int) -> list[int]:
    """Waits a moment at most. A fork of a dead parent could hold our input open for ever."""
    if os.getppid() != parent:
        raise EOFError
    return select.select(pipes, [], [], 0.5)[0]
