"""The Python interface. Options have the names of the command's flags: `scale=False`, `columns=[...]`."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pcareport.errors import InputError
from pcareport.options import Options

if TYPE_CHECKING:
    from pcareport.publish.report import Report
    from pcareport.results import Results

# Each function imports what it needs, so that `render` can start its drawing process before pandas loads.


def analyze(data: Any, **options: Any) -> "Results":
    """Analyse a file, a data frame or an array, and write nothing."""
    from pcareport import pipeline

    return pipeline.analyze(data, Options.from_mapping(options))


def save_figure(
    results: "Results",
    name: str,
    out: str | os.PathLike[str],
    *,
    width: float = 6.5,
    height: float | None = None,
    dpi: int = 300,
    force: bool = False,
    **choices: Any,
) -> None:
    """Write one figure as PDF, SVG, PNG or TIFF. Sizes are in inches. `choices` are as for `figure`."""
    from pcareport.presentation.sheet import Sheet
    from pcareport.publish.figure_file import write_figure

    write_figure(
        results.view(name, **choices), Path(out).expanduser(), Sheet(width, height, dpi), force=force
    )


def render(
    data: Any,
    out: str | os.PathLike[str] | None = None,
    *,
    force: bool = False,
    assist: str | Sequence[str] | None = None,
    about: str | os.PathLike[str] | None = None,
    assist_timeout: float | None = None,
    **options: Any,
) -> "Report":
    """Write the report into the folder `out`, by default reports/NAME.

    `assist` is a command that drafts the plan, with the help of the file `about`.
    """
    chosen, folder = Options.from_mapping(options), None if out is None else Path(out)
    if assist is None:
        if about is not None:
            raise InputError("about describes the data to an assistant, so it needs assist.")
        from pcareport.publish import report

        return report.render(data, chosen, folder, force=force)
    from pcareport.assist.command import Assistant
    from pcareport.publish.assisted import render_assisted

    assistant, description = Assistant.of(assist, assist_timeout), None if about is None else Path(about)
    return render_assisted(data, chosen, folder, assistant, description, force=force)
