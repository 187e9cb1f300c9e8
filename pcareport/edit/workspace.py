"""One table in the editor: its draft, the preview that follows it, and its report."""

import asyncio
import contextvars
import logging
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from pcareport.document.plan_file import stated_text
from pcareport.edit.draft import Content, Draft
from pcareport.edit.preview import Picture, Preview, analyse, picture
from pcareport.errors import InputError, explain
from pcareport.figures.export.printed import printed
from pcareport.language import load_language
from pcareport.options import FORMATS, PLANNED, flag
from pcareport.plan.source import ColumnSummary
from pcareport.presentation.sheet import COLUMN, FULL_WIDTH, Sheet
from pcareport.publish.config import CONFIG, list_jobs
from pcareport.publish.edited_plan import PLAN, keep_as_edited
from pcareport.publish.report import Report, render_keeping
from pcareport.read.formats.workbooks import sheet_names
from pcareport.support import shell

logger = logging.getLogger(__name__)
T = TypeVar("T")

DOWNLOAD_WIDTHS = {"column": COLUMN, "page": FULL_WIDTH}
DOWNLOAD_KINDS = {"pdf": "application/pdf", "svg": "image/svg+xml", "png": "image/png", "tiff": "image/tiff"}
_DOWNLOAD_DPI = 600


@dataclass(frozen=True)
class Written:
    report: Report
    plan: str


class Workspace:
    """Only the event loop changes it. The one worker thread gets its inputs, and returns its results."""

    def __init__(
        self,
        data: Path,
        folder: Path | None,
        given: Mapping[str, Any],
        worker: Executor,
        announce: Callable[[], Awaitable[None]],
    ) -> None:
        # As `render` would, so that the editor neither gives other numbers nor undoes anonymity.
        job, *others = list_jobs([str(data)], {**given, "to": FORMATS}, folder)
        if others:
            raise InputError(f"{CONFIG} lists {data} more than once. Start the editor in another folder.")
        self.data, self.folder, self._options = data, job.folder, job.options
        self.language = load_language(job.options.lang, job.options.templates)
        self._flags = [word for name, value in given.items() for word in (flag(name), str(value))]
        self.overridden = [name for name in PLANNED if name in job.options.chosen]
        self.draft = Draft(data, job.options.plan)
        self.preview: Preview | None = None
        self.worked: Content = {}
        """The last that worked, and its plan."""
        self.pictures: list[Picture] = []
        self.fresh_pictures = 0
        """How many of those belong to the preview."""
        self.summaries: dict[str, ColumnSummary] = {}
        self.sheets: list[str] | None = None
        self.error: str | None = None
        self.written: Written | None = None
        self.writing_error: str | None = None
        self.is_writing = False
        self._analysed: str | None = None
        self._drawn: str | None = None
        self._worker, self._announce, self._tasks = worker, announce, set[asyncio.Task[None]]()
        self._is_following = False

    @property
    def is_current(self) -> bool:
        """Whether the summary, or the error, is that of the draft."""
        return self._analysed == self.draft.text

    @property
    def is_busy(self) -> bool:
        return self._drawn != self.draft.text or self.is_writing

    @property
    def command(self) -> str:
        data, plan, folder = (
            f"./{path}" if str(path).startswith("-") else str(path)
            for path in (self.data, self.folder / PLAN, self.folder)
        )
        return shell.join(
            [
                "pcareport",
                "render",
                data,
                "--plan",
                plan,
                "-o",
                folder,
                "--to",
                ",".join(FORMATS),
                *self._flags,
            ]
        )

    def follow(self) -> None:
        """Bring the preview up to date with the draft."""
        if not self._is_following:
            self._is_following = True
            self._start(self._follow())

    async def _follow(self) -> None:
        if self.sheets is None:
            self.sheets = await self._run(sheet_names, self.data)
        # Changes that come meanwhile are taken together, and a result that they outdate is dropped.
        while (plan := self.draft.text) != self._drawn:
            self._drawn = None
            try:
                await self._show(plan)
            except Exception as error:
                logger.debug("The preview failed", exc_info=True)
                if plan == self.draft.text:
                    self.error, self._analysed, self._drawn = explain(error), plan, plan
            await self._announce()
        self._is_following = False

    async def _show(self, plan: str) -> None:
        preview = await self._run(analyse, self.data, plan, self._options)
        if plan != self.draft.text:
            return
        self.preview, self.error, self._analysed, self.fresh_pictures = preview, None, plan, 0
        self.worked = self.draft.content
        # A column that the plan ignores is no longer summarised, and keeps the values that it showed.
        for name, new in preview.results.analysis.table.summaries.items():
            old = self.summaries.get(name, new)
            is_hidden = (old.bins or old.commonest) and not (new.bins or new.commonest)
            self.summaries[name] = replace(old, filled=new.filled) if is_hidden else new
        for at, view in enumerate(views := preview.views):
            await self._announce()
            drawn = await self._run(picture, view)
            if plan != self.draft.text:
                return
            self.pictures, self.fresh_pictures = (
                [*self.pictures[:at], drawn, *self.pictures[at + 1 : len(views)]],
                at + 1,
            )
        self._drawn = plan

    async def figure_file(self, shown: Picture, width: str, kind: str) -> bytes:
        return await self._run(printed, shown.view, kind, Sheet(DOWNLOAD_WIDTHS[width], dpi=_DOWNLOAD_DPI))

    def save(self) -> None:
        keep_as_edited(self.draft.text, self.folder, stated_text(self.draft.saved))
        self.draft.mark_saved(self.draft.content)

    def write(self) -> None:
        if not self.is_writing:
            self.is_writing, self.writing_error = True, None
            self._start(self._write())

    async def _write(self) -> None:
        content, plan, folder, saved = (
            self.draft.content,
            self.draft.text,
            self.folder,
            stated_text(self.draft.saved),
        )
        try:
            report = await self._run(
                lambda: render_keeping(plan, self.data, self._options, folder, force=False, replaces=saved)
            )
            self.written = Written(report, plan)
            self.draft.mark_saved(content)
        except Exception as error:
            logger.debug("The report failed", exc_info=True)
            self.writing_error = explain(error)
        self.is_writing = False
        await self._announce()

    async def _run(self, function: Callable[..., T], *arguments: Any) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._worker, function, *arguments)

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        """In a context of its own, since it outlives the page that caused it."""
        self._tasks.add(task := asyncio.create_task(work, context=contextvars.Context()))
        task.add_done_callback(self._tasks.discard)
