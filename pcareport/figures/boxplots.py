"""The leading components by group."""

from dataclasses import replace

import numpy as np
import pandas as pd
from plotnine import ggplot

from pcareport import rules
from pcareport.figures.kit.artists import Mark
from pcareport.figures.kit.cloud import PINNED_NOTE, Cloud, dot_layer, pinned
from pcareport.figures.kit.key import Entry, Key
from pcareport.figures.kit.rows import Rows
from pcareport.figures.kit.sheet import Frame, Sheet, ticks_across
from pcareport.figures.kit.styles import OF_GROUP, Pen
from pcareport.figures.kit.wording import component_heading
from pcareport.figures.theme import INK, WHITE
from pcareport.presentation.content import Content
from pcareport.stats.model.fitted import component_names
from pcareport.support.arrays import Floats, Mask

_MOST_GROUPS = 56
_MOST_TITLES = 600


def boxplots(content: Content) -> ggplot:
    cloud, points, count = Cloud.of(content), content.analysis.rows.scored.points, content.display.panels
    points = points if content.analysis.rows.scored.complete else cloud.points[cloud.fair]
    cloud = replace(cloud, points=points, members=cloud.groups.members(points["group"].to_numpy()))
    sizes = np.bincount(cloud.members, minlength=len(cloud.groups))
    members = np.sort(np.argsort(-sizes, kind="stable")[:_MOST_GROUPS])
    owners = [np.flatnonzero(cloud.members == member) for member in members]
    components = component_names(count)
    limits = [cloud.limits(cloud[component]) for component in components]

    sheet = Sheet(cloud.groups)
    headings = [
        component_heading(at, content.analysis.axes.proportion[at], " " if count < 6 else "\n")
        for at in range(count)
    ]
    rows = Rows(sheet, [cloud.groups.names[member] for member in members], headings, limits, pitch=25)
    drawn = []
    for component, frame in zip(components, rows.frames, strict=True):
        rows.axis(frame, ticks_across(frame), origin=np.nan)
        values, beyond = pinned(cloud[component], frame.across)
        at, alone = np.column_stack([frame.x(values), np.zeros(len(cloud))]), []
        for member, own, y in zip(members.tolist(), owners, rows.centres, strict=True):
            at[own, 1] = y
            alone.append(own[_box(sheet, frame, cloud[component][own], y, 0.3 * rows.pitch, member)])
        shown = cloud.distinct(np.concatenate(alone), at, np.full(2, 0.5))
        drawn.append((shown, at[shown], beyond[shown] * int(Mark.PINNED)))
    rows.title("Score")

    shown, at, marks = (np.concatenate(part) for part in zip(*drawn, strict=True))
    dots = cloud.dots(shown, at, marks, titled=len(shown) <= _MOST_TITLES)
    notes = [PINNED_NOTE] * bool(marks.any())
    if len(members) < len(sizes):
        notes.append(Entry(f"The {len(members)} largest of {len(sizes)} groups"))
    data = pd.DataFrame(
        {"group": cloud.groups.column(cloud.members)} | {name: cloud[name] for name in components}
    )
    layers = [dot_layer(dots, 3.4 if len(cloud) < 3000 else 2.2, 0.75)] * bool(len(dots))
    return sheet.plot(data, rows.height, Key(notes=notes), layers)


def _box(sheet: Sheet, frame: Frame, values: Floats, y: float, half: float, member: int) -> Mask:
    """Tukey's box. Returns the rows to draw as points."""
    if len(values) < rules.FEWEST_ROWS_FOR_ELLIPSE:
        return np.ones(len(values), dtype=bool)
    lower, median, upper = np.quantile(values, [0.25, 0.5, 0.75])
    far: Mask = (values < lower - 1.5 * (upper - lower)) | (values > upper + 1.5 * (upper - lower))
    five = [values[~far].min(), lower, median, upper, values[~far].max()]
    first, left, middle, right, last = frame.x(np.clip(five, *frame.across))
    sheet.segments([first, right], y, [left, last], y, Pen(OF_GROUP, 0.9), member)
    sheet.boxes(left, y - half, right, y + half, Pen(fill=WHITE))
    sheet.boxes(left, y - half, right, y + half, Pen(OF_GROUP, 0.8, OF_GROUP, 0.45), member)
    sheet.segments(middle, y - half, middle, y + half, Pen(INK, 1.1))
    return far
