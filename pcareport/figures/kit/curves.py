"""A grid of panels with a curve along ordered variables in each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pcareport.figures.kit.cloud import Limits, padded
from pcareport.figures.kit.sheet import Frame, Sheet, ticks_up, widest
from pcareport.figures.kit.styles import GRID, HEADING, TICK, ZERO, Pen, Type
from pcareport.figures.kit.wording import shorten_all
from pcareport.figures.theme import BLUE, GREY, MARGIN, TITLE_SIZE, WIDTH
from pcareport.support.arrays import Floats, Ints

BAND = Pen(fill=BLUE, opacity=0.22)
_STEPS = 300
_HEADING = 17.0
_NAMED = 5


@dataclass(frozen=True)
class Curve:
    heading: str
    values: Floats
    limits: Limits | None = None
    band: Floats | None = None


def draw_curves(sheet: Sheet, grid: Sequence[Sequence[Curve]], names: Sequence[str]) -> float:
    """Returns the height used."""
    height = min(88, 440 / len(grid) - _HEADING)
    column = WIDTH / len(grid[0])
    for row, curves in enumerate(grid):
        for index, curve in enumerate(curves):
            limits = curve.limits or padded(np.append(curve.values, 0), 0.08)
            top = _HEADING + row * (height + _HEADING)
            frame = Frame(
                index * column + 33, top, column - 33 - 2 * MARGIN, height, (0, len(names) - 1), limits
            )
            _draw(sheet, frame, curve)
            if row == len(grid) - 1:
                named = np.linspace(0, len(names) - 1, _NAMED)
                if widest([names[round(at)] for at in named], TICK) > frame.width / 7:
                    named = named[::2]
                labels = shorten_all([names[round(at)] for at in named], frame.width / 3.3, TICK.size)
                sheet.axis_below(frame, (named.round(), labels), overhang=4)
    sheet.text(WIDTH / 2 + 14, frame.bottom + 22, "Variable, in the order of the table", Type(TITLE_SIZE))
    return frame.bottom + 29


def _draw(sheet: Sheet, frame: Frame, curve: Curve) -> None:
    sheet.text(frame.left, frame.top - 7, curve.heading, replace(HEADING, align="left"))
    marks = ticks_up(frame.up, frame.height)
    sheet.segments(frame.left, frame.y(marks[0]), frame.right, frame.y(marks[0]), GRID)
    sheet.segments(frame.left, frame.y(0), frame.right, frame.y(0), Pen(GREY, 0.6))
    sheet.fill(frame, ZERO)
    sheet.axis_left(frame, marks)
    starts = np.unique(np.linspace(0, len(curve.values), _STEPS, endpoint=False).astype(int))
    if curve.band is not None:
        low, high = (
            np.minimum.reduceat(curve.band[:, 0], starts),
            np.maximum.reduceat(curve.band[:, 1], starts),
        )
        x = frame.x(np.append(starts, starts[::-1]))
        sheet.areas([np.column_stack([x, frame.y(np.append(low, high[::-1]))])], BAND)
    kept = _peaks(curve.values, starts)
    sheet.line(frame.x(kept), frame.y(curve.values[kept]), Pen(BLUE, 1))


def _peaks(values: Floats, starts: Ints) -> Ints:
    """The lowest and highest of each stretch, which at this size draw the same line as all would."""
    stretches = zip(starts, np.split(values, starts[1:]), strict=True)
    return np.unique([(start + own.argmin(), start + own.argmax()) for start, own in stretches])
