"""The command line: arguments and exit codes. Slow imports are late, to keep --help quick."""

import atexit
import gc
import json
import logging
import os
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pcareport.cli import terminal
from pcareport.cli.flags import in_panels, switch, with_flags
from pcareport.errors import InputError, explain
from pcareport.options import SPECS, Options
from pcareport.version import __version__

if TYPE_CHECKING:
    from pcareport.assist.command import Assistant
    from pcareport.publish.batch import Outcome
    from pcareport.publish.config import Job
    from pcareport.results import Results

ALARM = 3

logger = logging.getLogger(__name__)
app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
    context_settings={"help_option_names": ["-h", "--help"]},
)

Data = Annotated[
    str, typer.Argument(metavar="DATA", help="A file, a folder of parts, a glob, or - for stdin.")
]

_ASSISTANT: dict[str, Any] = {"rich_help_panel": "Assistant", "show_default": False}
Assist = Annotated[
    str | None,
    typer.Option(
        metavar="COMMAND",
        help="A program, such as a language model's client, that reads a brief and prints a plan.",
        **_ASSISTANT,
    ),
]
About = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="A README or codebook to send with the brief.", **_ASSISTANT),
]
AssistTimeout = Annotated[
    float | None,
    typer.Option(metavar="SECONDS", help="How long each reply may take. Default: 600.", **_ASSISTANT),
]


def _out(metavar: str, help: str) -> Any:
    return typer.Option("--out", "-o", metavar=metavar, help=help, show_default=False)


def _print_version(asked: bool) -> None:
    if asked:
        terminal.write_output(f"pcareport {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, switch("--version", help="Print the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    """Turn a table into a PCA report, in HTML and PDF. Start with: pcareport render data.csv"""


@app.command()
@with_flags(SPECS)
def render(
    data: Annotated[
        list[str] | None,
        typer.Argument(metavar="DATA...", help="The tables. With none, those in pcareport.toml."),
    ] = None,
    out: Annotated[
        Path | None, _out("DIR", "The report's folder, or the parent of several. Default: reports/NAME.")
    ] = None,
    config: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Read this in place of ./pcareport.toml.")
    ] = None,
    force: Annotated[
        bool, switch("--force", help="Replace another dataset's report. Your own files are kept as .bak.")
    ] = False,
    show: Annotated[bool, switch("--open", help="Open the finished report.")] = False,
    assist: Assist = None,
    about: About = None,
    assist_timeout: AssistTimeout = None,
    **given: Any,
) -> None:
    """Write a report on each table."""
    from pcareport.publish.config import list_jobs

    jobs = list_jobs(data or [], given, out, config)
    if not all(job.options.to for job in jobs):
        raise InputError("--to needs at least one format: html, pdf or docx.")
    assistant = _assistant(assist, about, assist_timeout)
    if data and len(jobs) == 1:
        _render_one(jobs[0], force, show, assistant, about)
    elif assistant:
        raise InputError("--assist drafts the plan of one table. Name that one.")
    else:
        _render_many(jobs, force, show)


@app.command()
@with_flags([*in_panels("Reading", "Columns", "Analysis"), "title", "labels", "lang"])
def analyze(data: Data, **given: Any) -> None:
    """Print results.json. Draws nothing and needs no Quarto."""
    options = Options.from_mapping(given)
    from pcareport import pipeline

    results = pipeline.analyze(data, options)
    _log_findings(results)
    terminal.write_output(results.to_json())
    _stop_on_alarm(options, results)


@app.command()
@with_flags(
    [
        name
        for name in in_panels("Reading", "Columns", "Analysis")
        if not name.startswith(("baseline", "fail_"))
    ]
    + ["title"]
)
def plan(
    data: Data,
    out: Annotated[Path | None, _out("FILE", "The file to write. Default: stdout.")] = None,
    force: Annotated[bool, switch("--force", help="Keep a file that is in the way as .bak.")] = False,
    assist: Assist = None,
    about: About = None,
    assist_timeout: AssistTimeout = None,
    brief: Annotated[
        bool,
        switch("--brief", help="Print what an assistant would be sent, in place of the plan.", **_ASSISTANT),
    ] = False,
    **given: Any,
) -> None:
    """Print the proposed plan: every choice about the table, ready to edit."""
    options = Options.from_mapping(given)
    from pcareport import pipeline
    from pcareport.publish.edited_plan import save_plan

    if brief and assist is not None:
        raise InputError("--brief prints what --assist would send. Give one of the two.")
    if brief:
        from pcareport.assist.brief import brief as write_brief

        text = write_brief(data, options, about)
    elif assistant := _assistant(assist, about, assist_timeout):
        from pcareport.assist.drafting import draft

        if out is not None and out.expanduser().exists() and not force:
            raise InputError(
                f"{out} exists. Choose another name, or add --force, which keeps it as a .bak file."
            )
        text = draft(data, options, assistant, about)
    else:
        text = pipeline.propose(data, options)
    if out is None:
        terminal.write_output(text)
    else:
        save_plan(text, out, force=force)
        logger.info("Wrote %s", out)


def _of_figure(*declarations: str, metavar: str, help: str) -> Any:
    return typer.Option(
        *declarations, metavar=metavar, help=help, rich_help_panel="Figure", show_default=False
    )


@app.command()
@with_flags(
    [
        name
        for name in in_panels("Reading", "Columns", "Analysis")
        if not name.startswith(("components", "fail_"))
    ]
    + ["labels", "lang", "templates"]
)
def figure(
    data: Data,
    name: Annotated[str, typer.Argument(metavar="NAME", help="The figure, such as biplot, scores or scree.")],
    out: Annotated[Path | None, _out("FILE", "The file to write: .pdf, .svg, .png or .tiff.")] = None,
    width: Annotated[
        float | None, _of_figure(metavar="INCHES", help="Default: 6.5. A column is about 3.5.")
    ] = None,
    height: Annotated[
        float | None, _of_figure(metavar="INCHES", help="Default: what the figure needs.")
    ] = None,
    dpi: Annotated[int | None, _of_figure(metavar="N", help="Of a PNG or TIFF. Default: 300.")] = None,
    components: Annotated[
        str | None,
        _of_figure(metavar="N,N", help="Those to draw, such as 1,3. One number is how many to retain."),
    ] = None,
    axes: Annotated[
        str | None, _of_figure(metavar="N,N", help="The components to draw, even just one.")
    ] = None,
    colour: Annotated[
        str | None, _of_figure("--colour", "--color", metavar="COL", help="A column, cluster or none.")
    ] = None,
    label: Annotated[
        str | None, _of_figure(metavar="ROWS", help="Ids or row numbers with commas, a count, all or none.")
    ] = None,
    palette: Annotated[
        str | None, _of_figure(metavar="COLOURS", help="The groups' colours: navy,orange or GROUP=navy.")
    ] = None,
    ellipses: Annotated[
        bool | None, _of_figure("--ellipses/--no-ellipses", metavar="", help="Outline each group, or none.")
    ] = None,
    report: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The folder whose edited plan to use. Default: reports/NAME."),
    ] = None,
    config: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Read this in place of ./pcareport.toml.")
    ] = None,
    force: Annotated[bool, switch("--force", help="Keep a file that is in the way as .bak.")] = False,
    **given: Any,
) -> None:
    """Write one figure at an exact size, as for a journal. Needs no Quarto."""
    if out is None:
        raise InputError("Name the figure's file with -o, as in -o figure.pdf.")
    if report is not None and not report.expanduser().is_dir():
        raise InputError(f"There is no report folder {report}.")
    from pcareport import pipeline
    from pcareport.presentation.sheet import Sheet
    from pcareport.publish.config import job_of
    from pcareport.publish.figure_file import check_target, write_figure
    from pcareport.publish.typed_text import take_choices, typed

    sheet = Sheet(**_stated(width=width, height=height, dpi=dpi))
    check_target(out.expanduser(), force=force)
    own = _stated(
        components=components, axes=axes, colour=colour, label=label, palette=palette, ellipses=ellipses
    )
    choices = take_choices(own)
    job = job_of(data, given | {key: typed(key, own[key]) for key in own}, report, config)
    results = pipeline.analyze(job.data, job.options)
    _log_findings(results)
    write_figure(results.view(name.replace("-", "_"), **choices), out.expanduser(), sheet, force=force)
    logger.info("Wrote %s", out)


@app.command()
@with_flags(["lang", "templates"])
def edit(
    data: Annotated[
        Path | None, typer.Argument(metavar="DATA", help="The table. Without it, choose one in the page.")
    ] = None,
    out: Annotated[Path | None, _out("DIR", "The report's folder. Default: reports/NAME.")] = None,
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="Default: any free one.", show_default=False)
    ] = 0,
    no_browser: Annotated[bool, switch("--no-browser", help="Only print the address.")] = False,
    **given: Any,
) -> None:
    """Edit the plan in your browser, beside a preview, and write the report."""
    if find_spec("shiny") is None:
        raise InputError("The editor needs the extra 'edit'. Install pcareport[edit].")
    from pcareport.edit.server import serve

    serve(data, out, given, port, not no_browser, terminal.write_output)


@app.command()
@with_flags([*in_panels("Reading"), "id", "anonymous"])
def project(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="The model.json of an earlier report.")],
    data: Data,
    out: Annotated[Path | None, _out("FILE", "The CSV file to write. Default: stdout.")] = None,
    force: Annotated[bool, switch("--force", help="Keep a file that is in the way as .bak.")] = False,
    **given: Any,
) -> None:
    """Score new rows on a saved model's axes."""
    options = Options.from_mapping(given)
    from pcareport.publish.scores import write_scores

    write_scores(model, data, options, out, force=force)
    if out is not None:
        logger.info("Wrote %s", out)


@app.command()
@with_flags()
def site(
    reports: Annotated[
        Path, typer.Argument(metavar="REPORTS_DIR", help="The folder that holds the report folders.")
    ] = Path("reports"),
    out: Annotated[Path, _out("DIR", "The site's folder. Default: _site.")] = Path("_site"),
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="The site's title.")] = None,
    config: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A _quarto.yml whose website settings to use.")
    ] = None,
    lang: Annotated[
        str | None, typer.Option(metavar="CODE", help="The site's language. Default: that of its reports.")
    ] = None,
    templates: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A folder with catalogues of your own in locale/.")
    ] = None,
    row_tables: Annotated[
        bool, switch("--row-tables", help="Also publish the per-row files, unless anonymous.")
    ] = False,
    force: Annotated[bool, switch("--force", help="Keep files that are in the way as .bak.")] = False,
) -> None:
    """Build a website from report folders."""
    from pcareport.publish.config import site_defaults
    from pcareport.publish.site import build_site

    words = site_defaults() | _stated(lang=lang, templates=templates)
    count = build_site(reports, out, title=title, config=config, row_tables=row_tables, force=force, **words)
    logger.info("Wrote %s, with %d %s.", out / "index.html", count, "report" if count == 1 else "reports")


@app.command()
@with_flags()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or existing project.")] = Path(),
    starter: Annotated[bool, switch("--starter", help="Add pca.qmd to an existing project too.")] = False,
) -> None:
    """Add the Quarto extension and, outside a Quarto project, a starter document."""
    from pcareport.publish.extension import add_extension

    if document := add_extension(folder, with_document=starter):
        logger.info("Next: pcareport quarto render %s -M pca-data:YOUR.csv", document)
    else:
        logger.info("Next: put {{< pca YOUR.csv >}} in one of your pages, or add --starter for a new page.")


@app.command()
@with_flags()
def setup(
    cjk: Annotated[bool, switch("--cjk", help="Also fetch a font for Chinese, Japanese and Korean.")] = False,
) -> None:
    """Fetch Quarto ahead of time, and print what will be used."""
    from pcareport.figures.export.fonts import install_cjk_fonts
    from pcareport.quarto.program import find_quarto

    quarto = find_quarto()
    lines = [f"Quarto {quarto.version()}: {quarto.executable}"]
    if cjk:
        lines.append(f"Noto CJK: {install_cjk_fonts()}")
    terminal.write_output("\n".join(lines))


@app.command(
    add_help_option=False,
    context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False},
)
def quarto(arguments: Annotated[list[str] | None, typer.Argument(metavar="ARGS...")] = None) -> None:
    """Run that Quarto with these arguments."""
    from pcareport.quarto.program import find_quarto

    with terminal.attached(quiet=False, verbose=False):
        found = find_quarto()
        terminal.clear_progress()
        sys.exit(found.run(arguments or []))


@app.command(hidden=True)
@with_flags()
def shortcode() -> None:
    """Answer one call of the Quarto extension: JSON in, JSON out. An empty call asks for the names."""
    from pcareport.publish.shortcode import NAMES, Call, expand

    answer: dict[str, object]
    try:
        call = json.load(sys.stdin.buffer)
        answer = {"markdown": expand(Call(**call), _log_findings)} if call else {"names": NAMES}
    except Exception as error:  # The extension prints it apart from Quarto's own output.
        answer = {"error": terminal.escape_controls(explain(error))}
    terminal.write_output(json.dumps(answer))


def _stated(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _assistant(command: str | None, about: Path | None, timeout: float | None) -> "Assistant | None":
    if command is None and about is not None:
        raise InputError("--about describes the data to an assistant, so it needs --assist.")
    from pcareport.assist.command import Assistant

    return None if command is None else Assistant.of(command, timeout)


def _render_one(
    job: "Job", force: bool, show: bool, assistant: "Assistant | None", about: Path | None
) -> None:
    folder = job.folder if job.chosen else None
    if assistant:
        from pcareport.publish.assisted import render_assisted

        report = render_assisted(job.data, job.options, folder, assistant, about, force=force)
    else:
        from pcareport.publish.report import render

        report = render(job.data, job.options, folder, force=force)
    from pcareport.document.messages import headline

    _log_findings(report.results)
    logger.info("%s", headline(report.results, in_english=True))
    for path in report.paths.values():
        logger.info("Wrote %s", path)
    if show:
        _open(job)
    _stop_on_alarm(job.options, report.results)


def _render_many(jobs: list["Job"], force: bool, show: bool) -> None:
    from pcareport.publish.batch import render_all

    rows, codes = [("Dataset", "Result", "Details")], set()
    for outcome in render_all(jobs, force=force):
        if outcome.report:
            _log_findings(outcome.report.results, f"{outcome.job.folder.name}: ")
        if show and not outcome.error:
            _open(outcome.job)
        code, result, details = _summarise(outcome)
        rows.append((outcome.job.data, result, details))
        codes.add(code)
    failures = codes - {0}
    terminal.show_table(logging.ERROR if failures else logging.INFO, rows)
    sys.exit(min(failures, default=0))


def _summarise(outcome: "Outcome") -> tuple[int, str, str]:
    """The exit code, and the Result and Details cells of the dataset's row."""
    if outcome.error:
        return terminal.exit_code(outcome.error), "failed", explain(outcome.error)
    result = ("written" if outcome.report else "unchanged") + (", drifted" if outcome.drifted else "")
    result += ", outliers" * (outcome.has_outliers and outcome.job.options.fail_on_outliers)
    stop = outcome.job.options.alarm(outcome.drifted, outcome.has_outliers)
    return ALARM if stop else 0, result, str(outcome.job.folder)


def _open(job: "Job") -> None:
    import webbrowser

    path = job.folder / f"report.{'html' if 'html' in job.options.to else job.options.to[0]}"
    if not webbrowser.open(path.absolute().as_uri()):
        logger.warning("There is no browser here to open %s.", path)


def _log_findings(results: "Results", prefix: str = "") -> None:
    from pcareport.document.messages import terminal_lines

    for level, line in terminal_lines(results):
        logger.log(logging.WARNING if level == "warning" else logging.INFO, "%s%s", prefix, line)


def _stop_on_alarm(options: Options, results: "Results") -> None:
    if alarm := options.alarm(results.drifted, results.has_outliers):
        logger.error("The data %s.", alarm)
        sys.exit(ALARM)


def main() -> None:
    atexit.register(gc.freeze)  # Collecting pandas and SciPy object by object on the way out takes 0.3 s.
    gc.set_threshold(50_000)  # Importing them would otherwise set off several full collections.
    # OpenBLAS's idle threads spin for a tenth of a second once loaded, on the cores that draw the figures.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
    terminal.unwind_on_termination()
    # On Windows, Typer would expand even a quoted glob, and one table in parts would become many reports.
    app(prog_name="pcareport", windows_expand_args=False)
