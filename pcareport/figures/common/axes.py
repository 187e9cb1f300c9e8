"""Scales, titles and notes."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import plotnine as p9
from matplotlib.dates import AutoDateLocator, num2date
from matplotlib.ticker import MaxNLocator

from pcareport.figures.common.names import literal, plain, shorten, shorten_all, text_width, wrap_words
from pcareport.figures.theme import POINT, RULE, TEXT_SIZE, WIDTH
from pcareport.presentation.view import View

NOTE_HEIGHT = 10
_BESIDE_PANELS, _LONGEST_TITLE = 130, 240
_DIVERGING = ("#8c3500", "#de894a", "#fafafa", "#4b9bc8", "#00456f")


def round_breaks(limits: Sequence[float], most: int) -> list[float]:
    return list(map(float, MaxNLocator(most, steps=[1, 2, 5, 10]).tick_values(*limits)))


def number_axis(view: View, axis: str, most: int, **settings: Any) -> Any:
    """A continuous scale with at most so many steps, whose numbers are written as in the text."""
    scale: Any = p9.scale_x_continuous if axis == "x" else p9.scale_y_continuous
    usual = {"breaks": partial(round_breaks, most=most), "labels": view.numerals.ticks, "minor_breaks": []}
    return scale(oob=_unchanged, **usual | settings)


def _unchanged(values: Any, limits: Any) -> Any:
    """An axis without limits has nothing to censor, and the search would be a tenth of a matrix's time."""
    return np.array(values, dtype=float)


def fitting_breaks(view: View, limits: Sequence[float], room: float, upright: bool = False) -> list[float]:
    """Round numbers whose labels keep apart and inside a panel that is `room` long, or else just one."""
    low, high = limits
    point = (high - low) / room
    for most in (7, 5, 4, 3, 2):
        marks = [mark for mark in round_breaks(limits, most) if low <= mark <= high] or [(low + high) / 2]
        half = point * (TEXT_SIZE if upright else max(map(text_width, view.numerals.ticks(marks)))) / 2
        inner = [mark for mark in marks if low + half - 2 * point <= mark <= high - half + 2 * point]
        if inner and np.diff(marks).min(initial=np.inf) > 2 * half + 7 * point:
            return inner
    return [min(marks, key=lambda mark: abs(2 * mark - low - high))]


def short_labels(view: View, columns: Sequence[str], width: float, size: float = TEXT_SIZE) -> dict[str, str]:
    """By column, for a discrete scale."""
    short = shorten_all(map(view.content.label, columns), width, size)
    return dict(zip(columns, map(literal, short), strict=True))


def in_order(values: Any, order: Any = None) -> pd.Categorical:
    """Panels and discrete axes follow the order of its levels: by default, that of first appearance."""
    return pd.Categorical(values, list(dict.fromkeys(values if order is None else order)))


def headings(view: View, key: str = "component") -> list[str]:
    """Each of the view's components with its share of the variance. An axis also has the plan's name."""
    if view.sheet:
        return _printed_headings(view, key)
    given = view.content.component_names if key == "component_axis" and not view.on_baseline else {}
    names = [
        view.say("named_component", name=name, given=shorten(given[at], 110)) if at in given else name
        for at, name in zip(view.components, view.component_names, strict=True)
    ]
    named = zip(names, view.shares, strict=True)
    return [view.say(key, name=name, share=view.numerals.percent(share)) for name, share in named]


def _printed_headings(view: View, key: str) -> list[str]:
    """No text stands beside a figure on its own sheet, so its panels too have the plan's names, uncut."""
    given = {} if view.on_baseline else view.content.component_names
    in_panels = key == "component" and view.kind not in ("circle", "levels")
    are_curves = view.kind == "loadings" and view.analysis.structure.ordered
    across = 1 if view.kind == "timeline" else 2 if are_curves else len(view.components)
    width = (WIDTH * view.room - _BESIDE_PANELS) / across if in_panels else _LONGEST_TITLE * view.room
    written = []
    for at, name, share in zip(view.components, view.component_names, view.shares, strict=True):
        say = partial(view.say, share=view.numerals.percent(share))
        if at not in given:
            heading = say(key, name=name)
        else:
            named = view.say("named_component", name=name, given=plain(given[at]))
            heading = say(key, name=named)
            if text_width(heading) > width:
                heading = say("component", name=named)
        written.append(wrap_words(heading, width) if at in given or in_panels else heading)
    return written


def titles(x: str = "", y: str = "", notes: Sequence[str] = (), **legends: Any) -> p9.labs:
    """Notes stand under the plot, one to a line so that they fit a narrow column."""
    return p9.labs(x=literal(x), y=literal(y), caption="\n".join(map(literal, notes)), **legends)


def origin_lines() -> list[Any]:
    style: dict[str, Any] = {"color": RULE, "size": 0.6 * POINT}
    return [p9.geom_hline(yintercept=0, **style), p9.geom_vline(xintercept=0, **style)]


def colour_bar(view: View, length: float, **settings: Any) -> dict[str, Any]:
    """The settings of a continuous colour scale. The report's SVG can draw only a bar of rectangles."""
    size = p9.theme(legend_key_height=length, legend_key_width=8, legend_ticks=p9.element_blank())
    guide = p9.guide_colorbar(display="rectangles", nbin=48, theme=size)
    return {"breaks": partial(round_breaks, most=4), "labels": view.numerals.ticks, "guide": guide} | settings


def signed_fill(view: View, lowest: int = -1, **settings: Any) -> p9.scale_fill_gradientn:
    """Orange at −1, through white, to blue at 1. With a `lowest` of 0, only the blue half."""
    bar = colour_bar(view, 50 - 50 * lowest, limits=(lowest, 1), **settings)
    return p9.scale_fill_gradientn(_DIVERGING[2 + 2 * lowest :], **bar)


def date_axis(times: pd.Series) -> p9.scale_x_datetime:
    first, last = (time.to_pydatetime() for time in (times.min(), times.max()))
    marks = num2date(AutoDateLocator(minticks=3, maxticks=7).tick_values(first, last))
    forms = ("%Y", "%Y-%m", "%Y-%m-%d", "%m-%d %H:%M", "%H:%M:%S")
    form = next(
        (one for one in forms if len({mark.strftime(one) for mark in marks}) == len(marks)), forms[-1]
    )
    return p9.scale_x_datetime(breaks=marks, date_labels=form, minor_breaks=[])
