"""Control charts: each new row's T² and Q against the baseline's limits, in order."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import plotnine as p9

from pcareport.figures.common.axes import date_axis, in_order, number_axis, titles
from pcareport.figures.common.names import shorten, shorten_all
from pcareport.figures.common.rows import hovering, row_frame, row_names, where, with_columns, worst_rows
from pcareport.figures.layers.points import geom_hover_point
from pcareport.figures.layers.text import geom_repelled_text
from pcareport.figures.theme import BLUE, GREY, INK, NEGATIVE, POINT, framed_panels, plot_of
from pcareport.presentation.view import View

_MOST_DRAWN, _MOST_NAMED = 1_500, 6
_COMPRESSED_PAST = 20


def control(view: View) -> p9.ggplot:
    assert view.analysis.drift is not None and view.analysis.drift.baseline.limits is not None
    limits, timing, points = view.analysis.drift.baseline.limits, view.analysis.table.timing, view.points
    is_timed = bool(timing and timing.columns and not timing.unit and points["time"].notna().all())
    is_timed = is_timed and points["time"].nunique() > 1
    order = points["time" if is_timed else "row"]
    if is_dated := bool(timing and is_timed and timing.dated):
        order = pd.to_datetime((order * 86_400e3).round(), unit="ms")
    worst, at = worst_rows(view), np.arange(len(points))
    drawn = (at % (len(at) // _MOST_DRAWN + 1) == 0) | np.isin(at, worst)
    labels = pd.Series(
        shorten_all(row_names(view, worst[:_MOST_NAMED]), 80, 7.5), worst[:_MOST_NAMED], dtype=object
    )
    rows = with_columns(row_frame(view), {"order": order, ".drawn": drawn})

    charts = {
        view.say("t2"): ("score_distance", limits.score_limit),
        view.say("q"): ("orthogonal_distance", limits.orthogonal_limit),
    }
    parts = []
    for chart, (column, limit) in charts.items():
        beyond = rows[column] > limit
        own = {
            "chart": chart,
            "value": rows[column] ** 2,
            "limit": limit**2,
            ".label": labels.reindex(rows.index).where(beyond),
        }
        parts.append(with_columns(rows, own | {".state": np.where(beyond, "beyond", "within")}))
    data = pd.concat(parts, ignore_index=True)
    data["chart"] = in_order(data["chart"])
    is_compressed = bool((data["value"] > _COMPRESSED_PAST * data["limit"]).any())

    plot = plot_of(data, p9.aes("order", "value"), 240)
    plot += p9.geom_hline(
        p9.aes(yintercept="limit"),
        data.drop_duplicates("chart"),
        linetype="dashed",
        color=INK,
        size=0.7 * POINT,
    )
    if len(points) > 1:
        plot += p9.geom_line(data=where(".drawn"), color=GREY, size=0.4 * POINT)
    mapping, size = p9.aes(color=".state", row="row"), 2.2 if len(points) < 300 else 1.2
    plot += geom_hover_point(mapping, where(".drawn"), size=size, stroke=0, hover=hovering(view, drawn))
    if len(labels):
        plot += geom_repelled_text(
            p9.aes(label=".label"), lambda own: own.dropna(subset=".label"), size=7.5, needed=False
        )
    plot += p9.scale_color_manual({"beyond": NEGATIVE, "within": BLUE}, guide=None)
    if is_dated:
        plot += date_axis(order)
    else:
        plot += number_axis(view, "x", 8, **({"breaks": order.tolist()} if len(points) < 8 else {}))
    plot += (
        p9.scale_y_log10(labels=partial(_each_alone, view))
        if is_compressed
        else [number_axis(view, "y", 4), p9.expand_limits(y=0)]
    )
    across = (
        shorten(", ".join(map(view.content.label, timing.columns)), 400)
        if timing and is_timed
        else view.say("row_order")
    )
    notes = [view.say("limits"), *[view.say("log_scale")] * is_compressed]
    plot += [p9.facet_wrap("chart", ncol=1, scales="free_y"), titles(across, notes=notes), framed_panels()]
    return plot


def _each_alone(view: View, marks: Sequence[Any]) -> list[str]:
    return [view.numerals.ticks([mark])[0] for mark in marks]
