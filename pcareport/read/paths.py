"""Which files an input names, what to call them, and whether they changed. Imports no numeric library."""

import glob
import hashlib
import os
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from pcareport.errors import InputError

REPORT_MANIFEST = ".pcareport.json"
BATCH_MODEL = "batch-model.json"
STDIN = "-"
COMPRESSED = (".gz", ".bz2", ".xz", ".zst", ".zip")
FORMAT_OF_SUFFIX = {
    suffix: name
    for name, suffixes in {
        "text": ".csv .tsv .tab .txt .dat .data .psv .prn",
        "workbook": ".xlsx .xlsm .xlsb .xls .ods",
        "parquet": ".parquet .pq .parq",
        "feather": ".feather .arrow .arrows .ipc",
        "json": ".json .jsonl .ndjson",
        "npy": ".npy",
        "h5ad": ".h5ad",
        "spss": ".sav .zsav .por",
        "stata": ".dta",
        "sas": ".sas7bdat .xpt",
    }.items()
    for suffix in suffixes.split()
}
# The coarsest clock of a file system ticks this slowly.
_TICK_SECONDS = 2

PathLike = str | os.PathLike[str]


def natural_key(text: str) -> tuple[list[str | int], str]:
    """Sorts "s2" before "s10", whatever the case."""
    parts = re.split(r"([0-9]{1,18})", text.casefold())
    return [int(part) if at % 2 else part for at, part in enumerate(parts)], text


def uncompressed_name(path: Path) -> Path:
    return Path(path.stem if path.suffix.lower() in COMPRESSED else path.name)


def format_by_name(path: Path) -> str | None:
    return FORMAT_OF_SUFFIX.get(uncompressed_name(path).suffix.lower())


def is_glob(path: PathLike) -> bool:
    return bool(re.search(r"[*?\[]", os.fspath(path))) and not Path(path).exists()


def data_files(path: PathLike) -> list[Path]:
    """The file itself, or the data files of a folder or glob, in natural order."""
    given = Path(path).expanduser()
    if given.is_dir():
        found = [
            file
            for file in given.rglob("*")
            # Spark, Excel and the system leave markers such as _SUCCESS and ~$book.xlsx among the parts.
            if not any(part.startswith((".", "_", "~$")) for part in file.relative_to(given).parts)
            and format_by_name(file)
            and file.stem.casefold() not in ("readme", "license")
        ]
    elif is_glob(given):
        found = [Path(name) for name in glob.glob(str(given), recursive=True)]  # noqa: PTH207
    elif given.exists():
        return [given]
    else:
        raise InputError(f"There is no file {given.name!r}. Check the name and the folder.")
    found = [file for file in found if not is_report_output(file)]
    files = sorted(filter(Path.is_file, found), key=lambda file: natural_key(file.as_posix()))
    if not files:
        raise InputError(f"There is no data file in {given.name!r}. Check the name and the folder.")
    return files


def is_report_output(file: Path) -> bool:
    """A report that was written among the parts is not one of them."""
    if file.name in ("model.json", "results.json", "baseline.json", BATCH_MODEL):
        return (file.parent / REPORT_MANIFEST).exists()
    return file.parent.name == "tables" and (file.parent.parent / REPORT_MANIFEST).exists()


def dataset_name(path: PathLike) -> str:
    """The name without folder or extensions: "iris" for data/iris.csv.gz, "runs" for runs/*.csv."""
    if os.fspath(path) == STDIN:
        return "data"
    given = Path(path).expanduser()
    if given.is_dir():
        given = given.resolve()
        return (given.stem if format_by_name(given) else given.name) or "data"
    if is_glob(given):
        for part in reversed((Path.cwd() / given.parent / uncompressed_name(given).stem).resolve().parts[1:]):
            if fixed := re.split(r"[*?\[]", part)[0].rstrip("-_.= "):
                return fixed
        return "data"
    return uncompressed_name(given).stem or "data"


def identities(*paths: PathLike | None) -> set[tuple[int, int]]:
    """The files behind these inputs, however they are spelt, linked or redirected."""
    states: list[os.stat_result] = []
    for path in filter(None, paths):
        with suppress(InputError, OSError):  # Whoever reads it reports that.
            states += [os.fstat(0)] if os.fspath(path) == STDIN else map(Path.stat, data_files(path))
    return {(state.st_dev, state.st_ino) for state in states}


def digest(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def sha256(files: Sequence[Path]) -> str:
    """The SHA-256 of one file; for several, that of their digests in order."""
    digests = []
    for file in files:
        state = file.stat()
        version = (state.st_dev, state.st_ino, state.st_size, state.st_mtime_ns, state.st_ctime_ns)
        # A file written just now could change again and keep its times.
        settled = time.time() - max(state.st_mtime, state.st_ctime) > _TICK_SECONDS
        digests.append(_remembered_digest(file.absolute(), version) if settled else digest(file))
    return digests[0] if len(digests) == 1 else hashlib.sha256("".join(digests).encode()).hexdigest()


@lru_cache(maxsize=100_000)
def _remembered_digest(file: Path, _version: tuple[int, ...]) -> str:
    """A run needs the digest twice: to tell whether the data changed, and for results.json."""
    return digest(file)


def fingerprint(path: PathLike) -> str:
    """Changes with the content and the files' names. Standard input never counts as unchanged.

    Unlike the SHA-256, which reports print, it cannot be worked out without the data.
    """
    if os.fspath(path) == STDIN:
        return os.urandom(32).hex()
    try:
        files = [file.absolute() for file in data_files(path)]
        root = os.path.commonpath([file.parent for file in files])
        names = [dataset_name(path), *(file.relative_to(root).as_posix() for file in files)]
        with files[0].open("rb") as stream:
            return hashlib.sha256(ascii([names, sha256(files)]).encode() + stream.read(1 << 16)).hexdigest()
    except OSError as error:
        raise InputError(f"Cannot read {Path(path).name!r}: {error.strerror}.") from error


def is_stored(data: object) -> bool:
    """Whether `data` names files that can be read again, unlike a frame or a pipe."""
    if not isinstance(data, str | os.PathLike) or os.fspath(data) == STDIN:
        return False
    return not (Path(data).is_fifo() or Path(data).is_char_device())
