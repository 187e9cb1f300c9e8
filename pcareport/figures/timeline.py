"""The scores over time: a panel for each component, and a line for each unit."""

from typing import Any

import plotnine as p9

from pcareport.figures.common.axes import date_axis, headings, in_order, number_axis, titles
from pcareport.figures.common.names import literal, shorten
from pcareport.figures.theme import BLUE, POINT, RULE, plot_of
from pcareport.presentation.view import View

_PANEL_HEIGHT = 72


def timeline(view: View) -> p9.ggplot:
    lines, timing = view.lines, view.analysis.table.timing
    assert lines is not None and timing is not None
    data = lines.data.melt(["time", "unit"], view.component_names, "component", "score")
    data["component"] = in_order(data["component"], view.component_names)
    data[".colour"] = view.say("all_rows")
    strips: Any = dict(zip(view.component_names, map(literal, headings(view)), strict=True))
    if timing.dated:
        data["time"] = (data["time"] * 86_400e3).round().to_numpy("int64").astype("datetime64[ms]")

    plot = plot_of(
        data, p9.aes("time", "score", group="unit", color=".colour"), max(len(strips), 2) * _PANEL_HEIGHT + 40
    )
    plot += p9.geom_hline(yintercept=0, color=RULE, size=0.6 * POINT)
    plot += p9.geom_line(size=0.8 * POINT, alpha=1 if lines.units == 1 else 0.5)
    plot += [
        date_axis(data["time"]) if timing.dated else number_axis(view, "x", 8),
        number_axis(view, "y", 4),
    ]
    plot += p9.scale_color_manual([BLUE], guide=None)
    plot += p9.facet_wrap("component", ncol=1, scales="free_y", labeller=strips.get)
    named = shorten(", ".join(map(view.content.label, timing.columns)), 400)
    is_yearless = len(timing.columns) > 1 and not timing.dated
    plot += titles(view.say("day_of_year") if is_yearless else named, view.say("score"))
    return plot
