"""The rows and the variables' arrows on one plane."""

from plotnine import aes, coord_fixed, geom_point, ggplot

from pcareport.figures.common.arrows import arrow_frame, arrow_layers, label_room
from pcareport.figures.common.levels import level_frame
from pcareport.figures.common.scatter import scatter_plot
from pcareport.figures.layers.text import geom_repelled_text
from pcareport.figures.theme import INK, SMALL_SIZE
from pcareport.presentation.view import View


def biplot(view: View) -> ggplot:
    scale = view.arrow_scale
    tips = view.axes.loadings[view.variables][:, view.components] * scale
    arrows = arrow_frame(view, [view.names[at] for at in view.variables], tips)

    notes = [view.say("arrow_scale", scale=view.numerals.as_typed(scale))] * bool(len(arrows))
    plot = scatter_plot(view, 235, notes=notes + [view.say("level_marks")] * view.analysis.mixed)
    if len(arrows):
        plot += [label_room(view, arrows, 220), *arrow_layers(view, arrows, color=INK), coord_fixed()]
    if view.analysis.mixed:
        levels = level_frame(view, view.biplot_levels)
        plot += geom_point(data=levels, shape="D", color="white", fill=INK, size=2.8, stroke=0.4)
        plot += geom_repelled_text(aes(label=".label"), levels, color=INK, size=SMALL_SIZE, clearance=4)
    return plot
