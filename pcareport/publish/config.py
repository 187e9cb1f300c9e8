"""pcareport.toml and the command line to a list of reports to build."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pcareport.errors import InputError, suggest
from pcareport.options import SPECS, Options, by_name
from pcareport.publish.edited_plan import with_edited_plan
from pcareport.publish.report import REPORTS, default_folder
from pcareport.read.paths import identities
from pcareport.support.toml_file import read_toml

CONFIG = Path("pcareport.toml")
BRANDS = ("_brand.yml", "_brand.yaml", "_brand/_brand.yml", "_brand/_brand.yaml")

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job:
    data: str
    options: Options
    folder: Path
    chosen: bool
    """Whether the user named the folder."""


@dataclass(frozen=True)
class _Dataset:
    data: str
    name: str | None
    settings: dict[str, Any]


def list_jobs(
    data: Sequence[str], given: Mapping[str, Any], out: Path | None, config: Path | None = None
) -> list[Job]:
    """The reports of `data`, or else of the config file's datasets.

    Options come from the file's defaults, then its entry for that dataset, then `given`.
    The default brand is the one beside the config file, or else in the current folder.
    """
    if config is None and CONFIG.is_file():
        config = CONFIG
        logger.info("Using the settings in %s.", config)
    reports, defaults, listed = (REPORTS, {}, []) if config is None else _read(config)
    home = config.parent if config else Path()
    brand = next((home / name for name in BRANDS if (home / name).is_file()), None)
    if brand and "brand" not in defaults | dict(given):
        logger.info("Using the brand in %s.", brand)
        defaults["brand"] = brand
    datasets = [entry for path in dict.fromkeys(data) for entry in _entries(path, listed)] or listed
    if not datasets:
        raise InputError(
            f"Name a table, as in 'pcareport render data.csv', or list [[datasets]] in {CONFIG}."
        )

    private = [
        (entry, identities(entry.data, settings.get("metadata")))
        for entry in listed
        if (settings := defaults | entry.settings).get("anonymous")
    ]
    jobs = []
    for dataset in datasets:
        parent = (out or reports).expanduser()
        folder = parent / dataset.name if dataset.name else default_folder(dataset.data, parent)
        if out is not None and data and len(datasets) == 1:
            folder = parent
        options = with_edited_plan(Options.from_mapping(defaults | dataset.settings | dict(given)), folder)
        if private and not options.anonymous and "anonymous" not in dataset.settings:
            files = identities(dataset.data, options.metadata)
            # To list one path twice, once with names and once without, is a choice.
            shared = [e.data for e, theirs in private if files & theirs and not _same(e.data, dataset.data)]
            if shared:
                logger.info("%s is anonymous, as it shares a file with %s.", dataset.data, shared[0])
                options = replace(options, anonymous=True)
        chosen = out is not None or folder != default_folder(dataset.data)
        jobs.append(Job(dataset.data, options, folder, chosen))
    return jobs


def job_of(data: str, given: Mapping[str, Any], folder: Path | None, config: Path | None) -> Job:
    """The one report of that table. `folder` picks it, if the config file lists the table several times."""
    jobs = list_jobs([data], given, folder, config)
    if len(jobs) == 1:
        return jobs[0]
    if folder is not None:
        jobs = list_jobs([data], given, None, config)
        if own := [job for job in jobs if _same(str(job.folder), str(folder))]:
            return own[0]
    folders = ", ".join(str(job.folder) for job in jobs)
    raise InputError(f"{data} has several reports. Choose one with --report: {folders}.")


def site_defaults() -> dict[str, Any]:
    """Those of the config file's defaults that also hold for the site."""
    defaults = _read(CONFIG)[1] if CONFIG.is_file() else {}
    return {name: defaults[name] for name in ("lang", "templates") if name in defaults}


def _entries(path: str, listed: list[_Dataset]) -> list[_Dataset]:
    return [entry for entry in listed if _same(entry.data, path)] or [_Dataset(path, None, {})]


def _same(path: str, other: str) -> bool:
    return Path(path).expanduser().resolve() == Path(other).expanduser().resolve()


def _read(path: Path) -> tuple[Path, dict[str, Any], list[_Dataset]]:
    """The parent folder of the reports, the default settings and the datasets."""
    table = read_toml(path)
    _check_keys(table, ["out", "defaults", "datasets"], str(path))
    out, defaults, entries = table.get("out", "reports"), table.get("defaults", {}), table.get("datasets", [])
    if not isinstance(out, str) or not isinstance(defaults, dict):
        raise InputError(f'{path} takes out = "FOLDER" and one [defaults] table.')
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise InputError(f"{path}: start each dataset with [[datasets]], in double brackets.")

    datasets = []
    for number, entry in enumerate(entries, 1):
        where = f"{path}, dataset {number}"
        settings = _settings(entry, ["data", "name"], path.parent, where)
        data, name = settings.pop("data", None), settings.pop("name", None)
        if not isinstance(data, str):
            raise InputError(f'{where} needs data = "FILE".')
        if name is not None and (not isinstance(name, str) or Path(name).name != name or not name.strip(".")):
            raise InputError(f"{where}: name takes the name of one folder, not {name!r}.")
        datasets.append(_Dataset(str(path.parent / Path(data).expanduser()), name, settings))
    shared = _settings(defaults, [], path.parent, f"{path}, [defaults]")
    return path.parent / Path(out).expanduser(), shared, datasets


def _settings(table: dict[str, Any], also: list[str], base: Path, where: str) -> dict[str, Any]:
    """Checked options, with their paths taken from the config file's folder."""
    try:
        settings = by_name(table.items())
    except InputError as error:
        raise InputError(f"{where}: {error}") from error
    _check_keys(settings, [*also, *SPECS], where)
    for name in settings.keys() & SPECS.keys():
        if SPECS[name].kind == "path" and isinstance(settings[name], str):
            settings[name] = base / Path(settings[name]).expanduser()
    # A baseline may come from another table or the command line, so these are checked later.
    alone = {name: value for name, value in settings.items() if name not in (*also, "fail_on_drift", "plan")}
    try:
        Options.from_mapping(alone)
    except InputError as error:
        raise InputError(f"{where}: {error}") from error
    return settings


def _check_keys(keys: Iterable[str], known: list[str], where: str) -> None:
    for key in keys:
        if key not in known:
            raise InputError(f"{where} has the unknown key {key!r}. {suggest(key, known)}")
