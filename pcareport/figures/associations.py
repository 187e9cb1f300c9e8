"""How much of each component the group and the supplementary columns explain."""

import pandas as pd
from plotnine import aes, element_text, geom_tile, ggplot, labs, scale_x_discrete, scale_y_discrete, theme

from pcareport.figures.common.axes import in_order, short_labels, signed_fill
from pcareport.figures.layers.text import geom_fitted_text
from pcareport.figures.theme import INK, SMALL_SIZE, TEXT_SIZE, named_rows, plot_of
from pcareport.findings.relations import ranked
from pcareport.presentation.view import View

_MOST_COMPONENTS = 10


def associations(view: View) -> ggplot:
    shown = ranked(view.analysis, view.analysis.associations)[: view.content.display.associations]
    components = sorted({*view.components, *(at for found in shown for at in found.real)})[:_MOST_COMPONENTS]
    cells = [(found, at) for found in shown for at in components]
    names = [found.name for found in shown]
    data = pd.DataFrame(
        {
            "column": in_order([found.name for found, _ in cells], names[::-1]),
            "component": in_order([view.axes.name(at) for _, at in cells]),
            "value": [found.strength[at] for found, at in cells],
            "explained": [min(found.explained[at], 1) for found, at in cells],
            ".label": [
                view.numerals.fixed(found.strength[at]) + "*" * (at in found.real) for found, at in cells
            ],
            ".weight": ["bold" if at in found.real else "normal" for found, at in cells],
        }
    )
    short = short_labels(view, names, 120 if len(components) < 8 else 90)
    measures = {
        found.name: "categorical_column" if found.categorical else "numeric_column" for found in shown
    }
    labels = {name: view.say(key, name=short[name]) for name, key in measures.items()}
    room, pitch = (0.9 / len(components), 1 / len(shown)), 22 if len(shown) < 9 else 17
    plot = plot_of(data, aes("component", "column", fill="explained"), max(len(shown) * pitch + 24, 100))
    plot += geom_tile(width=0.98, height=0.95)
    plot += geom_fitted_text(aes(label=".label", fontweight=".weight"), size=SMALL_SIZE, room=room)
    plot += signed_fill(view, 0, labels=lambda shares: [view.numerals.percent(share, 0) for share in shares])
    plot += [scale_x_discrete(expand=(0, 0)), scale_y_discrete(labels=labels, expand=(0, 0))]
    plot += [labs(x="", y="", fill=view.say("explained")), named_rows(pitch, panels=False)]
    plot += theme(axis_text_x=element_text(size=TEXT_SIZE, color=INK, weight="bold"), legend_position="right")
    return plot
