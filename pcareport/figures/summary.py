"""The answer at a glance."""

from typing import Any

from plotnine import ggplot

from pcareport.figures.changes import changes
from pcareport.figures.clusters import clustered
from pcareport.figures.kit.cloud import Cloud
from pcareport.figures.kit.scatter import Scatter, component_title
from pcareport.figures.kit.typeface import text_width
from pcareport.figures.kit.wording import shorten, shorten_all
from pcareport.figures.scores import extremes
from pcareport.figures.scree import scree
from pcareport.figures.theme import TITLE_SIZE
from pcareport.presentation.content import Content

_HEIGHT = 226
_MOST_NAMED = 4
_MOST_OUTLINED = 8


def summary(content: Content) -> ggplot:
    if content.analysis.rows.drift is not None:
        return changes(content)
    if not content.analysis.structure.noise.count or content.analysis.options.anonymous:
        return scree(content)
    display = content.display
    scatter = Scatter(clustered(content) if "clusters" in display.figures else Cloud.of(content))
    if len(content.analysis.levels) <= _MOST_OUTLINED and not display.dense:
        scatter.outline_groups(display.ellipse_groups, display.hull_groups)
    if scatter.cloud.has_ids:
        scatter.name_rows(extremes(content, scatter, 2))
    return scatter.plot((_title(content, 0), _title(content, 1)), _HEIGHT)


def _title(content: Content, component: int) -> str:
    """The y axis's title is turned, so that there too the right-hand arrow points to high scores."""
    title = component_title(content.analysis.axes, component)
    readings = (finding.evidence for finding in content.findings if finding.code == "component_read")
    reading = next((reading for reading in readings if reading["component"] == component + 1), None)
    if reading is None or reading["kind"] == "unclear":
        return title
    sides = [(reading["main"], reading["rising"])]
    if reading["kind"] == "contrast":
        sides.append((reading["against"], not reading["rising"]))
    room = 158 if component else 340 / len(sides)
    phrases = [
        f"{_higher(content, side, room)} →" if rising else f"← {_higher(content, side, room)}"
        for side, rising in sorted(sides, key=lambda side: side[1])
    ]
    return "\n".join([title, *phrases[::-1]] if component else [title, "          ".join(phrases)])


def _higher(content: Content, side: dict[str, Any], room: float) -> str:
    """Names as many of a side's variables as fit, and counts the rest."""
    count = side["count"]
    if count == len(content.analysis.variables) > 2:
        return f"higher in all {count:,} variables"
    if side["stretches"]:
        names = [
            "–".join(shorten(content.label(end), 45, TITLE_SIZE) for end in run) for run in side["stretches"]
        ]
        count = len(names) + side["more_stretches"]
    else:
        names = [content.label(name) for name in side["names"][:_MOST_NAMED]]
    for named in range(len(names), 0, -1):
        rest = f" and {count - named:,} more" if count > named else ""
        each = room - text_width(f"higher {rest}", TITLE_SIZE)
        phrase = f"higher {', '.join(shorten_all(names[:named], each, TITLE_SIZE))}{rest}"
        if text_width(phrase, TITLE_SIZE) <= room:
            break
    return phrase
