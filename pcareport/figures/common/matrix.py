"""A scatter plot for every pair: side by side, or as a matrix with densities by group on the diagonal."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from plotnine import (
    aes,
    after_scale,
    element_text,
    facet_grid,
    facet_wrap,
    geom_blank,
    geom_polygon,
    ggplot,
    labeller,
    theme,
)

from pcareport.figures.common.aggregates import aggregate_layers, binned, group_ellipses, with_people
from pcareport.figures.common.axes import NOTE_HEIGHT, fitting_breaks, in_order, number_axis, titles
from pcareport.figures.common.colours import colour_scales
from pcareport.figures.common.level_panels import LevelPanels
from pcareport.figures.common.names import literal, wrap_all
from pcareport.figures.common.rows import far_out, hovering, row_frame, where, with_columns
from pcareport.figures.common.scatter import FAR, point_look, point_notes, shade_layer, thinning
from pcareport.figures.layers.density import coarse_step, density_curve, lots, shades, thinned
from pcareport.figures.layers.points import geom_hover_point
from pcareport.figures.theme import GREY, POINT, TALLEST, WIDTH, framed_panels, plot_of
from pcareport.presentation.view import View
from pcareport.stats.anonymity import enough
from pcareport.support.arrays import Floats

_FEWEST_FOR_DENSITY, _MOST_CURVES = 5, 16
_MOST_TITLES = 1500
_MOST_DRAWN = 30_000
_MOST_CELLS = 20_000_000
_FACETS = ("y_variable", "x_variable")

Ranges = dict[str, tuple[float, float]]


def matrix_plot(
    view: View,
    values: pd.DataFrame,
    labels: Sequence[str],
    above: Callable[[Ranges], list[Any]] | None = None,
) -> ggplot:
    """`values` has a column for each variable. `above` makes the layers for the upper half of a matrix."""
    levels = {
        one.name: one.levels for one in view.analysis.table.recipe.categories if above and one.name in values
    }
    names, count, rows = list(values.columns), values.shape[1], with_people(view, row_frame(view))
    numbers = [name for name in names if name not in levels]
    pairs = list(combinations(numbers, 2))
    far = values.apply(lambda column: far_out(view, column.to_numpy()))
    usable = rows[".fair"] & ~(rows["outlier"] & view.anonymous)
    if view.anonymous:
        data, layers, ranges, notes = _aggregates(view, rows[usable], values, pairs)
    else:
        data, layers, ranges, notes = _points(view, rows, values, far, pairs)
    panels = LevelPanels(values[usable].mask(far), dict(levels), view.people if view.anonymous else None)
    ranges |= panels.ranges
    if levels:
        boxes, drawn = panels.layers()
        data, layers, notes = (data, [*layers, *drawn], notes) if pairs else (boxes, drawn, [])
    scales, legend_height = colour_scales(view, wide=True)
    around = legend_height + NOTE_HEIGHT * len(notes)
    if not above:
        plot = _side_by_side(view, data, dict(zip(names, labels, strict=True)), around)
        frames = [
            panel(names, x, y, pd.DataFrame({"x_value": ranges[x], "y_value": ranges[y]})) for x, y in pairs
        ]
        plot += [geom_blank(data=pd.concat(frames)), *layers, *scales, titles(notes=notes)]
        return plot
    curves = {
        name: _densities(view, rows[usable & ~far[name]], values[name], ranges[name]) for name in numbers
    }
    corners = [pd.DataFrame({"x_value": ranges[name], "y_value": ranges[name]}) for name in names]
    extent = pd.concat([panel(names, name, name, own) for name, own in zip(names, corners, strict=True)])
    few = view.few_groups
    look: dict[str, Any] = {"alpha": 0.28 * few, "size": (0.8 if few else 0.5) * POINT, "show_legend": False}
    look |= {"color": GREY, "fill": GREY, "alpha": 0.28} if _has_one_curve(view) else {}
    mapping = (
        aes() if _has_one_curve(view) else aes(color=".colour", fill=after_scale("color"), group=".member")
    )

    around += 82 if levels else 42
    side = min({2: 110, 3: 90, 4: 80}.get(count, 72), (TALLEST - around) / count)

    def strips(room: float) -> Any:
        return dict(zip(names, map(literal, wrap_all(labels, 0.88 * room)), strict=True))

    wrapped: Any = labeller(rows=strips(side).get, cols=strips((WIDTH - 90) / count).get)
    plot = plot_of(data, aes("x_value", "y_value"), count * side + around)
    plot += [geom_blank(data=extent), *layers]
    if curves:
        diagonal = pd.concat([panel(names, name, name, curve) for name, curve in curves.items()])
        plot += geom_polygon(mapping, diagonal, **look)
    plot += above(ranges)
    across, up = (
        partial(fitting_breaks, view, room=(WIDTH - 110) / count),
        partial(fitting_breaks, view, room=side, upright=True),
    )
    plot += number_axis(
        view, "x", 5, breaks=partial(panels.breaks, across), labels=partial(panels.labels, view)
    )
    plot += [
        number_axis(view, "y", 4, breaks=partial(panels.breaks, up), labels=partial(panels.labels, view)),
        *scales,
        titles(notes=notes),
    ]
    plot += theme(axis_text_x=element_text(rotation=90)) if levels else []
    plot += [facet_grid(*_FACETS, scales="free", labeller=wrapped), framed_panels()]
    return plot


def _side_by_side(view: View, data: pd.DataFrame, labels: dict[str, str], around: float) -> ggplot:
    """The other half of a matrix would only mirror these."""
    count = math.comb(len(labels), 2)
    columns = min(count, 3 if count <= 6 else 5)
    side = min((WIDTH - 20) / columns - 22, 230)
    plot = plot_of(data, aes("x_value", "y_value"), math.ceil(count / columns) * (0.9 * side + 44) + around)
    strips: Any = labeller(
        x_variable=lambda name: f"→ {literal(labels[name])}",
        y_variable=lambda name: f"↑ {literal(labels[name])}",
    )
    plot += number_axis(view, "x", 5, breaks=partial(fitting_breaks, view, room=side))
    plot += [
        number_axis(view, "y", 5),
        facet_wrap(list(_FACETS), ncol=columns, scales="free", labeller=strips),
    ]
    plot += framed_panels() + theme(panel_spacing=0.02)
    return plot


def panel(names: Sequence[str], x: str, y: str, data: pd.DataFrame) -> pd.DataFrame:
    """`data`, placed in the panel that has `x` across and `y` up."""
    places = (in_order([name], names).repeat(len(data)) for name in (y, x))
    return with_columns(data, dict(zip(_FACETS, places, strict=True)))


def _points(
    view: View, rows: pd.DataFrame, values: pd.DataFrame, far: pd.DataFrame, pairs: list[tuple[str, str]]
) -> tuple[pd.DataFrame, list[Any], Ranges, list[str]]:
    spread = pd.DataFrame(
        {name: _jittered(values[name].to_numpy(), seed) for seed, name in enumerate(values.columns)}
    )
    drawn, keep = rows[".drawn"].sum(), far.any(axis=1)
    if drawn * len(pairs) > _MOST_DRAWN:  # A random part of each large group gives the same picture.
        sizes = rows.groupby(".member")[".drawn"].transform("sum")
        share = np.maximum(_MOST_DRAWN / len(pairs) / drawn, 400 / np.maximum(sizes, 1))
        chosen = (lots(len(rows), "matrix") < share) | (not view.content.display.dense)
        rows[".fair"] &= chosen
        rows[".drawn"] &= chosen | rows["outlier"]
    hover = hovering(view, drawn) if drawn * len(pairs) <= _MOST_TITLES else None
    rows = with_columns(rows, {".keep": keep})
    rows[".fair"] &= ~keep
    listed = rows[".drawn"] | (rows.size * len(pairs) <= _MOST_CELLS)
    parts = []
    for x, y in pairs:
        own = {"x_value": values[x], "y_value": values[y], ".x": spread[x], ".y": spread[y]}
        seen = rows[listed & values[x].notna() & values[y].notna()]
        parts.append(
            panel(list(values.columns), x, y, with_columns(seen, own | {".far_x": far[x], ".far_y": far[y]}))
        )
    data = pd.concat(parts or [with_columns(rows, {".far_x": False, ".far_y": False})], ignore_index=True)
    diameter = np.interp(np.log10(drawn * max(len(pairs), 1)), [2, 3, 4.3], [4.2, 3, 1.6])
    opacity = float(np.interp(drawn, [300, 3000], [0.75, 0.35]))
    ranges = {name: _padded(spread[name][~far[name]]) for name in values.columns}
    notes = point_notes(view, data) + [view.say("jittered")] * any(
        not spread[name].equals(values[name]) for pair in pairs for name in pair
    )
    mapping, look = point_look(view, float(diameter), opacity)
    shown = where(".drawn")
    if view.content.display.dense:
        shown = partial(_by_panel, partial(thinned, **thinning(view, 60)), ".drawn", True)
    shading = partial(_by_panel, shades, ".fair", view.few_groups)
    layers = [shade_layer(view, shading, "identity", x="x", y="y", group="group")] * view.shaded
    points = geom_hover_point(aes(x=".x", y=".y", **mapping), shown, hover=hover, **look)
    return data, [*layers, points], ranges, notes


def _by_panel(
    reduce: Callable[[pd.DataFrame], pd.DataFrame], chosen: str, by_group: bool, data: pd.DataFrame
) -> pd.DataFrame:
    """In place of a stat, ahead of which plotnine would work through every row of every panel."""
    data = data.loc[
        data[chosen], [*_FACETS, *FAR.values(), "row", ".colour", ".member", ".x", ".y", ".fair", ".keep"]
    ]
    data = data.assign(x=data[".x"], y=data[".y"], fair=data[".fair"], keep=data[".keep"])
    panels = data.assign(group=data[".member"] + 1 if by_group else 1).groupby(list(_FACETS), observed=True)
    return pd.concat([reduce(own) for _, own in panels], ignore_index=True)


def _aggregates(
    view: View, rows: pd.DataFrame, values: pd.DataFrame, pairs: list[tuple[str, str]]
) -> tuple[pd.DataFrame, list[Any], Ranges, list[str]]:
    cells, ellipses = [], []
    for x, y in pairs or [(values.columns[0], values.columns[1])]:
        own = with_columns(rows, {"x_value": values[x], "y_value": values[y]})
        cells.append(panel(list(values.columns), x, y, binned(own, "x_value", "y_value")))
        ellipses.append(panel(list(values.columns), x, y, group_ellipses(view, own, "x_value", "y_value")))
    data, usual = pd.concat(ellipses, ignore_index=True), values.loc[rows.index]
    shown = [name for name, own in usual.items() if enough(rows[".person"][own.notna()])]
    usual = usual[shown].reindex(columns=values.columns)
    ranges = {
        str(name): _padded(own.mean() + pd.Series([-2.5, 2.5]) * own.std()) for name, own in usual.items()
    }
    layers, notes = aggregate_layers(view, pd.concat(cells, ignore_index=True), data)
    return data, layers, ranges, notes


def _padded(values: pd.Series) -> tuple[float, float]:
    low, high = np.nan_to_num([values.min(), values.max()])
    room = 0.03 * (high - low) or abs(high) / 10 or 1
    return low - room, high + room


def _has_one_curve(view: View) -> bool:
    """Dozens of groups' curves would be a tangle."""
    return view.gradient or len(view.group_sizes) > _MOST_CURVES


def _densities(
    view: View, rows: pd.DataFrame, values: pd.Series, limits: tuple[float, float]
) -> pd.DataFrame:
    """Each group's curve, with its height scaled into the variable's own range."""
    curves, (low, high) = {}, limits
    rows = rows.filter([".colour", ".member", ".person"]).assign(value=values).dropna(subset="value")
    for _, own in rows.groupby(rows[".member"] * (not _has_one_curve(view))):
        seen = own["value"].to_numpy()
        step = coarse_step(seen)
        if view.anonymous:
            bins = binned(own, "value")
            seen, step = bins["value"].to_numpy().repeat(bins["rows"]), max([0, *bins[".width"]])
        if len(seen) >= _FEWEST_FOR_DENSITY:
            # Values on a coarse scale would otherwise give a comb.
            curves[own.index[0]] = density_curve(seen, low, high, 0.55 * step)
    parts, peaks = [rows.iloc[:0, :2].assign(x_value=0.0, y_value=0.0)], [c.max() for c in curves.values()]
    for first, curve in curves.items():
        # One very narrow group would flatten all the others.
        tallest = max(min(max(peaks), 4 * float(np.median(peaks))), curve.max())
        start, *_, end = np.flatnonzero(curve > 0.002 * curve.max())
        x = np.pad(np.linspace(low, high, len(curve))[start : end + 1], 1, "edge")
        y = low + (high - low) * np.pad(curve[start : end + 1], 1) / tallest
        parts.append(rows.loc[[first] * len(x), [".colour", ".member"]].assign(x_value=x, y_value=y))
    return pd.concat(parts, ignore_index=True)


def _jittered(values: Floats, seed: int) -> Floats:
    """Answers on a short scale would otherwise stack into a grid that shows nothing."""
    return values + coarse_step(values) * np.random.default_rng(seed).uniform(-0.3, 0.3, len(values))
