"""How each variable follows each component."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from plotnine import ggplot

from pcareport import rules
from pcareport.figures.kit.curves import BAND, Curve, draw_curves
from pcareport.figures.kit.key import LINE, Entry, Key
from pcareport.figures.kit.rows import UNIT_RANGE, Rows, bar_colour
from pcareport.figures.kit.sheet import Sheet
from pcareport.figures.kit.styles import INTERVAL, Pen
from pcareport.figures.kit.wording import component_heading
from pcareport.presentation.content import Content
from pcareport.stats.model.fitted import component_names
from pcareport.support.arrays import Floats, Ints

_INTERVAL = f"{rules.CONFIDENCE:.0%} bootstrap interval"


def loadings(content: Content) -> ggplot:
    count, axes = content.display.panels, content.analysis.axes
    intervals = (
        None
        if content.analysis.structure.stability is None
        else content.analysis.structure.stability.correlation_intervals[:, :count]
    )
    if content.analysis.structure.ordered:
        return _curves(content, axes.correlations[:, :count], intervals)
    headings = [component_heading(at, axes.proportion[at], " " if count < 6 else "\n") for at in range(count)]
    return correlation_bars(
        content, content.display.bar_variables, headings, axes.correlations[:, :count], intervals
    )


def correlation_bars(
    content: Content, variables: Ints, headings: Sequence[str], correlations: Floats, intervals: Floats | None
) -> ggplot:
    names = [content.analysis.variables[variable] for variable in variables]
    shown, spans = correlations[variables], None if intervals is None else intervals[variables]
    sheet = Sheet()
    rows = Rows(sheet, [content.label(name) for name in names], headings, [UNIT_RANGE] * len(headings))
    for at, frame in enumerate(rows.frames):
        rows.signed_bars(frame, shown[:, at], None if spans is None else spans[:, at])
    rows.title("Correlation of the variable with the component")
    notes = []
    if spans is not None:
        notes.append(Entry(_INTERVAL, LINE, INTERVAL))
        if ((spans[..., 0] <= 0) & (spans[..., 1] >= 0)).any():
            notes.append(
                Entry("Pale: the interval includes zero", "s", Pen(fill=bar_colour(1, sure=False)), 8)
            )
    data = pd.DataFrame(shown, pd.Index(names, name="variable"), [heading.split()[0] for heading in headings])
    return sheet.plot(data, rows.height, Key(notes=notes))


def _curves(content: Content, correlations: Floats, intervals: Floats | None) -> ggplot:
    axes, sheet = content.analysis.axes, Sheet()
    grid = [
        [
            Curve(f"{component_heading(at, axes.proportion[at])}: weights", axes.eigenvectors[:, at]),
            Curve(
                f"PC{at + 1}: correlations",
                values,
                (-1.1, 1.1),
                None if intervals is None else intervals[:, at],
            ),
        ]
        for at, values in enumerate(np.transpose(correlations))
    ]
    height = draw_curves(sheet, grid, [content.label(name) for name in content.analysis.variables])
    data = pd.DataFrame(
        correlations, pd.Index(content.analysis.variables, name="variable"), component_names(len(grid))
    )
    return sheet.plot(data, height, Key(notes=[Entry(_INTERVAL, "s", BAND, 8)] * (intervals is not None)))
