"""The rows on the leading plane, with what rises along each axis."""

from functools import partial

from plotnine import ggplot, labs

from pcareport.figures.common.axes import headings
from pcareport.figures.common.names import literal, shorten, shorten_all, text_width
from pcareport.figures.common.scatter import ends_of_axes, scatter_plot
from pcareport.figures.theme import TITLE_SIZE
from pcareport.findings.reading import Side
from pcareport.presentation.view import View

_MOST_NAMED = 4
_ROOM_ACROSS, _ROOM_UP = 205, 160


def summary(view: View) -> ggplot:
    across, up = headings(view, "component_axis")
    # The y axis's title is turned, so that there too the right-hand arrow points to high scores.
    below, beside = map(_directions, (view, view), view.components, (_ROOM_ACROSS, _ROOM_UP))
    named = ends_of_axes(view, 2) if view.points["id"].notna().any() else ()
    plot = scatter_plot(view, 222 + 10 * len(below), named)
    plot += labs(x="\n".join([literal(across), *below]), y="\n".join([literal(up), *beside]))
    return plot


def _directions(view: View, component: int, room: float) -> list[str]:
    reading = view.readings.get(component)
    if reading is None or reading.kind == "diffuse":
        return []
    sides = (("rising", reading.high), ("falling", reading.low))
    return [
        literal(view.say(key, phrase=_higher(view, side, room - 10))) for key, side in sides if side.count
    ]


def _higher(view: View, side: Side, room: float) -> str:
    """Names as many of a side's variables as fit, and counts the rest."""
    levels, mentions, count = view.content.level_terms, side.mentions[:_MOST_NAMED], side.total
    if side.count == len(view.analysis.terms) > 2:
        return view.say("higher_in_all", count=view.numerals.whole(side.count))
    label = partial(view.content.label, transforms=("reverse",))
    names = [
        "–".join(shorten(label(end), 60, TITLE_SIZE) for end in (one.first, one.last))
        if one.last
        else label(one.first)
        for one in mentions
    ]
    higher = "typical" if any(one.first in levels for one in mentions) else "higher"
    if higher == "typical":
        pairs = zip(names, mentions, strict=True)
        names = [name if one.first in levels else view.say("high", name=name) for name, one in pairs]
    for named in range(len(names), 0, -1):
        key, rest = f"{higher}_and_more" if count > named else higher, view.numerals.whole(count - named)
        each = room - text_width(view.say(key, names="", count=rest), TITLE_SIZE)
        phrase = view.say(key, names=", ".join(shorten_all(names[:named], each, TITLE_SIZE)), count=rest)
        if text_width(phrase, TITLE_SIZE) <= room:
            break
    return phrase
