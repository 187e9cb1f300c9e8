"""The columns that give a row's time and, in a panel, its unit: together they tell the rows apart."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from pcareport import rules
from pcareport.errors import InputError
from pcareport.plan import thresholds as th
from pcareport.plan.clocks import CALENDARS, clock_of, own_clock
from pcareport.plan.draft import NUMERIC, Proposal, set_aside
from pcareport.plan.evidence import Evidence
from pcareport.plan.record import TablePlan
from pcareport.plan.source import Timing
from pcareport.read.cells.clock import Clock
from pcareport.read.cells.dates import hashed, joint_key
from pcareport.read.hints import calendar_part, dates_an_origin, names_elapsed_time
from pcareport.read.thresholds import EVEN_STEP_ERROR, REPEATED_TIMES
from pcareport.support.arrays import Floats
from pcareport.support.reasons import Reason

_LABELS = (Reason.CATEGORY, Reason.CODES, Reason.MANY_LABELS, Reason.IDENTIFIERS, Reason.UNITS, Reason.NAMES)
_Found = tuple[tuple[int, ...], tuple[int, ...]]
"""The columns of the time, and of the unit."""


def time_and_unit(evidence: Evidence) -> Iterator[Proposal]:
    """Both leave the variables, unless they were asked for or too few would remain."""
    request, names = evidence.request, evidence.names
    if request.recipe and request.recipe.chain.differences:
        time, unit = _as_saved(evidence, request.recipe.timing)
    else:
        time, unit = ((), ()) if request.every_row else _search(evidence)
    table = TablePlan(
        time=tuple(names[at] for at in time) or None, unit=tuple(names[at] for at in unit) or None
    )
    yield Proposal(table=table)
    # An age is a measurement too, and so is still compared with the components.
    ages = [at for at in time if evidence.hints[at] == "measure"]
    numbers = set(evidence.holding(*NUMERIC))
    yield set_aside(numbers.intersection(unit), Reason.UNITS, role="ignored")
    yield set_aside(numbers.intersection(ages), Reason.AGE_AS_TIME)
    yield set_aside(numbers.intersection(time), Reason.ELAPSED_TIME, role="ignored")


def _as_saved(evidence: Evidence, saved: Timing | None) -> _Found:
    places = {name.casefold(): at for at, name in enumerate(evidence.names)}
    time, unit = (saved.columns, saved.units) if saved else ((), [])
    for name in (name for name in (*time, *unit) if name.casefold() not in places):
        raise InputError(
            f"The model takes changes from row to row, and needs the column {name!r} for their order."
        )
    return tuple(places[name.casefold()] for name in time), tuple(places[name.casefold()] for name in unit)


def _search(evidence: Evidence) -> _Found:
    """A time that many rows share without a unit, such as a model year, puts them in no order."""
    table, sample, share = evidence.draft.table, evidence.sample, evidence.cleaned.sample.share
    stated_time, stated_unit = evidence.in_columns(table.time), evidence.in_columns(table.unit)
    if table.time is not None and table.unit is not None and (stated_unit or not stated_time):
        return stated_time, stated_unit
    units = _possible_units(evidence) if table.unit is None else []
    keys: dict[tuple[int, ...], Floats] = {(at,): hashed(sample.labels(at)) for at in units}
    keys |= {stated_unit: joint_key([hashed(sample.labels(at)) for at in stated_unit])} if stated_unit else {}
    named = [unit for unit in keys if unit == stated_unit or evidence.identifies(unit[0])]
    clocks = (
        _possible_clocks(evidence)
        if table.time is None
        else [clock_of(evidence, stated_time)] * bool(stated_time)
    )
    for clock in clocks:
        times, hint = clock(sample), evidence.hints[clock.columns[0]]
        is_measured = evidence.draft.holds[clock.columns[0]] in NUMERIC and not stated_time
        # A duration or an age is a measurement, unless it counts the visits of a named unit.
        is_age = hint == "measure" and not stated_time
        for unit in (unit for unit in (named if is_age else keys) if unit[0] not in clock.columns):
            # Several measured times for each subject are response times, unless the subjects share them.
            if _is_panel(times, keys[unit], share, named=unit in named and (is_age or not is_measured)):
                return clock.columns, unit
        if (
            not stated_unit
            and (not is_measured or (hint == "time" and _is_even(times)))
            and _is_series(times)
        ):
            return clock.columns, ()
    for clock in clocks[:1]:
        labels = [at for at in units if at not in clock.columns and evidence.draft.holds[at] not in NUMERIC]
        for pair in combinations(labels[: th.PAIRED_UNITS], 2):
            if _is_panel(clock(sample), joint_key([keys[at,] for at in pair]), share, named=False):
                return clock.columns, pair
    if stated_time:
        raise InputError(
            f"Several rows have the same {' and '.join(map(repr, table.time or ()))}, or none, so they "
            "have no order. Say with --unit who or what was measured at each time."
        )
    return (), stated_unit or _repeated_subject(evidence, [unit[0] for unit in named])


def _repeated_subject(evidence: Evidence, ids: list[int]) -> tuple[int, ...]:
    """Ids that are enough to resample, and repeat. A few are a group like any other."""
    # Without a time, changes follow the file from its first row to its last.
    for at in () if evidence.draft.table.changes else sorted(ids, key=lambda at: _restarts(evidence, at)):
        keys = hashed(evidence.sample.labels(at))
        is_many = len(np.unique(keys)) >= rules.FEWEST_ROWS_TO_RESAMPLE and evidence.hints[at] != "index"
        if is_many and _is_panel(
            np.arange(len(keys), dtype=float), keys, evidence.cleaned.sample.share, named=True
        ):
            return (at,)
    return ()


def _restarts(evidence: Evidence, at: int) -> bool:
    """As pupils do who are numbered within each school."""
    steps = np.diff(evidence.profile.head[:, at])
    return bool((steps == 1).sum() >= th.RESTARTING_STEPS * len(steps))


def _possible_clocks(evidence: Evidence) -> list[Clock]:
    """The likeliest first: dates, a calendar in several columns, years, elapsed time, and last an age."""
    names, holds, profile = evidence.request.raw.names, evidence.draft.holds, evidence.facts.profile

    def may_be_time(at: int) -> bool:
        is_in_years = th.DATE_RANGES[0][0] <= profile.low[at] and profile.high[at] <= th.DATE_RANGES[0][1]
        # No id has decimals, so those are the decimal years of an R time series.
        is_named_so = at in evidence.request.raw.row_labels or (
            holds[at] is Reason.IDENTIFIERS and not profile.whole[at]
        )
        is_timed = holds[at] in (Reason.DATES, Reason.YEARS) or names_elapsed_time(names[at])
        return holds[at] is not Reason.CONSTANT and (
            not profile.is_numeric[at] or is_timed or (is_in_years and is_named_so)
        )

    unusable = (Reason.EMPTY, Reason.NESTED, Reason.SPARSE)
    columns = [
        at for at, kind in enumerate(holds) if kind not in unusable and at not in evidence.request.excluded
    ]
    parts = {calendar_part(names[at]): at for at in reversed(columns)}
    calendars = [
        Clock(tuple(parts[part] for part in one), "parts", one) for one in CALENDARS if parts.keys() >= {*one}
    ]
    single = [
        clock
        for at in columns
        if may_be_time(at) and not dates_an_origin(names[at]) and (clock := own_clock(evidence, at))
    ]

    def lateness(clock: Clock) -> tuple[bool, int]:
        return evidence.hints[clock.columns[0]] == "measure", {"years": 1, "elapsed": 2}.get(
            clock.spelling, 0
        )

    return sorted([*single, *calendars], key=lateness)[: th.POSSIBLE_CLOCKS]


def _possible_units(evidence: Evidence) -> list[int]:
    """Ids first, then other labels, then a few columns of whole numbers that may be ids without the name."""
    profile, ranks = evidence.profile, {}
    may_number = (
        profile.whole & np.isin(profile.low, (0, 1)) & (profile.high > 2) & (profile.high <= profile.rows / 2)
    )
    for at, kind in enumerate(evidence.draft.holds):
        is_numbering = kind is Reason.MEASUREMENT and evidence.hints[at] is None and may_number[at]
        if (
            (kind in _LABELS or is_numbering)
            and at not in evidence.request.excluded
            and not calendar_part(evidence.names[at])
        ):
            ranks[at] = (not evidence.identifies(at), bool(is_numbering))
    return sorted(ranks, key=ranks.__getitem__)[: th.POSSIBLE_UNITS]


def _is_series(times: Floats) -> bool:
    """Whether nearly every row has a time of its own."""
    known = times[~np.isnan(times)]
    return 2 * len(known) > len(times) and len(np.unique(known)) >= (1 - REPEATED_TIMES) * len(known)


def _is_even(times: Floats) -> bool:
    steps = np.diff(np.unique(times[~np.isnan(times)]))
    if len(steps) < th.FEWEST_ROW_NUMBERS:
        return False
    return bool(np.isclose(steps, np.median(steps), rtol=EVEN_STEP_ERROR).mean() >= th.MOST_STEPS)


def _is_panel(times: Floats, units: Floats, share: float, *, named: bool) -> bool:
    """`named` says that the units are called ids. The rows are this `share` of the table."""
    rows = pd.DataFrame({"time": times, "unit": units}).dropna()
    if 2 * len(rows) <= len(times) or rows["unit"].nunique() < 2 or rows["time"].nunique() < 2:
        return False
    counts = (
        rows.value_counts(columns).to_numpy(float) for columns in (["time"], ["unit"], ["time", "unit"])
    )
    same_time, same_unit, same_both = (float(own @ (own - 1) / 2) for own in counts)
    # A row has this many others in its unit, on average: 1 if every unit was seen twice.
    if 2 * same_unit / len(rows) / share < th.OTHER_ROWS_OF_UNIT or same_both > REPEATED_TIMES * len(rows):
        return False
    # Any two columns with many values tell most rows apart, so these must do it better than chance.
    by_chance = same_time * same_unit / (len(rows) * (len(rows) - 1) / 2)
    return named or by_chance >= th.CHANCE_REPEATS * (1 + same_both)
