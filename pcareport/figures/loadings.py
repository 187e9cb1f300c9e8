"""How each variable follows each component."""

import numpy as np
from plotnine import ggplot

from pcareport.figures.common.axes import headings
from pcareport.figures.common.bars import bar_plot, by_home, by_variable, curve_plot, stacked
from pcareport.figures.common.names import literal
from pcareport.presentation.view import View


def loadings(view: View) -> ggplot:
    correlations, intervals = view.axes.loadings[:, view.components], view.intervals
    if not view.analysis.structure.ordered:
        variables = view.variables[by_home(correlations[view.variables])]
        panels = stacked(headings(view))
        data = by_variable(view, variables, view.component_names, panels, intervals, correlation=correlations)
        return bar_plot(view, data, "correlation")

    # Each component has two panels: its weights, which have no band, then its correlations.
    panels = [
        view.say(key, heading=literal(one))
        for one in headings(view)
        for key in ("weight_panel", "correlation_panel")
    ]
    values = correlations.repeat(2, axis=1)
    values[:, ::2] = view.axes.eigenvectors[:, view.components]
    if intervals is not None:
        intervals = intervals.repeat(2, axis=1)
        intervals[:, ::2] = np.nan
    components = np.repeat(view.component_names, 2).tolist()
    return curve_plot(
        view, by_variable(view, view.variables, components, panels, intervals, value=values), "value"
    )
