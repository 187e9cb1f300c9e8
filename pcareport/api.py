"""The Python interface. Options have the names of the command's flags: `scale=False`, `columns=[...]`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pcareport.options import Options

if TYPE_CHECKING:
    from pcareport.publish.report import Report
    from pcareport.results import Results

# Each function imports what it needs, so that `render` can start its drawing process before pandas loads.


def analyze(data: Any, **options: Any) -> "Results":
    """Analyse a file, a data frame or an array, and write nothing."""
    from pcareport import pipeline

    return pipeline.analyze(data, Options.from_mapping(options))


def render(
    data: Any, out: str | os.PathLike[str] | None = None, *, force: bool = False, **options: Any
) -> "Report":
    """Write the report into the folder `out`, by default reports/NAME."""
    from pcareport.publish import report

    return report.render(data, Options.from_mapping(options), None if out is None else Path(out), force=force)
