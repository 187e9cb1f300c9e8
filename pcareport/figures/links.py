"""How much of each component each variable explains."""

import numpy as np
from plotnine import ggplot

from pcareport.figures.common.axes import headings
from pcareport.figures.common.bars import bar_plot, by_home, by_variable, stacked
from pcareport.presentation.view import View


def links(view: View) -> ggplot:
    explained = view.axes.links[:, view.components]
    variables = view.variables[by_home(np.sqrt(explained[view.variables]))]
    data = by_variable(view, variables, view.component_names, stacked(headings(view)), link=explained)
    return bar_plot(view, data, "link", signed=False)
