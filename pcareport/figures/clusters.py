"""The rows by cluster, on the retained components."""

from typing import Any

import numpy as np
from plotnine import aes, after_scale, geom_col, geom_histogram, ggplot

from pcareport.figures.common.aggregates import binned, group_summaries, usual_rows
from pcareport.figures.common.axes import headings, number_axis, titles
from pcareport.figures.common.colours import colour_scales
from pcareport.figures.common.rows import far_out, row_frame, where
from pcareport.figures.common.scatter import scatter_plot
from pcareport.figures.score_pairs import score_pairs
from pcareport.figures.theme import plot_of
from pcareport.presentation.view import View


def clusters(view: View) -> ggplot:
    if not view.histogram:
        return scatter_plot(view, 250) if len(view.components) == 2 else score_pairs(view)
    (x,), notes = view.component_names, []
    look = {"color": ".colour", "fill": after_scale("color")}
    if view.anonymous:
        rows = usual_rows(view)
        width = max(binned(rows, x)[".width"], default=1)
        data = group_summaries(view, rows, lambda own: binned(own, x, width=width).reset_index(drop=True))
        bars: Any = geom_col(aes(y="rows", **look), width=0.9 * width, size=0)
    else:
        data = row_frame(view)
        data[".fair"] &= ~(far := far_out(view, data[x].to_numpy()))
        count = int(np.clip(2.5 * np.sqrt(len(data)), 15, 70))
        bars = geom_histogram(aes(**look), where(".fair"), bins=count, size=0.3, alpha=0.8)
        notes = [view.say("off_axis", count=far.sum())] * bool(far.any())
    counted = view.say("sampled_rows" if view.sampled else "rows")
    plot = plot_of(data, aes(x), 200)
    plot += [
        bars,
        number_axis(view, "x", 9),
        number_axis(view, "y", 6, expand=(0, 0, 0.05, 0)),
        *colour_scales(view)[0],
    ]
    plot += titles(headings(view, "component_axis")[0], counted, notes)
    return plot
