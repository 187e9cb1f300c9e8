"""The one look of all figures. Lengths are in points."""

from collections import UserList
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import to_hex, to_rgb
from plotnine import aes, element_blank, element_line, element_rect, element_text, ggplot, theme, theme_gray

from pcareport.figures.export.fonts import font_families

WIDTH, TALLEST = 6.5 * 72, 7 * 72
TITLE_SIZE, TEXT_SIZE, SMALL_SIZE = 9.0, 8.5, 8.0
POINT = 1 / np.sqrt(np.pi)
"""One point, in the unit of a geom's `size` and `stroke`."""

INK, MUTED, GREY, RULE, WASH = "#222222", "#5c5c5c", "#9a9a9a", "#d0d0d0", "#f4f4f4"
PALETTE = ("#e69f00", "#56b4e9", "#009e73", "#882255", "#0072b2", "#d55e00", "#cc79a7", "#000000")
"""Okabe and Ito's, with a wine red for their yellow, which is faint on white and on a dark theme alike."""
BLUE, POSITIVE, NEGATIVE = PALETTE[4], "#338ec1", "#dd7e33"
SHAPES = ("o", "^", "s", "D", "v", "P", "X")


def lightness(colour: Any) -> float:
    return float(np.dot(to_rgb(colour), (0.25, 0.65, 0.1)))


@lru_cache(maxsize=1024)
def darkened(colour: Any, lightest: float = 0.44) -> str:
    """As far as text or a thin line on white needs."""
    red, green, blue = np.multiply(to_rgb(colour), lightest / max(lightness(colour), lightest))
    return to_hex((red, green, blue))


def plot_of(data: pd.DataFrame, mapping: aes, height: float) -> ggplot:
    """An empty plot in the report's theme. Add to it with `+=`, since each `+` copies the whole plot."""
    plot = ggplot(data, mapping)
    plot += theme_report(height)
    return plot


def theme_report(height: float) -> theme:
    # plotnine deals the items of a real list out to the ticks, one each, when they are as many.
    family: Any = UserList(font_families())
    line = element_line(color=MUTED, size=0.5, lineend="projecting")
    look = theme_gray(TITLE_SIZE)
    look += theme(
        text=element_text(family=family, color=INK, linespacing=1.15),
        axis_text=element_text(size=SMALL_SIZE, color=MUTED),
        axis_line_x=line,
        axis_line_y=line,
        axis_ticks_major=element_line(color=MUTED, size=0.5),
        panel_background=element_blank(),
        panel_grid_major=element_blank(),
        panel_grid_minor=element_blank(),
        panel_spacing=0.012,
        plot_margin=3 / WIDTH,
        plot_caption=element_text(size=SMALL_SIZE, color=MUTED, ha="left"),
        plot_caption_position="plot",
        strip_background=element_rect(fill="none"),
        strip_text=element_text(size=TEXT_SIZE, weight="bold"),
        legend_position="top",
        legend_justification_top="left",
        legend_box_spacing=4 / WIDTH,
        legend_key=element_blank(),
        legend_key_size=10,
        legend_key_spacing_y=1,
        legend_text=element_text(size=TEXT_SIZE, margin={"t": 2, "b": 2, "l": 2, "r": 2, "unit": "pt"}),
        legend_title=element_text(weight="bold", margin={"b": 3, "r": 6, "unit": "pt"}),
        figure_size=(WIDTH / 72, round(min(height, TALLEST)) / 72),
        dpi=144,
    )
    return look


def framed_panels() -> theme:
    border = element_rect(color=RULE, size=0.6, fill="none")
    return theme(panel_border=border, axis_line_x=element_blank(), axis_line_y=element_blank())


def named_rows(pitch: float, panels: bool = True) -> theme:
    """For a y axis of names that are `pitch` apart. Without `panels`, as in a heat map, nothing is ruled."""
    return theme(
        axis_text_y=element_text(size=min(TEXT_SIZE, 0.9 * pitch), color=INK, margin={"r": 4, "unit": "pt"}),
        axis_line_y=element_blank(),
        axis_ticks_major_y=element_blank(),
        **(
            {"panel_background": element_rect(fill=WASH, color="none"), "panel_spacing_x": 0.025}
            | {"panel_grid_major": element_line(color="white", size=0.8)}
            if panels
            else {"axis_line_x": element_blank(), "axis_ticks_major_x": element_blank()}
        ),
    )
