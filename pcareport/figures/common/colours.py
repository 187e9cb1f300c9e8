"""The colour and shape that each group keeps in every figure, and the legend."""

import math
from typing import Any

import plotnine as p9

from pcareport.figures.common.axes import colour_bar
from pcareport.figures.common.names import literal, plain, shorten, shorten_all, text_width
from pcareport.figures.theme import BLUE, GREY, PALETTE, SHAPES, WIDTH
from pcareport.presentation.view import MOST_GROUPS, View

_KEYS_IN_LINE, _KEYS_DOWN, _MOST_ROWS_ON_TOP = 5, 15, 8
_KEY_WIDTH, _NARROW_COLUMN, _WIDEST_AT_THE_SIDE, _FULL_WIDTH = 19, 230, 175, 430
_LONGEST_NAME = 195
_NARROW = 0.8
"""With less room than this, a legend at the side would squeeze the plot."""


def group_looks(view: View) -> dict[str, tuple[str, str]]:
    """Each level's colour and shape. Rows without a group are grey."""
    return {
        level: (view.palette.get(level, colour), shape)
        for level, (colour, shape) in _usual_looks(view).items()
    }


def _usual_looks(view: View) -> dict[str, tuple[str, str]]:
    if view.groups is None:
        return {view.say("all_rows"): (BLUE, "o")}
    levels = view.groups.cat.categories
    own = len(levels) if view.by_cluster else len(view.group_sizes)
    return {
        level: (PALETTE[at % len(PALETTE)], SHAPES[at % len(SHAPES)]) if at < own else (GREY, "o")
        for at, level in enumerate(levels)
    }


def colour_scales(view: View, wide: bool = False) -> tuple[list[Any], float]:
    """The scales and legend for `.colour`, and the height that this takes. A `wide` plot has it on top."""
    title, looks = shorten(view.content.label(view.colour or ""), 150), group_looks(view)
    parts: list[Any] = [p9.labs(color=literal(title), shape=literal(title))]
    if view.gradient:
        gradient = p9.scale_color_cmap("viridis", **colour_bar(view, 100, na_value=GREY))
        return [*parts, gradient, p9.theme(legend_position="right")], 0
    count, line = len(looks), text_width(title + "".join(map(plain, looks))) + _KEY_WIDTH * len(looks)
    in_line = count <= _KEYS_IN_LINE and line < min(450 * view.room, 450 if wide else _NARROW_COLUMN)
    key_width = min(max(text_width(plain(level)) for level in looks), _LONGEST_NAME) + _KEY_WIDTH
    on_top = in_line or wide or count > _KEYS_DOWN or key_width > _WIDEST_AT_THE_SIDE or view.room < _NARROW
    width = _FULL_WIDTH - WIDTH * (1 - view.room)
    # Whole names come first: they are cut only where the legend would otherwise crowd out the plot.
    columns = max(int(width // key_width), math.ceil(count / _MOST_ROWS_ON_TOP)) if on_top else 1
    rows = 1 if in_line else math.ceil(count / columns)
    room = _LONGEST_NAME if in_line else min(width / math.ceil(count / rows) - _KEY_WIDTH, _LONGEST_NAME)
    short = shorten_all(looks, room)
    keys = [literal(level) for level in looks]
    colours, shapes, labels = (
        dict(zip(keys, values, strict=True))
        for values in (*zip(*looks.values(), strict=True), map(literal, short))
    )
    # The keys are clear, however faint the points are. A few make one line on top, and a column at the side.
    key: Any = p9.guide_legend(override_aes={"size": 2.6, "alpha": 0.9}, nrow=None if in_line else rows)
    parts += [
        p9.scale_color_manual(colours, labels=labels, guide=key),
        p9.scale_shape_manual(shapes, labels=labels),
    ]
    if view.groups is None or count > MOST_GROUPS + 1:
        return [*parts, p9.guides(color="none", shape="none")], 0
    parts.append(p9.theme(legend_position="top" if on_top else "right"))
    parts.append(p9.theme(legend_title_position="left" if in_line else "top"))
    return parts, on_top * (12 * rows + (4 if in_line else 18))
