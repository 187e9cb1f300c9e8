"""How each variable's mean, spread and relation to the others differ from the baseline's."""

import numpy as np
import pandas as pd
from plotnine import ggplot

from pcareport import rules
from pcareport.figures.kit.key import Entry, Key
from pcareport.figures.kit.outlines import ellipse
from pcareport.figures.kit.rows import Rows, bar_colour
from pcareport.figures.kit.sheet import Frame, Sheet, ticks_across
from pcareport.figures.kit.styles import Pen
from pcareport.figures.kit.wording import significant
from pcareport.figures.theme import MUTED, WHITE
from pcareport.presentation.content import Content
from pcareport.stats.diagnostics.drift import Drift
from pcareport.support.arrays import Floats, Ints, Mask

_MOST_VARIABLES = 20
_MOVED, _STEADY = bar_colour(-1), "#aab1b8"
_BEFORE = Pen(MUTED, 0.7, WHITE)
_MOST_DOUBLINGS = 10
_HEADINGS = ("Shift of the mean\n(baseline SDs)", "Spread\n(new ÷ baseline)", "Correlation\nwith the rest")


def changes(content: Content) -> ggplot:
    drift = content.analysis.rows.drift
    assert drift is not None
    doublings = np.log2(np.clip(drift.spread_ratio, 2.0**-_MOST_DOUBLINGS, 2.0**_MOST_DOUBLINGS))
    at = _most_changed(drift, doublings)
    shift, doublings, before, after = (
        drift.mean_shift[at],
        doublings[at],
        drift.link_before[at],
        drift.link_after[at],
    )
    far, wide = max(1.0, np.abs(shift).max()) * 1.08, max(1, int(np.ceil(np.abs(doublings).max())))
    limits = [(-far, far), (-1.1 * wide, 1.1 * wide), (min(before.min(), after.min(), 0) - 0.06, 1.06)]

    sheet, names = Sheet(), [content.analysis.variables[variable] for variable in at]
    responsible = range(min(len(drift.responsible), len(at)))
    rows = Rows(sheet, [content.label(name) for name in names], _HEADINGS, limits, pitch=16, bold=responsible)
    means, spreads, links = rows.frames
    rows.axis(means, ticks_across(means))
    rows.bars(means, shift, _colours(drift.mean_moved[at]))
    marks = np.array([-wide, 0, wide])
    rows.axis(spreads, (marks, [f"1/{2**wide:,}", "1", significant(2**wide, 4)]))
    rows.bars(spreads, doublings, _colours(drift.spread_moved[at]))
    rows.axis(links, ticks_across(links))
    _dumbbells(rows, links, before, after, _colours(drift.link_moved[at]))

    notes = [
        *[Entry("Changed", "s", Pen(fill=_MOVED), 8)]
        * bool((drift.mean_moved | drift.spread_moved | drift.link_moved).any()),
        Entry("Too small or too uncertain to count", "s", Pen(fill=_STEADY), 8),
        Entry("Baseline", "o", _BEFORE, 5),
        Entry("New", "o", Pen(fill=MUTED), 5),
    ]
    columns = {"shift": shift, "ratio": drift.spread_ratio[at], "before": before, "after": after}
    return sheet.plot(
        pd.DataFrame(columns, pd.Index(names, name="variable")), rows.height - 12, Key(notes=notes)
    )


def _most_changed(drift: Drift, doublings: Floats) -> Ints:
    """The responsible variables first. Each kind of change is measured against the least that counts."""
    size = np.maximum.reduce(
        [
            np.abs(drift.mean_shift) / rules.DRIFT_MEAN,
            np.abs(doublings) / np.log2(rules.DRIFT_SPREAD_RATIO),
            np.abs(drift.link_after - drift.link_before) / rules.DRIFT_CORRELATION,
        ]
    )
    return np.lexsort((-size, ~np.isin(np.arange(len(size)), drift.responsible)))[:_MOST_VARIABLES]


def _colours(moved: Mask) -> list[str]:
    return [_MOVED if flag else _STEADY for flag in moved]


def _dumbbells(rows: Rows, frame: Frame, before: Floats, after: Floats, colours: list[str]) -> None:
    dot = ellipse(np.zeros(2), np.eye(2), 1)[::4]
    for old, new, y, colour in zip(frame.x(before), frame.x(after), rows.centres, colours, strict=True):
        rows.sheet.line([old, new], [y, y], Pen(colour, 1.6))
        rows.sheet.areas([2.9 * dot + (old, y)], _BEFORE)
        rows.sheet.areas([2.3 * dot + (new, y)], Pen(fill=MUTED if colour == _STEADY else colour))
