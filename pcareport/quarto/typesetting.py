"""A report's source to its finished files, while its figures are still being drawn."""

import json
import os
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import psutil

from pcareport.quarto.program import Quarto
from pcareport.quarto.stand_ins import replace_stand_ins, write_stand_ins
from pcareport.support.resources import templates_dir
from pcareport.support.scratch import scratch_folder

_WAIT = """import os, sys, time
sys.path.append(sys.argv[2])
import psutil
while not os.path.exists("drawn"):
    if psutil.Process(int(sys.argv[1])).status() == psutil.STATUS_ZOMBIE:  # It raises once the run is gone.
        sys.exit(1)
    time.sleep(0.02)
"""


@contextmanager
def typesetting(
    quarto: Quarto,
    folder: Path,
    formats: Sequence[str],
    draw: Callable[[], None] = lambda: None,
    figures: Sequence[str] = (),
) -> Iterator[None]:
    """Write report.FORMAT into `folder`, by the block's end. `draw` makes the `figures` before its start.

    Quarto works on the text meanwhile. The formats run at once, each in a copy, as they would collide.
    """
    with scratch_folder() as scratch:
        jobs = {scratch / to: ["report.qmd", "--to", "typst" if to == "pdf" else to] for to in formats}
        for copy in jobs:
            shutil.copytree(folder, copy)
            shutil.copytree(templates_dir() / "typesetting", copy, dirs_exist_ok=True)
            (copy / "wait.json").write_text(json.dumps(_waiting_command()), encoding="utf-8")
        if "html" in formats:
            write_stand_ins(figures, scratch / "html" / "figures")
            (scratch / "html" / "drawn").touch()
        with quarto.rendering(jobs):
            draw()
            for copy in jobs.keys() - {scratch / "html"}:
                if (folder / "figures").is_dir():
                    shutil.copytree(folder / "figures", copy / "figures", dirs_exist_ok=True)
                (copy / "drawn").touch()
            yield
        if "html" in formats:
            replace_stand_ins(figures, folder / "figures", scratch / "html" / "report.html")
        for to in formats:
            (scratch / to / f"report.{to}").replace(folder / f"report.{to}")


def _waiting_command() -> list[str]:
    return [sys.executable, "-I", "-S", "-c", _WAIT, str(os.getpid()), str(Path(psutil.__file__).parents[1])]
