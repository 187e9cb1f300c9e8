"""All that a detector sees: the table's profile and a sample, as the stages before its own have read them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from pcareport.plan.cells.cleaned import Cleaned
from pcareport.plan.draft import Draft
from pcareport.plan.facts import ColumnFacts
from pcareport.plan.request import Request
from pcareport.plan.source import T
from pcareport.read.cells.block import Block
from pcareport.read.hints import IDENTIFYING, Hint
from pcareport.read.profile import Profile
from pcareport.support.reasons import Reason


@dataclass(frozen=True)
class Evidence:
    request: Request
    cleaned: Cleaned
    facts: ColumnFacts
    draft: Draft

    @property
    def names(self) -> list[str]:
        return self.request.names

    @property
    def hints(self) -> list[Hint | None]:
        return self.request.hints

    @property
    def profile(self) -> Profile:
        return self.cleaned.profile

    @property
    def sample(self) -> Block:
        return self.cleaned.sample.block

    @cached_property
    def variables(self) -> list[int]:
        constant = self.profile.is_constant
        return [at for at in self.draft.variables if not constant[at]]

    @cached_property
    def free(self) -> list[int]:
        """The variables that nobody has asked for, and that the format does not declare to be such."""
        declared = self.request.raw.measurements
        return [at for at in self.variables if self.draft.entries[at].role is None and at not in declared]

    def labels(self, at: int) -> dict[str, int]:
        return self.facts.labels(at, self.profile)

    def holding(self, *kinds: Reason) -> list[int]:
        """The columns of these kinds that have no role yet."""
        return [at for at in self.draft.having(None) if self.draft.holds[at] in kinds]

    def identifies(self, at: int) -> bool:
        """Whether the column numbers or names things, and is no property of them."""
        is_marked = self.draft.holds[at] is Reason.UNITS or self.request.stated.entry(at).role == "id"
        return is_marked or self.hints[at] in IDENTIFYING

    def in_columns(self, names: tuple[str, ...] | None) -> tuple[int, ...]:
        return tuple(self.request.places[name] for name in names or ())

    def over_all_rows(self, summarise: Callable[[Block], T], merge: Callable[[T, T], T]) -> T:
        """For a proof, which a sample cannot give."""
        if self.cleaned.sample.is_whole:
            return summarise(self.sample)
        summary = self.cleaned.blocks.fold(summarise, merge)
        assert summary is not None, "the table has rows"
        return summary
