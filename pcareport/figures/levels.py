"""A map of the categories' levels, each at the mean score of its rows."""

from typing import Any

import numpy as np
import plotnine as p9

from pcareport.figures.common.axes import headings, in_order, number_axis, origin_lines, short_labels, titles
from pcareport.figures.common.levels import level_frame
from pcareport.figures.common.names import literal
from pcareport.figures.layers.text import geom_repelled_text
from pcareport.figures.theme import BLUE, PALETTE, darkened, plot_of
from pcareport.presentation.view import View


def levels(view: View) -> p9.ggplot:
    data = level_frame(view, view.variables)
    names = [name for name in view.analysis.variables if name in set(data["variable"])]
    is_coloured = len(names) <= len(PALETTE)
    data[".colour"] = in_order(data["variable"].map(literal), map(literal, names))
    data[".size"] = 1.6 + 3.4 * np.sqrt(data["share"])
    colours = [darkened(colour, 0.6) for colour in PALETTE] if is_coloured else [BLUE] * len(names)

    plot = plot_of(data, p9.aes(*view.component_names, color=".colour"), 290)
    plot += [
        *origin_lines(),
        p9.geom_point(p9.aes(size=".size"), stroke=0, alpha=0.85),
        p9.scale_size_identity(guide=None),
    ]
    plot += geom_repelled_text(p9.aes(label=".label", needed=".needed", clearance=".size"), size=8)
    plot += [number_axis(view, "x", 8, expand=(0.12, 0)), number_axis(view, "y", 7, expand=(0.07, 0))]
    key: Any = p9.guide_legend(override_aes={"size": 3}) if is_coloured else None
    plot += p9.scale_color_manual(colours, labels=list(short_labels(view, names, 90).values()), guide=key)
    across, up = headings(view, "component_axis")
    plot += [titles(across, up, [view.say("level_size")], color=""), p9.theme(legend_position="right")]
    return plot
