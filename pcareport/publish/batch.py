"""Many reports in one run, where one bad dataset does not stop the rest."""

import logging
import os
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

from pcareport.errors import InputError
from pcareport.figures.export.pool import DrawingPool
from pcareport.publish.about import unchanged
from pcareport.publish.config import Job
from pcareport.publish.report import Draft, Report, drafted, finishing

logger = logging.getLogger(__name__)

# A group's analyses stay in memory until it is finished.
_MOST_IN_A_GROUP, _MOST_CELLS_IN_A_GROUP = 10, 2_000_000


@dataclass(frozen=True)
class Outcome:
    """With neither a report nor an error, the dataset was unchanged."""

    job: Job
    report: Report | None = None
    error: Exception | None = None
    drifted: bool = False
    has_outliers: bool = False


@dataclass(frozen=True)
class _Started:
    job: Job
    draft: Draft
    cleanup: ExitStack


def render_all(jobs: Sequence[Job], *, force: bool = False) -> Iterator[Outcome]:
    """Render each job in turn, skipping those whose report is current unless `force`.

    The tables are analysed in groups. Quarto typesets one group while the next is analysed.
    """
    job_of_folder: dict[str, Job] = {}
    with DrawingPool(len(jobs)) as drawing, ExitStack() as stack:
        group: list[Outcome | _Started] = []
        earlier: Iterator[Outcome | None] = iter(())
        unfinished: list[Path] = []
        for done, job in enumerate(jobs, 1):
            step = f"Report {done} of {len(jobs)}: {job.folder.name}"
            logger.debug("%s", step, extra={"progress": (step, done - 1, len(jobs))})
            # Some file systems take Iris and iris for one folder.
            first = job_of_folder.setdefault(str(job.folder).casefold(), job)
            group.append(_start(drawing, job, first, force, stack))
            folders = [one.job.folder for one in group if isinstance(one, _Started)]
            is_awaited = done == len(jobs) or _may_read(jobs[done], unfinished + folders)
            if is_awaited or not folders or _is_full(group):
                later = stack.enter_context(closing(_finish(group)))
                next(later)
                yield from filter(None, earlier)
                group, earlier, unfinished = [], later, folders
            if is_awaited:
                yield from filter(None, earlier)
                unfinished = []


def _start(drawing: DrawingPool, job: Job, first: Job, force: bool, stack: ExitStack) -> Outcome | _Started:
    """`first` is the first job that has this one's folder."""
    try:
        if first is not job:
            raise InputError(
                f"{job.folder} is already the folder of {first.data}. "
                "Give this one a name in pcareport.toml, or render it alone with -o."
            )
        if not force and (about := unchanged(job.data, job.options, job.folder)):
            return Outcome(job, drifted=about.drifted, has_outliers=about.has_outliers)
        cleanup = stack.enter_context(ExitStack())
        draft = cleanup.enter_context(drafted(drawing, job.data, job.options, job.folder, force=force))
        return _Started(job, draft, cleanup)
    except Exception as error:
        return _failed(job, error)


def _is_full(group: Sequence[Outcome | _Started]) -> bool:
    abouts = [one.draft.about for one in group if isinstance(one, _Started)]
    cells = sum(about.rows * about.variables for about in abouts)
    return len(abouts) >= _MOST_IN_A_GROUP or cells > _MOST_CELLS_IN_A_GROUP


def _finish(group: Sequence[Outcome | _Started]) -> Generator[Outcome | None, None, None]:
    """Yields None once Quarto is at work, and then the outcomes."""
    drafts = [one.draft for one in group if isinstance(one, _Started)]
    has_yielded, failure = False, None
    try:
        with finishing(drafts):
            has_yielded = True
            yield None
    except Exception as error:
        failure = error
    if not has_yielded:
        yield None
    for one in group:
        yield _published(one, failure, len(drafts)) if isinstance(one, _Started) else one


def _published(started: _Started, failure: Exception | None, together: int) -> Outcome:
    draft, results = started.draft, started.draft.report.results
    try:
        with started.cleanup:
            if failure and together == 1:
                raise failure
            if failure:  # Only a run of its own tells whether the fault is this report's.
                with finishing([draft]):
                    pass
            draft.publish()
    except Exception as error:
        return _failed(started.job, error)
    return Outcome(started.job, draft.report, drifted=results.drifted, has_outliers=results.has_outliers)


def _failed(job: Job, error: Exception) -> Outcome:
    logger.debug("%s failed", job.data, exc_info=True)
    return Outcome(job, error=error)


def _may_read(job: Job, folders: Sequence[Path]) -> bool:
    """As when its baseline is the model that a job before it writes."""
    named = [Path(job.data), *(value for value in vars(job.options).values() if isinstance(value, Path))]
    paths = [Path(os.path.realpath(path.expanduser()).casefold()) for path in named]
    return any(
        path.is_relative_to(os.path.realpath(folder).casefold()) for path in paths for folder in folders
    )
