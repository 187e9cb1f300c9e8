"""The studio's process. It reads jobs from its input, and answers each with None or what went wrong."""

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
from typing import TYPE_CHECKING, NoReturn

from pcareport.figures.export.startup import load_libraries

if TYPE_CHECKING:
    from pcareport.presentation.content import Content

# macOS has fork, but its system libraries do not survive one.
_FORKS = hasattr(os, "fork") and sys.platform != "darwin"
_MOST_CHILDREN = 6

Draw = Callable[[str], str | None]


def serve() -> NoReturn:
    parent, scratch = os.getppid(), Path(os.environ["MPLCONFIGDIR"])
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Nothing that a library prints may pass for an answer.
    gc.disable()
    load_libraries(scratch)
    from pcareport.figures.catalog import FIGURES
    from pcareport.figures.kit.typeface import fall_back_on

    gc.freeze()
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        while True:
            while _FORKS and not _readable([0], parent):
                pass
            content, names, folder, formats, fonts = pickle.load(sys.stdin.buffer)
            fall_back_on(fonts)
            places = {name: place for place, name in enumerate(FIGURES)}
            names = sorted(set(names), key=lambda name: places.get(name, -1))
            draw = partial(_draw, content, folder, formats)
            children = min(_cores(), len(names), _MOST_CHILDREN)
            pickle.dump(
                _in_parallel(draw, names, children, parent)
                if _FORKS and children > 1
                else _in_turn(draw, names),
                answers,
            )
            answers.flush()
            del content, draw
            gc.collect()
    # The studio is gone without stopping this process, so it has not cleaned up either.
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(0)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _draw(content: "Content", folder: Path, formats: Sequence[str], name: str) -> str | None:
    from pcareport.figures.export.files import export

    try:
        export(content, name, folder, formats)
    except OSError as error:
        return f"Cannot write the figure {name!r}: {error.strerror or error}."
    except Exception as error:
        return f"Cannot draw the figure {name!r}: {type(error).__name__}: {error}"
    return None


def _in_turn(draw: Draw, names: Sequence[str]) -> str | None:
    return next(filter(None, map(draw, names)), None)


def _in_parallel(draw: Draw, names: Sequence[str], count: int, parent: int) -> str | None:
    """Each child takes the next figure from a pipe that holds one byte for each."""
    queue, filling = os.pipe()
    os.write(filling, bytes(range(len(names))))
    os.close(filling)
    reports, reporting = os.pipe()
    children: list[int] = []
    report, worker = b"", os.getpid()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    try:
        for _ in range(count):
            children.append(os.fork() or _work(draw, names, queue, reporting, worker))
        os.close(reporting)
        while True:
            ready = _readable([reports, 0], parent)
            if 0 in ready:  # The studio sends nothing during a job, so this is the end of its pipe.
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


def _work(draw: Draw, names: Sequence[str], queue: int, reporting: int, worker: int) -> NoReturn:
    status = 1
    try:
        while os.getppid() == worker and (place := os.read(queue, 1)):
            if failure := draw(names[place[0]]):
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
