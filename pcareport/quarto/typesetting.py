"""A folder with report.qmd to the finished formats."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from pcareport.quarto.program import Quarto
from pcareport.support.scratch import scratch_folder

# Its presence stops a _quarto.yml further up from taking over the render and running its scripts.
_PROJECT = "project:\n  type: default\n"


def typeset(quarto: Quarto, folder: Path, formats: Sequence[str]) -> None:
    """Write report.FORMAT into `folder`. The formats run at once, each in a copy, as they would collide."""
    with scratch_folder() as scratch:
        copies = {name: Path(scratch, name) for name in formats}
        for copy in copies.values():
            shutil.copytree(folder, copy, ignore=shutil.ignore_patterns("tables"))
            (copy / "_quarto.yml").write_text(_PROJECT)
        quarto.render(
            {
                copy: ["report.qmd", "--to", "typst" if name == "pdf" else name]
                for name, copy in copies.items()
            }
        )
        for name, copy in copies.items():
            (copy / f"report.{name}").replace(folder / f"report.{name}")
