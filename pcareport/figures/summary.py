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
from pcareport.results import Results

_HEIGHT = 226
_MOST_NAMED = 4
_MOST_OUTLINED = 8


def summary(results: Results) -> ggplot:
    if results.drift is not None:
        return changes(results)
    if not results.noise.count or results.options.anonymous:
        return scree(results)
    display = results.display
    scatter = Scatter(clustered(results) if "clusters" in display.figures else Cloud.of(results))
    if len(results.levels) <= _MOST_OUTLINED and not display.dense:
        scatter.outline_groups(display.ellipse_groups, display.hull_groups)
    if scatter.cloud.has_ids:
        scatter.name_rows(extremes(results, scatter, 2))
    return scatter.plot((_title(results, 0), _title(results, 1)), _HEIGHT)


def _title(results: Results, component: int) -> str:
    """The y axis's title is turned, so that there too the right-hand arrow points to high scores."""
    title = component_title(results.axes, component)
    readings = (finding.evidence for finding in results.findings if finding.code == "component_read")
    reading = next((reading for reading in readings if reading["component"] == component + 1), None)
    if reading is None or reading["kind"] == "unclear":
        return title
    sides = [(reading["main"], reading["rising"])]
    if reading["kind"] == "contrast":
        sides.append((reading["against"], not reading["rising"]))
    room = 158 if component else 340 / len(sides)
    phrases = [
        f"{_higher(results, side, room)} →" if rising else f"← {_higher(results, side, room)}"
        for side, rising in sorted(sides, key=lambda side: side[1])
    ]
    return "\n".join([title, *phrases[::-1]] if component else [title, "          ".join(phrases)])


def _higher(results: Results, side: dict[str, Any], room: float) -> str:
    """Names as many of a side's variables as fit, and counts the rest."""
    count = side["count"]
    if count == len(results.variables) > 2:
        return f"higher in all {count:,} variables"
    if side["stretches"]:
        names = [
            "–".join(shorten(results.label(end), 45, TITLE_SIZE) for end in run) for run in side["stretches"]
        ]
        count = len(names) + side["more_stretches"]
    else:
        names = [results.label(name) for name in side["names"][:_MOST_NAMED]]
    for named in range(len(names), 0, -1):
        rest = f" and {count - named:,} more" if count > named else ""
        each = room - text_width(f"higher {rest}", TITLE_SIZE)
        phrase = f"higher {', '.join(shorten_all(names[:named], each, TITLE_SIZE))}{rest}"
        if text_width(phrase, TITLE_SIZE) <= room:
            break
    return phrase
