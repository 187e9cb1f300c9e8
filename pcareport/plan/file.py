"""plan.toml to a Plan. Every fault is refused by the name of its key."""

import re
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from pcareport.errors import InputError, suggest
from pcareport.options import PLANNED, SPECS, by_name, flag
from pcareport.plan.record import VERSION, ColumnPlan, ComponentPlan, Plan, TablePlan
from pcareport.support.toml_file import read_toml
from pcareport.version import __version__

Part = TypeVar("Part", TablePlan, ColumnPlan, ComponentPlan)
_LISTS = ("row_names", "time", "unit", "gaps")
_LONGEST_TEXT = 2_000
_LARGEST_NUMBER = 1e150


def read_plan(path: Path) -> Plan:
    content = read_toml(path.expanduser())
    try:
        return plan_from(content)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def plan_from(content: Mapping[str, Any]) -> Plan:
    """The values of its options are checked where they become Options."""
    content = by_name(content.items())
    if (version := content.pop("plan_version", VERSION)) != VERSION:
        raise InputError(f"plan_version is {version!r}, and pcareport {__version__} reads version {VERSION}.")
    columns, components = (
        _entries(content, "column", ColumnPlan),
        _entries(content, "component", ComponentPlan),
    )
    options = {name: content.pop(name) for name in PLANNED if name in content}
    for name in content.keys() & SPECS.keys() - {"time", "unit"}:
        raise InputError(f"A plan cannot hold {name!r}. Give {flag(name)} on the command line.")
    (table,) = _checked(
        TablePlan, {"the top level": content}, also=(*PLANNED, "column", "component")
    ).values()
    if len(table.unit or ()) > 2:
        raise InputError("unit takes one column, or two that make a unit together.")
    for name in components:
        if not re.fullmatch(r"[PR]C[1-9]\d{0,3}", name):
            raise InputError(f"[component.{name}] names no component. They are called PC1, PC2 and so on.")
        if components[name].high and components[name].low:
            raise InputError(f"[component.{name}] has both high and low. Either gives it its direction.")
    for name, entry in columns.items():
        _check_column(name, entry)
    return Plan(table, options, columns, components)


def _entries(content: dict[str, Any], key: str, part: type[Part]) -> dict[str, Part]:
    tables = content.pop(key, {})
    if not isinstance(tables, dict) or not all(isinstance(table, dict) for table in tables.values()):
        raise InputError(f"Start the choices for each {key} with a line such as [{key}.NAME].")
    checked = _checked(part, {f"[{key}.{name}]": table for name, table in tables.items()})
    return dict(zip(tables, checked.values(), strict=True))


def _checked(
    part: type[Part], tables: dict[str, dict[str, Any]], also: tuple[str, ...] = ()
) -> dict[str, Part]:
    known: list[str] = [one.name for one in fields(part)]
    listed = {}
    for place, table in tables.items():
        for key, value in table.items():
            if key not in known:
                misplaced = part is not TablePlan and (key in PLANNED or hasattr(TablePlan, key))
                advice = "Move it above the first [table]." if misplaced else suggest(key, [*known, *also])
                raise InputError(f"There is no key {key!r} in {place}. {advice}")
            if isinstance(value, str) and len(value) > _LONGEST_TEXT:
                raise InputError(f"{key} in {place} is longer than {_LONGEST_TEXT:,} characters.")
        lists = [key for key in _LISTS if key in table and (key == "gaps" or part is TablePlan)]
        listed[place] = table | {key: [table[key]] for key in lists if not isinstance(table[key], list)}
    try:
        return TypeAdapter(dict[str, part]).validate_python(listed)  # type: ignore[valid-type]
    except ValidationError as error:
        fault = error.errors()[0]
        place, key = map(str, fault["loc"][:2])
        raise InputError(f"{key} in {place} cannot be {tables[place][key]!r}. {fault['msg']}.") from None


def _check_column(name: str, entry: ColumnPlan) -> None:
    numbers = [
        entry.plus or 0,
        entry.times or 0,
        *(entry.bounds or ()),
        *(one for one in entry.gaps or () if isinstance(one, float)),
    ]
    faults = {
        "has a number that is too large, or none": not all(abs(one) < _LARGEST_NUMBER for one in numbers),
        "needs bounds with the lower one first": entry.bounds and not entry.bounds[0] < entry.bounds[1],
        "has bounds, which are for a logit or a reversal": entry.bounds
        and entry.transform not in ("logit", "reverse"),
        "has plus, which is for a log, a square root or a logit": entry.plus
        and entry.transform not in ("log", "sqrt", "logit"),
        "needs a times above 0, and a unit that says so": entry.times is not None
        and not (entry.times > 0 and entry.unit),
        "needs an order of two or more different answers": entry.order is not None
        and not 1 < len(entry.order) == len({" ".join(one.casefold().split()) for one in entry.order}),
        "has an order, which makes numbers of its answers, and so cannot be a category, a group or an id": (
            entry.order and (entry.kind == "category" or entry.role in ("group", "id"))
        ),
        "is divided by itself": entry.per == name,
        "is a frequency, which is a kind of weight": entry.kind == "frequency"
        and entry.role not in (None, "weight", "ignored"),
    }
    for fault in filter(faults.get, faults):
        raise InputError(f"[column.{name}] {fault}.")
