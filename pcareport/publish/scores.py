"""The scores of new rows, as a CSV file."""

import csv
import logging
import os
import re
import sys
from pathlib import Path

from pcareport.errors import InputError
from pcareport.model import load_model
from pcareport.options import Options
from pcareport.publish.csv_files import save_csv, write_csv
from pcareport.publish.folder import backup_path, check_writable, inherit_access, replacing
from pcareport.read.paths import identities, is_report_output
from pcareport.support.scratch import staging_folder

logger = logging.getLogger(__name__)

# Every header that `project` has written, after the id. Keep the older forms matching when it grows.
_OWN_COLUMNS = re.compile(
    r"([PR]C\d+,)+score_distance,orthogonal_distance,outlier(,responsible,score_limit,orthogonal_limit)?"
    r"(,quintile)?"
    r"(,[PR]C\d+_mean)*"
)


def write_scores(model: Path, data: str, options: Options, out: Path | None, *, force: bool = False) -> None:
    """Write to `out`, which appears whole or not at all, or else to standard output."""
    if out is None or os.fspath(out) == "-":
        write_csv(load_model(model).project_in_parts(data, options), sys.stdout.buffer)
        return
    out = out.expanduser()
    check_writable(out.parent)
    inputs = identities(model / "model.json" if model.is_dir() else model, options.metadata, data)
    if out.is_file() and identities(out) & inputs:
        raise InputError(f"{out} is an input of this command. Choose another file with -o.")
    if out.exists() and not out.is_file():
        raise InputError(f"{out} is not a file. Name one with -o, or leave -o out to print the scores.")
    target = out.resolve()  # Write through a link, as the shell would, and keep the link.
    _needs_backup(target, force)
    target.parent.mkdir(parents=True, exist_ok=True)
    with staging_folder(target.parent) as staging:
        draft = staging / "scores"
        save_csv(load_model(model).project_in_parts(data, options), draft)
        inherit_access(target, draft)
        with replacing(out):
            if _needs_backup(target, force):  # Asked again, as scoring can take long.
                backup = target.rename(backup_path(target))
                logger.warning("Your %s is now %s.", target.name, backup)
            draft.replace(target)


def _needs_backup(target: Path, force: bool) -> bool:
    """Whether `target` holds anything but our earlier output. Without `force`, that is an error."""
    if not target.exists():
        return False
    with target.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        start = file.readline(100_000)
    ours = _OWN_COLUMNS.fullmatch(",".join(next(csv.reader([start]))[1:])) and not is_report_output(target)
    if start and not ours and not force:
        raise InputError(
            f"{target} is not an earlier output of this command, so it was not replaced. "
            "Choose another file with -o, or add --force, which keeps it as a .bak file."
        )
    return bool(start) and not ours
