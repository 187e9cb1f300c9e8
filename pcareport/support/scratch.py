"""Scratch space in the temporary folder, and a clear error when that folder is full."""

import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pcareport.errors import InputError, PcaReportError, WriteError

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
