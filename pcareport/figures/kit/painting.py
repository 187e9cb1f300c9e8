"""Drawing straight on a Matplotlib renderer, which is far quicker than one artist for each mark.

Positions are in the renderer's pixels, from the bottom left; sizes are in points.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.colors import to_hex, to_rgba
from matplotlib.markers import MarkerStyle
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Bbox, IdentityTransform

from pcareport.figures.kit.styles import OF_GROUP, Pen, Type
from pcareport.figures.kit.svg import SvgRenderer
from pcareport.figures.kit.typeface import CAP_HEIGHT, properties, text_width
from pcareport.figures.theme import INK, blend, legible
from pcareport.support.arrays import Floats

LINE_HEIGHT = 1.15
_BEFORE = {"left": 0.0, "center": 0.5, "right": 1.0}
# Matplotlib's markers of one size look unequal; these even out their areas.
_WEIGHTS = {"s": 0.88, "D": 0.85, "^": 1.12, "v": 1.12, "P": 1.15, "X": 1.15}
_IDENTITY = IdentityTransform()


@cache
def marker_outline(shape: Any) -> Path:
    """One point across."""
    marker = MarkerStyle(shape)
    return marker.get_path().transformed(marker.get_transform() + Affine2D().scale(_WEIGHTS.get(shape, 1)))


def dot_pen(colour: Any, opacity: float, width: float = 0.35) -> Pen:
    """A darker rim keeps pale colours visible and overlapping points distinct."""
    fill = to_hex(colour)
    return Pen(blend(fill, "#000000", 0.25) if width else None, width, fill, opacity)


class Painter:
    def __init__(self, renderer: RendererBase, clip: Bbox | None = None) -> None:
        self.renderer = renderer
        self.clip = clip
        self.pixels = float(np.asarray(renderer.points_to_pixels(1.0)))

    @contextmanager
    def part(self, name: str | None) -> Iterator[None]:
        """Marks what is drawn inside, so that a page's script can find it."""
        if name:
            self.renderer.open_group(f"pca-{name}")
        yield
        if name:
            self.renderer.close_group(f"pca-{name}")

    def path(self, path: Path, pen: Pen, colour: Any = INK) -> None:
        context, fill = self._context(pen, colour)
        self.renderer.draw_path(context, path, _IDENTITY, fill)
        context.restore()

    def markers(self, at: Floats, shape: Any, size: float, pen: Pen, titles: Sequence[str] = ()) -> None:
        if not len(at):
            return
        context, fill = self._context(pen, INK)
        outline, scale = marker_outline(shape), Affine2D().scale(size * self.pixels)
        if len(titles) and isinstance(self.renderer, SvgRenderer):
            self.renderer.draw_titled_markers(context, scale.transform_path(outline), at, fill, titles)
        else:
            self.renderer.draw_markers(context, outline, scale, Path(at), _IDENTITY, fill)
        context.restore()

    def text(self, x: float, y: float, text: str, style: Type, colour: Any = INK) -> None:
        """The lines' capitals are centred on `y`."""
        renderer, size = self.renderer, style.size * self.pixels
        context = renderer.new_gc()
        context.set_foreground(legible(to_hex(colour)) if style.colour == OF_GROUP else style.colour)
        cos, sin = math.cos(math.radians(style.angle)), math.sin(math.radians(style.angle))
        lines = text.split("\n")
        for index, line in enumerate(lines):
            along = -_BEFORE[style.align] * text_width(line, style.size, style.bold) * self.pixels
            up = size * (LINE_HEIGHT * ((len(lines) - 1) / 2 - index) - CAP_HEIGHT / 2)
            up += style.rise * self.pixels
            left, base = x + along * cos - up * sin, y + along * sin + up * cos
            if renderer.flipy():
                base = renderer.get_canvas_width_height()[1] - base
            if line:
                renderer.draw_text(context, left, base, line, properties(style.size, style.bold), style.angle)
        context.restore()

    def _context(self, pen: Pen, colour: Any) -> tuple[GraphicsContextBase, Any]:
        context = self.renderer.new_gc()
        context.set_clip_rectangle(self.clip)
        context.set_snap(False)
        context.set_linewidth(pen.width if pen.line else 0)
        if pen.line:
            context.set_foreground(
                blend(to_hex(colour), "#000000", 0.12) if pen.line == OF_GROUP else pen.line
            )
        if pen.dashed:
            context.set_dashes(0, [3, 2])
        return context, pen.fill and to_rgba(colour if pen.fill == OF_GROUP else pen.fill, pen.opacity)
