"""The legend: the groups as the plot's scales show them, then what the other marks mean.

It stands in for plotnine's, which takes a third of a figure's time and cannot wrap fifty groups. A plot that
is given further scales or guides gets plotnine's back.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from types import SimpleNamespace
from typing import Any, cast

import numpy as np
from matplotlib.backend_bases import RendererBase
from matplotlib.offsetbox import OffsetBox
from matplotlib.path import Path
from matplotlib.transforms import Bbox
from plotnine import ggplot, guides
from plotnine.guides.guides import GuidesElements

from pcareport.figures.kit.groups import Groups
from pcareport.figures.kit.painting import Painter, dot_pen
from pcareport.figures.kit.styles import Pen, Type
from pcareport.figures.kit.typeface import text_width
from pcareport.figures.kit.wording import shorten, shorten_all
from pcareport.figures.theme import MUTED, SMALL_SIZE, TEXT_SIZE, WIDTH

LINE = "line"
_ROW = 11.5
_GAP = 11.0
_INSET = 3.0
_ROOM = WIDTH - 84
_MOST_LISTED = 56
_NO_PEN = Pen()
_TITLE = Type(TEXT_SIZE, align="left", bold=True)
_NAME = Type(TEXT_SIZE, align="left")
_NOTE = Type(SMALL_SIZE, MUTED, "left")


@dataclass(frozen=True)
class Entry:
    text: str
    symbol: Any = None
    """A marker's shape, or `LINE`."""
    pen: Pen = _NO_PEN
    size: float = 7.5
    style: Type = _NOTE
    part: str | None = None

    @property
    def indent(self) -> float:
        return 0 if self.symbol is None else 17 if self.symbol == LINE else max(self.size, 6) + 3.5

    @property
    def width(self) -> float:
        return self.indent + text_width(self.text, self.style.size, self.style.bold)


Placed = list[tuple[float, int, Entry]]


class Key(guides):
    plot: ggplot

    def __init__(self, groups: Groups | None = None, notes: Sequence[Entry] = ()) -> None:
        super().__init__()
        self.groups = groups if groups and groups.title is not None else None
        self.notes = tuple(dict.fromkeys(notes))

    def __radd__(self, plot: ggplot) -> ggplot:
        plot.guides = self
        return plot

    @property
    def height(self) -> float:
        """What it adds to a figure."""
        groups = self.groups
        named = _entries(groups.title, groups.names, groups.colours, groups.shapes) if groups else []
        placed = _flow(named, self.notes, _ROOM)
        return (placed[-1][1] + 1) * _ROW + 6 if placed else 0

    def _setup(self, plot: ggplot) -> None:
        self.plot, self.elements = plot, GuidesElements(plot.theme)
        if self._customised():
            super()._setup(plot)

    def draw(self) -> OffsetBox | None:
        position = self.elements.position
        if position == "none" or self._customised():
            return super().draw()
        if placed := _flow(self._scaled(), self.notes, _ROOM if position in ("top", "bottom") else 0):
            side = getattr(self.elements.justification, position if isinstance(position, str) else "inside")
            anchor = SimpleNamespace(
                _resolved_position_justification=(position, position if side is None else side)
            )
            legends = self._assemble_guides(cast(Any, [anchor]), cast(Any, [_Box(placed)]))
            for box in legends.boxes:
                self.plot.figure.add_artist(box)
            self.plot.theme.targets.legends = legends
        return None

    def _customised(self) -> bool:
        scaled = {scale.aesthetics[0] for scale in self.plot.scales.non_position_scales()}
        return bool(scaled - {"color", "shape"}) or any(
            getattr(self, item.name) is not None for item in fields(self)
        )

    def _scaled(self) -> list[Entry]:
        if self.groups is None:
            return []
        colour, shape = (cast(Any, self.plot.scales.get_scales(name)) for name in ("color", "shape"))
        names = np.array(self.groups.names, dtype=object)
        title = colour.name or self.plot.labels.color or ""
        shapes = shape.map(names) if shape else self.groups.shapes
        return _entries(title.replace(r"\$", "$"), self.groups.names, colour.map(names), shapes)


def _entries(
    title: str | None, names: Sequence[str], colours: Sequence[Any], shapes: Sequence[Any]
) -> list[Entry]:
    widest = 180 if len(names) <= 6 else 112 if len(names) <= 15 else 78 if len(names) <= 30 else 58
    looks = zip(shorten_all(names[:_MOST_LISTED], widest, TEXT_SIZE), colours, shapes, strict=False)
    return [
        *([Entry(shorten(title, 150, TEXT_SIZE, bold=True), style=_TITLE)] if title else []),
        *(
            Entry(name, shape, dot_pen(colour, 0.9), 5.2, _NAME, f"entry-{member}")
            for member, (name, colour, shape) in enumerate(looks)
        ),
        *[Entry(f"and {len(names) - _MOST_LISTED:,} more")] * (len(names) > _MOST_LISTED),
    ]


def _flow(named: Sequence[Entry], notes: Sequence[Entry], room: float) -> Placed:
    """Each entry's left edge and row. Groups that need several rows stand in columns."""
    placed: Placed = []
    left, row = 0.0, 0
    if sum(entry.width + _GAP for entry in named) - _GAP > room:
        titled = int(named[0].symbol is None)
        column = max(entry.width for entry in named[titled:]) + 8
        across = max(int((room + 8) // column), 1)
        placed += [(0, 0, entry) for entry in named[:titled]]
        placed += [
            (at % across * column, titled + at // across, entry) for at, entry in enumerate(named[titled:])
        ]
        named, row = [], placed[-1][1] + 1
    all_on_one = sum(entry.width + _GAP for entry in (*named, *notes)) <= room
    for entries in (named, notes):
        for entry in entries:
            if left and left + entry.width > room:
                left, row = 0, row + 1
            placed.append((left, row, entry))
            left += entry.width + _GAP
        if left:
            left, row = (left + _GAP, row) if all_on_one else (0, row + 1)
    return placed


class _Box(OffsetBox):
    def __init__(self, placed: Placed) -> None:
        super().__init__()
        self.placed = placed
        self.extent = (
            max(_INSET + left + entry.width for left, _, entry in placed),
            (placed[-1][1] + 1) * _ROW,
        )

    def get_bbox(self, renderer: RendererBase) -> Bbox:
        return Bbox([(0, 0), np.array(self.extent) * Painter(renderer).pixels])

    def draw(self, renderer: RendererBase) -> None:
        painter, box = Painter(renderer), self.get_window_extent(renderer)
        pixels = painter.pixels
        with painter.part("key"):
            for left, row, entry in self.placed:
                x, y = box.x0 + (_INSET + left) * pixels, box.y1 - (row + 0.5) * _ROW * pixels
                with painter.part(entry.part or ("note" if entry.style == _NOTE else None)):
                    if entry.symbol == LINE:
                        painter.path(Path([(x, y), (x + 13 * pixels, y)]), entry.pen)
                    elif entry.symbol is not None:
                        centre = np.array([[x + (entry.indent - 3.5) / 2 * pixels, y]])
                        painter.markers(centre, entry.symbol, entry.size, entry.pen)
                    painter.text(x + entry.indent * pixels, y, entry.text, entry.style)
