"""The one look of all figures. Lengths are in points."""

# mypy: allow-untyped-calls

from collections import UserList
from typing import Any

from plotnine import element_blank, element_line, element_rect, element_text, theme

from pcareport.figures.kit.typeface import families

WIDTH = 6.5 * 72
TALLEST = 7 * 72
MARGIN = 3

TITLE_SIZE = 9.0
TEXT_SIZE = 8.5
SMALL_SIZE = 8.0

INK = "#222222"
MUTED = "#5c5c5c"
GREY = "#9a9a9a"
RULE = "#d0d0d0"
WASH = "#f4f4f4"
WHITE = "#ffffff"

OKABE_ITO = ("#e69f00", "#56b4e9", "#009e73", "#f0e442", "#0072b2", "#d55e00", "#cc79a7", "#000000")
ORANGE, BLUE, VERMILLION = OKABE_ITO[0], OKABE_ITO[4], OKABE_ITO[5]
SHAPES = ("o", "^", "s", "D", "v", "P", "X")
"""Seven shapes against eight colours give 56 groups a look of their own."""


def blend(colour: str, other: str, share: float) -> str:
    """`colour` moved that share of the way to `other`."""
    pairs = zip(bytes.fromhex(colour[1:7]), bytes.fromhex(other[1:7]), strict=True)
    return "#" + bytes(round(own + (its - own) * share) for own, its in pairs).hex()


def legible(colour: str) -> str:
    """Darkened as far as text or a thin line on white needs."""
    red, green, blue = bytes.fromhex(colour[1:7])
    return blend(colour, "#000000", max(0, 1 - 112 / max(0.25 * red + 0.65 * green + 0.1 * blue, 1)))


def signed(value: float) -> str:
    return BLUE if value >= 0 else VERMILLION


def diverging(value: float) -> str:
    """Vermillion at −1, through white, to blue at 1."""
    strength = round(min(abs(value), 1) * 40) / 40
    if strength <= 0.8:
        return blend("#fafafa", signed(value), strength / 0.8 * 0.9)
    return blend(
        blend("#fafafa", signed(value), 0.9), "#00456f" if value > 0 else "#8c3500", strength * 4 - 3.2
    )


def theme_report(height: float, axes: bool = True) -> theme:
    """Without `axes`, the panel is the whole page. Only what differs from Matplotlib's defaults is set,
    because every element costs time in every figure."""
    # plotnine deals the items of a real list out to the ticks, one each, when they are as many.
    family: Any = UserList(families())
    line = element_line(color=MUTED, size=0.5, lineend="projecting")
    look = theme(
        complete=True,
        aspect_ratio="auto",
        text=element_text(family=family, size=TITLE_SIZE, color=INK, ma="center", margin={}),
        axis_text_x=element_text(size=SMALL_SIZE, color=MUTED, va="top", margin={"t": 2.5}),
        axis_text_y=element_text(size=SMALL_SIZE, color=MUTED, ha="right", margin={"r": 2.5}),
        axis_title_x=element_text(va="bottom", ha="center", linespacing=1.25, margin={"t": 1.5}),
        axis_title_y=element_text(angle=90, va="center", ha="left", linespacing=1.25, margin={"r": 5}),
        axis_line=line if axes else element_blank(),
        axis_ticks_major=element_line(color=MUTED, size=0.5),
        axis_ticks_length_major=3 if axes else 0,
        panel_border=element_blank(),
        panel_grid=element_blank(),
        panel_spacing=0.02,
        plot_background=element_rect(fill=WHITE, color="none"),
        plot_margin=MARGIN / WIDTH if axes else 0,
        plot_title=element_text(size=11, weight="bold", va="top", ha="left", margin={"t": 3, "b": 6}),
        plot_subtitle=element_text(va="top", ha="left", margin={"b": 6}),
        plot_caption=element_text(size=SMALL_SIZE, color=MUTED, ha="right", va="bottom", margin={"t": 6}),
        plot_tag=element_text(size=11, weight="bold", va="center", ha="center"),
        plot_tag_location="margin",
        plot_tag_position="topleft",
        plot_title_position="panel",
        plot_caption_position="panel",
        strip_align=0,
        strip_background=element_rect(fill=WASH, color="none"),
        strip_text=element_text(margin={"t": 4, "b": 4, "l": 4, "r": 4}),
        legend_position="top",
        legend_justification_top="left",
        legend_box_margin=0,
        legend_box_spacing=4 / WIDTH,
        legend_margin=0,
        legend_spacing=10,
        legend_key_size=12,
        legend_key_spacing_x=6,
        legend_key_spacing_y=2,
        legend_ticks_length=0.2,
        legend_frame=element_blank(),
        legend_background=element_blank(),
        legend_key=element_blank(),
        legend_text=element_text(size=TEXT_SIZE, margin={"t": 2, "b": 2, "l": 2, "r": 2}),
        legend_title=element_text(weight="bold", margin={"b": 3, "r": 6}),
        figure_size=(WIDTH / 72, round(height) / 72),
        dpi=144,
    )
    look._rcParams.update({"text.parse_math": "True", "text.usetex": "False"})
    return look
