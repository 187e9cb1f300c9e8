"""The rows and the variables' arrows on one plane."""

import numpy as np
import pandas as pd
from plotnine import coord_fixed, geom_blank, ggplot

from pcareport.figures.common.arrows import arrow_frame, arrow_layers
from pcareport.figures.common.scatter import scatter_plot
from pcareport.figures.theme import INK
from pcareport.presentation import numerals
from pcareport.presentation.view import View

_PANEL = np.array([420, 220])


def biplot(view: View) -> ggplot:
    scale, plane = view.arrow_scale, view.component_names
    tips = view.axes.correlations[view.variables][:, view.components] * scale
    arrows = arrow_frame(view, [view.analysis.variables[at] for at in view.variables], tips)

    # Room for the labels past the arrows' heads, and a panel that is no sliver if one axis is short.
    tips, usual = arrows[plane].to_numpy(), view.points.loc[~view.points["outlier"], plane].to_numpy()
    spread = 2.5 * view.axes.sdev[list(view.components)]
    extent = np.vstack([tips, [spread, -spread] if view.anonymous else usual])
    unit = 1.2 * (np.ptp(extent, axis=0) / _PANEL).max()
    heading = tips / np.maximum(np.linalg.norm(tips, axis=1, keepdims=True), np.finfo(float).tiny)
    labels = tips + np.clip(2 * heading, -1, 1) * [[width + 4, 12] for width in arrows[".width"]] * unit
    room = pd.DataFrame(np.vstack([labels, np.outer([-1, 1], (170, 60)) * unit]), columns=plane)
    plot = scatter_plot(view, 235, notes=[view.say("arrow_scale", scale=numerals.as_typed(scale))])
    plot += [geom_blank(data=room), *arrow_layers(view, arrows, color=INK), coord_fixed()]
    return plot
