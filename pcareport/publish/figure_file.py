"""One figure to a file of the user's choice."""

import logging
from pathlib import Path

from pcareport.errors import InputError
from pcareport.figures.export.printed import is_printed, printed
from pcareport.presentation.sheet import Sheet
from pcareport.presentation.view import View
from pcareport.publish.folder import backup_path, check_writable, inherit_access, replacing
from pcareport.support.scratch import staging_folder

KINDS = {".pdf": "pdf", ".svg": "svg", ".png": "png", ".tif": "tiff", ".tiff": "tiff"}

logger = logging.getLogger(__name__)


def check_target(path: Path, *, force: bool) -> None:
    """Raise now, before the slow work, if no figure may be written there."""
    if path.suffix.lower() not in KINDS:
        raise InputError(f"A figure's file must end in one of {', '.join(KINDS)}, and {path} does not.")
    check_writable(path.parent)
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a file. Choose another name.")
    if _is_in_the_way(path) and not force:
        raise InputError(
            f"{path} exists, and pcareport figure did not write it. "
            "Choose another name, or add --force, which keeps it as a .bak file."
        )


def write_figure(view: View, path: Path, sheet: Sheet, *, force: bool) -> None:
    check_target(path, force=force)
    content = printed(view, KINDS[path.suffix.lower()], sheet)
    path.parent.mkdir(parents=True, exist_ok=True)
    with staging_folder(path.parent) as staging, replacing(path):
        (draft := staging / path.name).write_bytes(content)
        inherit_access(path, draft)
        if _is_in_the_way(path):
            logger.warning("Your %s is now %s.", path, path.rename(backup_path(path)))
        draft.replace(path)


def _is_in_the_way(path: Path) -> bool:
    return path.is_file() and not is_printed(path)
