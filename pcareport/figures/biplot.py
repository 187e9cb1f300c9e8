"""The rows and the variables' arrows on one plane."""

import numpy as np
import pandas as pd
from plotnine import aes, coord_fixed, geom_blank, geom_point, ggplot

from pcareport.figures.common.arrows import arrow_frame, arrow_layers
from pcareport.figures.common.levels import level_frame
from pcareport.figures.common.scatter import scatter_plot
from pcareport.figures.layers.text import geom_repelled_text
from pcareport.figures.theme import INK, SMALL_SIZE
from pcareport.presentation import numerals
from pcareport.presentation.view import View

_PANEL = np.array([420, 220])


def biplot(view: View) -> ggplot:
    scale, plane = view.arrow_scale, view.component_names
    tips = view.axes.correlations[view.variables][:, view.components] * scale
    arrows = arrow_frame(view, [view.names[at] for at in view.variables], tips)

    # Room for the labels past the arrows' heads, and a panel that is no sliver if one axis is short.
    tips, usual = arrows[plane].to_numpy(float), view.points.loc[~view.points["outlier"], plane].to_numpy()
    spread = 2.5 * view.axes.sdev[list(view.components)]
    extent = np.vstack([tips, [spread, -spread] if view.anonymous else usual])
    unit = 1.2 * (np.ptp(extent, axis=0) / _PANEL).max()
    heading = tips / np.maximum(np.linalg.norm(tips, axis=1, keepdims=True), np.finfo(float).tiny)
    sizes = np.reshape([[width + 4, 12] for width in arrows[".width"]], (-1, 2))
    labels = tips + np.clip(2 * heading, -1, 1) * sizes * unit
    room = pd.DataFrame(np.vstack([labels, np.outer([-1, 1], (170, 60)) * unit]), columns=plane)
    notes = [view.say("arrow_scale", scale=numerals.as_typed(scale))] * bool(len(arrows))
    plot = scatter_plot(view, 235, notes=notes + [view.say("level_marks")] * view.analysis.mixed)
    if len(arrows):
        plot += [geom_blank(data=room), *arrow_layers(view, arrows, color=INK), coord_fixed()]
    if view.analysis.mixed:
        levels = level_frame(view, view.biplot_levels)
        plot += geom_point(data=levels, shape="D", color="white", fill=INK, size=2.8, stroke=0.4)
        plot += geom_repelled_text(aes(label=".label"), levels, color=INK, size=SMALL_SIZE, clearance=4)
    return plot
