"""One dataset to one report folder."""

import logging
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from functools import partial
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from pcareport.figures.export.fonts import copy_fonts, extra_fonts
from pcareport.figures.export.pool import DrawingPool
from pcareport.options import Options
from pcareport.publish.about import (
    About,
    columns_digest,
    origin_of,
    own_baselines,
    private_files,
    review_replacement,
)
from pcareport.publish.edited_plan import PLAN, is_edited, keep_as_edited, with_edited_plan
from pcareport.publish.folder import OutputFolder, check_writable
from pcareport.publish.reuse import analyze_once, copy_unedited
from pcareport.publish.script import add_language
from pcareport.publish.stamp import figure_stamp, stamp
from pcareport.quarto.program import find_quarto
from pcareport.quarto.typesetting import Manuscript, typesetting
from pcareport.read.paths import BATCH_MODEL, REPORT_MANIFEST, dataset_name, fingerprint, is_stored
from pcareport.support.progress import report_progress
from pcareport.support.scratch import scratch_folder

if TYPE_CHECKING:
    from pcareport.results import Results

logger = logging.getLogger(__name__)

REPORTS = Path("reports")
PER_ROW_TABLES = ("scores.csv", "row-contributions.csv", "row-cos2.csv", "outliers.csv", "ranks.csv")


@dataclass(frozen=True)
class Report:
    folder: Path
    paths: Mapping[str, Path]
    """The finished files, by format."""
    results: "Results" = field(repr=False)

    def _repr_html_(self) -> str:
        from pcareport.document.messages import headline

        links = " · ".join(
            f'<a href="{_address(path)}" target="_blank">{path.name}</a>' for path in self.paths.values()
        )
        place = escape(self.results.content.language.gettext("In %(folder)s: %(files)s")) % {
            "folder": f"<code>{escape(str(self.folder))}</code>",
            "files": links,
        }
        return f"<div><p>{escape(headline(self.results))}</p><p>{place}</p></div>"


@dataclass(frozen=True)
class Analysed:
    """In place of data: results to present again, under options that differ only in the report's own."""

    results: "Results"


@dataclass(frozen=True)
class Draft:
    """A report whose text is written, in a scratch folder."""

    report: Report
    about: About
    manuscript: Manuscript
    publish: Callable[[], None]
    """Moves it into its own folder."""


def render(data: Any, options: Options, out: Path | None = None, *, force: bool = False) -> Report:
    """Write the report into `out`, by default reports/NAME. Nothing there changes unless all of it works."""
    with DrawingPool() as drawing, drafted(drawing, data, options, out, force=force) as draft:
        with finishing([draft]):
            pass
        draft.publish()
    return draft.report


def render_keeping(
    plan: str, data: Any, options: Options, folder: Path, *, force: bool, replaces: str | None = None
) -> Report:
    """Render by the text of a plan, which becomes the folder's edited one once that has worked."""
    with scratch_folder() as scratch:
        (scratch / PLAN).write_text(plan, encoding="utf-8", newline="\n")
        report = render(data, options.with_plan(scratch / PLAN), folder, force=force)
    keep_as_edited(plan, report.folder, replaces)
    return report


@contextmanager
def drafted(
    drawing: DrawingPool, data: Any, options: Options, out: Path | None, *, force: bool
) -> Iterator[Draft]:
    """Analyse the data, write the text, and have the figures begun."""
    folder = OutputFolder(default_folder(data) if out is None else Path(out).expanduser(), REPORT_MANIFEST)
    options = options if isinstance(data, Analysed) else with_edited_plan(options, folder.path)
    finished = {name: f"report.{name}" for name in options.to}
    check_writable(folder.path)
    earlier = folder.manifest()
    if not force:
        folder.refuse_to_overwrite(earlier, ["report.qmd", *finished.values()])
    taken = of_figures = ""
    if is_stored(data):  # Taken first: if the file changes during the run, the next run must not skip it.
        source = Path(data).name, fingerprint(data), options
        taken, of_figures = stamp(*source), figure_stamp(*source)
    has_figures = bool(of_figures) and earlier.about.get("figure_stamp") == of_figures and not force
    if not has_figures:
        drawing.warm_up()

    from pcareport import pipeline
    from pcareport.document.messages import headline

    if isinstance(data, Analysed):
        results = data.results.presented(options)
    elif is_stored(data):
        results = analyze_once(data, options, folder.path, afresh=force)
    else:
        results = pipeline.analyze(data, options)
    about = About(
        origin=origin_of(data, folder.path) if is_stored(data) else columns_digest(results) if out else None,
        sha256=results.analysis.table.sha256,
        # Without a file's fingerprint in it, the stamp would let a reader guess at a withheld id.
        stamp=taken or ("" if options.anonymous else stamp(None, results.analysis.table.sha256, options)),
        title=options.title or results.analysis.table.name,
        headline=headline(results),
        rows=results.analysis.table.rows_used,
        variables=len(results.analysis.table.recipe.variables),
        drifted=results.drifted,
        has_outliers=results.has_outliers,
        anonymous=options.anonymous,
        lang=results.content.language.code,
        baselines=own_baselines(options.baseline, folder.path),
        figure_stamp=of_figures,
    )
    review = partial(review_replacement, folder.path, about, force)
    review(folder.manifest())
    find_quarto()  # Its absence is said before anything is drawn.
    fonts = extra_fonts(results.view("summary").own_text() + _notes_text(options))

    with scratch_folder() as built:
        report_progress("Writing the report")
        figures, images = write_source(results, built), image_formats("docx" in options.to)
        (built / "figures").mkdir(exist_ok=True)
        copy_fonts(fonts, built / "extra-fonts")

        def is_taken_over(figure: str) -> bool:
            names = (f"figures/{figure}.{image}" for image in images)
            return has_figures and copy_unedited(names, earlier, folder.path, built)

        views = [results.view(name) for name in figures if not is_taken_over(name)]
        drawn = drawing.submit(views, images, fonts)

        def await_figures() -> None:
            for file in drawn.result().iterdir():
                file.replace(built / "figures" / file.name)

        yield Draft(
            Report(folder.path, {name: folder.path / file for name, file in finished.items()}, results),
            about,
            Manuscript(built, options.to, figures, await_figures),
            partial(
                folder.replace,
                built,
                asdict(about),
                force=force,
                review=review,
                private=partial(private_files, about),
            ),
        )


@contextmanager
def finishing(drafts: Sequence[Draft]) -> Iterator[None]:
    """By the block's end, each has all of its files, and may be published."""
    if not drafts:
        yield
        return
    with typesetting(find_quarto(), [draft.manuscript for draft in drafts]):
        for draft in drafts:
            built = draft.manuscript.folder
            write_numbers(draft.report.results, built)
            if is_edited(draft.report.folder):
                (built / PLAN).unlink()
            if "model.json" in draft.about.baselines and (built / "model.json").exists():
                (built / "model.json").replace(built / BATCH_MODEL)
                logger.info("model.json stays as the baseline. This batch's model is %s.", BATCH_MODEL)
        report_progress("Drawing the figures and typesetting")
        yield


def write_source(results: "Results", folder: Path) -> list[str]:
    """Write what Quarto reads, but for the figures. Returns those."""
    from pcareport.document.compose import write_document

    figures = write_document(results, folder)
    add_language(folder / "theme" / "interactive.js", results.content.language)
    return figures


def write_numbers(results: "Results", folder: Path) -> None:
    from pcareport.publish.csv_tables import write_tables

    (folder / "results.json").write_text(results.to_json(), encoding="utf-8", newline="\n")
    (folder / PLAN).write_text(results.plan, encoding="utf-8", newline="\n")
    if results.analysis.row_side and results.analysis.variable_side:
        (folder / "model.json").write_text(results.model.to_json(), encoding="utf-8", newline="\n")
    write_tables(results, folder / "tables")


def default_folder(data: Any, parent: Path = REPORTS) -> Path:
    name = dataset_name(data) if isinstance(data, str | os.PathLike) else "data"
    return parent / (name if name.strip(".") else "data")  # "...csv" must not name the folder above.


def image_formats(for_word: bool) -> tuple[str, ...]:
    return ("svg", "png") if for_word else ("svg",)


def _address(path: Path) -> str:
    """Relative where it can be, since a notebook's server opens no file: address."""
    here, whole = Path.cwd(), Path(os.path.normpath(path.absolute()))
    is_near = whole.is_relative_to(here) or not path.is_absolute()
    return quote(os.fsencode(Path(os.path.relpath(whole)).as_posix())) if is_near else whole.as_uri()


def _notes_text(options: Options) -> str:
    notes = options.notes.glob("*.md") if options.notes else ()
    return "".join(note.read_text("utf-8", "ignore") for note in notes if note.is_file())
