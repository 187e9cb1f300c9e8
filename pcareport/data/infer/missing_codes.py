"""Numbers such as -999 that stand for a missing value."""

import math
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from pcareport.data.infer.profile import Profile

Verdict = Literal["code", "doubtful"] | None
Codes = dict[int, tuple[float, ...]]

_FEWEST_VALUES = 4
_FEWEST_RATINGS = 20
_SCALE_TOP = 11
_GUARDED_COLUMNS = 1_000
# Among this many skewed columns, some largest value will be 99 by chance.
_MANY_COLUMNS = 100


@dataclass(frozen=True)
class Suspect:
    column: int
    value: float
    count: int


@dataclass(frozen=True)
class _Rest:
    """A column's other values."""

    low: float
    high: float
    whole: bool
    count: int

    @property
    def is_scale(self) -> bool:
        return self.whole and self.low >= 0 and self.high <= _SCALE_TOP

    @property
    def is_skewed(self) -> bool:
        """Counts and concentrations start near zero and have long upper tails."""
        return 0 <= self.low < 0.1 * self.high and not self.is_scale


def find_missing_codes(
    profile: Profile, columns: Collection[int], real: Collection[float]
) -> tuple[list[Suspect], list[Suspect]]:
    """The unmistakable codes, and the doubtful ones. `real` are values that the user vouches for."""
    outside = [
        Suspect(column, value, count)
        for (column, value), count in sorted(profile.codes.items())
        if column in columns and value not in real and _gap(profile, column, value) > 0
    ]
    coded: Counter[int] = Counter()
    for suspect in outside:
        coded[suspect.column] += suspect.count
    verdicts = {
        suspect: _verdict(profile, suspect, len(columns) > _MANY_COLUMNS)
        for suspect in outside
        if profile.numbers[suspect.column] - coded[suspect.column] >= _FEWEST_VALUES
    }
    doubts = Counter(suspect.value for suspect, verdict in verdicts.items() if verdict == "doubtful")
    proven = {suspect.value for suspect, verdict in verdicts.items() if verdict == "code"}
    codes, doubtful = [], []
    for suspect, verdict in verdicts.items():
        # A doubtful value is settled by the same value in other columns.
        settled = suspect.value in proven or doubts[suspect.value] >= max(3, len(columns) / 10)
        if verdict == "code" or (verdict == "doubtful" and settled):
            codes.append(suspect)
        elif verdict == "doubtful" or (suspect.value in proven and abs(suspect.value) >= 999):
            doubtful.append(suspect)
    return codes, doubtful


def saved_codes(profile: Profile, columns: list[int], codes: Codes) -> Codes:
    """For a model: each code also counts in the other columns where it would be unmistakable."""
    met = sorted({value for at in columns for value in codes.get(at, ())})
    if len(columns) > _GUARDED_COLUMNS or not met:
        return codes
    saved = {
        at: tuple(
            value
            for value in met
            if value in codes.get(at, ())
            or (_is_new(profile, at, value) and _verdict(profile, Suspect(at, value, 1), False) == "code")
        )
        for at in columns
    }
    return {at: values for at, values in saved.items() if values}


def _is_new(profile: Profile, column: int, value: float) -> bool:
    return not profile.low[column] <= value <= profile.high[column]


def _gap(profile: Profile, column: int, value: float) -> float:
    return float(max(profile.plain_low[column] - value, value - profile.plain_high[column]))


def _verdict(profile: Profile, suspect: Suspect, many_columns: bool) -> Verdict:
    at, value = suspect.column, suspect.value
    rest = _Rest(
        float(profile.plain_low[at]),
        float(profile.plain_high[at]),
        bool(profile.whole[at]),
        int(profile.numbers[at]),
    )
    if not rest.high > rest.low:
        return "code" if value <= -99 and _is_nines(value) and rest.low >= 0 else None
    # How far out it lies, in ranges of the other values.
    reach = _gap(profile, at, value) / (rest.high - rest.low)
    if value < min(rest.low, 0):
        return (_small_negative if value > -10 else _negative)(suspect, rest, reach)
    if value < 0 or value < rest.high:
        return None
    if many_columns and suspect.count == 1 and (rest.is_skewed or rest.low == 0) and value < 9999:
        return None
    return _positive(suspect, rest, reach)


def _is_nines(value: float) -> bool:
    """Or one of the fill values of instruments, which are as telling."""
    size = abs(value)
    return set(f"{size:.10g}") <= set("9.") or size in (999.25, 32767, 32768) or size >= 1e20


def _small_negative(suspect: Suspect, rest: _Rest, reach: float) -> Verdict:
    """-1 and -9 are also temperatures and differences, so the others must keep clear of zero."""
    if rest.low < 0:
        return None
    if (reach >= 1 and rest.low > 0) or (rest.is_scale and suspect.value < -1 and reach >= 0.7):
        return "code"
    if rest.is_scale and suspect.value == -1:
        return "code" if rest.low == 1 and rest.count >= _FEWEST_RATINGS else None
    if not rest.whole and suspect.count >= 3:
        return "code"
    # Real values would have filled so wide a gap, as with -1 among adults' ages.
    if suspect.count > 1 and rest.low >= 5 and rest.count * math.log1p(reach) > math.log(1000):
        return "code"
    return "doubtful" if suspect.count > 1 and rest.low - suspect.value > 1 and reach > 0.1 else None


def _negative(suspect: Suspect, rest: _Rest, reach: float) -> Verdict:
    nines, repeated = _is_nines(suspect.value), suspect.count > 1
    if rest.low >= 0 and (nines or repeated or reach > 1):
        return "code"
    if reach > (1 if nines and suspect.value <= -999 else 3):
        return "code"
    return "doubtful" if nines and reach > (0.5 if repeated else 1) else None


def _positive(suspect: Suspect, rest: _Rest, reach: float) -> Verdict:
    value, repeated = suspect.value, suspect.count > 1
    if value == 9:
        is_rating = rest.whole and rest.low == 1 and rest.high <= 5 and rest.count >= _FEWEST_RATINGS
        return "doubtful" if is_rating else None
    if not _is_nines(value):
        if rest.is_scale and (rest.low == 1 or repeated):
            return "code"
        return "doubtful" if repeated and reach > 5 else None
    if rest.is_skewed:
        needed = 8 if rest.whole and not repeated and value < 9999 else 3
    else:
        needed = 3 if value < 999 else 2
    if reach > needed or (not rest.whole and repeated and value.is_integer() and reach > 1):
        return "code"
    return "doubtful" if reach > (0.5 if repeated else 2) else None
