"""How each variable follows each rotated component."""

from dataclasses import replace

import numpy as np
from plotnine import ggplot

from pcareport.figures.common.axes import headings
from pcareport.figures.common.bars import bar_plot, by_home, by_variable, stacked
from pcareport.presentation.view import View

_MOST_AXES = 8


def rotation(view: View) -> ggplot:
    correlations, stability = view.axes.loadings[:, :_MOST_AXES], view.analysis.structure.stability
    order = by_home(correlations)
    home = np.abs(correlations[order]).round(9).argmax(axis=1)
    # Each axis in turn gives its strongest, so that none is left without its own variables.
    turn = np.arange(len(order)) - np.searchsorted(home, home)
    variables = order[np.sort(np.argsort(turn, kind="stable")[: view.variable_count])]

    every = replace(view, components=tuple(range(correlations.shape[1])))
    names, panels = every.component_names, stacked(headings(every))
    intervals = stability.rotation_intervals if stability else None
    intervals = None if intervals is None else intervals[:, :_MOST_AXES]
    data = by_variable(view, variables, names, panels, intervals, correlation=correlations)
    return bar_plot(view, data, "correlation")
