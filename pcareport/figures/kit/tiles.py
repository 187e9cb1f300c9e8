"""Coloured cells and their colour bar, for the heat maps."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from pcareport.figures.kit.sheet import Frame, Sheet
from pcareport.figures.kit.styles import TICK, Pen, Type
from pcareport.figures.theme import INK, WHITE, diverging
from pcareport.support.arrays import Floats


def draw_tiles(sheet: Sheet, frame: Frame, values: Floats) -> tuple[Floats, Floats]:
    """Values from −1 to 1 fill the frame. Returns the centres of the columns and of the rows."""
    width, height = frame.width / values.shape[1], frame.height / len(values)
    x, y = (
        frame.left + width * (np.arange(values.shape[1]) + 0.5),
        frame.top + height * (np.arange(len(values)) + 0.5),
    )
    gap = 0.5 if height > 12 else 0.2
    steps = np.rint(np.nan_to_num(values) * 40)
    for step in np.unique(steps):
        rows, columns = np.nonzero(steps == step)
        reach_x, reach_y = width / 2 - gap, height / 2 - gap
        pen = Pen(fill=diverging(step / 40))
        sheet.boxes(x[columns] - reach_x, y[rows] - reach_y, x[columns] + reach_x, y[rows] + reach_y, pen)
    return x, y


def on_tile(value: float, size: float, bold: bool = False) -> Type:
    return Type(size, WHITE if value > 0.72 or value < -0.82 else INK, bold=bold)


def draw_colour_bar(
    sheet: Sheet, frame: Frame, marks: Floats, label: Callable[[float], str], title: str
) -> None:
    """It spans `frame.up`."""
    edges = np.linspace(*frame.up, 41)
    for index in range(len(edges) - 1):
        # Each reaches under the next, or a screen would show hairlines between them.
        low, high = edges[index], edges[min(index + 2, len(edges) - 1)]
        pen = Pen(fill=diverging(edges[index : index + 2].mean()))
        sheet.boxes(frame.left, frame.y(low), frame.right, frame.y(high), pen)
    for mark in marks:
        y = np.clip(frame.y(mark), frame.top + 3, frame.bottom - 3)
        sheet.text(frame.right + 3, y, label(mark), replace(TICK, align="left"))
    sheet.text(frame.right + 30, frame.middle, title, Type(TICK.size, angle=90))
