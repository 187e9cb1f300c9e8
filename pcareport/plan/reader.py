"""The entry points: anything that holds a table becomes a Source."""

import os
import shutil
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pcareport.errors import InputError
from pcareport.options import Options
from pcareport.plan.executor.build import build_source
from pcareport.plan.record import Plan
from pcareport.plan.request import Request
from pcareport.plan.source import Matrix, Recipe, Source
from pcareport.read import limits, metadata, pivot, transpose
from pcareport.read.dask_cluster import connected, is_dask_frame, read_dask
from pcareport.read.fold import Passes
from pcareport.read.formats import dispatch, frames, streams
from pcareport.read.paths import STDIN, data_files, dataset_name, sha256
from pcareport.support.scratch import using_scratch


@dataclass(frozen=True)
class AsWritten:
    """In place of data: a frame in which no row is a total and no number a code."""

    frame: Any
    plan: Plan = field(default_factory=Plan)
    """What its owner states about the columns."""


@contextmanager
def open_table(data: Any, options: Options) -> Iterator[Source | Matrix]:
    """`data` is a file, a folder, a glob, "-" for standard input, a data frame or an array."""
    with ExitStack() as stack:
        yield _open(stack, data, options, None, every_row=False)


@contextmanager
def open_with_recipe(data: Any, recipe: Recipe, options: Options, *, every_row: bool) -> Iterator[Source]:
    """New rows, read as a model's own were. With `every_row`, none is dropped and no code is guessed."""
    with ExitStack() as stack:
        source = _open(stack, data, options, recipe, every_row=every_row)
        assert not isinstance(source, Matrix), "a matrix is refused where there is a model"
        yield source


def _open(
    stack: ExitStack, data: Any, options: Options, recipe: Recipe | None, *, every_row: bool
) -> Source | Matrix:
    asked, plan = options, stated_plan(options.plan)
    is_path = isinstance(data, str | os.PathLike)
    on_dask = is_dask_frame(data) or (options.scheduler is not None and is_path and os.fspath(data) != STDIN)
    if options.scheduler is not None and not on_dask:
        raise InputError("--scheduler needs files that the workers can read, or a Dask DataFrame.")
    cluster = stack.enter_context(connected(options.scheduler)) if on_dask else None
    name, file, digest = "data", None, None
    if is_path:
        files = _files(stack, data)
        expected = (
            recipe.inputs or recipe.variables
            if recipe and not (options.transpose or options.names_from)
            else ()
        )
        name = dataset_name(data)
        file = None if os.fspath(data) == STDIN else Path(data).name or name
        raw = dispatch.read_files(files, options, expected)
        digest = _digest_in_background(files)
    elif isinstance(data, AsWritten):
        raw, plan = replace(frames.read_frame(data.frame), as_written=True), data.plan
    else:
        raw = read_dask(data) if cluster else frames.read_frame(data)
    if not raw.names:
        raise InputError("The table is empty: it has no numeric columns, nor any other.")
    limits.check_columns(len(raw.names))
    passes = Passes(raw, cluster)
    if options.transpose or options.names_from:
        if raw.measurements:
            raise InputError(
                "An AnnData has one observation in each row already. Leave out --transpose and --names-from."
            )
        raw, options = (transpose.transposed if options.transpose else pivot.widened)(raw, passes, options)
        passes = Passes(raw, None)
    if options.metadata is not None:
        raw = metadata.join_metadata(raw, passes, options.metadata, options)
    return build_source(Request(raw, options, asked, plan, recipe, every_row), passes, name, file, digest)


def stated_plan(path: Path | None) -> Plan:
    if path is None:
        return Plan()
    # The validator takes a tenth of a second to load, and most runs have no plan.
    from pcareport.plan.file import read_plan

    return read_plan(path)


def _files(stack: ExitStack, data: Any) -> list[Path]:
    """A stream can be read only once, so it is kept in a temporary file."""
    is_stdin = os.fspath(data) == STDIN
    if is_stdin and (sys.stdin is None or sys.stdin.isatty()):
        raise InputError("'-' reads the table from standard input, but nothing is piped in.")
    with streams.reading(Path(data)):
        files = [] if is_stdin else data_files(data)
        if files and files[0].is_file():
            return files
        stream = sys.stdin.buffer if is_stdin else stack.enter_context(files[0].open("rb"))
        with using_scratch():
            scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="pcareport-"))
            with (copy := Path(scratch, "standard input")).open("wb") as target:
                shutil.copyfileobj(stream, target)
    return [copy]


def _digest_in_background(files: list[Path]) -> Callable[[], str]:
    """On a daemon thread, so that a refusal does not wait for it."""
    future: Future[str] = Future()

    def run() -> None:
        try:
            future.set_result(sha256(files))
        except OSError as error:
            future.set_exception(InputError(f"Cannot read the data: {error.strerror}."))

    threading.Thread(target=run, daemon=True).start()
    return future.result
