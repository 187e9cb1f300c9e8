"""Digests of what affects a report, its figures and its analysis, to tell which must be made again."""

import hashlib
import json
import os
from collections.abc import Callable, Container
from functools import cache
from pathlib import Path
from typing import Any

from pcareport.document.brand import read_brand
from pcareport.options import NOT_IN_ANALYSIS, NOT_IN_FIGURES, SPECS, Options
from pcareport.plan.record import COLUMN_WORDS, TABLE_WORDS
from pcareport.publish.folder import files_under
from pcareport.read.paths import digest, fingerprint
from pcareport.support.resources import templates_dir
from pcareport.support.toml_file import read_toml


def stamp(file: str | None, content: str, options: Options) -> str:
    """Covers the data, the options, the files they name and pcareport itself, but not the formats."""
    return _digest(file, content, _chosen(options, ["to"]))


def figure_stamp(file: str, content: str, options: Options) -> str:
    """Figures show labels and the components' names, but no title and none of the plan's sentences."""
    return _digest("figures", file, content, _chosen(options, NOT_IN_FIGURES) | {"plan": _choices(options)})


def analysis_stamp(file: str, content: str, options: Options) -> str:
    plan = _choices(options)
    plan["column"] = _each(plan, "column", lambda entry: () if "per" in entry else COLUMN_WORDS)
    plan["component"] = {key: one for key, one in _each(plan, "component", lambda _: ["name"]).items() if one}
    return _digest("analysis", file, content, _chosen(options, NOT_IN_ANALYSIS) | {"plan": plan})


def _chosen(options: Options, ignored: Container[str]) -> dict[str, Any]:
    # Not Options.to_dict, which withholds values from an anonymous report.
    chosen = {name: getattr(options, name) for name in SPECS if name not in ignored}
    chosen["scheduler"] = bool(options.scheduler)
    # An option overrides more of a plan than the plan's own key of that name does.
    chosen["planned"] = sorted(name for name in options.planned if name not in ignored)
    chosen["overrides"] = options.mixed and "mixed" in options.given
    if options.metadata:
        chosen["metadata"] = fingerprint(options.metadata)
    if options.baseline and options.baseline.is_dir():
        chosen["baseline"] = options.baseline / "model.json"
    if options.brand and "brand" not in ignored:
        chosen["brand"] = [options.brand, *read_brand(options.brand).files]
    return chosen


def _choices(options: Options) -> dict[str, Any]:
    return _without(read_toml(options.plan.expanduser()) if options.plan else {}, ("title", *TABLE_WORDS))


def _each(plan: dict[str, Any], key: str, words: Callable[[Any], Container[str]]) -> dict[str, Any]:
    """What is not a table of tables is refused when the plan is read."""
    entries = plan.get(key, {})
    if not isinstance(entries, dict) or not all(isinstance(one, dict) for one in entries.values()):
        return {key: entries}
    return {name: _without(entry, words(entry)) for name, entry in entries.items()}


def _without(table: dict[str, Any], keys: Container[str]) -> dict[str, Any]:
    return {key: value for key, value in table.items() if key not in keys}


def _digest(*parts: object) -> str:
    whole = [*parts, _product(templates_dir()), os.environ.get("SOURCE_DATE_EPOCH")]
    return hashlib.sha256(json.dumps(whole, default=_contents).encode()).hexdigest()


@cache
def _product(templates: Path) -> object:
    """The code stands for the version, which does not change between installs from a git branch."""
    return [digest(path) for path in sorted(Path(__file__).parents[1].rglob("*.py"))], _contents(templates)[1]


def _contents(path: object) -> tuple[str, object]:
    if not isinstance(path, Path):  # A date in a plan.
        return type(path).__name__, str(path)
    if path.is_dir():
        return path.name, {name: digest(path / name) for name in files_under(path)}
    return path.name, digest(path) if path.is_file() else None
