"""The colour and shape that each group keeps in every figure, and the legend."""

import math
from typing import Any

import plotnine as p9

from pcareport.figures.common.axes import colour_bar
from pcareport.figures.common.names import literal, plain, shorten, shorten_all, text_width
from pcareport.figures.theme import BLUE, GREY, OKABE_ITO, SHAPES
from pcareport.presentation.view import MOST_GROUPS, View

# plotnine fills a legend's rows with five keys, and its columns with fifteen.
_KEYS_ACROSS, _KEYS_DOWN = 5, 15
_KEY_WIDTH, _NARROW_COLUMN, _WIDEST_AT_THE_SIDE = 19, 230, 175


def group_looks(view: View) -> dict[str, tuple[str, str]]:
    """Each level's colour and shape. Rows without a group are grey."""
    if view.groups is None:
        return {view.say("all_rows"): (BLUE, "o")}
    levels = view.groups.cat.categories
    own = len(levels) if view.by_cluster else len(view.group_sizes)
    return {
        level: (OKABE_ITO[at % len(OKABE_ITO)], SHAPES[at % len(SHAPES)]) if at < own else (GREY, "o")
        for at, level in enumerate(levels)
    }


def colour_scales(view: View, wide: bool = False) -> tuple[list[Any], float]:
    """The scales and legend for `.colour`, and the height that this takes. A `wide` plot has it on top."""
    title, looks = shorten(view.content.label(view.colour or ""), 110), group_looks(view)
    parts: list[Any] = [p9.labs(color=literal(title), shape=literal(title))]
    if view.gradient:
        gradient = p9.scale_color_cmap("viridis", **colour_bar(100, na_value=GREY))
        return [*parts, gradient, p9.theme(legend_position="right")], 0
    count, line = len(looks), text_width(title + "".join(map(plain, looks))) + _KEY_WIDTH * len(looks)
    in_line = count <= _KEYS_ACROSS and line < (450 if wide else _NARROW_COLUMN)
    many = wide or count > _KEYS_DOWN
    short = shorten_all(looks, 400 / min(count, _KEYS_ACROSS) - 10 if many and not in_line else 125)
    at_the_side = math.ceil(count / _KEYS_DOWN) * (max(map(text_width, short)) + _KEY_WIDTH)
    on_top = in_line or wide or at_the_side > _WIDEST_AT_THE_SIDE
    keys = [literal(level) for level in looks]
    colours, shapes, labels = (
        dict(zip(keys, values, strict=True))
        for values in (*zip(*looks.values(), strict=True), map(literal, short))
    )
    key: Any = p9.guide_legend(override_aes={"size": 2.6, "alpha": 0.9})  # However faint the points are.
    parts += [
        p9.scale_color_manual(colours, labels=labels, guide=key),
        p9.scale_shape_manual(shapes, labels=labels),
    ]
    if view.groups is None or count > MOST_GROUPS + 1:
        return [*parts, p9.guides(color="none", shape="none")], 0
    parts.append(p9.theme(legend_position="top" if on_top else "right"))
    parts.append(p9.theme(legend_title_position="left" if in_line else "top"))
    return parts, on_top * (12 * math.ceil(count / _KEYS_ACROSS) + (4 if in_line else 18))
