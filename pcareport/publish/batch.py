"""Many reports in one run, where one bad dataset does not stop the rest."""

import logging
import os
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from pcareport.errors import InputError
from pcareport.figures.export.process import DrawingProcess
from pcareport.publish.config import Job
from pcareport.publish.report import Report, rendering, unchanged

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Outcome:
    """With neither a report nor an error, the dataset was unchanged."""

    job: Job
    report: Report | None = None
    error: Exception | None = None
    drifted: bool = False
    has_outliers: bool = False


def render_all(jobs: Sequence[Job], *, force: bool = False) -> Iterator[Outcome]:
    """Render each job in turn, skipping those whose report is current unless `force`.

    Quarto typesets one report while the next table is analysed and drawn.
    """
    job_of_folder: dict[str, Job] = {}
    with DrawingProcess() as drawing, ExitStack() as stack:
        unfinished: Iterator[Outcome | None] = iter(())
        for done, job in enumerate(jobs):
            step = f"Report {done + 1} of {len(jobs)}: {job.folder.name}"
            logger.debug("%s", step, extra={"progress": (step, done, len(jobs))})
            if done and _may_read(job, jobs[done - 1].folder):
                yield from filter(None, unfinished)
            # Some file systems take Iris and iris for one folder.
            first = job_of_folder.setdefault(str(job.folder).casefold(), job)
            started = stack.enter_context(closing(_render(drawing, job, first, force)))
            outcome = next(started)
            yield from filter(None, unfinished)
            unfinished = chain([outcome], started)
        yield from filter(None, unfinished)


def _render(
    drawing: DrawingProcess, job: Job, first: Job, force: bool
) -> Generator[Outcome | None, None, None]:
    """Yields None when only Quarto's work remains. `first` is the first job that has this one's folder."""
    try:
        if first is not job:
            raise InputError(
                f"{job.folder} is already the folder of {first.data}. "
                "Give this one a name in pcareport.toml, or render it alone with -o."
            )
        if not force and (about := unchanged(job.data, job.options, job.folder)):
            outcome = Outcome(job, drifted=about.drifted, has_outliers=about.has_outliers)
        else:
            with rendering(drawing, job.data, job.options, job.folder, force=force) as report:
                yield None
            results = report.results
            outcome = Outcome(job, report, drifted=results.drifted, has_outliers=results.has_outliers)
    except Exception as error:
        logger.debug("%s failed", job.data, exc_info=True)
        outcome = Outcome(job, error=error)
    yield outcome


def _may_read(job: Job, folder: Path) -> bool:
    """As when its baseline is the model that the job before it writes."""
    named = [Path(job.data), *(value for value in vars(job.options).values() if isinstance(value, Path))]
    inside = os.path.realpath(folder).casefold()
    return any(Path(os.path.realpath(path.expanduser()).casefold()).is_relative_to(inside) for path in named)
