"""A number for each variable in each panel: as bars, or as a curve where the variables are ordered.

Both take a frame with `variable`, `panel`, the number, and `low` and `high` if there are intervals.
"""

import re
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import plotnine as p9

from pcareport.figures import theme
from pcareport.figures.common.axes import NOTE_HEIGHT, in_order, number_axis, short_labels, titles
from pcareport.figures.common.names import literal
from pcareport.figures.layers.text import geom_fitted_text
from pcareport.figures.theme import POINT, plot_of
from pcareport.presentation.view import View
from pcareport.support.arrays import Floats, Ints
from pcareport.support.names import positions_named

_MOST_PANELS_WITH_VALUES = 4
_MOST_BAND_STEPS = 400
_QUANTITIES = dict.fromkeys(("nm", "µm", "μm", "um"), "wavelength") | {"cm": "wavenumber"}


def by_variable(
    view: View,
    variables: Ints,
    components: Sequence[str],
    panels: Sequence[str],
    intervals: Floats | None = None,
    **values: Floats,
) -> pd.DataFrame:
    """One line for each of `variables` in each panel. The arrays have a row for every variable."""
    names = [view.names[at] for at in variables]
    values |= {} if intervals is None else {"low": intervals[..., 0], "high": intervals[..., 1]}
    return pd.DataFrame(
        {
            "variable": in_order(names * len(panels), names[::-1]),
            "position": np.tile(variables + 1, len(panels)),
            "component": in_order(components).repeat(len(names)),
            "panel": in_order(panels).repeat(len(names)),
        }
        | {name: matrix[variables].ravel("F") for name, matrix in values.items()}
    )


def by_home(correlations: Floats) -> Ints:
    """The variables in order of the component that each follows most, then of strength."""
    strength = np.abs(correlations).round(9)
    return np.lexsort((-strength.max(axis=1), strength.argmax(axis=1)))


def row_pitch(count: int, most: float = 17) -> float:
    return min(most, max(220 / count, 0.7 * most), 415 / count)


def bar_plot(view: View, data: pd.DataFrame, value: str, reach: float = 1, signed: bool = True) -> p9.ggplot:
    """The axis runs up to `reach`, from as far below zero if `signed`.

    A bar whose interval includes zero is pale.
    """
    names, panels, values = list(data["variable"].cat.categories), data["panel"].nunique(), data[value]
    low, high = (data["low"], data["high"]) if "low" in data else (values, values)
    unsure = (low <= 0) & (high >= 0) & ("low" in data)
    # A value stands across the axis from its bar, or past the bar if the interval fills that side.
    before = np.where(values >= 0, low > -0.45 * reach, high > 0.45 * reach) & signed
    place = np.where(before, np.minimum(low, 0) - 0.05 * reach, np.maximum(high, 0) + 0.05 * reach)
    sign = in_order(np.where(values >= 0, "positive", "negative"), ["positive", "negative"])
    data = data.assign(sign=sign, **{".alpha": np.where(unsure, 0.35, 1), ".at": place})
    data[".side"] = np.where(before, "right", "left")
    data[".label"] = [view.numerals.fixed(one, 2 if reach > 0.15 else 3) for one in values]
    notes = [view.say("whiskers", level=view.confidence)] * ("low" in data) + [view.say("pale")] * bool(
        unsure.any()
    )
    pitch, width = row_pitch(len(names)), 130 if panels < 4 else 100 if panels < 7 else 80
    height = len(names) * pitch + 55 + 10 * ("\n" in data["panel"].iloc[0]) + NOTE_HEIGHT * len(notes)

    plot = plot_of(data, p9.aes(value, "variable"), height)
    # geom_col draws only upright bars, and coord_flip would turn a user's own geom_vline sideways.
    plot += p9.geom_tile(
        p9.aes(f"{value} / 2", width=f"abs({value})", fill="sign", alpha=".alpha"), height=0.68
    )
    plot += p9.geom_vline(xintercept=0, color=theme.MUTED, size=0.5 * POINT)
    if "low" in data:
        plot += p9.geom_segment(
            p9.aes("low", xend="high", yend="variable", group=1), color=theme.INK, size=0.7 * POINT
        )
    if panels <= _MOST_PANELS_WITH_VALUES:
        mapping, room = p9.aes(".at", label=".label", ha=".side"), (0.25, 1 / len(names))
        plot += geom_fitted_text(
            mapping, lambda bars: bars[bars[".at"].abs() <= (0.55 if signed else 0.8) * reach], room=room
        )
    plot += [
        p9.expand_limits(x=[-reach * signed, reach]),
        number_axis(view, "x", 5 if panels < 3 * view.room**2 else 3, expand=(0.02, 0)),
    ]
    plot += p9.scale_y_discrete(labels=short_labels(view, names, width * view.room, min(8.5, 0.9 * pitch)))
    plot += p9.scale_fill_manual({"positive": theme.POSITIVE, "negative": theme.NEGATIVE}, guide=None)
    plot += [p9.scale_alpha_identity(guide=None), p9.facet_wrap("panel", nrow=1), theme.named_rows(pitch)]
    plot += titles(
        view.say("loading_axis" if view.axes.oblique and value == "correlation" else f"{value}_axis"),
        notes=notes,
    )
    return plot


def curve_plot(view: View, data: pd.DataFrame, value: str) -> p9.ggplot:
    """Two panels to a row."""
    variables = view.analysis.variables
    places, axis, title = curve_axis(view, variables, most=4)
    data = data.assign(position=data["variable"].map(places).astype(float))
    plot = plot_of(data, p9.aes("position", value), 50 * data["panel"].nunique() + 45)
    if "low" in data:
        band = data.dropna()[:: len(variables) // _MOST_BAND_STEPS + 1]
        plot += p9.geom_ribbon(p9.aes(ymin="low", ymax="high"), band, fill="#c7e0ee", outline_type="full")
    plot += p9.geom_hline(yintercept=0, color=theme.GREY, size=0.6 * POINT)
    plot += [p9.geom_line(color=theme.BLUE, size=POINT), p9.facet_wrap("panel", ncol=2, scales="free_y")]
    plot += [axis, number_axis(view, "y", 5)]
    plot += titles(title, notes=[view.say("band", level=view.confidence)] * ("low" in data))
    plot += theme.framed_panels() + p9.theme(panel_spacing_x=0.03)
    return plot


def curve_axis(view: View, names: Sequence[str], most: int = 8) -> tuple[dict[str, float], Any, str]:
    """Each variable's place along a curve, the scale and its title.

    The place is the wavelength, if it has one.
    """
    if numbers := positions_named(names):
        unit = re.search(r"(?<![a-z])(nm|cm.?1|ppm|[µμu]m|Hz|keV)(?![a-z])", names[0])
        title = view.say("either" if view.analysis.table.sort == "spectra" else "named_number")
        if unit:
            title = view.say(
                "with_unit", name=view.say(_QUANTITIES.get(unit[0][:2], "position")), unit=unit[0]
            )
        return (
            dict(zip(names, numbers, strict=True)),
            number_axis(view, "x", most, labels=partial(_ungrouped, view), expand=(0.01, 0)),
            title,
        )
    named = np.linspace(1, len(names), 4).round().astype(int)
    labels = short_labels(view, [names[at - 1] for at in named], 46, theme.SMALL_SIZE)
    axis = number_axis(view, "x", 4, breaks=named.tolist(), labels=list(labels.values()))
    return {name: at for at, name in enumerate(names, 1)}, axis, view.say("order_axis")


def _ungrouped(view: View, marks: Sequence[float]) -> list[str]:
    return [view.numerals.ungrouped(label) for label in view.numerals.ticks(marks)]


def stacked(headings: Sequence[str]) -> list[str]:
    """On two lines where panels side by side are narrow."""
    is_narrow = len(headings) > _MOST_PANELS_WITH_VALUES
    return [literal(one if "\n" in one else one.replace(" ", "\n", is_narrow)) for one in headings]
