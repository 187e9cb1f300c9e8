"""The variables' correlations with PC1 and PC2, inside the unit circle."""

# mypy: allow-untyped-calls

import numpy as np
import pandas as pd
from plotnine import ggplot, theme

from pcareport.figures.kit.arrows import named_arrows
from pcareport.figures.kit.key import LINE, Entry, Key
from pcareport.figures.kit.outlines import ellipse
from pcareport.figures.kit.panel import panel_plot
from pcareport.figures.kit.sheet import widest
from pcareport.figures.kit.sketch import Sketch
from pcareport.figures.kit.styles import ZERO, Pen, Type
from pcareport.figures.kit.wording import component_heading
from pcareport.figures.theme import BLUE, GREY, VERMILLION, blend
from pcareport.presentation.content import Content

_MOST_SUPPLEMENTARY = 8
_LONGEST_NAME = 84
_RADIUS = 98
_ACTIVE = Pen(blend(BLUE, "#000000", 0.15), 0.9)
_SUPPLEMENTARY = Pen(blend(VERMILLION, "#000000", 0.15), 0.9, dashed=True)


def circle(content: Content) -> ggplot:
    variables, axes = content.display.arrow_variables, content.analysis.axes
    numeric = [found for found in content.analysis.rows.associations if not found.categorical]
    extra = sorted(numeric, key=lambda found: -found.explained[:2].sum())[:_MOST_SUPPLEMENTARY]
    names = [content.analysis.variables[variable] for variable in variables] + [found.name for found in extra]
    tips = np.vstack([axes.correlations[variables, :2], *(found.strength[:2] for found in extra)])

    sketch = Sketch()
    sketch.areas([ellipse(np.zeros(2), np.eye(2), 1)], Pen(GREY, 0.7, "#fafafa"))
    sketch.areas([ellipse(np.zeros(2), np.eye(2), np.sqrt(0.5))], inner := Pen("#bdbdbd", 0.6, dashed=True))
    sketch.segments([-1, 0], [0, -1], [1, 0], [0, 1], ZERO)
    pens = [_ACTIVE] * len(variables) + [_SUPPLEMENTARY] * len(extra)
    labels = [content.label(name) for name in names]
    arrows = named_arrows(sketch, tips, labels, pens, _LONGEST_NAME)
    notes = [
        Entry("Variable in the analysis", LINE, _ACTIVE),
        Entry("Supplementary column", LINE, _SUPPLEMENTARY),
    ]
    notes = notes * bool(extra) + [Entry("Half of a variable’s variance is in this plane", LINE, inner)]
    marks = {"breaks": [-1, -0.5, 0, 0.5, 1]}
    across, up = (f"Correlation with {component_heading(at, axes.proportion[at])}" for at in range(2))
    reach = 1.12 + min(widest(labels, Type()), _LONGEST_NAME) / _RADIUS
    plot = panel_plot(
        pd.DataFrame({"variable": names, "x": tips[:, 0], "y": tips[:, 1]}),
        [*sketch.shape_layers(), arrows, *sketch.text_layers()],
        Key(notes=notes),
        ((-reach, reach), (-1.13, 1.13)),
        (across, up),
        256,
        x=marks,
        y=marks,
        equal=True,
    )
    plot += theme(legend_justification_top="center")
    return plot
