"""Every choice a user can make, defined once for the CLI, Python, the config file and the shortcode."""

import os
import re
import reprlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from numbers import Integral
from pathlib import Path
from typing import Any, Literal

from pcareport.errors import InputError, suggest
from pcareport.support.toml_file import read_toml

SECTIONS = (
    "summary",
    "changes",
    "data",
    "relationships",
    "components",
    "meaning",
    "scores",
    "groups",
    "scaling",
    "checks",
    "method",
    "appendix",
)
TRANSFORMS = (
    "none",
    "log",
    "log1p",
    "sqrt",
    "total",
    "cpm",
    "hellinger",
    "clr",
    "snv",
    "msc",
    "savgol",
    "deriv1",
    "deriv2",
    "pareto",
    "diff",
)
_WITH_WINDOW = ("savgol", "deriv1", "deriv2")
FORMATS = ("html", "pdf", "docx")

Kind = Literal["text", "texts", "flag", "integer", "path"]
Panel = Literal["Reading", "Columns", "Analysis", "Report"]


@dataclass(frozen=True)
class Spec:
    """What the front ends need to know about an option."""

    kind: Kind
    panel: Panel
    help: str
    metavar: str | None = None
    choices: tuple[str, ...] = ()
    minimum: int = 0


def _option(
    default: Any, kind: Kind, panel: Panel, help: str, metavar: str | None = None, **more: Any
) -> Any:
    return field(default=default, metadata={"spec": Spec(kind, panel, help, metavar, **more)})


@dataclass(frozen=True, kw_only=True)
class Options:
    plan: Path | None = _option(
        None, "path", "Analysis", "A plan.toml with choices about the table. Options override it.", "FILE"
    )
    sheet: str | None = _option(None, "text", "Reading", "The workbook's sheet to read.", "NAME")
    delimiter: str | None = _option(
        None, "text", "Reading", "What separates the cells: one character, 'tab' or 'space'.", "CHAR"
    )
    decimal: str | None = _option(
        None, "text", "Reading", "The decimal mark, where 1,234 could be read two ways.", choices=(".", ",")
    )
    encoding: str | None = _option(None, "text", "Reading", "The text encoding, such as cp1250.", "NAME")
    header: int | None = _option(
        None, "integer", "Reading", "The line that holds the column names; 0 if there is none.", "LINE"
    )
    na: tuple[str, ...] = _option((), "texts", "Reading", "One more spelling of a missing value.", "TOKEN")
    keep_value: tuple[str, ...] = _option(
        (), "texts", "Reading", "A number that looks like a missing code but is real.", "NUMBER"
    )
    transpose: bool = _option(False, "flag", "Reading", "The variables are in the rows of the file.")
    names_from: str | None = _option(
        None, "text", "Reading", "In a long table, the column that names the variables.", "COL"
    )
    values_from: str | None = _option(
        None, "text", "Reading", "In a long table, the column of values.", "COL"
    )
    where: tuple[str, ...] = _option(
        (), "texts", "Reading", "Keep only the rows that meet this. Also !=, <, <=, > and >=.", "COL=VALUE"
    )
    drop_row: tuple[str, ...] = _option(
        (), "texts", "Reading", "Leave out the row with this id, or else number.", "ID"
    )
    observations: int | None = _option(
        None,
        "integer",
        "Reading",
        "The number of rows behind a correlation or covariance matrix.",
        "N",
        minimum=3,
    )
    metadata: Path | None = _option(None, "path", "Reading", "A table of more columns, joined by id.", "FILE")
    scheduler: str | None = _option(
        None, "text", "Reading", "Read the files on this dask.distributed cluster.", "ADDRESS"
    )

    group: str | None = _option(None, "text", "Columns", "The column that groups the rows.", "COL")
    id: str | None = _option(None, "text", "Columns", "The column that names the rows.", "COL")
    time: tuple[str, ...] = _option((), "texts", "Columns", "The column that gives each row's time.", "COL")
    unit: tuple[str, ...] = _option(
        (), "texts", "Columns", "The column that says who or what was measured repeatedly.", "COL"
    )
    columns: tuple[str, ...] = _option(
        (), "texts", "Columns", "Analyse only these: a name, a range A1:O5 or a pattern Q*.", "COL"
    )
    mixed: bool = _option(False, "flag", "Columns", "Analyse the categories too, apart from the group.")
    exclude: tuple[str, ...] = _option((), "texts", "Columns", "Ignore this column.", "COL")
    supplementary: tuple[str, ...] = _option(
        (), "texts", "Columns", "Compare this column with the components without shaping them.", "COL"
    )
    weights: str | None = _option(
        None, "text", "Columns", "The column that says how much each row counts.", "COL"
    )
    top_variable: int | None = _option(
        None, "integer", "Columns", "Keep only the N columns that vary most.", "N", minimum=2
    )

    scale: bool = _option(True, "flag", "Analysis", "Standardise the variables, or analyse covariances.")
    components: int | None = _option(
        None, "integer", "Analysis", "Keep K components, whatever the noise test says.", "K", minimum=1
    )
    missing: str = _option(
        "impute", "text", "Analysis", "Fill gaps, or leave incomplete rows out.", choices=("impute", "drop")
    )
    transform: tuple[str, ...] = _option(
        (),
        "texts",
        "Analysis",
        "Transform all variables, in place of the automatic choices. Several apply in order.",
        choices=TRANSFORMS,
    )
    correlation: str = _option(
        "pearson",
        "text",
        "Analysis",
        "The correlations to analyse: polychoric for ratings, or Spearman's, of ranks.",
        choices=("pearson", "polychoric", "spearman"),
    )
    rotate: str | None = _option(
        None,
        "text",
        "Analysis",
        "Report the retained components rotated.",
        choices=("varimax", "oblimin", "promax"),
    )
    ranks: bool = _option(
        False, "flag", "Analysis", "Take PC1 as an index: rank the rows, and put them in quintiles."
    )
    baseline: Path | None = _option(None, "path", "Analysis", "Say what changed since this model.", "MODEL")
    fail_on_drift: bool = _option(False, "flag", "Analysis", "Exit with code 3 if the data has drifted.")
    fail_on_outliers: bool = _option(
        False,
        "flag",
        "Analysis",
        "Exit with code 3 on an outlier that chance does not explain.",
    )
    anonymous: bool = _option(
        False, "flag", "Analysis", "Show no single row, and mask the labels of columns that you do not name."
    )
    seed: int = _option(0, "integer", "Analysis", "The seed of every random step.", "N")

    to: tuple[str, ...] = _option(
        ("html", "pdf"), "texts", "Report", "The formats to write, comma-separated.", choices=FORMATS
    )
    lang: str = _option("en", "text", "Report", "The report's language: en, de, fr or es.", "CODE")
    title: str | None = _option(None, "text", "Report", "The report's title.", "TEXT")
    author: str | None = _option(None, "text", "Report", "The report's author.", "TEXT")
    date: str | None = _option(None, "text", "Report", "The date under the title, as written.", "TEXT")
    logo: Path | None = _option(None, "path", "Report", "A PNG, JPEG or SVG image for the title.", "FILE")
    accent: str | None = _option(None, "text", "Report", "The colour of headings and links.", "#RRGGBB")
    brand: Path | None = _option(
        None, "path", "Report", "A _brand.yml with colours, fonts and a logo.", "FILE"
    )
    sections: tuple[str, ...] = _option(
        (), "texts", "Report", "Write only these sections, comma-separated.", choices=SECTIONS
    )
    labels: Path | None = _option(
        None, "path", "Report", "A CSV file of readable names, with the columns name, label and unit.", "FILE"
    )
    notes: Path | None = _option(
        None, "path", "Report", "A folder of your own Markdown, one SECTION.md per section.", "DIR"
    )
    templates: Path | None = _option(
        None, "path", "Report", "A folder of templates that replace the shipped ones.", "DIR"
    )

    given: tuple[str, ...] = field(default=(), compare=False, repr=False)
    """The options that were given, even at their defaults. No plan overrides these."""
    planned: tuple[str, ...] = field(default=(), compare=False, repr=False)
    """Those that come from the plan file."""

    def __post_init__(self) -> None:
        for name, spec in SPECS.items():
            value = getattr(self, name)
            object.__setattr__(self, name, DEFAULTS[name] if value is None else _checked(name, spec, value))
        if self.fail_on_drift and self.baseline is None:
            raise InputError("--fail-on-drift needs something to compare with: add --baseline MODEL.")
        if self.ranks and self.rotate:
            raise InputError("--ranks takes the first principal component as an index. Leave out --rotate.")
        if self.ranks and self.baseline:
            raise InputError(
                "--ranks sets a new scale. To put a batch on its baseline's, use pcareport project, which "
                "gives each row's quintile."
            )
        if "diff" in self.transform[:-1]:
            raise InputError(
                "--transform diff must come last, since it works on the rows that the others give."
            )
        if max(self.transform.count(name) for name in ("msc", "pareto")) > 1:
            raise InputError("--transform msc and pareto are fitted to the data, and can each be given once.")
        if "pareto" in self.transform:  # Standardising would undo it.
            object.__setattr__(self, "scale", False)
        if self.correlation != "pearson":
            self._check_correlation()
        if (self.names_from is None) != (self.values_from is None):
            raise InputError("A long table needs both --names-from COL and --values-from COL.")
        if self.names_from and self.transpose:
            raise InputError("--names-from already puts the variables in columns. Leave out --transpose.")
        if self.accent is not None and not re.fullmatch(r"#[0-9a-fA-F]{6}", self.accent):
            raise InputError(f"--accent takes a colour such as '#1f4e79', not {self.accent!r}.")

    def _check_correlation(self) -> None:
        faults = {
            "has no units. Leave out --no-scale and --transform pareto": not self.scale,
            "cannot go with --baseline, whose tests of drift are for Pearson's": self.baseline,
            "cannot go with --anonymous, since the model keeps single values to rank new rows by": (
                self.anonymous and self.correlation == "spearman"
            ),
        }
        for fault in filter(faults.get, faults):
            raise InputError(f"--correlation {self.correlation} {fault}.")

    def alarm(self, drifted: bool, has_outliers: bool) -> str | None:
        """Why the run must fail, in words that follow the data's name."""
        if self.fail_on_drift and drifted:
            return "has drifted from the baseline"
        whose = "the baseline's" if self.baseline else "the outlier"
        return f"has rows beyond {whose} limits" if self.fail_on_outliers and has_outliers else None

    @property
    def chain(self) -> str | None:
        """The transforms as one text, as a model and results.json hold them."""
        return ",".join(name for name in self.transform if name != "none") or None

    @classmethod
    def from_mapping(cls, values: Mapping[str, object]) -> "Options":
        """Options by name, spelt with hyphens or underscores. Their plan file supplies the others."""
        named = by_name(values.items())
        for name in named:
            if name not in SPECS:
                raise InputError(f"There is no option {name!r}. {suggest(name, SPECS)}")
        named = {name: value for name, value in named.items() if value is not None}
        file = _checked("plan", SPECS["plan"], named["plan"]) if "plan" in named else None
        planned = {name: value for name, value in _options_in(file).items() if name not in named}
        return cls(**named, **planned, given=tuple(named), planned=tuple(planned))

    @property
    def chosen(self) -> dict[str, Any]:
        """The options that do not come from a default or a plan."""
        return {
            name: value
            for name in SPECS
            if ((value := getattr(self, name)) != DEFAULTS[name] or name in self.given)
            and name not in self.planned
        }

    def with_plan(self, path: Path) -> "Options":
        return Options.from_mapping(self.chosen | {"plan": path})

    def to_dict(self) -> dict[str, Any]:
        """As JSON values for the outputs, which never hold a folder or an address of this machine."""
        public = {name: _public(name, getattr(self, name)) for name in SPECS}
        public["transform"] = ",".join(self.transform) or None
        return public | {name: ["WITHHELD"] * len(getattr(self, name)) for name in self.withheld}

    @property
    def withheld(self) -> list[str]:
        """The options in use that may hold ids or single values, in an anonymous run.

        A transposed file's columns are samples.
        """
        names = ["where", "drop_row", "keep_value", *["exclude", "columns"] * self.transpose]
        return [name for name in names if self.anonymous and getattr(self, name)]

    def arguments(self) -> list[str]:
        """The command-line arguments that repeat these choices."""
        words = []
        for name, value in self.to_dict().items():
            if getattr(self, name) == DEFAULTS[name] or name in ("scheduler", *self.planned):
                continue
            if isinstance(value, bool):
                words.append(flag(name) if value else flag(f"no_{name}"))
                continue
            for item in map(str, value if isinstance(value, list) else [value]):
                words += [f"{flag(name)}={item}"] if item.startswith("-") else [flag(name), item]
        return words


SPECS: dict[str, Spec] = {one.name: one.metadata["spec"] for one in fields(Options) if one.metadata}
DEFAULTS: dict[str, Any] = {one.name: one.default for one in fields(Options) if one.metadata}
PLANNED = tuple(
    name
    for name, spec in SPECS.items()
    if name == "title"
    or (spec.panel != "Report" and spec.kind != "path" and name not in ("scheduler", "time", "unit"))
)
"""The options that a plan may hold: none is a path or an address. Time and unit are keys of its own."""
NOT_IN_FIGURES = ("to", "title", "author", "date", "logo", "accent", "brand", "sections", "notes")
NOT_IN_ANALYSIS = (*NOT_IN_FIGURES, "labels")


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def by_name(settings: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """Settings under their names with underscores. A second value for a name would drop the first."""
    named: dict[str, Any] = {}
    for key, value in settings:
        first = named.setdefault(key.replace("-", "_"), value)
        if repr(first) != repr(value):
            raise InputError(f"{flag(key)} is given twice, as '{first}' and as '{value}'. Give it once.")
    return named


def _options_in(plan: Path | None) -> dict[str, Any]:
    settings = read_toml(plan.expanduser()) if plan else {}
    try:
        named = by_name(settings.items())
        return {name: _checked(name, SPECS[name], named[name]) for name in PLANNED if name in named}
    except InputError as error:
        raise InputError(f"{plan}: {error}") from error


def _public(name: str, value: Any) -> Any:
    if name == "scheduler":
        return None if value is None else "cluster"
    if isinstance(value, Path):
        return value.name
    return list(value) if isinstance(value, tuple) else value


def _checked(name: str, spec: Spec, value: Any) -> Any:
    value = value.item() if getattr(value, "shape", None) == () else value  # A NumPy scalar.
    match spec.kind:
        case "flag" if isinstance(value, bool):
            return value
        case "integer" if isinstance(value, Integral) and not isinstance(value, bool):
            if int(value) < spec.minimum:
                raise InputError(f"{flag(name)} must be at least {spec.minimum}, not {value}.")
            return int(value)
        case "path" if isinstance(value, str | os.PathLike):
            return Path(value)
        case "text" if not isinstance(value, bool | list | tuple | dict | set):
            return _chosen(name, spec, str(value))
        case "texts" if isinstance(value, Iterable | int | float) and not isinstance(value, bool | dict):
            items = map(str, [value] if isinstance(value, str | int | float) else value)
            if spec.choices:  # Column names may hold commas; fixed choices do not.
                items = map(str.strip, ",".join(items).split(","))
            if name == "transform":  # The same one may come twice.
                return tuple(_transform(spec, item) for item in items if item)
            return tuple(
                dict.fromkeys(_chosen(name, spec, item) for item in items if item or not spec.choices)
            )
    wanted = {"flag": "true or false", "integer": "a whole number", "path": "a path", "texts": "a list"}
    raise InputError(
        f"{flag(name)} takes {wanted.get(spec.kind, 'one piece of text')}, not {reprlib.repr(value)}."
    )


def _transform(spec: Spec, text: str) -> str:
    name, colon, setting = text.partition(":")
    _chosen("transform", spec, name)
    if name in _WITH_WINDOW:
        is_valid, wanted = (
            re.fullmatch(r"[3579]|[1-9]\d{0,2}[13579]", setting),
            f"an odd window, as in {name}:15",
        )
    else:
        is_valid = re.fullmatch(r"\d*\.?\d+(e-\d+)?", setting) if name == "clr" else None
        wanted = "a pseudo-count, as in clr:0.5" if name == "clr" else "no number"
    if colon and not is_valid:
        raise InputError(f"--transform {name} takes {wanted}, not {setting!r}.")
    return text


def _chosen(name: str, spec: Spec, value: str) -> str:
    if spec.choices and value not in spec.choices:
        raise InputError(f"{flag(name)} does not take {value!r}. {suggest(value, spec.choices)}")
    return value
