"""Reports' sources to their finished files, while their figures are still being drawn."""

import json
import os
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil

from pcareport.errors import PcaReportError
from pcareport.quarto.program import Quarto
from pcareport.quarto.stand_ins import replace_stand_ins, write_stand_ins
from pcareport.support.processes import cores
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


@dataclass(frozen=True)
class Manuscript:
    folder: Path
    formats: Sequence[str]
    figures: Sequence[str] = ()
    await_figures: Callable[[], None] = lambda: None
    """Returns once they are in the folder."""


@contextmanager
def typesetting(quarto: Quarto, manuscripts: Sequence[Manuscript]) -> Iterator[None]:
    """Write report.FORMAT into each one's folder, by the block's end.

    Several reports share a run of Quarto, half of whose time for one is its start. The formats run at once,
    each on a copy, as they would collide.
    """
    with scratch_folder() as scratch:
        if {"[", "{"} & set(str(scratch)) and any("pdf" in one.formats for one in manuscripts):
            # Quarto would take the path of the PDF's templates for a pattern, and leave them out unsaid.
            raise PcaReportError(
                f"Quarto cannot style a PDF under {scratch.parent}, whose name has brackets or braces. "
                "Set TMPDIR to another folder."
            )
        runs: dict[Path, list[str]] = {}
        copies: list[dict[str, Path]] = []
        for number, manuscript in enumerate(manuscripts):
            copies.append({})
            for to in manuscript.formats:
                project = scratch / f"{to}{number % max(cores() // 2, 1)}"
                if project not in runs:
                    shutil.copytree(templates_dir() / "typesetting", project)
                    runs[project] = ["--to", "typst" if to == "pdf" else to, "--metadata-file", "filters.yml"]
                copies[-1][to] = _copied(manuscript, to, project / str(number))
                # By name, since Quarto finds no file of a project whose path could be read as a pattern.
                runs[project].insert(-4, f"{number}/report.qmd")
        with quarto.rendering(runs):
            yield
            for manuscript, own in zip(manuscripts, copies, strict=True):
                manuscript.await_figures()
                for copy in (copy for to, copy in own.items() if to != "html"):
                    if (figures := manuscript.folder / "figures").is_dir():
                        shutil.copytree(figures, copy / "figures", dirs_exist_ok=True)
                    (copy / "drawn").touch()
        for manuscript, own in zip(manuscripts, copies, strict=True):
            if "html" in own:
                replace_stand_ins(
                    manuscript.figures, manuscript.folder / "figures", own["html"] / "report.html"
                )
        for manuscript, own in zip(manuscripts, copies, strict=True):
            for to, copy in own.items():
                (copy / f"report.{to}").replace(manuscript.folder / f"report.{to}")


def _copied(manuscript: Manuscript, to: str, copy: Path) -> Path:
    shutil.copytree(manuscript.folder, copy)
    if to == "html":
        write_stand_ins(manuscript.figures, copy / "figures")
        (copy / "drawn").touch()
    psutil_folder = str(Path(psutil.__file__).parents[1])
    waiting = [sys.executable, "-I", "-S", "-c", _WAIT, str(os.getpid()), psutil_folder]
    (copy / "wait.json").write_text(json.dumps(waiting), encoding="utf-8")
    return copy
