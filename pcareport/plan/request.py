"""What is known before any row is read. A column is referred to by its position."""

from dataclasses import dataclass, field
from functools import cached_property

from pcareport.language import Language, load_language
from pcareport.options import Options
from pcareport.plan.record import Plan
from pcareport.plan.source import Category, Recipe, T
from pcareport.plan.stated import Stated, model_columns, stated_by
from pcareport.read.cells.spelling import unique_names
from pcareport.read.findings import SHOWN
from pcareport.read.hints import Hint, first_hint, hint
from pcareport.read.raw_table import RawTable
from pcareport.support.reasons import Reason


@dataclass(frozen=True)
class Request:
    raw: RawTable
    options: Options
    """Without those that reshaping the table has used up."""
    asked: Options
    """All of them."""
    plan: Plan = field(default_factory=Plan)
    """The user's file."""
    recipe: Recipe | None = None
    """A saved model's, which fixes the variables and how they are read."""
    every_row: bool = False
    """Whether the rows are read only to be scored, so that none is dropped for its gaps."""

    @cached_property
    def names(self) -> list[str]:
        """All different, and in the model's letter case where it knows the column."""
        names, saved = unique_names(self.raw.names), self._saved_names
        respelt = dict(zip(model_columns(names, saved), saved, strict=True))
        return [respelt.get(at, name) for at, name in enumerate(names)]

    @property
    def _saved_names(self) -> list[str]:
        if self.recipe is None:
            return []
        divisors = [one.per for one in self.recipe.rescalings.values() if one.per]
        return list(dict.fromkeys([*(self.recipe.inputs or self.recipe.variables), *divisors]))

    @property
    def language(self) -> Language:
        return load_language(self.options.lang, self.options.templates)

    @cached_property
    def places(self) -> dict[str, int]:
        return {name: at for at, name in enumerate(self.names)}

    @cached_property
    def stated(self) -> Stated:
        return stated_by(self.names, self.options, self.plan, self.recipe)

    @cached_property
    def hints(self) -> list[Hint | None]:
        first, *rest = self.raw.names
        hints = [first_hint(first), *(hint(name) if name.strip() else None for name in rest)]
        return ["measure" if at in self.raw.measurements else own for at, own in enumerate(hints)]

    @cached_property
    def divisors(self) -> dict[int, int]:
        entries = self.stated.entries.items()
        return {at: self.places[entry.per] for at, entry in entries if entry.per and entry.role != "ignored"}

    @cached_property
    def excluded(self) -> frozenset[int]:
        """The columns that nothing may look at."""
        named = {at for at, reason in self.stated.reasons.items() if reason is Reason.NAMED_IN_EXCLUDE}
        return frozenset(named.difference(self.divisors.values()))

    @cached_property
    def measured(self) -> frozenset[int]:
        """The columns whose cells are numbers if they possibly can be, even yes and no."""
        return frozenset(
            at
            for at, entry in self.stated.entries.items()
            if entry.kind == "number" or (entry.role == "active" and entry.kind != "category")
        ) | (frozenset(self.raw.measurements) - self.labelled - self.excluded)

    @cached_property
    def labelled(self) -> frozenset[int]:
        """The columns whose cells are labels, even if they look like numbers."""
        entries = self.stated.entries.items()
        return frozenset(
            at for at, entry in entries if entry.kind == "category" or entry.role in ("group", "id")
        )

    @cached_property
    def constants(self) -> dict[int, float]:
        """The columns that never varied in the model's own rows, each with its value."""
        saved = self.recipe.constants if self.recipe else {}
        return {
            at: saved[name] for name in saved if (at := self.places.get(name, -1)) not in (-1, *self.excluded)
        }

    @cached_property
    def fitted(self) -> dict[int, str]:
        """The numeric columns that the model knows, and that are read as it read them."""
        known = (*(self.places[name] for name in self._saved_names), *self.constants)
        return {at: self.names[at] for at in known if at not in self.saved_categories}

    @cached_property
    def saved_categories(self) -> dict[int, Category]:
        return {self.places[one.name]: one for one in (self.recipe.categories if self.recipe else ())}

    @property
    def is_automatic(self) -> bool:
        """Whether transforms and changes are chosen for the user."""
        return not (self.recipe or self.raw.as_written or self.options.transform or not self.options.scale)

    def readable(self, columns: list[int]) -> list[int]:
        """Those of `columns` whose cells may be taken for numbers."""
        labels = self.excluded | self.labelled | self.raw.row_labels
        return [at for at in columns if at not in labels or at in self.measured]

    def examples(self, items: list[T]) -> list[T]:
        """The first few ids, rows or cells, for a finding. An anonymous run quotes none."""
        return [] if self.options.anonymous else items[:SHOWN]
