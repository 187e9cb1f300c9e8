"""Adds the Quarto extension and its starter document to a project."""

import logging
import os
import shutil
from pathlib import Path

from pcareport.publish.folder import check_writable, files_under
from pcareport.support.resources import templates_dir

logger = logging.getLogger(__name__)


def add_extension(project: Path) -> None:
    """Copy each file that the project does not have yet."""
    check_writable(project)
    starter = templates_dir() / "site" / "starter"
    for name in files_under(starter):
        target = project / name
        if not os.path.lexists(target):
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(starter / name, target)
            logger.info("Wrote %s", target)
        elif not target.is_file() or target.read_bytes() != (starter / name).read_bytes():
            logger.warning("Kept your %s. To get this version's, move it away and run this again.", target)
