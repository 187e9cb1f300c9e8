"""A matrix of scatter plots, with each variable's density by group on the diagonal."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from plotnine import ggplot

from pcareport.figures.kit.artists import Mark
from pcareport.figures.kit.cloud import PINNED_NOTE, Cloud, dot_layer, pinned
from pcareport.figures.kit.key import Entry, Key
from pcareport.figures.kit.outlines import density_curve
from pcareport.figures.kit.sheet import Frame, Sheet, ticks_up, widest
from pcareport.figures.kit.styles import HEADING, OF_GROUP, TICK, ZERO, Pen
from pcareport.figures.kit.wording import wrap_all
from pcareport.figures.theme import MARGIN, TALLEST, WIDTH
from pcareport.support.arrays import Floats

_GAP = 5.0
_FEWEST_FOR_DENSITY = 5
_MOST_TITLES = 1500
_COARSE_VALUES = 12
_JITTER_NOTE = Entry("Points are spread a little where a variable has few distinct values")


class Matrix:
    def __init__(
        self, cloud: Cloud, columns: Sequence[str], names: Sequence[str], names_on_top: bool
    ) -> None:
        self.cloud, self.columns, self.sheet = cloud, list(columns), Sheet(cloud.groups)
        count = len(columns)
        self._observed = [cloud[column] for column in columns]
        spread = [_jittered(values, seed) for seed, values in enumerate(self._observed)]
        self._limits = [cloud.limits(values, 0.07) for values in spread]
        self._at, self._beyond = zip(*map(pinned, spread, self._limits), strict=True)
        jittered = any(new is not old for new, old in zip(spread, self._observed, strict=True))
        notes = [PINNED_NOTE] * bool(np.any(self._beyond)) + cloud.shading_notes + [_JITTER_NOTE] * jittered
        self.key = Key(cloud.groups, notes)

        room = TALLEST - self.key.height - 42
        # Names on top go with text in the cells, which needs the height.
        wanted = {2: 110, 3: 90, 4: 76}.get(count, 68) * (1 if names_on_top else 0.8)
        height = min(wanted, room / count - _GAP)
        style = replace(HEADING, size=8.5 if count < 5 else 8)
        beside = wrap_all(names, height - 1, style.size, bold=True)
        marks = [ticks_up(limits, height) for limits in self._limits]
        name_width = 10 * (1 + any("\n" in name for name in beside))
        left = MARGIN + name_width + max(widest(labels, TICK) for _, labels in marks[1:]) + 8
        width = (WIDTH - MARGIN - left + _GAP) / count - _GAP
        along = wrap_all(names, width - 1, style.size, bold=True)
        name_height = 10 * (1 + any("\n" in name for name in along)) + 5
        top = name_height + 1 if names_on_top else 2
        self._first = Frame(left, top, width, height)
        bottom = self.cell(count - 1, 0).bottom + 15
        self.height = bottom + (0 if names_on_top else name_height)

        for index in range(count):
            first, last = self.cell(index, 0), self.cell(count - 1, index)
            self.sheet.text(
                last.centre, (0 if names_on_top else bottom) + name_height / 2, along[index], style
            )
            self.sheet.axis_below(last, overhang=-1)
            if index or names_on_top:
                self.sheet.text(
                    MARGIN + name_width / 2, first.middle, beside[index], replace(style, angle=90)
                )
            if index:
                self.sheet.axis_left(first, marks[index])

    def cell(self, row: int, column: int) -> Frame:
        first = self._first
        left, top = first.left + column * (first.width + _GAP), first.top + row * (first.height + _GAP)
        return Frame(left, top, first.width, first.height, self._limits[column], self._limits[row])

    def plot(self) -> ggplot:
        cloud, count = self.cloud, len(self.columns)
        for index in range(count):
            self._densities(index)
        drawn = [self._scatter(row, column) for row in range(count) for column in range(row)]
        rows, at, marks = (np.concatenate(part) for part in zip(*drawn, strict=True))
        dots = cloud.dots(rows, at, marks, titled=len(rows) <= _MOST_TITLES)
        diameter = float(np.interp(np.log10(len(cloud)), [1.3, 2.2, 3.3], [4.2, 3, 1.6]))
        layer = dot_layer(
            dots,
            diameter * (0.85 if count > 4 else 1),
            float(np.interp(len(cloud), [300, 3000], [0.75, 0.3])),
        )
        data = pd.DataFrame(
            {"row": cloud["row"], "group": cloud.groups.column(cloud.members)}
            | dict(zip(self.columns, self._observed, strict=True))
        )
        return self.sheet.plot(data, self.height, self.key, [layer])

    def _scatter(self, row: int, column: int) -> tuple[np.ndarray, ...]:
        frame, cloud = self.cell(row, column), self.cloud
        self.sheet.fill(frame, ZERO)
        at = np.column_stack([frame.x(self._at[column]), frame.y(self._at[row])])
        step = np.full(2, 1.2)
        rows = cloud.shade(
            self.sheet,
            at,
            step,
            np.array([[frame.left, frame.right], [frame.top, frame.bottom]]),
        )
        return rows, at[rows], (self._beyond[row] | self._beyond[column])[rows] * int(Mark.PINNED)

    def _densities(self, index: int) -> None:
        frame, cloud, values = self.cell(index, index), self.cloud, self._observed[index]
        usable = cloud.fair & ~np.isnan(values) & ~self._beyond[index]
        curves = {}
        for member in range(len(cloud.groups)):
            own = values[usable & (cloud.members == member)]
            if len(own) >= _FEWEST_FOR_DENSITY:
                curves[member] = density_curve(own, *frame.across)
            else:
                self.sheet.segments(
                    frame.x(own), frame.bottom, frame.x(own), frame.bottom - 9, Pen(OF_GROUP, 1), member
                )
        peaks = np.array([curve.max() for curve in curves.values()])
        for member, curve in curves.items():
            # One very narrow group would flatten all the others.
            tallest = max(min(peaks.max(), 4 * float(np.median(peaks))), curve.max())
            shown = np.flatnonzero(curve > 0.002 * curve.max())
            steps = np.arange(shown[0], shown[-1] + 1)
            x, y = (
                frame.left + frame.width * steps / (len(curve) - 1),
                frame.bottom - 0.9 * frame.height * curve[steps] / tallest,
            )
            if len(curves) <= 8:
                outline = np.column_stack([[x[0], *x, x[-1]], [frame.bottom, *y, frame.bottom]])
                self.sheet.areas([outline], Pen(fill=OF_GROUP, opacity=0.28), member)
            self.sheet.line(x, y, Pen(OF_GROUP, 0.8 if len(curves) <= 8 else 0.5), member)
        self.sheet.fill(frame, ZERO)


def _jittered(values: Floats, seed: int) -> Floats:
    """Answers on a short scale would otherwise stack into a grid that shows nothing."""
    if len(np.unique(values[:200])) > _COARSE_VALUES + 1:
        return values
    distinct = np.unique(values[~np.isnan(values)])
    if not 1 < len(distinct) <= min(_COARSE_VALUES, len(values) / 5):
        return values
    reach = 0.3 * float(np.diff(distinct).min())
    return values + np.random.default_rng(seed).uniform(-reach, reach, len(values))
