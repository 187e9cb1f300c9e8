"""Sites, the leading species and the fitted environment, on the first two components."""

import numpy as np
import pandas as pd
import plotnine as p9

from pcareport.figures.common.arrows import arrow_frame, arrow_layers, label_room
from pcareport.figures.common.scatter import outermost, scatter_plot
from pcareport.figures.theme import INK
from pcareport.findings.customs import EnvironmentFitted
from pcareport.presentation.view import View

_MOST_FITTED = 8
_MOST_NAMED_SITES = 30
_FITTED = "#b55000"


def triplot(view: View) -> p9.ggplot:
    found, scale = view.content.find(EnvironmentFitted), view.arrow_scale
    assert found is not None
    fitted = [column for column in found.columns if not column.categorical][:_MOST_FITTED]
    species = arrow_frame(
        view, [view.names[at] for at in view.variables], view.axes.loadings[view.variables, :2] * scale
    )
    tips = np.reshape([np.multiply(one.direction, np.sqrt(one.r2) * scale) for one in fitted], (-1, 2))
    environment = arrow_frame(view, [one.name for one in fitted], tips)
    is_real = environment["variable"].isin([one.name for one in found.real])
    environment[".line"] = np.where(is_real, "solid", "dashed")

    has_few_names = view.points["id"].notna().any() and len(view.points) <= _MOST_NAMED_SITES
    notes = [view.say("arrow_scale", scale=view.numerals.as_typed(scale)), view.say("fitted_arrows")]
    plot = scatter_plot(
        view, 290, outermost(view, view.component_names) if has_few_names else (), notes=notes
    )
    plot += [
        label_room(view, pd.concat([species, environment]), 275),
        p9.coord_fixed(),
        p9.scale_linetype_identity(guide=None),
    ]
    fitted_arrows, fitted_names = arrow_layers(view, environment, line=".line", color=_FITTED)
    arrows, names = arrow_layers(view, species, color=INK)
    plot += [arrows, fitted_arrows, fitted_names, names]
    return plot
