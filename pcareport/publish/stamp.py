"""A digest of everything that shapes a report, to tell when it needs building again."""

import hashlib
import json
import os
from pathlib import Path

from pcareport.options import SPECS, Options
from pcareport.publish.folder import digest, files_under
from pcareport.resources import templates_dir


def stamp(file: str | None, fingerprint: str, options: Options) -> str:
    """Covers the data, the options, the files they name and pcareport itself, but not the formats."""
    named = [getattr(options, name) for name, spec in SPECS.items() if spec.kind == "path"]
    # The code stands for the version, which does not change between installs from a git branch.
    code = [digest(path) for path in sorted(Path(__file__).parent.parent.rglob("*.py"))]
    parts = [
        file,
        fingerprint,
        options.to_dict() | {"to": None},
        [_contents(path) for path in [*named, templates_dir()] if path],
        code,
        os.environ.get("SOURCE_DATE_EPOCH"),
    ]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def _contents(path: Path) -> object:
    if path.is_dir():
        return {name: digest(path / name) for name in files_under(path)}
    return digest(path) if path.is_file() else None
