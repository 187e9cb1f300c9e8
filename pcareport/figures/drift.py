"""The new rows on the baseline's plane."""

import numpy as np
import pandas as pd
from plotnine import geom_path, ggplot, labs

from pcareport.figures.common.axes import headings
from pcareport.figures.common.scatter import scatter_plot
from pcareport.figures.layers.shapes import ellipse
from pcareport.figures.theme import INK, POINT
from pcareport.presentation.view import View


def drift(view: View) -> ggplot:
    assert view.analysis.drift is not None
    plane, spread = list(view.components), view.axes.score_sd[list(view.components)]
    outline = ellipse(np.zeros(2), view.axes.between[np.ix_(plane, plane)] * np.outer(spread, spread))
    baseline = pd.DataFrame(outline, columns=view.component_names)
    beyond = round((view.analysis.drift.beyond_share or 0) * view.analysis.table.rows_used)
    ringed = view.say("beyond_baseline"), beyond
    plot = scatter_plot(view, 255, ringed=ringed, notes=[view.say("baseline_ellipse")])
    plot += geom_path(data=baseline, color=INK, linetype="dashed", size=0.9 * POINT)
    across, up = headings(view, "baseline_axis")
    plot += labs(x=across, y=up)
    return plot
