"""From raw cells to clean blocks: settles the notation, the rows that are not data, and the missing codes."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar

import numpy as np

from pcareport.data import limits
from pcareport.data.cells.block import Block
from pcareport.data.cells.decoder import Decoder
from pcareport.data.cells.notation import Fitted, Marks, find_marks, find_units
from pcareport.data.fold import Passes
from pcareport.data.infer.missing_codes import Suspect, find_missing_codes
from pcareport.data.infer.profile import Profile, profile_block
from pcareport.data.infer.summary_rows import Marked, SummaryRows, find_summary_rows
from pcareport.errors import InputError

T = TypeVar("T")

READING = "Reading the data"


@dataclass(frozen=True)
class Edits:
    """Changes to decoded blocks, which cost no second decoding."""

    skipped: tuple[int, ...] = ()
    """Row numbers, ascending. The rows after them move up."""
    codes: dict[int, tuple[float, ...]] = field(default_factory=dict)

    def then(self, summarise: Callable[[Block], T | None], block: Block) -> T | None:
        if self.skipped:
            block = block.take(~np.isin(block.rows, self.skipped))
            block = replace(block, rows=block.rows - np.searchsorted(self.skipped, block.rows))
        if self.codes:
            numbers = block.numbers.copy(order="F")
            for column, codes in self.codes.items():
                numbers[np.isin(numbers[:, column], codes), column] = np.nan
            block = replace(block, numbers=numbers)
        return summarise(block) if len(block) else None


class Cleaning:
    """Each `settle` method may change how the table is read, and then brings `profile` up to date."""

    def __init__(self, passes: Passes, decoder: Decoder, watched: Collection[int], edits: Edits) -> None:
        self.passes, self.decoder, self.edits = passes, decoder, edits
        self.watched = tuple(sorted(watched))
        self.profile: Profile

    def fold(
        self, summarise: Callable[[Block], T | None], merge: Callable[[T, T], T], step: str = READING
    ) -> T | None:
        return self.passes.fold(self.decoder, partial(self.edits.then, summarise), merge, step)

    def each(self, summarise: Callable[[Block], list[T] | None], step: str) -> Iterator[T]:
        for items in self.passes.summaries(
            self.decoder, partial(self.edits.then, summarise), list.__add__, step
        ):
            yield from items

    def start(self, *, digest: bool, check: Callable[[Profile], None]) -> None:
        """The first pass. `check` sees the profile as it grows, and may refuse the table early."""

        def merge(left: Profile, right: Profile) -> Profile:
            check(merged := left.merge(right))
            return merged

        self._profile(merge, digest=digest)

    def _profile(self, merge: Any = Profile.merge, *, digest: bool = False) -> None:
        profile = self.fold(partial(profile_block, watched=self.watched, digest=digest), merge)
        if profile is None:
            raise InputError("The table is empty: it has a header but no rows.")
        self.profile = profile

    def watch(self, columns: Collection[int]) -> None:
        """Have the profile count each value of these numeric columns."""
        if set(columns) - set(self.watched):
            self.watched = tuple(sorted({*self.watched, *columns}))
            self._profile()

    def settle_units(self, columns: set[int], measured: set[int]) -> dict[int, str]:
        if units := find_units(self.profile, columns, measured):
            self.decoder = replace(self.decoder, units=self.decoder.units | units)
            self._profile()
        return units

    def settle_marks(
        self, columns: list[int], decimal: str | None, delimiter: str, fitted: dict[int, Fitted]
    ) -> Marks:
        profile = self.profile
        in_doubt = delimiter == ";" or not all(one.reads_points_as_decimals for one in fitted.values())
        if not (profile.spelt and (profile.commas or decimal == "," or (in_doubt and decimal is None))):
            # Only delimited text says how it writes a fraction; other formats hold the numbers themselves.
            mark = decimal or ("." if delimiter and not profile.whole[columns].all() else None)
            known = {at: one.mark for at, one in fitted.items() if one.mark}
            return Marks(dict.fromkeys(columns, mark) if mark else known)
        marks = find_marks(self.passes, columns, decimal, delimiter, self.decoder.extend, fitted)
        if marks.thousands:
            self.decoder = replace(self.decoder, thousands=marks.thousands)
            self._profile()
        return marks

    def settle_rows(self, *, only_certain: bool) -> SummaryRows:
        found = find_summary_rows(
            self.profile, lambda: self.fold(Marked.of, Marked.merge), only_certain=only_certain
        )
        if skipped := tuple(sorted({*found.totals, *found.notes})):
            self.edits = replace(self.edits, skipped=skipped)
            self._profile()
        return found

    def settle_codes(
        self, columns: Collection[int], real: Collection[float], fitted: Collection[int]
    ) -> tuple[list[Suspect], list[Suspect]]:
        """In a model's `fitted` columns a new code is only pointed out: it may well be the fault to find."""
        found, doubtful = find_missing_codes(self.profile, columns, real)
        doubtful += [suspect for suspect in found if suspect.column in fitted]
        found = [suspect for suspect in found if suspect.column not in fitted]
        if found:
            codes = dict(self.edits.codes)
            for suspect in found:
                codes[suspect.column] = (*codes.get(suspect.column, ()), suspect.value)
            self.edits = replace(self.edits, codes=codes)
            self._profile()
        return found, doubtful


def refuse_if_too_large(profile: Profile, *, candidates: list[int], rows: int, estimated: bool) -> None:
    """Refuse on the first chunks, where even the columns that are surely measurements are too many."""
    sure = (profile.numbers == profile.rows) & ~profile.is_constant
    if len(candidates) > limits.SHORTER_SIDE and profile.rows >= 20:
        margin = limits.SHORTER_SIDE // 20
        if min(rows / 1.5 if estimated else rows, int(sure[candidates].sum()) - margin) > limits.SHORTER_SIDE:
            limits.check_shape(rows, int(sure[candidates].sum()), estimated=estimated)
