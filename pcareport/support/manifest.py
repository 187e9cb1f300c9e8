"""The record of which files in an output folder are ours, and of whether they all come from one run."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Any

from filelock import FileLock

LOCK = ".pcareport.lock"


@dataclass(frozen=True)
class Manifest:
    files: dict[str, str] = field(default_factory=dict)
    """The SHA-256 of each file as we wrote it, by its path inside the folder."""
    about: dict[str, Any] = field(default_factory=dict)
    outgoing: dict[str, str] = field(default_factory=dict)
    """The files being replaced. Only a run killed between two renames leaves any listed here."""

    @property
    def mixed(self) -> bool:
        """Whether a run began its renames and did not finish them."""
        return bool(self.outgoing or self.about.get("unfinished"))

    @classmethod
    def read(cls, path: Path) -> "Manifest":
        """Empty when there is none or it is damaged, so that every file then counts as the user's."""
        try:
            manifest = cls(**json.loads(path.read_bytes()))
            # Windows reads both kinds of separator, so this finds every path that leaves the folder.
            names = map(PureWindowsPath, manifest.files | manifest.outgoing)
            inside = not any(name.anchor or ".." in name.parts for name in names)
        except (OSError, ValueError, TypeError):
            return cls()
        return manifest if inside and isinstance(manifest.about, dict) else cls()

    def write(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), indent=1, sort_keys=True) + "\n", encoding="utf-8")


@contextmanager
def held(path: Path) -> Iterator[Manifest]:
    """The manifest at `path`, read under the lock that keeps other runs from changing its folder."""
    with ExitStack() as stack:
        with suppress(OSError):  # A folder that we may only read cannot be locked.
            if path.exists():
                stack.enter_context(FileLock(path.with_name(LOCK)))
        yield Manifest.read(path)
