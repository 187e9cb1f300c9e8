"""Numbers that only count or sort the rows, as their place and their order in the file show."""

import numpy as np

from pcareport.plan import thresholds as th
from pcareport.plan.detectors.numbers import Numbers, of_each_column
from pcareport.read import limits
from pcareport.read.hints import may_be_fused_id, may_be_numbering
from pcareport.support.reasons import Reason


@of_each_column
def clocks(column: Numbers) -> Reason | None:
    """A time by its name, that ticks evenly down the rows."""
    steps = column.steps
    if column.hint not in ("date", "time", "calendar") or len(steps) < th.FEWEST_ROW_NUMBERS:
        return None
    is_even = steps[0] > 0 and np.allclose(steps, steps[0], rtol=th.CLOCK_STEP_ERROR)
    counts_days = (
        len(steps) >= th.FEWEST_RATINGS and steps.min() >= 0 and (steps == 1).mean() >= th.MOST_STEPS
    )
    return Reason.DATES if is_even or counts_days else None


@of_each_column
def declared_names(column: Numbers) -> Reason | None:
    """The format marks them as the rows' names, or they stand first and have no name of their own."""
    raw = column.evidence.request.raw
    is_record = column.at == 0 and raw.nameless and column.whole and column.low >= th.LEAST_RECORD_NUMBER
    if (
        column.at in raw.row_labels
        or (column.at == 0 and not column.name.strip())
        or (is_record and column.is_unique)
    ):
        return Reason.ROW_NUMBERS if _is_each_once(column) else column.as_labels
    return None


@of_each_column
def row_numbers(column: Numbers) -> Reason | None:
    """Each whole number of a range once. Out of order they may be ranks, so then they need more signs."""
    rows, profile = column.evidence.profile.rows, column.evidence.profile
    if (
        column.hint == "measure"
        or not _is_each_once(column)
        or (rows < th.FEWEST_ROW_NUMBERS and not column.hint)
    ):
        return None
    is_sorted, is_marked = (column.steps == 1).all(), column.hint is not None
    if is_sorted and (is_marked or (column.at == 0 and rows >= 2 * th.FEWEST_ROW_NUMBERS)):
        return Reason.YEARS if column.hint == "year" or column.within(th.RECENT_YEARS) else Reason.ROW_NUMBERS
    is_rank = (
        "rank" in column.name.lower() or (profile.high - profile.low + 1 == rows).sum() > th.POSSIBLE_IDS
    )
    is_likely = is_sorted or is_marked or column.at == 0 or (rows >= th.FEWEST_COUNTED_ROWS and not is_rank)
    return Reason.ROW_NUMBERS if is_likely and column.low in (0, 1, 2) else None


def _is_each_once(column: Numbers) -> bool:
    profile = column.evidence.profile
    is_full = column.high - column.low + 1 == profile.rows == profile.numbers[column.at]
    return bool(column.whole and is_full and column.is_unique)


@of_each_column
def counters(column: Numbers) -> Reason | None:
    """1, 2, 3 down the rows, but for some deleted ones or a new start for each group."""
    steps = column.steps
    if (
        not column.whole
        or column.low < 0
        or column.hint == "measure"
        or (steps == 1).sum() < 2 * th.FEWEST_ROW_NUMBERS
    ):
        return None
    head = column.evidence.profile.head[:, column.at]
    restarts = head[~np.isnan(head)][1:][steps <= 0] <= 1
    # The first rows may be the deleted ones.
    starts_low = column.low <= (th.SCALE_TOP if column.at == 0 else 1)
    is_long = starts_low and restarts.all() and (steps == 1).mean() >= th.MOST_STEPS
    is_short = len(steps) >= th.FEWEST_COUNTED_ROWS and len(restarts) > 2 and restarts.mean() >= th.MOST_STEPS
    if (is_long and column.hint in (None, "index", "entity")) or (
        is_short and (steps == 1).mean() >= th.RESTARTING_STEPS
    ):
        return Reason.CODES if column.repeats and len(column.counts) <= th.FEW_CODES else Reason.IDENTIFIERS
    return None


@of_each_column
def units(column: Numbers) -> Reason | None:
    """Sorted numbers in runs to which another column keeps, or under a name such as townid or Tree No.

    A file that is sorted by a measurement has runs too, but nothing else changes with them.
    """
    if column.hint or not column.whole or column.low < 0 or column.high <= th.SCALE_TOP:
        return None
    if not (column.steps >= 0).all():
        return Reason.UNITS if may_be_fused_id(column.name) and column.is_unique else None
    if may_be_fused_id(column.name) or may_be_numbering(column.name):
        return Reason.UNITS
    steps = np.diff(column.evidence.profile.head, axis=0)
    starts = steps[:, column.at] > 0
    if not th.FEWEST_ROW_NUMBERS <= starts.sum() <= len(starts) / 2:
        return None
    within, between = steps[~starts], steps[starts]
    # Ids mostly rise by one. A band of the sorted measurement, such as an age group, only ever rises.
    wanders = np.minimum((between > 0).sum(axis=0), (between < 0).sum(axis=0)) >= 2
    is_trait = wanders & (np.median(between[:, column.at]) == 1) & ~(np.abs(within) > 0).any(axis=0)
    counts_rows = (between < 0).all(axis=0) & ((within == 1).mean(axis=0) >= th.MOST_STEPS)
    is_counter = (
        column.is_unbroken and column.high > th.GROUP_LEVELS and column.counts.mean() < th.ROWS_PER_CODE
    )
    return Reason.UNITS if (is_trait | counts_rows).any() or is_counter else None


@of_each_column
def designs(column: Numbers) -> Reason | None:
    """Every code from 0 or 1 up, laid out in blocks or in turn, as no measurement is."""
    profile, steps = column.evidence.profile, column.steps
    if column.hint == "measure" or not column.whole or column.high > limits.INFERRED_LEVELS:
        return None
    if not column.repeats or column.counts.min() < 2 or column.is_item or not len(steps):
        return None
    is_sorted = steps.min() >= 0 or steps.max() <= 0
    if column.hint in ("category", "design", "group"):
        return Reason.CODES if is_sorted else None
    if column.hint or not column.is_unbroken:
        return None
    in_turn = len(column.counts) > 2 and np.isin(steps, [1, column.low - column.high]).all()
    in_blocks = is_sorted or (len(steps) >= th.FEWEST_RATINGS and (steps == 0).mean() >= th.MOST_STEPS)
    is_balanced = column.counts.max() <= th.BALANCE * column.counts.min()
    # A file may be sorted by a rating, but a lone column of codes among measurements is no rating.
    is_alone = (profile.is_numeric & ~profile.whole).sum() >= th.FEWEST_MEASUREMENTS and (
        profile.is_numeric & profile.whole & (profile.high <= th.SCALE_TOP)
    ).sum() <= 2
    is_in_blocks = column.evidence.cleaned.sample.is_whole and (np.diff(column.values) != 0).sum() < len(
        column.counts
    )
    return Reason.CODES if in_turn or (in_blocks and is_balanced) or (is_in_blocks and is_alone) else None
