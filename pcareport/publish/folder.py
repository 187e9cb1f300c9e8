"""An output folder that may also hold the user's files. A manifest says which files are ours."""

import hashlib
import json
import logging
import os
import shutil
from collections.abc import Callable, Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from itertools import count
from pathlib import Path, PureWindowsPath
from typing import Any

from filelock import FileLock

from pcareport.errors import InputError

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Manifest:
    files: dict[str, str] = field(default_factory=dict)
    """The SHA-256 of each file as we wrote it, by its path inside the folder."""
    about: dict[str, Any] = field(default_factory=dict)
    outgoing: dict[str, str] = field(default_factory=dict)
    """The files being replaced. Only a run killed between two renames leaves any listed here."""


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def files_under(folder: Path) -> list[str]:
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def check_writable(folder: Path) -> None:
    """Raise now, before the slow work, if the folder could not be made or written to."""
    try:
        nearest = next(
            path for path in (folder, *folder.absolute().parents) if path.exists() or path.is_symlink()
        )
    except OSError as error:
        raise InputError(f"{folder} cannot be used: {error.strerror}. Choose another folder.") from None
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        why = "cannot be written to" if nearest.is_dir() else "is not a folder"
        raise InputError(f"{nearest} {why}. Choose another folder.")


@dataclass(frozen=True)
class OutputFolder:
    path: Path
    manifest_name: str

    def manifest(self) -> Manifest:
        """Empty when there is none or it is damaged, so that every file then counts as the user's."""
        try:
            manifest = Manifest(**json.loads((self.path / self.manifest_name).read_bytes()))
            # Windows reads both kinds of separator, so this finds every way out of the folder.
            names = map(PureWindowsPath, manifest.files | manifest.outgoing)
            inside = not any(name.anchor or ".." in name.parts for name in names)
        except (OSError, ValueError, TypeError):
            return Manifest()
        return manifest if inside and isinstance(manifest.about, dict) else Manifest()

    def is_intact(self, manifest: Manifest) -> bool:
        ours = self._ours(manifest, manifest.files)
        return not manifest.outgoing and len(ours) == len(manifest.files)

    def refuse_to_overwrite(self, manifest: Manifest, names: Iterable[str]) -> None:
        """Raise if writing `names` would destroy something that we did not write."""
        if blocking := self._theirs(manifest, names):
            why = "has been edited" if blocking[0] in manifest.files else "was not written by pcareport"
            more = f" (and so for {len(blocking) - 1} more)" if len(blocking) > 1 else ""
            raise InputError(
                f"{self.path / blocking[0]} {why}{more}, so nothing was replaced. "
                "Choose another folder with -o, or add --force, which keeps your version as a .bak file."
            )

    def replace(
        self,
        built: Path,
        about: dict[str, Any],
        *,
        force: bool = False,
        review: Callable[[Manifest], Collection[str]] = lambda manifest: (),
    ) -> None:
        """Put the files under `built` in place of those that we wrote last time.

        `review` sees the old manifest once no other run can change it. It may refuse, by raising,
        and it returns the names of old files that still hold.
        """
        self.path.mkdir(parents=True, exist_ok=True)
        incoming = self.path / ".pcareport-incoming"
        with FileLock(self.path / ".pcareport.lock"):
            old = self.manifest()
            kept = self._ours(old, review(old))
            files = {name: digest(built / name) for name in files_under(built)}
            # A file that already has the new content is not in the way, whoever wrote it.
            changed = [name for name in files if self._digest(name) != files[name]]
            if not force:
                self.refuse_to_overwrite(old, changed)
            shutil.rmtree(incoming, ignore_errors=True)
            try:
                # Everything that needs disk space happens here, before the first old file goes.
                new = Manifest(kept | files, about)
                outgoing = self._ours(old, old.files | old.outgoing)
                incoming.mkdir()
                _write(incoming / "during", Manifest(new.files, about, outgoing))
                _write(incoming / "after", new)
                for number, name in enumerate(changed):
                    shutil.copyfile(built / name, incoming / str(number))
                    (self.path / name).parent.mkdir(parents=True, exist_ok=True)
                for name in self._theirs(old, changed):
                    self._set_aside(name)
                # Signals interrupt only the main thread, so the renames finish once they have begun.
                with ThreadPoolExecutor(1) as pool:
                    pool.submit(self._swap, incoming, changed, outgoing.keys() - new.files.keys()).result()
            finally:
                shutil.rmtree(incoming, ignore_errors=True)

    def _swap(self, incoming: Path, names: list[str], stale: Iterable[str]) -> None:
        (incoming / "during").replace(self.path / self.manifest_name)
        for number, name in enumerate(names):
            (incoming / str(number)).replace(self.path / name)
        for name in stale:
            (self.path / name).unlink()
            with suppress(OSError):  # The first folder that is not empty ends the climb.
                for parent in Path(name).parents[:-1]:
                    (self.path / parent).rmdir()
        (incoming / "after").replace(self.path / self.manifest_name)

    def _digest(self, name: str) -> str | None:
        return digest(self.path / name) if (self.path / name).is_file() else None

    def _ours(self, manifest: Manifest, names: Iterable[str]) -> dict[str, str]:
        """Those of `names` that are still as we wrote them, with their digests."""
        return {
            name: found
            for name in names
            if (found := self._digest(name))
            and found in (manifest.files.get(name), manifest.outgoing.get(name))
        }

    def _theirs(self, manifest: Manifest, names: Iterable[str]) -> list[str]:
        present = [name for name in names if (self.path / name).exists()]
        ours = self._ours(manifest, present)
        return [name for name in present if name not in ours]

    def _set_aside(self, name: str) -> None:
        backups = (self.path / f"{name}{f'.{number}' if number else ''}.bak" for number in count())
        backup = next(path for path in backups if not path.exists())
        (self.path / name).rename(backup)
        logger.warning("Your %s is now %s.", name, backup)


def _write(path: Path, manifest: Manifest) -> None:
    path.write_text(json.dumps(asdict(manifest), indent=1, sort_keys=True) + "\n", encoding="utf-8")
