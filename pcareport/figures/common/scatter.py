"""The rows on two axes, as points, shading, outlines and names."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from plotnine import aes, after_scale, ggplot

from pcareport.figures.common import aggregates
from pcareport.figures.common import rows as table
from pcareport.figures.common.axes import NOTE_HEIGHT, headings, number_axis, origin_lines, titles
from pcareport.figures.common.colours import colour_scales
from pcareport.figures.common.names import shorten_all
from pcareport.figures.layers.density import SHADED_SHARES, stat_shade, stat_thin
from pcareport.figures.layers.points import geom_hover_point
from pcareport.figures.layers.shapes import geom_group_polygon, stat_outline
from pcareport.figures.layers.text import geom_repelled_text
from pcareport.figures.theme import POINT, plot_of
from pcareport.presentation.view import View
from pcareport.support.arrays import Ints

FAR = {"far_x": ".far_x", "far_y": ".far_y"}
_BY_GROUP = {"color": ".colour", "fill": after_scale("color"), "group": ".member", "member": ".member"}
_MOST_FAR_NAMED, _MOST_ALWAYS_NAMED, _MOST_NAMES_TRIED = 6, 60, 1000


def scatter_plot(
    view: View,
    height: float,
    named: Iterable[int] = (),
    ringed: tuple[str, int] | None = None,
    notes: Sequence[str] = (),
    axes: Sequence[Any] = (),
) -> ggplot:
    """`named` are positions in the view's points, and `ringed` is the note on flagged rows and their count.

    `axes` replace the usual scales and the lines through the origin.
    """
    x, y = ("score_distance", "orthogonal_distance") if view.kind == "outliers" else view.component_names
    if view.anonymous:
        rows = aggregates.usual_rows(view)
        data = aggregates.group_summaries(view, rows, lambda own: own[[x, y]].mean().to_frame().T)
        cells, ellipses = aggregates.binned(rows, x, y), aggregates.group_ellipses(view, rows, x, y)
        layers, own_notes = aggregates.aggregate_layers(view, cells, ellipses)
    else:
        data = _marked_rows(view, [x, y], list(named), ringed is not None)
        layers, own_notes = _layers(view, data), point_notes(view, data)
        if ringed and (rings := data[".ring"].sum()):
            some = view.say("most_extreme", note=ringed[0], shown=rings, count=view.numerals.whole(ringed[1]))
            own_notes.insert(0, some if ringed[1] > rings else ringed[0])
    notes, (scales, legend_height) = [*own_notes, *notes], colour_scales(view)
    across, up, *_ = headings(view, "component_axis")
    plot = plot_of(data, aes(x, y), height + legend_height + NOTE_HEIGHT * len(notes))
    plot += list(axes) or [*origin_lines(), number_axis(view, "x", 8), number_axis(view, "y", 7)]
    plot += [*layers, *scales, titles(across, up, notes)]
    return plot


def point_look(view: View, diameter: float, opacity: float) -> tuple[aes, dict[str, Any]]:
    """For a frame with the columns of `row_frame` and of `FAR`."""
    rim = 0.35 * POINT * (diameter > 2.3)
    mapping = aes(color=".colour", group=".member", row="row", **FAR)
    mapping |= {} if view.gradient else {"shape": ".colour"}
    return mapping, {"size": diameter * POINT - rim, "stroke": rim, "alpha": opacity}


def thinning(view: View, spots: int) -> dict[str, Any]:
    shaded = ("groups" if view.few_groups else "all") if view.shaded else None
    return {"shaded": shaded, "spots": spots if shaded else spots // 3}


def shade_layer(view: View, data: Any, stat: Any, **mapped: str) -> geom_group_polygon:
    mapping = aes(**(_BY_GROUP if view.few_groups else {}) | mapped)
    return geom_group_polygon(mapping, data, stat=stat, alpha=0.18, size=0)


def point_notes(view: View, data: pd.DataFrame) -> list[str]:
    whose = "shades_of_groups" if view.grouped and view.few_groups else "shades_of_rows"
    shades = view.say(whose, shares=", ".join(view.numerals.percent(share, 0) for share in SHADED_SHARES))
    return [view.say("pinned")] * bool(data[list(FAR.values())].any(axis=None)) + [shades] * view.shaded


def ends_of_axes(view: View, count: int) -> Ints:
    """The rows at each end of each axis. None for a sample, whose ends are not those of the table."""
    values = view.points[view.component_names].to_numpy()
    order = np.argsort(values[:, np.ptp(values, axis=0) > 0], axis=0, kind="stable")
    return np.hstack([order[:count], order[::-1][:count]]).ravel()[: 0 if view.sampled else None]


def outermost(view: View, columns: Sequence[str]) -> Ints:
    """All rows, the farthest from the origin first, in units of each axis's spread."""
    values = view.points[list(columns)].to_numpy()
    spread = np.maximum(np.median(np.abs(values), axis=0), 1e-9 * np.abs(values).max() or 1)
    return np.argsort(-np.linalg.norm(values / spread, axis=1), kind="stable")


def _marked_rows(view: View, axes: list[str], named: Any, ringed: bool) -> pd.DataFrame:
    """`row_frame`, with which rows are far out, ringed and labelled. `.rank` orders the labels."""
    data, values, at = table.row_frame(view), view.points[axes].to_numpy(), np.arange(len(view.points))
    far_x, far_y = (table.far_out(view, axis) & (view.kind != "outliers") for axis in values.T)
    far, ring = far_x | far_y, np.isin(at, table.worst_rows(view)) & ringed
    if view.label is None:
        furthest = outermost(view, axes) if far.any() else at[:0]
        needed = furthest[far[furthest]][: _MOST_FAR_NAMED if far.sum() <= _MOST_FAR_NAMED else 1]
        named = [*needed, *named]
    else:
        counted = isinstance(view.label, int)
        named = outermost(view, axes)[: view.label] if counted else np.searchsorted(data["row"], view.label)
        needed = named[: None if len(named) <= _MOST_ALWAYS_NAMED else 0]
    rows = np.array(list(dict.fromkeys(named))[:_MOST_NAMES_TRIED], dtype=int)
    labels = [
        f"{name} ({', '.join(map(view.numerals.number, values[row]))})" if far[row] else name
        for row, name in zip(rows, shorten_all(table.row_names(view, rows), 125, 7.5), strict=True)
    ]
    data[".drawn"] |= np.isin(at, rows)
    data[".fair"] &= ~far
    marks: dict[str, Any] = {".far_x": far_x, ".far_y": far_y, ".ring": ring, ".needed": np.isin(at, needed)}
    marks |= {".keep": ring | far | np.isin(at, rows)}
    marks |= {".label": pd.Series(labels, rows, dtype=object), ".rank": pd.Series(range(len(rows)), rows)}
    return table.with_columns(data, marks)


def _layers(view: View, data: pd.DataFrame) -> list[Any]:
    diameter = float(np.interp(np.log10(data[".drawn"].sum()), [1.5, 2.3, 3.5], [5, 4.2, 2.6]))
    opacity = (0.8 if len(data) < 800 else 0.6) * (0.7 if view.kind == "biplot" else 1)
    mapping, settings = point_look(view, diameter, opacity)
    mapping |= {"ring": ".ring", "member": ".member"}
    if view.content.display.dense:
        settings["stat"] = stat_thin(**thinning(view, 200))
        mapping |= {"fair": ".fair", "keep": ".keep"}
    layers: list[Any] = [shade_layer(view, table.where(".fair"), stat_shade)] if view.shaded else []
    hover = table.hovering(view, data[".drawn"])
    layers.append(geom_hover_point(mapping, table.where(".drawn"), hover=hover, **settings))
    if view.outlined:
        groups, few = len(view.group_sizes), view.few_groups
        look: dict[str, Any] = {
            "alpha": 0.09 * (few and not view.shaded),
            "size": (0.8 if few else 0.5) * POINT,
        }
        layers.insert(
            -1,
            geom_group_polygon(
                aes(**_BY_GROUP),
                lambda rows: rows[rows[".fair"] & (rows[".member"] < groups)],
                stat=stat_outline,
                **look,
            ),
        )
    if data[".rank"].notna().any():
        mapping = aes(
            label=".label", needed=".needed", member=".member", clearance="3.6 + 2 * outlier", **FAR
        )
        # Colour is one more clue to which point a name belongs.
        mapping |= {"color": ".colour"} if view.grouped else {}
        layers.append(geom_repelled_text(mapping, _labelled, size=7.5))
    return layers


def _labelled(data: pd.DataFrame) -> pd.DataFrame:
    return data.dropna(subset=".rank").sort_values(".rank")
