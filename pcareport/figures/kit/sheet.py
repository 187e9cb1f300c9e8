"""A figure of several panels, laid out in points inside one plotnine panel.

Facets would make a Matplotlib axes, with all its ticks, for each: a second for a matrix of sixteen.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from plotnine import coord_cartesian, ggplot, labs, scale_x_continuous, scale_y_continuous
from plotnine.geoms.geom import geom

from pcareport.figures.kit.cloud import Limits
from pcareport.figures.kit.key import Key
from pcareport.figures.kit.panel import group_scales
from pcareport.figures.kit.shortcuts import FixedLayout
from pcareport.figures.kit.sketch import Sketch
from pcareport.figures.kit.styles import AXIS, TICK, Pen, Type
from pcareport.figures.kit.typeface import text_width
from pcareport.figures.kit.wording import shorten, tick_labels, ticks
from pcareport.figures.theme import WIDTH, theme_report
from pcareport.support.arrays import Floats

Ticks = tuple[Floats, list[str]]


@dataclass(frozen=True)
class Frame:
    """A panel's place, from the sheet's top left corner, and the values at its edges."""

    left: float
    top: float
    width: float
    height: float
    across: Limits = (0, 1)
    up: Limits = (0, 1)

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    @property
    def centre(self) -> float:
        return self.left + self.width / 2

    @property
    def middle(self) -> float:
        return self.top + self.height / 2

    def x(self, values: ArrayLike) -> Any:
        return (
            self.left + (np.asarray(values) - self.across[0]) / (self.across[1] - self.across[0]) * self.width
        )

    def y(self, values: ArrayLike) -> Any:
        return self.bottom - (np.asarray(values) - self.up[0]) / (self.up[1] - self.up[0]) * self.height


class Sheet(Sketch):
    def fill(self, frame: Frame, pen: Pen) -> None:
        self.boxes(frame.left, frame.top, frame.right, frame.bottom, pen)

    def axis_below(self, frame: Frame, marks: Ticks | None = None, overhang: float = 2) -> None:
        """A label may reach `overhang` past the frame, and is moved in if it would reach further."""
        values, labels = marks or ticks_across(frame)
        at = frame.x(values)
        self.segments(at, frame.bottom, at, frame.bottom + 2.5, AXIS)
        for x, label in zip(at, labels, strict=True):
            inset = text_width(label, TICK.size) / 2 - overhang
            self.text(np.clip(x, frame.left + inset, frame.right - inset), frame.bottom + 8.5, label, TICK)

    def axis_left(self, frame: Frame, marks: Ticks) -> None:
        at = frame.y(marks[0])
        self.segments(frame.left, at, frame.left - 2.5, at, AXIS)
        for y, label in zip(np.clip(at, frame.top + 2.5, frame.bottom - 2.5), marks[1], strict=True):
            self.text(frame.left - 4.5, y, label, replace(TICK, align="right"))

    def plot(self, data: pd.DataFrame, height: float, key: Key, dots: Sequence[geom] = ()) -> ggplot:
        """`data` holds the numbers shown. `height` is without the key."""
        plot = ggplot(data)
        plot.layout = FixedLayout()
        bare: dict[str, Any] = {"breaks": [], "minor_breaks": []}
        plot += [
            *self.shape_layers(),
            *dots,
            *self.text_layers(),
            scale_x_continuous(**bare),
            scale_y_continuous(**bare, trans="reverse"),
            coord_cartesian(xlim=(0, WIDTH), ylim=(height, 0), expand=False),
            labs(x="", y=""),
            *group_scales(self.groups),
            key,
            theme_report(height + key.height, axes=False),
        ]
        return plot


def widest(labels: Sequence[str], style: Type) -> float:
    return max((text_width(label, style.size, style.bold) for label in labels), default=0)


def ticks_across(frame: Frame) -> Ticks:
    """As many as have room, and two if at all possible, since one gives no scale."""
    choices = [ticks(*frame.across, most) for most in (6, 4, 3)]
    choices = [values for values in choices if len(values) > 1] + [choices[0][::2], choices[0][[0, -1]]]
    for values in choices:
        labels = _labels_among(values, choices[0])
        halves = np.array([text_width(label, TICK.size) / 2 for label in labels])
        centres = np.clip(frame.x(values), frame.left + 1 + halves, frame.right - 1 - halves)
        if len(values) > 1 and (np.diff(centres) - halves[1:] - halves[:-1]).min() > 7:
            return values, labels
    return values[:1], [shorten(labels[0], frame.width - 2, TICK.size)]


def ticks_up(limits: Limits, height: float) -> Ticks:
    most = int(np.clip(height // 16, 2, 5))
    values = ticks(*limits, most)
    if len(values) > 1:
        return values, tick_labels(values)
    finer = ticks(*limits, 6)
    return finer[[0, -1]], _labels_among(finer[[0, -1]], finer)


def _labels_among(values: Floats, finer: Floats) -> list[str]:
    """Ticks picked out of finer ones may need the finer ones' digits."""
    round_steps = (ticks(values[0], values[-1], len(values)) if len(values) > 1 else finer).tolist()
    if round_steps == values.tolist() or not np.isin(values, finer).all():
        return tick_labels(values)
    return [label for value, label in zip(finer, tick_labels(finer), strict=True) if value in values]
