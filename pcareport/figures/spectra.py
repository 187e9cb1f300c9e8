"""The rows as curves, as they were measured and as they were analysed."""

import numpy as np
import pandas as pd
import plotnine as p9

from pcareport.figures.common.aggregates import with_people
from pcareport.figures.common.axes import in_order, number_axis, titles
from pcareport.figures.common.bars import curve_axis
from pcareport.figures.common.colours import colour_scales
from pcareport.figures.common.rows import row_frame, with_columns
from pcareport.figures.theme import POINT, framed_panels, plot_of
from pcareport.presentation.view import View
from pcareport.rules import FEWEST_ANONYMOUS_ROWS

_MOST_VERTICES = 30_000


def spectra(view: View) -> p9.ggplot:
    curves, recipe = view.analysis.rows.curves, view.analysis.table.recipe
    every = with_people(view, row_frame(view))
    assert curves is not None
    rows = every.set_index(every["row"].to_numpy()).loc[curves.rows].reset_index(drop=True)
    stages = [("treated", curves.treated, recipe.variables)]
    stages = (
        stages if curves.raw is None else [("raw", curves.raw, recipe.inputs or recipe.variables), *stages]
    )
    places, axis, title = curve_axis(view, stages[0][2])
    parts = []
    for stage, values, names in stages:
        step, own, lines = values.size // _MOST_VERTICES + 1, rows, pd.DataFrame(values)
        if view.anonymous:  # Each curve is one row.
            large = rows.groupby(".member")[".person"].transform("nunique") >= FEWEST_ANONYMOUS_ROWS
            lines = lines[large].groupby(rows[".member"]).mean()
            own = rows[large].groupby(".member")[[".colour"]].first().assign(row=lines.index)
        drawn = lines.to_numpy()[:, ::step]
        columns = {
            "position": np.tile([places[name] for name in names[::step]], len(own)),
            "value": drawn.ravel(),
        }
        long = own.iloc[np.arange(len(own)).repeat(drawn.shape[1])].reset_index(drop=True)
        parts.append(with_columns(long, columns | {"stage": view.say(stage)}))
    data = pd.concat(parts, ignore_index=True).dropna(subset="value")
    data["stage"] = in_order(data["stage"], [view.say(stage) for stage, _, _ in stages])

    scales, legend_height = colour_scales(view)
    plot = plot_of(
        data,
        p9.aes("position", "value", group="row", color=".colour"),
        55 + 105 * len(stages) + legend_height,
    )
    plot += p9.geom_line(size=(1 if view.anonymous else 0.45) * POINT, alpha=1 if view.anonymous else 0.7)
    plot += [*scales, axis, number_axis(view, "y", 5), titles(title), framed_panels()]
    if len(stages) > 1:
        plot += p9.facet_wrap("stage", ncol=1, scales="free_y")
    return plot
