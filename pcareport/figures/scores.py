"""The rows on two components."""

import numpy as np
from plotnine import ggplot

from pcareport.figures.common.rows import worst_rows
from pcareport.figures.common.scatter import ends_of_axes, outermost, scatter_plot
from pcareport.presentation.view import View

_ALL_NAMED = 60
_FLAGGED_NAMED = 12


def scores(view: View) -> ggplot:
    has_ids = view.points["id"].notna().any()
    named = [worst_rows(view)[:_FLAGGED_NAMED], ends_of_axes(view, 2 if has_ids else 1)]
    if has_ids and len(view.points) <= _ALL_NAMED:
        named.append(outermost(view, view.component_names))
    ringed = view.say("flagged"), view.analysis.rows.scored.outlier_count
    return scatter_plot(view, 225, named=np.concatenate(named), ringed=ringed)
