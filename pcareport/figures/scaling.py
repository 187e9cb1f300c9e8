"""The weights of the first two components, with and without standardising."""

import numpy as np
from plotnine import ggplot

from pcareport.figures.common.bars import bar_plot, by_variable, curve_plot
from pcareport.presentation.view import View


def scaling(view: View) -> ggplot:
    ordered, columns = view.analysis.structure.ordered, []
    for key, axes in zip(("standardised", "unscaled"), view.analysis.both_scalings, strict=True):
        for at, name in zip(view.components, view.component_names, strict=True):
            own = axes.eigenvectors[:, at]
            heading = view.say("component", name=name, share=view.numerals.percent(axes.proportion[at]))
            panel = (": " if ordered else "\n").join([view.say(key), heading])
            columns.append((name, panel, -own if own @ view.axes.eigenvectors[:, at] < 0 else own))
    names, panels, vectors = zip(
        *(sorted(columns, key=lambda one: one[0]) if ordered else columns), strict=True
    )
    weights = np.column_stack(vectors)
    if ordered:
        return curve_plot(view, by_variable(view, view.variables, names, panels, weight=weights), "weight")

    # The variable with the largest spread, then each panel in turn names its heaviest.
    turns = np.argsort(-np.abs(weights).round(9), axis=0, kind="stable")[: view.variable_count].ravel()
    variables = np.sort(list(dict.fromkeys([view.axes.sd.argmax(), *turns]))[: view.variable_count])
    # Among thousands of variables every weight is small.
    reach = next((reach for reach in (0.02, 0.05, 0.1, 0.2) if reach >= np.abs(weights).max()), 1)
    return bar_plot(view, by_variable(view, variables, names, panels, weight=weights), "weight", reach)
