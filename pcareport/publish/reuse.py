"""What a render takes over from the last one into its folder, when only words have changed."""

import hashlib
import logging
import os
import pickle
import shutil
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from pcareport.options import Options
from pcareport.publish.stamp import analysis_stamp
from pcareport.read.paths import digest, fingerprint
from pcareport.support.manifest import Manifest
from pcareport.support.resources import cache_dir
from pcareport.support.scratch import staging_folder

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

    from pcareport.results import Results
    from pcareport.stats.analysis import Analysis

logger = logging.getLogger(__name__)

_MOST_BYTES = 500_000_000
_LONGEST_SECONDS = 7 * 86_400
_NONCE_BYTES = 12


def analyze_once(data: str | Path, options: Options, folder: Path, *, afresh: bool = False) -> "Results":
    """The results for a stored table, from the last analysis for `folder` if only words have changed."""
    from pcareport import pipeline

    def stamp() -> str:
        return analysis_stamp(Path(data).name, fingerprint(data), options)

    kept = KeptAnalysis(folder, stamp())
    if not afresh and (analysis := kept.load()):
        return pipeline.interpret(pipeline.reworded(analysis, options))
    analysis = pipeline.compute(data, options)
    if stamp() == kept.stamp:  # Not so if a file changed meanwhile.
        kept.keep(analysis)
    return pipeline.interpret(analysis)


@dataclass(frozen=True)
class KeptAnalysis:
    """The last analysis of a report's folder, in the user's cache. A cache that cannot be used is no error.

    It holds rows of the data, and is a pickle. So it is sealed with its stamp, which is stored nowhere and
    cannot be worked out without the data: nobody else can read it, or have another loaded in its place.
    """

    folder: Path
    stamp: str

    def load(self) -> "Analysis | None":
        try:
            sealed = memoryview(self._path.read_bytes())
        except OSError:
            return None
        from cryptography.exceptions import InvalidTag

        try:
            content = self._cipher().decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], None)
        except (InvalidTag, ValueError):
            return None
        logger.debug("The analysis is unchanged since the last render.")
        analysis: Analysis = pickle.loads(content)
        return analysis

    def keep(self, analysis: "Analysis") -> None:
        content, nonce = pickle.dumps(analysis, pickle.HIGHEST_PROTOCOL), os.urandom(_NONCE_BYTES)
        if len(content) > _MOST_BYTES:
            return
        with suppress(OSError):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with staging_folder(self._path.parent) as staging:
                (staging / "new").write_bytes(nonce + self._cipher().encrypt(nonce, content, None))
                (staging / "new").replace(self._path)
            _remove_oldest(self._path.parent)

    @property
    def _path(self) -> Path:
        return cache_dir() / "analyses" / hashlib.sha256(os.fsencode(self.folder.resolve())).hexdigest()

    def _cipher(self) -> "AESGCM":
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM

        # Their pickles may not survive an upgrade.
        return AESGCM(
            hashlib.sha256(f"{self.stamp} {version('numpy')} {version('pandas')}".encode()).digest()
        )


def _remove_oldest(folder: Path) -> None:
    files, total = {path: path.stat() for path in folder.iterdir() if path.is_file()}, 0
    for path in sorted(files, key=lambda path: -files[path].st_mtime):
        total += files[path].st_size
        if total > _MOST_BYTES or time.time() - files[path].st_mtime > _LONGEST_SECONDS:
            path.unlink()


def copy_unedited(names: Iterable[str], manifest: Manifest, folder: Path, target: Path) -> bool:
    """Whether all of these files of `folder` were as its manifest has them."""
    try:
        return all(
            digest(Path(shutil.copyfile(folder / name, target / name))) == manifest.files.get(name)
            for name in names
        )
    except OSError:
        return False
