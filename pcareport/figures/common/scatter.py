"""The rows on two axes, as points, shading, outlines and names."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from plotnine import aes, after_scale, ggplot

from pcareport.figures.common.aggregates import (
    aggregate_layers,
    binned,
    group_ellipses,
    group_summaries,
    usual_rows,
)
from pcareport.figures.common.axes import NOTE_HEIGHT, headings, number_axis, origin_lines, titles
from pcareport.figures.common.names import shorten_all
from pcareport.figures.common.rows import (
    colour_scales,
    far_out,
    hover_text,
    row_frame,
    row_names,
    where,
    with_columns,
    worst_rows,
)
from pcareport.figures.layers.density import SHADED_SHARES, stat_shade, stat_thin
from pcareport.figures.layers.points import geom_hover_point
from pcareport.figures.layers.shapes import geom_group_polygon, stat_outline
from pcareport.figures.layers.text import geom_repelled_text
from pcareport.figures.theme import MUTED, POINT, plot_of
from pcareport.presentation import numerals
from pcareport.presentation.view import MOST_FILLED_GROUPS, View
from pcareport.rules import FEWEST_ANONYMOUS_ROWS
from pcareport.support.arrays import Ints

FAR = {"far_x": ".far_x", "far_y": ".far_y"}
_MOST_FAR_NAMED, _MOST_ALWAYS_NAMED, _MOST_NAMES_TRIED = 6, 60, 1000


def scatter_plot(
    view: View,
    height: float,
    *,
    named: Sequence[int] | Ints = (),
    ringed: tuple[str, int] | None = None,
    axis_titles: Sequence[str] = (),
    notes: Sequence[str] = (),
    over: Sequence[Any] = (),
    axes: Sequence[Any] = (),
) -> ggplot:
    """`named` are positions in the view's points, and `ringed` is the note on flagged rows and their count.

    Layers in `over` cover the points. `axes` replace the usual scales and the lines through the origin.
    """
    x, y = ("score_distance", "orthogonal_distance") if view.kind == "outliers" else view.component_names
    if view.anonymous:
        rows, names = usual_rows(view), None
        data = group_summaries(view, rows, lambda own: own[[x, y]].mean().to_frame().T)
        layers = aggregate_layers(binned(rows, x, y), group_ellipses(view, rows, x, y))
        own_notes = [view.say("binned", count=FEWEST_ANONYMOUS_ROWS)] * (layers[0] is not None)
    else:
        data, names, own_notes = _rows(view, x, y, named, ringed)
        diameter = np.interp(np.log10(data[".drawn"].sum()), [1.5, 2.3, 3.5], [5, 4.2, 2.6])
        opacity = (0.8 if len(data) < 800 else 0.6) * (0.7 if view.kind == "biplot" else 1)
        layers = [
            _outlines(view),
            *point_layers(view, float(diameter), opacity, ring=".ring", member=".member"),
        ]
    notes = [*own_notes, *notes]
    scales, legend_height = colour_scales(view)
    across, up = axis_titles or headings(view, "component_axis")
    return plot_of(
        data,
        aes(x, y),
        height + legend_height + NOTE_HEIGHT * len(notes),
        axes or [*origin_lines(), number_axis("x", 9), number_axis("y", 7)],
        [*layers, *over, names, *scales, titles(across, up, notes)],
    )


def point_layers(view: View, diameter: float, opacity: float, spots: int = 200, **mapped: str) -> list[Any]:
    """For a frame with the columns of `row_frame`, `.hover`, `.keep` and those of `FAR`."""
    by_group, shading, thinning = _shaded_by_group(view), None, {}
    mapping = {"color": ".colour", "group": ".member", "hover": ".hover", "row": "row"} | FAR | mapped
    mapping |= {} if view.gradient else {"shape": ".colour"}
    if view.shaded:
        place = {axis: mapped[axis] for axis in "xy" if axis in mapped}
        own = {"color": ".colour", "group": ".member", "member": ".member", "fill": after_scale("color")}
        look: dict[str, Any] = {"alpha": 0.2, "size": 0, "stat": stat_shade} | (
            {} if by_group else {"fill": MUTED}
        )
        shading = geom_group_polygon(aes(**place, **(own if by_group else {})), where(".fair"), **look)
    if view.content.display.dense:
        shaded = view.shaded and ("groups" if by_group else "all")
        thinning = {"stat": stat_thin(shaded=shaded, spots=spots if shaded else spots // 3)}
        mapping |= {"fair": ".fair", "keep": ".keep"}
    rim = 0.35 * POINT * (diameter > 2.3)
    size = diameter * POINT - rim
    return [
        shading,
        geom_hover_point(aes(**mapping), where(".drawn"), size=size, stroke=rim, alpha=opacity, **thinning),
    ]


def point_notes(view: View, data: pd.DataFrame) -> list[str]:
    whose = "shades_of_groups" if view.groups is not None and _shaded_by_group(view) else "shades_of_rows"
    shades = view.say(whose, shares=", ".join(numerals.percent(share, 0) for share in SHADED_SHARES))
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


def _shaded_by_group(view: View) -> bool:
    return len(view.group_sizes) <= MOST_FILLED_GROUPS


def _rows(
    view: View, x: str, y: str, named: Sequence[int] | Ints, ringed: tuple[str, int] | None
) -> tuple[pd.DataFrame, Any, list[str]]:
    """The frame, the layer of names, and the notes."""
    data = row_frame(view)
    values, at = data[[x, y]].to_numpy(), np.arange(len(data))
    far_x, far_y = (far_out(view, axis) & (view.kind != "outliers") for axis in values.T)
    far, rings = far_x | far_y, worst_rows(view)[: None if ringed else 0]
    if view.label is None:
        named = [*(needed := at[far][:_MOST_FAR_NAMED]), *named]
    else:
        counted = isinstance(view.label, int)
        named = outermost(view, (x, y))[: view.label] if counted else np.searchsorted(data["row"], view.label)
        needed = named[: None if len(named) <= _MOST_ALWAYS_NAMED else 0]
    rows = np.array(list(dict.fromkeys(named))[:_MOST_NAMES_TRIED], dtype=int)
    labels = [
        f"{name} ({', '.join(map(numerals.number, values[row]))})" if far[row] else name
        for row, name in zip(rows, shorten_all(row_names(view, rows), 80, 7.5), strict=True)
    ]
    data[".drawn"] |= np.isin(at, rows)
    data[".fair"] &= ~far
    ring = np.isin(at, rings)
    steering = {".far_x": far_x, ".far_y": far_y, ".ring": ring, ".keep": ring | far | np.isin(at, rows)}
    steering |= {".hover": hover_text(view, data[".drawn"]), ".label": pd.Series(labels, rows, dtype=object)}
    data = with_columns(
        data, steering | {".needed": np.isin(at, needed), ".rank": pd.Series(range(len(rows)), rows)}
    )

    mapping = aes(label=".label", needed=".needed", member=".member", clearance="3.6 + 2 * outlier", **FAR)
    # Colour is one more clue to which point a name belongs.
    look: dict[str, Any] = {"color": MUTED} if view.groups is None else {}
    mapping |= {} if look else {"color": ".colour"}
    names = geom_repelled_text(mapping, _labelled, size=7.5, **look) if len(rows) else None
    notes = [ringed[0]] if ringed and len(rings) else []
    if ringed and ringed[1] > len(rings) > 0:
        notes = [view.say("most_extreme", note=ringed[0], shown=len(rings), count=f"{ringed[1]:,}")]
    return data, names, notes + point_notes(view, data)


def _labelled(data: pd.DataFrame) -> pd.DataFrame:
    return data.dropna(subset=".rank").sort_values(".rank")


def _outlines(view: View) -> Any:
    if not view.outlined:
        return None
    groups = len(view.group_sizes)
    few = groups <= MOST_FILLED_GROUPS
    return geom_group_polygon(
        aes(color=".colour", fill=after_scale("color"), group=".member", member=".member"),
        lambda data: data[data[".fair"] & (data[".member"] < groups)],
        stat=stat_outline,
        alpha=0.09 if few and not view.shaded else 0,
        size=(0.8 if few else 0.5) * POINT,
    )
