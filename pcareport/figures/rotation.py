"""How each variable follows each rotated component."""

import numpy as np
from plotnine import ggplot

from pcareport.figures.common.bars import bar_plot, by_home, by_variable, stacked
from pcareport.presentation import numerals
from pcareport.presentation.view import View

_MOST_AXES = 8


def rotation(view: View) -> ggplot:
    correlations, structure = view.analysis.rotated_correlations, view.analysis.structure
    assert correlations is not None and structure.rotation is not None
    correlations = correlations[:, :_MOST_AXES]
    order = by_home(correlations)
    home = np.abs(correlations[order]).round(9).argmax(axis=1)
    # Each axis in turn gives its strongest, so that none is left without its own variables.
    turn = np.arange(len(order)) - np.searchsorted(home, home)
    variables = order[np.sort(np.argsort(turn, kind="stable")[: view.variable_count])]

    shares = (structure.rotation[:, :_MOST_AXES] ** 2).sum(axis=0) / view.axes.variances.sum()
    names = {f"RC{at + 1}": numerals.percent(share) for at, share in enumerate(shares)}
    panels = stacked([view.say("component", name=name, share=share) for name, share in names.items()])
    intervals = structure.stability.rotation_intervals if structure.stability else None
    intervals = None if intervals is None else intervals[:, :_MOST_AXES]
    data = by_variable(view, variables, list(names), panels, intervals, correlation=correlations)
    return bar_plot(view, data, "correlation")
