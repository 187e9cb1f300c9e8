"""A report's source to its finished files, while its figures are still being drawn."""

import json
import os
import shutil
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import psutil

from pcareport.quarto.program import Quarto
from pcareport.support.scratch import scratch_folder

# Its presence stops a _quarto.yml further up from taking over the render and running its scripts.
_PROJECT = """project:
  type: default
filters:
  - { at: post-finalize, path: wait.lua }
"""
# Nothing reads an image before the last filter. Lua cannot sleep, so Python does.
_FILTER = """function Pandoc()
  if not io.open("drawn") then
    local command = pandoc.json.decode(io.open("wait.json"):read("a"))
    pandoc.pipe(table.remove(command, 1), command, "")
  end
end
"""
_WAIT = """import os, sys, time
sys.path.append(sys.argv[2])
import psutil
while not os.path.exists("drawn"):
    if psutil.Process(int(sys.argv[1])).status() == psutil.STATUS_ZOMBIE:  # It raises once the run is gone.
        sys.exit(1)
    time.sleep(0.02)
"""


def typeset(
    quarto: Quarto, folder: Path, formats: Sequence[str], draw: Callable[[], None] = lambda: None
) -> None:
    """Write report.FORMAT into `folder`. `draw` fills its figures/ while Quarto works on the text.

    The formats run at once, each in a copy, as they would collide.
    """
    with scratch_folder() as scratch:
        jobs = {scratch / to: ["report.qmd", "--to", "typst" if to == "pdf" else to] for to in formats}
        for copy in jobs:
            shutil.copytree(folder, copy, ignore=shutil.ignore_patterns("tables"))
            for name, text in _own_files().items():
                (copy / name).write_text(text, encoding="utf-8")

        def supply_figures() -> None:
            draw()
            for copy in jobs:
                if (folder / "figures").is_dir():
                    shutil.copytree(folder / "figures", copy / "figures", dirs_exist_ok=True)
                (copy / "drawn").touch()

        quarto.render(jobs, supply_figures)
        for to in formats:
            (scratch / to / f"report.{to}").replace(folder / f"report.{to}")


def _own_files() -> dict[str, str]:
    command = [
        sys.executable,
        "-I",
        "-S",
        "-c",
        _WAIT,
        str(os.getpid()),
        str(Path(psutil.__file__).parents[1]),
    ]
    return {"_quarto.yml": _PROJECT, "wait.lua": _FILTER, "wait.json": json.dumps(command)}
