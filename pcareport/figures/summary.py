"""The rows on the leading plane, with what rises along each axis."""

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
    plot += labs(x="\n".join([across, *below]), y="\n".join([up, *beside]))
    return plot


def _directions(view: View, component: int, room: float) -> list[str]:
    if component not in view.readings or not (reading := view.readings[component]).clear:
        return []
    sides = {reading.rising: reading.main}
    if reading.kind in ("contrast", "profile") and reading.against.count:
        sides[not reading.rising] = reading.against
    return [
        literal(view.say("rising" if rising else "falling", phrase=_higher(view, sides[rising], room - 10)))
        for rising in sorted(sides, reverse=True)
    ]


def _higher(view: View, side: Side, room: float) -> str:
    """Names as many of a side's variables as fit, and counts the rest."""
    count, label = side.count, view.content.label
    if count == len(view.analysis.terms) > 2:
        return view.say("higher_in_all", count=f"{count:,}")
    names = [label(name) for name in side.names[:_MOST_NAMED]]
    higher = "higher"
    if any(name in view.content.level_terms for name in side.names):
        is_level = [name in view.content.level_terms for name in side.names]
        higher, names = (
            "typical",
            [
                name if level else view.say("high", name=name)
                for name, level in zip(names, is_level, strict=False)
            ],
        )
    if side.stretches:
        names = ["–".join(shorten(label(end), 60, TITLE_SIZE) for end in run) for run in side.stretches]
        count = len(names) + side.more_stretches
    for named in range(len(names), 0, -1):
        key, rest = f"{higher}_and_more" if count > named else higher, f"{count - named:,}"
        each = room - text_width(view.say(key, names="", count=rest), TITLE_SIZE)
        phrase = view.say(key, names=", ".join(shorten_all(names[:named], each, TITLE_SIZE)), count=rest)
        if text_width(phrase, TITLE_SIZE) <= room:
            break
    return phrase
