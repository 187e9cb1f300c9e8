"""The Matplotlib artists behind the geoms. Each draws a whole layer, at whatever size the panel ends up."""

import math
from abc import abstractmethod
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.path import Path

from pcareport.figures.kit.painting import Painter, dot_pen
from pcareport.figures.kit.placement import Request, place, sampled
from pcareport.figures.kit.styles import LEADER, RING, Pen
from pcareport.figures.kit.svg import inside
from pcareport.figures.kit.typeface import text_width
from pcareport.figures.theme import WHITE
from pcareport.support.arrays import Floats, Ints

RING_GAP = 4.0
_BACKING = Pen(fill=WHITE, opacity=0.75)
_MOST_TITLES = 3200
_SMALLEST_SHAPE = 1.8
"""Smaller than this, every shape looks like a disc, which takes a third of the bytes."""


class Mark(IntEnum):
    PLAIN = 0
    FLAGGED = 1
    PINNED = 2
    """Beyond the axis, and drawn at its edge."""


FRAMES = {Mark.FLAGGED: "o", Mark.PINNED: "s"}


class Layer(Artist):
    axes: Axes

    def __init__(self, columns: dict[str, Any], zorder: float) -> None:
        super().__init__()
        self.columns = columns
        self.set_zorder(zorder)

    @property
    def at(self) -> Floats:
        """In pixels."""
        return self.axes.transData.transform(np.column_stack([self.columns["x"], self.columns["y"]]))

    def draw(self, renderer: RendererBase) -> None:
        self.paint(Painter(renderer, self.axes.bbox))

    @abstractmethod
    def paint(self, painter: Painter) -> None: ...

    def part(self, row: int | np.integer[Any]) -> str | None:
        member = self.columns["member"][row]
        return f"group-{member}" if member >= 0 else None


class Shapes(Layer):
    def paint(self, painter: Painter) -> None:
        at, columns = self.at, self.columns
        for rows in self._pieces():
            path = Path(at[rows], columns["step"][rows])
            with painter.part(self.part(rows.start)):
                painter.path(path, columns["pen"][rows.start], columns["color"][rows.start])

    def repelling(self) -> Floats:
        """The segments that labels keep off."""
        at, ends = self.at, np.zeros(len(self.columns["x"]), dtype=bool)
        for rows in self._pieces():
            ends[rows] = self.columns["pen"][rows.start].repels
        last = np.flatnonzero(ends & (self.columns["step"] != Path.MOVETO))
        return np.stack([at[last - 1], at[last]], axis=1)

    def _pieces(self) -> list[slice]:
        piece = self.columns["piece"]
        starts = np.flatnonzero(np.diff(piece, prepend=-1)).tolist()
        return [slice(*ends) for ends in zip(starts, [*starts[1:], len(piece)], strict=True)]


class Dots(Layer):
    def paint(self, painter: Painter) -> None:
        at, columns = self.at, self.columns
        sizes = (columns["size"] + columns["stroke"]) * math.sqrt(math.pi)
        titles, marks = columns["hover"], columns["mark"]
        titled = titles.astype(bool)
        titled &= titled.cumsum() <= _MOST_TITLES
        painter.clip = None
        for rows in self._kinds(np.flatnonzero(inside(at, self.axes.bbox))):
            first = rows[0]
            size = sizes[first]
            shape = columns["shape"][first] if size >= _SMALLEST_SHAPE else "o"
            pen = dot_pen(columns["color"][first], columns["alpha"][first], columns["stroke"][first])
            with painter.part(self.part(first)):
                painter.markers(at[rows[~titled[rows]]], shape, size, pen)
                for mark, frame in FRAMES.items():
                    painter.markers(at[rows[marks[rows] == mark]], frame, size + RING_GAP, RING)
                painter.markers(at[rows[titled[rows]]], shape, size, pen, titles[rows[titled[rows]]])

    def _kinds(self, rows: Ints) -> list[Ints]:
        """Rows that look alike, the commonest first so that they hide no rare ones."""
        kinds: dict[tuple[Any, ...], list[int]] = {}
        looks = zip(
            *(self.columns[name][rows].tolist() for name in ("member", "color", "shape", "size")), strict=True
        )
        for row, look in zip(rows.tolist(), looks, strict=True):
            kinds.setdefault(look, []).append(row)
        return [np.array(alike) for alike in sorted(kinds.values(), key=len, reverse=True)]


class Words(Layer):
    def paint(self, painter: Painter) -> None:
        columns = self.columns
        for (x, y), label, style, colour in zip(
            self.at.tolist(), columns["label"], columns["style"], columns["color"], strict=True
        ):
            painter.text(x, y, label, style, colour)


@dataclass(frozen=True)
class Wish:
    """How a label would like to be placed."""

    needed: bool = False
    outward: bool = False
    """On the side away from the origin, as at an arrow's head."""
    clearance: float = 3.5


class Names(Layer):
    """Labels beside their points. They are placed when drawn, so a resized plot has no collisions either."""

    def paint(self, painter: Painter) -> None:
        columns, frame, pixels = self.columns, self.axes.bbox, painter.pixels
        others = self.axes.get_children()

        def points(at: Floats) -> Floats:
            # Rounded, so that every resolution makes the same choices.
            return np.round((at - frame.min) / pixels, 3)

        marks = [points(other.at) for other in others if isinstance(other, Dots)]
        lines = [sampled(points(other.repelling())) for other in others if isinstance(other, Shapes | Arrows)]
        origin = points(self.axes.transData.transform([[0, 0]]))[0]
        requests = [
            Request(
                x,
                y,
                text_width(label, style.size, style.bold),
                style.size * 0.98,
                wish.needed,
                math.atan2(y - origin[1], x - origin[0]) if wish.outward else 0,
                wish.clearance,
            )
            for (x, y), label, style, wish in zip(
                points(self.at).tolist(), columns["label"], columns["style"], columns["wish"], strict=True
            )
        ]
        none = np.empty((0, 2))
        width, height = points(frame.get_points()[1])
        spots = place(requests, np.vstack([none, *marks]), np.vstack([none, *lines]), (width, height))
        for row, spot in enumerate(spots):
            if spot is None:
                continue
            x, y = (spot.box[:2] + spot.box[2:]) / 2 * pixels + frame.min
            style = replace(columns["style"][row], align="center", rise=0.5)
            with painter.part(self.part(row)):
                if spot.covers:
                    corners = spot.box[[0, 1, 2, 1, 2, 3, 0, 3, 0, 1]].reshape(-1, 2)
                    painter.path(Path(corners * pixels + frame.min, closed=True), _BACKING)
                if spot.leader is not None:
                    painter.path(Path(spot.leader * pixels + frame.min), LEADER)
                painter.text(x, y, columns["label"][row], style, columns["color"][row])


class Arrows(Layer):
    """From the origin. The heads keep their size and shape on any axes."""

    def paint(self, painter: Painter) -> None:
        origin = self.axes.transData.transform([0, 0])
        for tip, pen in zip(self.at, self.columns["pen"], strict=True):
            length = float(np.linalg.norm(tip - origin))
            if length < 1e-6:
                continue
            back = (origin - tip) * min(5.5 * painter.pixels / length, 1)
            side = back[::-1] * [0.33, -0.33]
            painter.path(Path([origin, tip + 0.9 * back]), pen)
            painter.path(
                Path([tip, tip + back + side, tip + back - side, tip], closed=True), Pen(fill=pen.line)
            )

    def repelling(self) -> Floats:
        at = self.at
        return np.stack([np.broadcast_to(self.axes.transData.transform([0, 0]), at.shape), at], axis=1)
