"""The Plan: every choice about a table. None stands for a choice that is still open."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

VERSION = 1
TABLE_WORDS = ("about", "rows_are", "limits")
COLUMN_WORDS = ("label", "unit", "times")
"""These and the components' names change no number. A ratio's words come and go with the ratio."""

Role = Literal["active", "group", "id", "supplementary", "weight", "ignored"]
Kind = Literal["number", "category", "frequency"]
Scale = Literal["none", "log", "sqrt", "logit", "reverse"]


@dataclass(frozen=True, kw_only=True)
class _Choices:
    @property
    def made(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if value is not None}

    def over(self, other: Self) -> Self:
        """These choices, and the other's where these are open."""
        return replace(other, **made) if (made := self.made) else other


@dataclass(frozen=True, kw_only=True)
class ColumnPlan(_Choices):
    role: Role | None = None
    kind: Kind | None = None
    """What the cells are taken for. A frequency is a weight that counts like observations."""
    gaps: tuple[float | str, ...] | None = None
    """The values that stand for a missing one."""
    per: str | None = None
    """The column that it is divided by, before the transform."""
    transform: Scale | None = None
    plus: float | None = None
    """Added before a log or a square root. A logit adds it at both bounds."""
    bounds: tuple[float, float] | None = None
    """The ends of the scale, for a logit or a reversal."""
    reason: str | None = None
    label: str | None = None
    unit: str | None = None
    times: float | None = None
    """What the summary multiplies its values by, to suit the unit."""
    levels: Mapping[str, str] | None = None
    """A label for each value."""
    order: tuple[str, ...] | None = None
    """A rating's answers, the lowest first, to be scored in equal steps."""


@dataclass(frozen=True, kw_only=True)
class ComponentPlan(_Choices):
    name: str | None = None
    high: str | None = None
    """A variable that rises with the component."""
    low: str | None = None
    """In its place, one that falls with it."""

    @property
    def anchor(self) -> str | None:
        return self.high or self.low


@dataclass(frozen=True, kw_only=True)
class TablePlan(_Choices):
    about: str | None = None
    rows_are: str | None = None
    """In the plural, as in "country-years"."""
    limits: str | None = None
    row_names: tuple[str, ...] | None = None
    time: tuple[str, ...] | None = None
    """One column, or the parts of a date. Empty where the rows have no order in time."""
    unit: tuple[str, ...] | None = None
    changes: bool | None = None
    """Whether the change from one time to the next is analysed, in place of the level."""
    where_reason: str | None = None
    assisted: bool | None = None
    """Whether an assistant drafted it. The report then says so, and takes no column as named by the user."""


@dataclass(frozen=True)
class Plan:
    table: TablePlan = field(default_factory=TablePlan)
    options: Mapping[str, Any] = field(default_factory=dict)
    """Those of the reading and the analysis, and the title."""
    columns: Mapping[str, ColumnPlan] = field(default_factory=dict)
    components: Mapping[str, ComponentPlan] = field(default_factory=dict)

    def to_dict(self) -> dict[str, Any]:
        """Under the keys of plan.toml."""
        table = _plain(self.table.made)
        single = {key: table[key][0] for key in ("time", "unit") if len(table.get(key, ())) == 1}
        return {
            "plan_version": VERSION,
            **(table | single),
            **_plain(self.options),
            "column": {name: _plain(entry.made) for name, entry in self.columns.items()},
            "component": {name: entry.made for name, entry in self.components.items()},
        }

    def worded_as(self, other: "Plan") -> "Plan":
        """With the other's labels and names, where this one has none."""
        words = {name: ColumnPlan(label=one.label, unit=one.unit) for name, one in other.columns.items()}
        columns = {
            name: one.over(words[name]) if name in words else one for name, one in self.columns.items()
        }
        table = self.table.over(TablePlan(rows_are=other.table.rows_are))
        return replace(self, table=table, columns=columns, components=self.components or other.components)

    def reworded(self, stated: "Plan") -> "Plan":
        """With the words of a plan that states the same choices as the one that this was resolved from."""

        def words(entry: ColumnPlan) -> dict[str, Any]:
            return {} if entry.per else {key: getattr(entry, key) for key in COLUMN_WORDS}

        table = replace(self.table, **{key: getattr(stated.table, key) for key in TABLE_WORDS})
        columns = {
            name: replace(one, **words(stated.columns[name])) if name in stated.columns else one
            for name, one in self.columns.items()
        }
        return replace(self, table=table, columns=columns, components=stated.components)

    def component(self, position: int) -> ComponentPlan:
        """Counted from 0. PC1 and RC1 both mean the first of those reported."""
        names = (f"{prefix}{position + 1}" for prefix in ("PC", "RC"))
        return next((self.components[name] for name in names if name in self.components), ComponentPlan())


def _plain(values: Mapping[str, Any]) -> dict[str, Any]:
    return {key: _without_tuples(value) for key, value in values.items()}


def _without_tuples(value: Any) -> Any:
    if isinstance(value, tuple | list):
        return list(map(_without_tuples, value))
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 1e15 else value
