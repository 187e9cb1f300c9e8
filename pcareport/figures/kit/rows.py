"""Panels side by side that share one list of named rows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pcareport.figures.kit.cloud import Limits
from pcareport.figures.kit.sheet import Frame, Sheet, Ticks, widest
from pcareport.figures.kit.styles import AXIS, GRID, HEADING, INTERVAL, TICK, Pen, Type
from pcareport.figures.kit.wording import decimal, shorten_all, significant
from pcareport.figures.theme import MARGIN, TEXT_SIZE, TITLE_SIZE, WASH, WHITE, WIDTH, blend, signed
from pcareport.support.arrays import Floats

UNIT_RANGE = (-1.04, 1.04)
_GAP = 11.0
_BELOW = 28.0
_TALLEST_ROWS = 425
_ROOM_FOR_VALUES = 78


class Rows:
    """In each frame, row 0 is at the top and its centre is at `y(0)`."""

    def __init__(
        self,
        sheet: Sheet,
        names: Sequence[str],
        headings: Sequence[str],
        limits: Sequence[Limits],
        *,
        pitch: float = 17,
        bold: Sequence[int] = (),
    ) -> None:
        self.sheet, count = sheet, len(names)
        self.pitch = min(pitch, max(220 / count, 0.7 * pitch), _TALLEST_ROWS / count)
        style = Type(min(TEXT_SIZE, round(self.pitch * 0.9, 1)), align="right")
        labels = shorten_all(
            names, 150 if len(headings) < 4 else 110 if len(headings) < 7 else 80, style.size, bool(bold)
        )
        left = MARGIN + widest(labels, replace(style, bold=bool(bold))) + 7
        top = 9 + 10 * max(heading.count("\n") + 1 for heading in headings)
        width = (WIDTH - MARGIN - 2 - left + _GAP) / len(headings) - _GAP
        self.frames = [
            Frame(left + index * (width + _GAP), top, width, count * self.pitch, across, (count - 0.5, -0.5))
            for index, across in enumerate(limits)
        ]
        self.centres = self.frames[0].y(np.arange(count))
        self.height = self.frames[0].bottom + _BELOW
        for row, label in enumerate(labels):
            sheet.text(left - 6, self.centres[row], label, replace(style, bold=row in bold))
        for frame, heading in zip(self.frames, headings, strict=True):
            banded = self.centres[::2]
            sheet.boxes(
                frame.left, banded - self.pitch / 2, frame.right, banded + self.pitch / 2, Pen(fill=WASH)
            )
            sheet.text(frame.centre, top / 2, heading, HEADING)

    def axis(self, frame: Frame, marks: Ticks, origin: float = 0) -> None:
        """With a grid, so draw it before the data."""
        at = frame.x(marks[0])
        self.sheet.segments(at, frame.top, at, frame.bottom, GRID)
        self.sheet.segments(frame.left, frame.bottom, frame.right, frame.bottom, AXIS)
        self.sheet.axis_below(frame, marks, overhang=3.5)
        if frame.across[0] < origin < frame.across[1]:
            self.sheet.segments(frame.x(origin), frame.top, frame.x(origin), frame.bottom, AXIS)

    def title(self, text: str) -> None:
        centre = (self.frames[0].left + self.frames[-1].right) / 2
        self.sheet.text(centre, self.height - 7, text, Type(TITLE_SIZE))

    def bars(self, frame: Frame, values: Floats, colours: Sequence[str], origin: float = 0) -> None:
        half = min(0.34 * self.pitch, 5.5)
        for colour in dict.fromkeys(colours):
            own = np.array(colours) == colour
            centres = self.centres[own]
            self.sheet.boxes(
                frame.x(origin), centres - half, frame.x(values[own]), centres + half, Pen(fill=colour)
            )

    def signed_bars(self, frame: Frame, values: Floats, intervals: Floats | None = None) -> None:
        """On a multiple of `UNIT_RANGE`. A bar whose interval includes zero is pale."""
        marks = np.linspace(-1, 1, 5 if frame.width > 120 else 3) * frame.across[1] / UNIT_RANGE[1]
        self.axis(frame, (marks, list(map(significant, marks))))
        low, high = (values, values) if intervals is None else intervals.T
        sure = (low > 0) | (high < 0)
        self.bars(frame, values, [bar_colour(*bar) for bar in zip(values, sure, strict=True)])
        if intervals is not None:
            self.sheet.segments(frame.x(low), self.centres, frame.x(high), self.centres, INTERVAL)
        if frame.width >= _ROOM_FOR_VALUES:
            for value, start, end, y in zip(
                values, frame.x(np.minimum(low, 0)), frame.x(np.maximum(high, 0)), self.centres, strict=True
            ):
                self._value(frame, value, start, end, y)

    def _value(self, frame: Frame, value: float, start: float, end: float, y: float) -> None:
        """Across the axis from its bar, or past the bar if the interval fills that side."""
        label = decimal(value, 2 if frame.across[1] > 0.15 else 3)
        needed = widest([label], TICK) + 3
        before, after = start - frame.left >= needed, frame.right - end >= needed
        if before and (value >= 0 or not after):
            self.sheet.text(start - 3, y, label, replace(TICK, align="right"))
        elif after:
            self.sheet.text(end + 3, y, label, replace(TICK, align="left"))


def bar_colour(value: float, sure: bool = True) -> str:
    return blend(signed(value), WHITE, 0.2 if sure else 0.72)
