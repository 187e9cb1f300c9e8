"""The Shiny app. Every open page shows the same table and the same draft."""

import logging
from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from shiny import App, Inputs, Outputs, Session, reactive, render, ui
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from pcareport.edit import actions, page
from pcareport.edit.listing import Listing
from pcareport.edit.sources import examples, kept
from pcareport.edit.translation import starting_language
from pcareport.edit.workspace import DOWNLOAD_KINDS, DOWNLOAD_WIDTHS, Workspace
from pcareport.errors import explain
from pcareport.language import Language
from pcareport.support.resources import templates_dir

logger = logging.getLogger(__name__)

MOST_PICTURES = 4


class Editor:
    def __init__(
        self, worker: Executor, given: Mapping[str, Any], data: Path | None, folder: Path | None
    ) -> None:
        """`given` holds the options of the command line."""
        self.workspace: Workspace | None = None
        self.notice: str | None = None
        """Why the last action was not carried out."""
        self._worker, self._version, self._count = worker, reactive.value(0), 0
        self._given = given
        self.language: Language
        if data is None:
            self.language = starting_language(given)
        else:
            self.open(data, folder)

    def open(self, data: Path, folder: Path | None = None) -> None:
        self.workspace = Workspace(data, folder, self._given, self._worker, self._announce)
        self.language = self.workspace.language

    async def _announce(self) -> None:
        async with reactive.lock():
            self._changed()
            await reactive.flush()

    def _changed(self) -> None:
        self._count += 1
        self._version.set(self._count)

    def _attempt(self, action: Callable[[], object]) -> None:
        """An error in an effect would end the page's session."""
        self.notice = None
        try:
            action()
        except Exception as error:
            logger.debug("The action failed", exc_info=True)
            self.notice = explain(error)
        if self.workspace:
            self.workspace.follow()
        self._changed()

    def serve(self, inputs: Inputs, outputs: Outputs, _: Session) -> None:
        listing = reactive.value(Listing())

        def region(name: str, html: Callable[[], str]) -> None:
            """It is sent only when it has changed."""
            text = reactive.value("")

            @reactive.effect
            def _update() -> None:
                self._version()
                new = html()
                with reactive.isolate():
                    if new != text():
                        text.set(new)

            @outputs(id=name, suspend_when_hidden=False)
            @render.text
            def _shown() -> str:
                return text()

        region("toolbar", lambda: page.toolbar(self.workspace, self.notice, self.language))
        region("controls", lambda: page.controls(self.workspace, listing()))
        region("preview", lambda: page.preview(self.workspace))
        region("names", lambda: page.options_for(page.column_names(self.workspace), self.language))
        for at in range(MOST_PICTURES):
            region(f"picture{at}", partial(lambda at: page.picture(self.workspace, at), at))

        def open_copy(source: Path, name: str) -> None:
            self.open(kept(source, name))
            listing.set(Listing())

        @reactive.effect
        @reactive.event(inputs.upload)
        def _upload() -> None:
            self._attempt(lambda: open_copy(Path(inputs.upload()[0]["datapath"]), inputs.upload()[0]["name"]))

        @reactive.effect
        @reactive.event(inputs.action)
        def _act() -> None:
            action = inputs.action()
            if action["do"] == "example":
                self._attempt(lambda: open_copy(examples()[action["name"]], action["name"]))
            elif work := self.workspace:
                self._attempt(lambda: listing.set(_carried_out(work, listing(), action)))

        if self.workspace:
            self.workspace.follow()

    def report(self, request: Request) -> Response:
        """Only the files that this editor wrote."""
        written = self.workspace and self.workspace.written
        path = written.report.paths.get(request.path_params["kind"]) if written else None
        if not (self.workspace and path and path.is_file()):
            return PlainTextResponse(self.language.gettext("Write the report first."), 404)
        name, opens = path.parent.name + path.suffix, "open" in request.query_params
        # As a page of its own origin, so that it cannot reach the editor.
        policy = (
            {"content-security-policy": "sandbox allow-scripts allow-downloads"}
            if path.suffix == ".html"
            else {}
        )
        return FileResponse(
            path, headers=policy, filename=name, content_disposition_type="inline" if opens else "attachment"
        )

    async def figure(self, request: Request) -> Response:
        """One of the figures on show, as `pcareport figure` writes it."""
        at, width, kind = (request.path_params[part] for part in ("at", "width", "kind"))
        work = self.workspace
        if not (work and at < len(work.pictures) and width in DOWNLOAD_WIDTHS and kind in DOWNLOAD_KINDS):
            return PlainTextResponse(self.language.gettext("The preview has no such figure."), 404)
        shown = work.pictures[at]
        name = f"{shown.view.kind}-{width}.{kind}"
        headers = {"content-disposition": f'attachment; filename="{name}"'}
        return Response(await work.figure_file(shown, width, kind), 200, headers, DOWNLOAD_KINDS[kind])

    def _document(self, _: Request) -> ui.Tag:
        head = ui.head_content(
            ui.tags.title("pcareport"),
            ui.tags.meta(name="viewport", content="width=device-width, initial-scale=1"),
            ui.tags.link(rel="icon", href="data:,"),
            ui.tags.link(rel="stylesheet", href="static/editor.css"),
            ui.tags.script(src="static/editor.js"),
        )
        return ui.tags.html(ui.tags.body(head, ui.HTML(page.frame(self.language))), lang=self.language.code)

    def application(self) -> Starlette:
        return Starlette(
            routes=[
                Route("/report.{kind}", self.report),
                Route("/figure/{at:int}/{width}.{kind}", self.figure),
                Mount("/static", StaticFiles(directory=templates_dir() / "editor" / "static")),
                Mount("/fonts", StaticFiles(directory=templates_dir() / "theme" / "fonts")),
                Mount("/", App(self._document, self.serve)),
            ]
        )


def _carried_out(work: Workspace, listing: Listing, action: dict[str, Any]) -> Listing:
    """Returns the listing as the action leaves it."""
    draft, content, value = work.draft, work.draft.content, action.get("value", "")
    results = work.preview.results if work.preview else None
    columns = results.analysis.table.columns if results else ()
    change = partial(draft.change, typed_in=action.get("typed", ""))
    match action["do"]:
        case "undo" | "redo" | "clear" as step:
            getattr(draft, step)()
        case "save" | "write" as step:
            getattr(work, step)()
        case "folder":
            work.folder = Path(value.strip()).expanduser() if value.strip() else work.folder
        case "table":
            change(actions.of_table(action["key"], value, work.language))
        case "column":
            change(actions.of_columns([action["name"]], action["key"], value))
        case "selected" if value:
            names = [one.name for one in columns if one.name in listing.selected]
            change(actions.of_columns(names, action["key"], value))
        case "filter":
            change(actions.adding(content, "where", [f"{action['column']} {action['sign']} {value}"]))
        case "drop" if value.strip():
            change(actions.adding(content, "drop_row", [value.strip()]))
        case "remove":
            change(actions.removing(content, action["key"], action["item"]))
        case "answer" if results:
            change(actions.answering(content, results, action["question"], action["reply"] == "yes"))
        case "name" if results:
            change(actions.naming(content, results, int(action["at"]), value))
        case "reverse" if results:
            change(actions.reversing(content, results, int(action["at"])))
        case "search":
            return replace(listing, search=value.strip(), page=0)
        case "page":
            return replace(listing, page=max(int(action["to"]), 0))
        case "tick":
            return listing.ticking(columns, action["name"], value, action.get("extend", False))
        case "tick_all":
            return replace(listing, selected=frozenset(one.name for one in listing.found(columns) if value))
    return listing
