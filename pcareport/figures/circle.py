"""The variables' correlations with two components, inside the unit circle."""

import numpy as np
import pandas as pd
import plotnine as p9

from pcareport.figures.common.arrows import arrow_frame, arrow_layers
from pcareport.figures.common.axes import headings, in_order, number_axis, origin_lines, titles
from pcareport.figures.layers.shapes import ellipse
from pcareport.figures.theme import GREY, POINT, plot_of
from pcareport.presentation.view import View

_MOST_SUPPLEMENTARY = 8
_RADIUS = 105


def circle(view: View) -> p9.ggplot:
    plane, analysis = list(view.components), view.analysis
    numeric = [found for found in analysis.associations if not found.categorical]
    extra = sorted(numeric, key=lambda found: -found.explained[plane].sum())[:_MOST_SUPPLEMENTARY]
    names = [view.names[at] for at in view.variables] + [found.name for found in extra]
    tips = np.vstack([view.axes.correlations[view.variables][:, plane], *(f.strength[plane] for f in extra)])
    data, roles = arrow_frame(view, names, tips), [view.say("active"), view.say("supplementary")]
    data["role"] = in_order(np.where(data["variable"].isin(analysis.variables), *roles), roles)

    unit = pd.DataFrame(ellipse(np.zeros(2), np.eye(2), 1), columns=view.component_names)
    reach, marks = 1.05 + data[".width"].max() / _RADIUS, [-1, -0.5, 0, 0.5, 1]
    across, up = (view.say("circle_axis", heading=heading) for heading in headings(view))
    plot = plot_of(data, p9.aes(*view.component_names), 255 + 15 * bool(extra))
    plot += p9.geom_polygon(data=unit, fill="#fafafa", color=GREY, size=0.6 * POINT)
    plot += p9.geom_path(data=unit * np.sqrt(0.5), color="#bdbdbd", linetype="dashed", size=0.6 * POINT)
    plot += [*origin_lines(), *arrow_layers(view, None, "role", "role"), p9.coord_fixed()]
    plot += p9.expand_limits(x=[-reach, reach], y=[-1.13, 1.13])
    plot += [number_axis(view, axis, 5, breaks=marks, expand=(0, 0)) for axis in "xy"]
    plot += [p9.scale_color_manual(["#006197", "#b55000"]), p9.scale_linetype_manual(["solid", "dashed"])]
    plot += titles(across, up, [view.say("inner_circle")], color="", linetype="")
    if not extra:
        plot += p9.guides(color="none", linetype="none")
    return plot
