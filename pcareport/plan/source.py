"""What the reader hands to the statistics: a described table whose rows come in re-readable chunks."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, Protocol, TypeVar

import numpy as np
import pyarrow as pa

from pcareport.plan.questions import Question
from pcareport.plan.record import Plan, Role
from pcareport.plan.rescaling import Rescaling
from pcareport.plan.transforms import Chain, chain_named
from pcareport.read.times import Spelling, is_dated
from pcareport.support.arrays import Floats, Ints, Mask
from pcareport.support.finding import Finding
from pcareport.support.names import unused_name
from pcareport.support.reasons import Reason

T = TypeVar("T")
Sort = Literal["ratings", "spectra", "abundances", "reads"]
COUNTS = ("abundances", "reads")
NAMING = (
    Reason.NAMED_IN_ID,
    Reason.NAMED_IN_GROUP,
    Reason.NAMED_IN_WEIGHTS,
    Reason.NAMED_IN_COLUMNS,
    Reason.NAMED_IN_SUPPLEMENTARY,
    Reason.NAMED_IN_PLAN,
)


@dataclass(frozen=True)
class Column:
    name: str
    role: Role
    reason: Reason
    top_variable: int | None = None
    """The option's value, which the words of one reason quote."""
    remark: str | None = None
    """The reason in the user's own words."""

    @property
    def reason_text(self) -> str:
        return self.remark or self.reason.text(self.top_variable)

    def to_dict(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "role": self.role,
            "reason": self.reason_text,
            "reason_code": self.reason.value,
        }


@dataclass(frozen=True)
class Category:
    """A categorical column. Chunks hold positions in `levels`."""

    name: str
    levels: tuple[str, ...]
    pooled: bool = False
    """Whether the last level stands for all the rare ones, and so for any new one."""
    labels: dict[str, str] = field(default_factory=dict)
    """The level of each value that a plan has given a label."""


@dataclass(frozen=True)
class ColumnSummary:
    """Enough of a column to choose its role by. What could give away one row is left out where it must be."""

    filled: int
    distinct: int | None = None
    """Of a column of labels."""
    commonest: tuple[tuple[str, int], ...] = ()
    ends: tuple[float, ...] = ()
    median: float | None = None
    skewness: float | None = None
    bins: tuple[int, ...] = ()
    """A histogram between the ends."""


@dataclass(frozen=True)
class Term:
    """One of the columns that are decomposed: a numeric variable, or one level of a category."""

    name: str
    variable: str
    level: str | None = None


@dataclass(frozen=True)
class Notation:
    """How a table wrote its numbers, by column."""

    delimiter: str = ""
    decimal_marks: dict[str, str] = field(default_factory=dict)
    """Where the file or --decimal settled it."""
    digits: dict[str, int] = field(default_factory=dict)
    """Before the decimal mark of the largest value."""
    truths: tuple[str, ...] = ()
    """The columns in which yes and no count as 1 and 0."""
    words: dict[str, dict[str, float]] = field(default_factory=dict)
    """The number that each answer stands for."""
    ticks: tuple[str, ...] = ()
    """The tick boxes, in which a blank is 0."""


def whole_digits(largest: float) -> int:
    return len(f"{int(largest)}".lstrip("0"))


@dataclass(frozen=True)
class Timing:
    """The columns that say when each row was measured and, in a panel, on what."""

    columns: tuple[str, ...]
    """Empty for repeated measures with no column for their time. The file's order then stands in."""
    spelling: Spelling
    order: str
    """Of the parts of a text, or of `columns`: y, q, m, d and h."""
    unit: str | None
    within: str | None = None
    """The column that completes the unit, as a study does where the ids start again in each."""
    longest_step: float | None = None
    """Two rows that are further apart have a gap between them, across which no change is taken."""

    @property
    def units(self) -> list[str]:
        return [name for name in (self.unit, self.within) if name]

    @property
    def dated(self) -> bool:
        return is_dated(self.spelling, self.order)


@dataclass(frozen=True)
class Recipe:
    """How cells become the analysed numbers. A model stores it, so that new rows are read the same way."""

    variables: tuple[str, ...]
    """The active variables, in file order."""
    id: str | None = None
    transform: str | None = None
    inputs: tuple[str, ...] = ()
    """The columns that a row-wise transform reads, where they are more than `variables`."""
    na: tuple[str, ...] = ()
    missing_codes: dict[str, tuple[float, ...]] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    """Those that the file states. New rows that state another are refused."""
    notation: Notation = field(default_factory=Notation)
    constants: dict[str, float] = field(default_factory=dict)
    """The measurements that had one value in every row, which a later batch is expected to have too."""
    timing: Timing | None = field(default=None, metadata={"optional": True})
    """Only for a transform that takes differences, which without it follows the order of the file."""
    categories: tuple[Category, ...] = ()
    """Those among the variables."""
    fitted: dict[str, tuple[float, ...]] = field(default_factory=dict)
    """What each transform has learnt, by its name."""
    weights: str | None = None
    """The column of them, which a batch needs to be compared fairly."""
    rescalings: dict[str, Rescaling] = field(default_factory=dict)
    """Of single variables, before `transform`."""
    missing_labels: dict[str, tuple[str, ...]] = field(default_factory=dict)
    row_names: tuple[str, ...] = ()
    """The columns that name a row together, where they are several."""
    where: tuple[str, ...] = ()
    """The conditions that a plan set. New rows must meet them too."""

    @cached_property
    def chain(self) -> Chain:
        levelled = {one.name for one in self.categories}
        columns = [name for name in self.inputs or self.variables if name not in levelled]
        return replace(chain_named(self.transform, self.fitted), columns=columns, rescalings=self.rescalings)

    @property
    def is_as_written(self) -> bool:
        return not (self.transform or self.rescalings)

    @property
    def row_header(self) -> str | None:
        return " ".join(self.row_names) or self.id

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        levels, taken = {one.name: one.levels for one in self.categories}, set(self.variables)
        terms = []
        for variable in self.variables:
            terms += [Term(variable, variable)] * (variable not in levels)
            for level in levels.get(variable, ()):
                taken.add(name := unused_name(f"{variable}: {level}", taken))
                terms.append(Term(name, variable, level))
        return tuple(terms)

    @cached_property
    def term_names(self) -> tuple[str, ...]:
        return tuple(term.name for term in self.terms)


@dataclass(frozen=True)
class Departure:
    """How far a batch has left a value that was constant in its baseline."""

    name: str
    constant: float
    observed: int
    differing: int
    mean: float
    """Of the rows that differ."""

    @property
    def share(self) -> float:
        return self.differing / self.observed


@dataclass(frozen=True)
class Weighting:
    column: str
    frequency: bool
    """Whether a row stands for so many observations, and is not one that counts for more or less."""
    effective_rows: float
    """Their sum, or else Kish's effective sample size."""
    unit: float = 1
    """What the file's weights were divided by."""


@dataclass(frozen=True)
class Novelty:
    """The labels of a category that a model never met."""

    name: str
    observed: int
    unseen: int
    labels: list[str]

    @property
    def share(self) -> float:
        return self.unseen / self.observed


@dataclass(frozen=True)
class Chunk:
    """Some of the rows in use."""

    rows: Ints
    """1-based data row numbers in the whole input, however it is chunked."""
    values: Floats
    """Rows by terms, transformed, NaN where missing. Shared between passes: never write to it."""
    numbers: Floats
    """Rows by numeric supplementary columns, NaN where missing."""
    codes: Ints
    """Rows by categorical columns, -1 where missing."""
    when: Floats
    """Rows by (time, a number for the unit), NaN where missing. No columns if the table has no time."""
    ids: pa.Array | None = None
    """Text, null where a row has none. None when there is no id column or the run is anonymous."""
    weights: Floats | None = None
    people: Floats | None = None
    """A number for each row's unit, NaN where missing. Only in an anonymous run that knows its units."""
    totals: Floats | None = None
    """Of each row as it was written, in a table of counts."""

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, which: Ints | Mask) -> "Chunk":
        at = np.flatnonzero(which) if which.dtype == bool else which
        return Chunk(**{name: _taken(own, at) for name, own in vars(self).items()})

    def join(self, *others: "Chunk") -> "Chunk":
        if not others:
            return self
        return Chunk(*map(_joined, zip(*(vars(one).values() for one in (self, *others)), strict=True)))

    def names(self) -> list[str | int]:
        """Each row's id, else its number."""
        numbers: list[int] = self.rows.tolist()
        if self.ids is None:
            return list(numbers)
        return [name or number for name, number in zip(self.ids.to_pylist(), numbers, strict=True)]


def _taken(array: Any, at: Ints | Mask) -> Any:
    return None if array is None else array.take(at) if isinstance(array, pa.Array) else array[at]


def _joined(arrays: Sequence[Any]) -> Any:
    join = pa.concat_arrays if isinstance(arrays[0], pa.Array) else np.concatenate
    return None if arrays[0] is None else join(arrays)


@dataclass(frozen=True)
class Table:
    """Everything about the input except its rows."""

    name: str
    """The file's name without folder or extensions; "data" for a frame or standard input."""
    file: str | None
    """The file's name without its folder; None for a frame."""
    sha256: str
    rows_read: int
    """Data rows: not titles, headers, empty rows or totals."""
    rows_used: int
    columns: tuple[Column, ...]
    recipe: Recipe
    present: tuple[int, ...]
    """For each term, how many of the rows read have a value, whether or not they are used."""
    departures: tuple[Departure, ...] = ()
    novelties: tuple[Novelty, ...] = ()
    numbers: tuple[str, ...] = ()
    """The numeric supplementary columns."""
    categories: tuple[Category, ...] = ()
    """The group first, if there is one, then the categorical supplementary columns."""
    group: str | None = None
    group_is_by_position: bool = False
    """Whether it is only the first of several categories with as good a claim."""
    timing: Timing | None = None
    counted_by: str | None = None
    """In an anonymous run, the column whose units every minimum counts in place of rows."""
    weighting: Weighting | None = None
    sort: Sort | None = None
    """The sort of table, where that has customs of its own."""
    units: dict[str, str] = field(default_factory=dict)
    """By column, from a units row or a unit typed beside the numbers."""
    findings: tuple[Finding, ...] = ()
    """Every decision made in reading."""
    plan: Plan = field(default_factory=Plan)
    """With every choice made."""
    stated: Plan = field(default_factory=Plan)
    """The part of it that the user's plan file holds."""
    questions: tuple[Question, ...] = ()
    """The weightiest first."""
    summaries: dict[str, ColumnSummary] = field(default_factory=dict)

    @property
    def named_columns(self) -> list[str]:
        """Those that the user asked for, in order. Naming a metadata file names none of its own."""
        return [one.name for one in self.columns if one.reason in NAMING and one.role != "ignored"]

    @property
    def offered_columns(self) -> list[str]:
        """What a page may hold for each row: the group, and the supplementary columns that the user named."""
        beside = [*(category.name for category in self.categories), *self.numbers]
        return [name for name in beside if name in {self.group, *self.named_columns}]

    @property
    def stands_for_more(self) -> bool:
        """Whether each row is several like observations."""
        return bool(self.weighting and self.weighting.frequency)

    @property
    def observations(self) -> int:
        return round(self.effective_rows) if self.stands_for_more else self.rows_used

    @property
    def effective_rows(self) -> float:
        return self.weighting.effective_rows if self.weighting else self.rows_used


@dataclass(frozen=True)
class Matrix:
    """A table that holds the correlations or covariances of its variables, and no rows of data."""

    table: Table
    """Its `rows_used` are those behind the matrix, or 0 if that is not known."""
    covariance: Floats


class Source(Protocol):
    @property
    def table(self) -> Table: ...

    @property
    def remote(self) -> bool:
        """Whether folds run on a cluster, from which only summaries should come back."""

    @property
    def untransformed(self) -> "Source":
        """The same rows, with the values of all the columns that the transforms read."""

    def fold(self, summarise: Callable[[Chunk], T], merge: Callable[[T, T], T], step: str) -> T:
        """Summarise every chunk and merge the summaries in row order, reporting progress as `step`.

        No chunk is empty. `summarise` may run in several threads or, pickled, on other machines.
        """

    def chunks(self) -> Iterator[Chunk]:
        """The chunks in row order, for output that is written as it goes."""

    def index(self, rows: Ints) -> Any:
        """The data frame's own index at these row numbers, which ascend. None if the input has no index."""
