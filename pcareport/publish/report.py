"""One dataset to one report folder."""

import hashlib
import json
import logging
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, fields
from functools import partial
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from pcareport.errors import InputError
from pcareport.figures.export.fonts import copy_fonts, extra_fonts
from pcareport.figures.export.pool import DrawingPool
from pcareport.options import FORMATS, Options
from pcareport.publish.edited_plan import PLAN, is_edited, keep_as_edited, with_edited_plan
from pcareport.publish.folder import OutputFolder, check_writable
from pcareport.publish.reuse import analyze_once, copy_unedited
from pcareport.publish.script import add_language
from pcareport.publish.stamp import figure_stamp, stamp
from pcareport.quarto.program import find_quarto
from pcareport.quarto.typesetting import Manuscript, typesetting
from pcareport.read.paths import BATCH_MODEL, REPORT_MANIFEST, dataset_name, fingerprint, is_stored
from pcareport.support.manifest import Manifest
from pcareport.support.progress import report_progress
from pcareport.support.scratch import scratch_folder

if TYPE_CHECKING:
    from pcareport.results import Results

logger = logging.getLogger(__name__)

REPORTS = Path("reports")
PER_ROW_TABLES = ("scores.csv", "row-contributions.csv", "row-cos2.csv", "outliers.csv", "ranks.csv")
_FINISHED = [f"report.{name}" for name in FORMATS]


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
class About:
    """What a folder's manifest records of its report, for later runs and for the site."""

    origin: str | None
    """A digest of the path from the folder to the data: the same after a move, and it reveals nothing."""
    sha256: str
    stamp: str
    """Empty if no later run may take this report for current."""
    title: str
    headline: str
    rows: int
    variables: int
    drifted: bool
    anonymous: bool | None = None
    """None in a folder of the first release, whose anonymous reports still show every row."""
    baselines: Sequence[str] = ()
    """The folder's files that the run left alone, because it was compared with one of them."""
    has_outliers: bool = False
    lang: str = "en"
    figure_stamp: str = ""

    @classmethod
    def of(cls, manifest: Manifest) -> "About | None":
        try:
            return cls(**{f.name: manifest.about[f.name] for f in fields(cls) if f.name in manifest.about})
        except TypeError:
            return None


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
        origin=_origin(data, folder.path) if is_stored(data) else _columns_digest(results) if out else None,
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
        baselines=_own_baselines(options.baseline, folder.path),
        figure_stamp=of_figures,
    )
    review = partial(_review, folder.path, about, force)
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
                private=partial(_private, about),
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


def unchanged(data: str | Path, options: Options, out: Path) -> About | None:
    """The report in `out`, if it is intact and rendering it again would change nothing."""
    folder = OutputFolder(out, REPORT_MANIFEST)
    manifest = folder.manifest()
    about = About.of(manifest)
    current = (
        about is not None
        and is_stored(data)
        and (about.origin, about.stamp)
        == (_origin(data, out), stamp(Path(data).name, fingerprint(data), options))
        and all(f"report.{name}" in manifest.files for name in options.to)
        and folder.is_intact(manifest)
    )
    return about if current else None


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


def _columns_digest(results: "Results") -> str:
    """A frame has no path, so it is taken for the same dataset when it has the same columns."""
    names = sorted(column.name for column in results.analysis.table.columns)
    return hashlib.sha256(json.dumps(names).encode()).hexdigest()


def _own_baselines(baseline: Path | None, folder: Path) -> list[str]:
    """The folder's files that are the baseline. Replacing them would hide the drift from the next run."""
    if baseline is None:
        return []
    file = baseline / "model.json" if baseline.is_dir() else baseline
    if (folder / BATCH_MODEL).exists() and file.samefile(folder / BATCH_MODEL):
        raise InputError(f"Each run replaces {file}. To make it the baseline, copy it elsewhere first.")
    own = [n for n in ("model.json", "baseline.json") if (folder / n).exists() and file.samefile(folder / n)]
    # The first release moved the original baseline to baseline.json.
    return sorted({*own, "baseline.json"}) if own else []


def _private(new: About, old: Manifest) -> set[str]:
    """The files that may name rows, when the folder turns anonymous."""
    turns = new.anonymous and old.files and (old.mixed or not old.about.get("anonymous"))
    return {*old.files, *_FINISHED} - {*new.baselines, PLAN} if turns else set()


def _origin(data: Any, folder: Path) -> str:
    # The last part is not resolved, so that a link such as latest.csv may be pointed at new data.
    given = Path(data).expanduser().absolute()
    path, start = given.parent.resolve() / given.name, folder.resolve()
    route = os.path.relpath(path, start) if path.anchor == start.anchor else path
    return hashlib.sha256(os.fsencode(Path(route).as_posix())).hexdigest()


def _review(folder: Path, new: About, force: bool, manifest: Manifest) -> list[str]:
    """Refuse to replace another dataset's report. Returns the old files that stay valid."""
    old = About.of(manifest)
    if old is None:
        return [*new.baselines]
    same_dataset = old.sha256 == new.sha256 or (new.origin is not None and old.origin == new.origin)
    if not same_dataset and not force:
        raise InputError(
            f"{folder} holds the report of a different dataset, so nothing was replaced. "
            "Choose another folder with -o, or add --force to replace that report."
        )
    # Formats that were not asked for stay, as long as their content would be the same.
    same_content = new.stamp and old.stamp == new.stamp and not manifest.mixed
    return [*new.baselines, *(_FINISHED if same_content else ())]
