"""Numbers such as -999 that stand for a missing value."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from pcareport.data.profile import Profile

Verdict = Literal["code", "doubtful"] | None

_FEWEST_VALUES = 4
_SCALE_TOP = 11
# Among this many skewed columns, some largest value will be 99 by chance.
_MANY_COLUMNS = 100


@dataclass(frozen=True)
class Suspect:
    column: int
    value: float
    count: int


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


def would_be_code(profile: Profile, column: int, value: float) -> bool:
    """Whether the value would be unmistakable if it turned up in the column."""
    return _gap(profile, column, value) > 0 and _verdict(profile, Suspect(column, value, 1), False) == "code"


def _gap(profile: Profile, column: int, value: float) -> float:
    return float(max(profile.plain_low[column] - value, value - profile.plain_high[column]))


def _verdict(profile: Profile, suspect: Suspect, many_columns: bool) -> Verdict:
    column, value, repeated = suspect.column, suspect.value, suspect.count > 1
    low, high = float(profile.plain_low[column]), float(profile.plain_high[column])
    whole = bool(profile.whole[column])
    is_nines = (
        set(f"{abs(value):.10g}") <= set("9.") or abs(value) in (999.25, 32767, 32768) or abs(value) >= 1e20
    )
    if high == low:
        return "code" if value <= -99 and is_nines and low >= 0 else None
    # How far out it lies, in ranges of the other values.
    reach = _gap(profile, column, value) / (high - low)
    is_scale = whole and low >= 0 and 2 <= high <= _SCALE_TOP or (whole and (low, high) == (0, 1))

    if -10 < value < 0:
        if low < 0 or value > low:
            return None
        if reach >= 1 and low > 0 or (is_scale and value < -1 and reach >= 0.7):
            return "code"
        if value == -1 and is_scale:
            return "code" if low == 1 and profile.numbers[column] >= 20 else None
        if not whole and suspect.count >= 3:
            return "code"
        return "doubtful" if repeated and low - value > 1 and reach > 0.1 else None
    if value == 9:
        return "doubtful" if whole and low == 1 and high <= 5 and profile.numbers[column] >= 20 else None
    if value < 0:
        if value < low and low >= 0 and (is_nines or repeated or reach > 1):
            return "code"
        if value < low and reach > (1 if is_nines and value <= -999 else 3):
            return "code"
        return "doubtful" if value < low and is_nines and reach > 0.5 and (repeated or reach > 1) else None
    if value < high:
        return None
    # Counts and concentrations have long upper tails.
    skewed = 0 <= low < 0.1 * high and not is_scale
    if many_columns and not repeated and low >= 0 and (skewed or low == 0) and value < 9999:
        return None
    if not is_nines:
        return (
            "code" if is_scale and (low == 1 or repeated) else "doubtful" if repeated and reach > 5 else None
        )
    needed = 8 if skewed and whole and not repeated and value < 9999 else 3 if skewed or value < 999 else 2
    if reach > needed or (not whole and repeated and value.is_integer() and reach > 1):
        return "code"
    return "doubtful" if reach > (0.5 if repeated else 2) else None
