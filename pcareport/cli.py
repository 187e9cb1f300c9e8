"""The command line: arguments and exit codes. Commands import their work late, to keep --help quick."""

import logging
import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pcareport import terminal
from pcareport.flags import in_panels, with_flags
from pcareport.options import Options
from pcareport.version import __version__

if TYPE_CHECKING:
    from pcareport.results import Results

DRIFTED = 3

logger = logging.getLogger(__name__)
app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

Data = Annotated[str, typer.Argument(metavar="DATA", help="The table: a file, a folder or a glob.")]


def _print_version(asked: bool) -> None:
    if asked:
        terminal.write_output(f"pcareport {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    """Turn a table into a PCA report, in HTML and PDF."""


@app.command()
@with_flags([*in_panels("Reading", "Columns", "Analysis"), "title", "labels"])
def analyze(data: Data, **given: Any) -> None:
    """Print results.json, without drawing anything. Needs no Quarto."""
    options = Options.from_mapping(given)
    from pcareport import pipeline

    results = pipeline.analyze(data, options)
    _tell(results)
    terminal.write_output(results.to_json())
    if options.fail_on_drift and results.drifted:
        sys.exit(DRIFTED)


def _tell(results: "Results") -> None:
    from pcareport.document.messages import terminal_lines

    for level, line in terminal_lines(results):
        logger.log(logging.WARNING if level == "warning" else logging.INFO, "%s", line)


def main() -> None:
    terminal.unwind_on_termination()
    app(prog_name="pcareport")
