"""The scores of new rows, as a CSV file."""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from pcareport import pipeline
from pcareport.data.files import STDIN, data_files
from pcareport.document.tables import write_csv
from pcareport.errors import InputError
from pcareport.options import Options
from pcareport.publish.folder import check_writable


def write_scores(model: Path, data: str, options: Options, out: Path | None) -> None:
    """Write to `out`, which appears whole or not at all, or else to standard output."""
    if out is None or os.fspath(out) == "-":
        write_csv(pipeline.project(model, data, options), sys.stdout.buffer)
        return
    out = out.expanduser()
    check_writable(out.parent)
    inputs = [model, model / "model.json", options.metadata, *([] if data == STDIN else data_files(data))]
    if out.exists() and any(path and path.exists() and out.samefile(path) for path in inputs):
        raise InputError(f"{out} is an input of this command. Choose another file with -o.")
    if out.exists() and not out.is_file():
        raise InputError(f"{out} is not a file. Name one with -o, or leave -o out to print the scores.")
    target = out.resolve()  # Write through a link, as the shell would, and keep the link.
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".pcareport-", dir=target.parent) as scratch:
        draft = Path(scratch, "scores")
        with draft.open("wb") as file:
            write_csv(pipeline.project(model, data, options), file)
        draft.replace(target)
