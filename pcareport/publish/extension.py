"""Adds the Quarto extension and its starter document to a project."""

import logging
import os
import shutil
from pathlib import Path

from pcareport.publish.folder import check_writable, files_under
from pcareport.support.resources import templates_dir

logger = logging.getLogger(__name__)

_DOCUMENT = "pca.qmd"


def add_extension(project: Path, *, with_document: bool = False) -> Path | None:
    """Copy each file that the project does not have yet. Returns the starter document, if it is wanted.

    A Quarto project would publish that document with its own pages, so it gets one only when asked.
    """
    check_writable(project)
    starter = templates_dir() / "site" / "starter"
    with_document = with_document or not _is_in_a_project(project.resolve())
    for name in files_under(starter):
        if name == _DOCUMENT and not with_document:
            continue
        target = project / name
        if not os.path.lexists(target):
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(starter / name, target)
            logger.info("Wrote %s", target)
        elif not target.is_file() or target.read_bytes() != (starter / name).read_bytes():
            logger.warning("Kept your %s. To get this version's, move it away and run this again.", target)
    return project / _DOCUMENT if with_document else None


def _is_in_a_project(folder: Path) -> bool:
    places = (folder, *folder.parents)
    return any(os.path.lexists(place / name) for place in places for name in ("_quarto.yml", "_quarto.yaml"))
