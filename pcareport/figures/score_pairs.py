"""Several components against one another."""

from plotnine import ggplot

from pcareport.figures.common.axes import headings
from pcareport.figures.common.matrix import matrix_plot
from pcareport.presentation.view import View


def score_pairs(view: View) -> ggplot:
    return matrix_plot(view, view.points[view.component_names], headings(view))
