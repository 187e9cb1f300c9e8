"""Packages from conda-forge, installed once into the user's cache."""

import logging
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryFile

from pcareport.errors import PcaReportError
from pcareport.support.processes import supervised
from pcareport.support.progress import report_progress
from pcareport.support.resources import cache_dir

logger = logging.getLogger(__name__)

_NO_BUILD = "no-build "  # How the installer starts that answer.


def ensure_installed(package: str, version: str, *, what: str, instead: str) -> Path:
    """The prefix of a release whose number starts with `version`, by default the newest.

    `what` names it in messages, and `instead` says how to do without.
    """
    prefix = cache_dir() / f"{package}-{version}"
    for found in (prefix, *prefix.parent.glob(f"{prefix.name}.*[0-9]")):
        if found.is_dir():  # The folder appears only once the installation is complete.
            return found
    if os.environ.get("PCAREPORT_NO_INSTALL", "") not in ("", "0"):
        raise PcaReportError(
            f"{what} is not installed, and PCAREPORT_NO_INSTALL forbids fetching it. "
            f"Run 'pcareport setup' without that variable, or {instead}."
        )
    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=prefix.parent).close()
    except OSError as error:
        raise PcaReportError(
            f"{what} cannot be installed into {prefix.parent}: {error.strerror}. "
            f"Set PCAREPORT_CACHE to a folder that you can write to, or {instead}."
        ) from error

    logger.info("Installing %s from conda-forge into %s. This happens once.", what, prefix)
    reason = _download(f"{package}={version}", prefix, step=f"Installing {what}")
    if reason.startswith(_NO_BUILD):
        raise PcaReportError(
            f"The channel has no build of {what} for this machine ({reason.removeprefix(_NO_BUILD)}). "
            f"Instead, {instead}."
        )
    if not prefix.is_dir():
        raise PcaReportError(
            f"{what} could not be fetched ({reason}). Connect to the internet and run 'pcareport setup', "
            f"set PCAREPORT_CHANNEL to a mirror of conda-forge, or {instead}."
        )
    return prefix


def _download(spec: str, prefix: Path, step: str) -> str:
    """Run the installer and return its last line of output, which explains a failure.

    It has a process of its own, so it can be stopped at once and works under a running event loop.
    """
    channel = os.environ.get("PCAREPORT_CHANNEL") or "conda-forge"
    command = [sys.executable, "-P", str(Path(__file__).with_name("conda_installer.py")), spec, str(prefix)]
    last = "the installer was stopped"
    report_progress(step)
    # A mirror's address may hold a password, and command lines are public.
    environment = os.environ | {"PCAREPORT_CHANNEL": channel}
    with supervised(command, env=environment, stdout=subprocess.PIPE) as installer:
        for line in installer.stdout or ():
            match line.decode(errors="replace").split():
                case ["progress", done, total]:
                    report_progress(step, int(done), int(total))
                case [*words] if words:
                    last = " ".join(words)
        installer.wait()
    return last
