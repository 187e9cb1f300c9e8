"""The commonest patterns of gaps: a column for each pattern, a row for each variable."""

import numpy as np
import pandas as pd
from plotnine import ggplot

from pcareport.figures.kit.key import Entry, Key
from pcareport.figures.kit.rows import bar_colour
from pcareport.figures.kit.sheet import Frame, Sheet, widest
from pcareport.figures.kit.styles import TICK, Pen, Type
from pcareport.figures.kit.wording import percent, shorten_all
from pcareport.figures.theme import GREY, MARGIN, MUTED, SMALL_SIZE, TEXT_SIZE, WIDTH
from pcareport.presentation.content import Content

_MOST_VARIABLES = 20
_GAP, _PRESENT = Pen(fill=bar_colour(-1)), Pen(fill="#ebebeb")
_NAME, _TOTAL = Type(align="right"), Type(SMALL_SIZE, MUTED, "left")
_BARS = 36


def missing(content: Content) -> ggplot:
    gaps, used = content.analysis.rows.gaps, content.analysis.table.rows_used
    totals = used - content.analysis.rows.margins.count
    variables = np.argsort(-totals, kind="stable")[: min(np.count_nonzero(totals), _MOST_VARIABLES)]
    names = [content.analysis.variables[variable] for variable in variables]
    labels = shorten_all([content.label(name) for name in names], 120, TEXT_SIZE)
    counted = [f"{totals[variable]:,} ({percent(totals[variable] / used)})" for variable in variables]
    shown = gaps.missing[:, variables]
    data = pd.DataFrame(shown, pd.Index(gaps.counts, name="rows"), names)
    if others := np.count_nonzero(totals) - len(variables):
        shown = np.column_stack([shown, np.delete(gaps.missing, variables, axis=1).any(axis=1)])
        labels.append(f"Any of {others:,} more" if others > 1 else "One more")
        counted.append(f"{np.delete(totals, variables).sum():,}")
    heading = "Rows" if gaps.rows == used else "Sampled rows"

    left, right = (
        MARGIN + widest([*labels, heading], _NAME) + 6,
        widest([*counted, "Gaps in all"], _TOTAL) + 15,
    )
    patterns = len(gaps.counts)
    across, down = min(44, (WIDTH - left - right) / max(patterns, 1)), 16 if len(names) < 10 else 12
    width = across * patterns
    frame = Frame(left + (WIDTH - left - right - width) / 2, _BARS + 17, width, down * len(labels))
    x, y = frame.left + across * np.arange(patterns), frame.top + down * np.arange(len(labels))

    sheet = Sheet()
    for cells, pen in ((shown, _GAP), (~shown, _PRESENT)):
        columns, rows = np.nonzero(cells)
        sheet.boxes(x[columns] + 1, y[rows] + 0.7, x[columns] + across - 1, y[rows] + down - 0.7, pen)
    tops = frame.top - 3 - np.maximum(_BARS * gaps.counts / gaps.counts.max(initial=1), 0.6)
    sheet.boxes(x + 0.2 * across, frame.top - 3, x + 0.8 * across, tops, Pen(fill=GREY))
    for centre, top, count in zip(x + across / 2, tops, gaps.counts, strict=True):
        sheet.text(centre, top - 6, f"{count:,}", TICK)
    for middle, label, total in zip(
        [frame.top - 9, *y + down / 2], [heading, *labels], ["Gaps in all", *counted], strict=True
    ):
        first = middle < frame.top
        sheet.text(frame.left - 5, middle, label, Type(align="right", bold=first))
        sheet.text(frame.right + 6, middle, total, Type(align="left", bold=True) if first else _TOTAL)

    notes = [
        Entry("Missing", "s", _GAP, 8),
        Entry("Present", "s", _PRESENT, 8),
        Entry("Each column is one pattern of gaps"),
    ]
    return sheet.plot(data, frame.bottom + 4, Key(notes=notes))
