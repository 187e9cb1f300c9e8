"""Many reports in one run, where one bad dataset does not stop the rest."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass

from pcareport.errors import InputError
from pcareport.figures.export.process import DrawingProcess
from pcareport.publish.config import Job
from pcareport.publish.report import Report, render_with, unchanged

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
    """Render each job in turn, skipping those whose report is current unless `force`."""
    job_of_folder: dict[str, Job] = {}
    drawing = None
    with ExitStack() as stack:
        for done, job in enumerate(jobs):
            step = f"Report {done + 1} of {len(jobs)}: {job.folder.name}"
            logger.debug("%s", step, extra={"progress": (step, done, len(jobs))})
            try:
                # Some file systems take Iris and iris for one folder.
                first = job_of_folder.setdefault(str(job.folder).casefold(), job)
                if first is not job:
                    raise InputError(
                        f"{job.folder} is already the folder of {first.data}. "
                        "Give this one a name in pcareport.toml, or render it alone with -o."
                    )
                if not force and (about := unchanged(job.data, job.options, job.folder)):
                    outcome = Outcome(job, drifted=about.drifted, has_outliers=about.has_outliers)
                else:
                    drawing = drawing or stack.enter_context(DrawingProcess())
                    report = render_with(drawing, job.data, job.options, job.folder, force=force)
                    outcome = Outcome(
                        job, report, drifted=report.results.drifted, has_outliers=report.results.has_outliers
                    )
            except Exception as error:
                logger.debug("%s failed", job.data, exc_info=True)
                outcome = Outcome(job, error=error)
            yield outcome
