"""Rows that are not observations: totals, subtotals, averages and footnotes."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pyarrow.compute as pc

from pcareport.arrays import Floats, Mask
from pcareport.data.block import Block
from pcareport.data.profile import TOTAL_WORD, Profile, Row
from pcareport.errors import InputError

_TOTAL = re.compile(TOTAL_WORD.replace(r"[^\pL]", r"[\W\d_]"), re.IGNORECASE)
_MEAN = re.compile(
    r"\b(means?|averages?|avg|mittel(wert)?|durchschnitt|moyenne|media|média|promedio|gemiddelde|среднее|平均值?)\b",
    re.I,
)
_STATISTIC = re.compile(
    r"(sd|s\.d|st\.? ?dev\w*|std\.?( ?dev\w*| ?err\w*)?|standard (deviation|error)|"
    r"sem?|var(iance)?|%? ?(cv|rsd) ?%?|"
    r"min(imum)?|max(imum)?|median|range|count|n|q[123]|[257][05]%)[.:]?",
    re.IGNORECASE,
)
_NOTE = re.compile(r"^[*†(©]|: |:$|^(source|notes?|end|generated|exported)\b|(\S+ ){3}", re.IGNORECASE)
_MOST_MARKED = 5_000


@dataclass(frozen=True)
class SummaryRows:
    totals: dict[int, str] = field(default_factory=dict)
    """Each row's label, by row number."""
    notes: list[int] = field(default_factory=list)
    doubtful: dict[int, str] = field(default_factory=dict)
    """Rows that are labelled as totals but do not add up, and stay."""


@dataclass(frozen=True)
class Marked:
    """The rows with a word such as "Total", each with the sums of all rows above it."""

    rows: list[tuple[int, Row, Floats]]
    total: Floats

    @classmethod
    def of(cls, block: Block) -> "Marked":
        values = np.nan_to_num(block.numbers)
        marks = pc.match_substring_regex(block.vocabulary, TOTAL_WORD, ignore_case=True)
        found = np.append(marks.to_numpy(zero_copy_only=False), False)[block.words].any(axis=1)
        at = np.flatnonzero(found)[: _most_marked(values.shape[1])].tolist()
        above = values.cumsum(axis=0) - values if at else values
        return cls([(int(block.rows[i]), Row.of(block, i), above[i].copy()) for i in at], values.sum(axis=0))

    def merge(self, other: "Marked") -> "Marked":
        later = [(number, row, above + self.total) for number, row, above in other.rows]
        return Marked((self.rows + later)[: _most_marked(len(self.total))], self.total + other.total)


def _most_marked(columns: int) -> int:
    return min(_MOST_MARKED, 2_000_000 // columns)


def _agreement(values: Floats, expected: Floats, tolerance: float = 2e-3) -> Mask:
    """Equal to within the rounding of a printed figure."""
    step = np.select([values == np.round(values, digits) for digits in range(3)], [1.0, 0.1, 0.01], 0.0)
    slack = np.minimum(0.51 * step, 0.03 * np.abs(expected))
    close: Mask = np.abs(values - expected) <= np.maximum(tolerance * np.abs(expected), slack)
    return close


def _holds(row: Row, agrees: Mask, share: float, least: int = 2) -> bool:
    """Whether enough of the row's numbers agree. Zeros agree with too much to count in its favour."""
    in_favour = int((agrees & (row.numbers != 0)).sum())
    against = int((~agrees & ~np.isnan(row.numbers)).sum())
    return in_favour >= max(share * (in_favour + against), least)


def _label(row: Row, pattern: re.Pattern[str]) -> str | None:
    return next((word for word in row.words.values() if len(word) <= 60 and pattern.search(word)), None)


def _statistic(row: Row) -> str | None:
    return next((word for word in row.words.values() if _STATISTIC.fullmatch(word)), None)


def find_summary_rows(
    profile: Profile, marked: Callable[[], Marked | None], *, only_certain: bool
) -> SummaryRows:
    """`marked` makes a pass over the data. `only_certain` asks for both a label and numbers that add up."""
    edge = dict(enumerate(profile.tail, profile.rows - len(profile.tail) + 1))
    found = SummaryRows()
    last = profile.rows
    while last in edge and last > 1 and _is_note(edge[last], profile):
        found.notes.append(last)
        last -= 1
    inner = marked() if profile.totals else None
    subtotals = _subtotals(inner) if inner else {}
    found.totals.update({number: _label(row, _TOTAL) or "" for number, row in subtotals.items()})

    foot: dict[int, Row] = {}
    for number in range(last, max(last - len(edge), 2), -1):
        row = edge.get(number)
        if row is None or not (number in subtotals or _is_labelled(row, profile)):
            break
        foot[number] = row
    top = {1: profile.first} if _is_labelled(profile.first, profile) else {}
    proven = _proven_foot(foot, subtotals | top, profile) or _proven_foot(foot, subtotals, profile)
    found.totals.update({number: _any_label(row) for number, row in proven.items()})
    if top and _summarises(profile.first, *_rest(profile, subtotals | proven | top)):
        found.totals[1] = _any_label(profile.first)
    if only_certain or proven:
        return found
    for number, row in foot.items():
        if number not in subtotals:
            _judge_unproven(
                number, row, profile, _rest(profile, subtotals | foot), found, alone=len(foot) == 1
            )
    unlabelled = last in edge and last > 3 and last not in found.totals
    if unlabelled and _is_bare_summary(edge[last], profile, *_rest(profile, subtotals | {last: edge[last]})):
        found.totals[last] = ""
        found.doubtful.clear()
    return found


def _proven_foot(foot: dict[int, Row], others: dict[int, Row], profile: Profile) -> dict[int, Row]:
    """The most rows at the foot, such as Total, Mean and SD, of which one summarises all the rest.

    A real row called SD or Max may stand just above them.
    """
    for size in range(len(foot), 0, -1):
        block = dict(list(foot.items())[:size])
        rest = _rest(profile, others | block)
        if any(_summarises(row, *rest) for row in block.values()):
            return block
    return {}


def _is_note(row: Row, profile: Profile) -> bool:
    if not 1 <= len(row.words) <= 2 or not np.isnan(row.numbers).all():
        return False
    column, word = next(iter(row.words.items()))
    return bool(
        _NOTE.search(word) or (profile.is_numeric[column] and word[0].isalpha() and len(row.words) == 1)
    )


def _any_label(row: Row) -> str:
    return _label(row, _TOTAL) or _label(row, _MEAN) or _statistic(row) or ""


def _is_labelled(row: Row, profile: Profile) -> bool:
    """A label that recurs, such as the grade "average", names a group."""
    label = _any_label(row)
    return any(profile.tally.of(at).get(word, 1) == 1 for at, word in row.words.items() if word == label)


def _rest(profile: Profile, without: dict[int, Row]) -> tuple[Floats, Floats]:
    """The sums and means of the other rows."""
    values = np.array([row.numbers for row in without.values()])
    total = profile.total - np.nansum(values, axis=0)
    return total, total / np.maximum(profile.numbers - np.isfinite(values).sum(axis=0), 1)


def _summarises(row: Row, total: Floats, mean: Floats) -> bool:
    if not (_label(row, _TOTAL) or _label(row, _MEAN)):
        return False
    return _holds(row, _agreement(row.numbers, total) | _agreement(row.numbers, mean), 0.5, least=1)


def _judge_unproven(
    number: int, row: Row, profile: Profile, rest: tuple[Floats, Floats], found: SummaryRows, *, alone: bool
) -> None:
    """A summary that was not brought up to date is still near the truth. A firm called Total is not."""
    total, mean = rest
    label = _any_label(row)
    is_bare = any(pattern.fullmatch(label.rstrip(":.")) for pattern in (_TOTAL, _MEAN))
    if _TOTAL.search(label):
        is_summary = _holds(row, _agreement(row.numbers, total, 0.25), 0.5)
    elif _MEAN.search(label):
        near = np.abs(row.numbers - mean) <= 0.15 * (profile.high - profile.low)
        is_summary = is_bare and _holds(row, near, 0.75)
    else:
        # Max and SD are also names, but not side by side.
        is_summary = len(label) > 5 or not alone
    if is_summary or any(profile.is_numeric[at] and word == label for at, word in row.words.items()):
        found.totals[number] = label
    elif is_bare:
        found.doubtful[number] = label


def _is_bare_summary(row: Row, profile: Profile, total: Floats, mean: Floats) -> bool:
    if _holds(row, _agreement(row.numbers, total, 1e-3), 0.75):
        # Where one other row holds the whole sum, this row merely repeats it.
        others = profile.head[: profile.rows - 1, np.abs(row.numbers) > 0]
        return bool((np.abs(others) > 0).sum(axis=0).mean() >= 2)
    # A centre point equals the means too, so the row must also lack the labels that all others have.
    unlabelled = not row.words and bool((profile.words == profile.rows - 1).any())
    near = np.abs(row.numbers - mean) <= 0.02 * (profile.high - profile.low)
    return unlabelled and _holds(row, near & _agreement(row.numbers, mean), 0.9)


def _subtotals(marked: Marked) -> dict[int, Row]:
    """The labelled rows that equal the sum of the rows since the last such row, or of all rows above."""
    found: dict[int, Row] = {}
    since = removed = np.zeros(len(marked.total))
    previous = 0
    for number, row, above in marked.rows:
        agrees = _agreement(row.numbers, above - since) | _agreement(row.numbers, above - removed)
        # Over one row, a sum is a mere repeat, which proves nothing until other subtotals have.
        if (found or number - previous > 2) and _holds(row, agrees, 0.6):
            found[number], previous = row, number
            values = np.nan_to_num(row.numbers)
            since, removed = above + values, removed + values
    # One row of a group called ALL may match by chance, but not most of them.
    labelled = Counter(_label(row, _TOTAL) for _, row, _ in marked.rows)
    matched = Counter(_label(row, _TOTAL) for row in found.values())
    sure = {label for label, count in matched.items() if 2 * count > labelled[label]}
    if sure and len(marked.rows) == _most_marked(len(marked.total)):
        raise InputError(
            f"The table has {len(marked.rows):,} or more rows of subtotals, which is the limit. "
            "Save it without them."
        )
    return {number: row for number, row in found.items() if _label(row, _TOTAL) in sure}
