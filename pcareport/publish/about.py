"""What a report's folder records about it, and what a new run may therefore replace, keep or skip."""

import hashlib
import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pcareport.errors import InputError
from pcareport.options import FORMATS, Options
from pcareport.publish.edited_plan import PLAN
from pcareport.publish.folder import OutputFolder
from pcareport.publish.stamp import stamp
from pcareport.read.paths import BATCH_MODEL, REPORT_MANIFEST, fingerprint, is_stored
from pcareport.support.manifest import Manifest

if TYPE_CHECKING:
    from pcareport.results import Results

_FINISHED = [f"report.{name}" for name in FORMATS]


@dataclass(frozen=True)
class About:
    """What a folder's manifest records of its report, for later runs and for the site."""

    origin: str | None
    """A digest of the path from the folder to the data: the same after a move, and it reveals nothing."""
    sha256: str
    stamp: str
    """Empty if no later run may take this report for current."""
    title: str
    headline: str
    rows: int
    variables: int
    drifted: bool
    anonymous: bool | None = None
    """None in a folder of the first release, whose anonymous reports still show every row."""
    baselines: Sequence[str] = ()
    """The folder's files that the run left alone, because it was compared with one of them."""
    has_outliers: bool = False
    lang: str = "en"
    figure_stamp: str = ""

    @classmethod
    def of(cls, manifest: Manifest) -> "About | None":
        try:
            return cls(**{f.name: manifest.about[f.name] for f in fields(cls) if f.name in manifest.about})
        except TypeError:
            return None


def unchanged(data: str | Path, options: Options, out: Path) -> About | None:
    """The report in `out`, if it is intact and rendering it again would change nothing."""
    folder = OutputFolder(out, REPORT_MANIFEST)
    manifest = folder.manifest()
    about = About.of(manifest)
    current = (
        about is not None
        and is_stored(data)
        and (about.origin, about.stamp)
        == (origin_of(data, out), stamp(Path(data).name, fingerprint(data), options))
        and all(f"report.{name}" in manifest.files for name in options.to)
        and folder.is_intact(manifest)
    )
    return about if current else None


def columns_digest(results: "Results") -> str:
    """A frame has no path, so it is taken for the same dataset when it has the same columns."""
    names = sorted(column.name for column in results.analysis.table.columns)
    return hashlib.sha256(json.dumps(names).encode()).hexdigest()


def own_baselines(baseline: Path | None, folder: Path) -> list[str]:
    """The folder's files that are the baseline. Replacing them would hide the drift from the next run."""
    if baseline is None:
        return []
    file = baseline / "model.json" if baseline.is_dir() else baseline
    if (folder / BATCH_MODEL).exists() and file.samefile(folder / BATCH_MODEL):
        raise InputError(f"Each run replaces {file}. To make it the baseline, copy it elsewhere first.")
    own = [n for n in ("model.json", "baseline.json") if (folder / n).exists() and file.samefile(folder / n)]
    # The first release moved the original baseline to baseline.json.
    return sorted({*own, "baseline.json"}) if own else []


def private_files(new: About, old: Manifest) -> set[str]:
    """The files that may name rows, when the folder turns anonymous."""
    turns = new.anonymous and old.files and (old.mixed or not old.about.get("anonymous"))
    return {*old.files, *_FINISHED} - {*new.baselines, PLAN} if turns else set()


def origin_of(data: Any, folder: Path) -> str:
    # The last part is not resolved, so that a link such as latest.csv may be pointed at new data.
    given = Path(data).expanduser().absolute()
    path, start = given.parent.resolve() / given.name, folder.resolve()
    route = os.path.relpath(path, start) if path.anchor == start.anchor else path
    return hashlib.sha256(os.fsencode(Path(route).as_posix())).hexdigest()


def review_replacement(folder: Path, new: About, force: bool, manifest: Manifest) -> list[str]:
    """Refuse to replace another dataset's report. Returns the old files that stay valid."""
    old = About.of(manifest)
    if old is None:
        return [*new.baselines]
    same_dataset = old.sha256 == new.sha256 or (new.origin is not None and old.origin == new.origin)
    if not same_dataset and not force:
        raise InputError(
            f"{folder} holds the report of a different dataset, so nothing was replaced. "
            "Choose another folder with -o, or add --force to replace that report."
        )
    # Formats that were not asked for stay, as long as their content would be the same.
    same_content = new.stamp and old.stamp == new.stamp and not manifest.mixed
    return [*new.baselines, *(_FINISHED if same_content else ())]
