"""Scratch space in the temporary folder, and a clear error when that folder is full."""

import re
import secrets
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pcareport.errors import InputError, PcaReportError, WriteError

_WINDOWS = sys.platform == "win32"
# Matched as text, since Quarto and the drawing process can only quote the system's error.
_NO_ROOM = re.compile(
    r"no space left on device|not enough space|quota exceeded|file too large|disk is full", re.I
)
_LEAST_FREE_BYTES = 1 << 20
_REMEDY = "Free some space there, or set TMPDIR to a folder that has more."


@contextmanager
def using_scratch() -> Iterator[None]:
    """Explain a failure that comes from a lack of room in the temporary folder."""
    try:
        folder = tempfile.gettempdir()
    except FileNotFoundError as error:
        raise WriteError(f"{error.strerror}. {_REMEDY}") from error
    try:
        yield
    except (InputError, WriteError):
        raise
    except (OSError, PcaReportError) as error:
        found = _NO_ROOM.search(str(error))
        said = f" ({found[0]})" if found else ""
        if found or shutil.disk_usage(folder).free < _LEAST_FREE_BYTES:
            raise WriteError(f"The temporary folder {folder} is full{said}. {_REMEDY}") from error
        raise


@contextmanager
def scratch_folder() -> Iterator[Path]:
    # The inner check sees the disk before the clean-up frees it.
    with using_scratch(), tempfile.TemporaryDirectory(prefix="pcareport-") as folder, using_scratch():
        yield Path(folder)


@contextmanager
def staging_folder(parent: Path, name: str | None = None) -> Iterator[Path]:
    """A folder for drafts that will be renamed into `parent`."""
    folder = parent / (name or f".pcareport-{secrets.token_hex(4)}")
    # On Windows, 0o700 (as in mkdtemp) is an owner-only ACL, which a file inherits and keeps when renamed.
    folder.mkdir(mode=0o777 if _WINDOWS else 0o700)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
