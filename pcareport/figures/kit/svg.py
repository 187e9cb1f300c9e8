"""A Matplotlib renderer that writes small SVG, safe to inline in a page.

Matplotlib's own gives every mark a group, a style and six decimals, and has ids and a style rule that would
reach the whole page. Here coordinates are whole tenths of a point, like marks share one element, text is
outlines, and ids carry a digest of the drawing.
"""

import zlib
from collections.abc import Sequence
from functools import cache, lru_cache
from html import escape
from typing import Any

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import text_to_path
from matplotlib.transforms import BboxBase, Transform

from pcareport.figures.kit.typeface import EM, extents, face, sized_font
from pcareport.support.arrays import Floats, Mask

UNITS = 10
"""To a point."""
_GLYPH_EM = 500
_ID = "\0"
_COMMANDS = {Path.MOVETO: "m", Path.LINETO: "l", Path.CURVE3: "q", Path.CURVE4: "c"}
_VERTICES = {Path.MOVETO: 1, Path.LINETO: 1, Path.CURVE3: 2, Path.CURVE4: 3}
_CAPS = {"butt": "", "round": ' stroke-linecap="round"', "projecting": ' stroke-linecap="square"'}


class SvgRenderer(RendererBase):
    """For a figure at 72 dots to the inch."""

    def __init__(self, width: float, height: float) -> None:
        super().__init__()
        self.width, self.height = width, height
        self._body: list[str] = []
        self._definitions: dict[str, str] = {}
        self._open_run = ""

    def document(self, data: str | None = None) -> str:
        """`data` is carried for a page's script."""
        self._run("")
        definitions = "".join(element.replace(_ID, name) for element, name in self._definitions.items())
        drawing = f'<g class="pca-drawing" stroke-linejoin="round">{"".join(self._body)}</g>'
        content = f"<defs>{definitions}</defs>{drawing}"
        content = content.replace(_ID, f"p{zlib.crc32(content.encode()) % 0x100000:05x}")
        carried = f'<g class="pca-data" data-json="{escape(data)}"/>' if data else ""
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{self.width:g}pt" height="{self.height:g}pt" '
            f'viewBox="0 0 {self.width * UNITS:g} {self.height * UNITS:g}">'
            f'<rect width="100%" height="100%" fill="#fff"/>{content}{carried}</svg>\n'
        )

    def flipy(self) -> bool:
        return False

    def get_canvas_width_height(self) -> tuple[float, float]:
        return self.width, self.height

    def get_text_width_height_descent(
        self, s: str, prop: FontProperties, ismath: Any
    ) -> tuple[float, float, float]:
        size = prop.get_size_in_points()
        width, height, descent = extents(s, _face(prop))
        return width * size, height * size, descent * size

    def open_group(self, s: str, gid: str | None = None) -> None:
        if s.startswith("pca-"):
            self._add(f'<g class="{s}">')

    def close_group(self, s: str) -> None:
        if s.startswith("pca-"):
            self._add("</g>")

    def draw_path(
        self, gc: GraphicsContextBase, path: Path, transform: Transform, rgbFace: Any = None
    ) -> None:
        style = _style(gc, rgbFace)
        if not style or not len(path):
            return
        vertices = transform.transform(path.vertices)
        clip = gc.get_clip_rectangle()
        if clip is not None and not inside(vertices, clip).all():
            (left, bottom), (right, top) = self._units(clip.get_points()).tolist()
            frame = f'<path d="M{left} {bottom}H{right}V{top}H{left}z"/>'
            name = self._defined(f'<clipPath id="{_ID}">{frame}</clipPath>')
            style += f' clip-path="url(#{name})"'
        self._add(f'<path d="{path_data(self._units(vertices), path.codes)}"{style}/>')

    def draw_markers(
        self,
        gc: GraphicsContextBase,
        marker_path: Path,
        marker_trans: Transform,
        path: Path,
        trans: Transform,
        rgbFace: Any = None,
    ) -> None:
        if not (style := _style(gc, rgbFace)):
            return
        marker = marker_trans.transform_path(marker_path)
        outline, at = marker_data(marker), self._units(trans.transform(path.vertices)).tolist()
        # A path is see-through as a whole, so it takes several for crowded points to look darker.
        passes = min(max(4, len(at) // 600), len(at)) if "opacity" in style else 1
        if _is_circle(marker) and "stroke" not in style:
            # The round end of a line with no length is a disc, in a third of the bytes.
            width = f' stroke-width="{2 * UNITS * np.asarray(marker.vertices).max():.0f}"'
            outline, style = "h.1", style.replace("fill", "stroke") + width + _CAPS["round"]
        for first in range(passes):
            data = "".join([f"M{x} {y}{outline}" for x, y in at[first::passes]])
            self._add(f'<path d="{data}"{style}/>')

    def draw_titled_markers(
        self, gc: GraphicsContextBase, marker: Path, at: Floats, fill: Any, titles: Sequence[str]
    ) -> None:
        name = self._defined(f'<path id="{_ID}" d="{marker_data(marker)}"/>')
        self._run(f"<g{_style(gc, fill)}>")
        self._body += [
            f'<use href="#{name}" x="{x}" y="{y}"><title>{escape(title, quote=False)}</title></use>'
            for (x, y), title in zip(self._units(at).tolist(), titles, strict=True)
        ]

    def draw_text(
        self,
        gc: GraphicsContextBase,
        x: float,
        y: float,
        s: str,
        prop: FontProperties,
        angle: float,
        ismath: Any = False,
        mtext: Any = None,
    ) -> None:
        scale = prop.get_size_in_points() * UNITS / _GLYPH_EM
        turn = f"rotate({-angle:g})" if angle else ""
        self._run(f'<g fill="{_hex(gc.get_rgb())}" transform="{turn}scale({scale:.5g})">')
        start = complex(x, self.height - y) * UNITS / scale * np.exp(1j * np.radians(angle))
        for glyph, along, up in _glyphs(s, _face(prop)):
            at = f'x="{round(start.real + along)}" y="{round(start.imag - up)}"'
            self._body.append(f'<use href="#{self._defined(glyph)}" {at}/>')

    def _units(self, points: Any) -> Any:
        return np.rint((points - (0, self.height)) * (UNITS, -UNITS)).astype(np.int64)

    def _defined(self, element: str) -> str:
        return self._definitions.setdefault(element, f"{_ID}{len(self._definitions):x}")

    def _add(self, element: str) -> None:
        self._run("")
        self._body.append(element)

    def _run(self, opening: str) -> None:
        """Neighbours with the same style share one group."""
        if opening != self._open_run:
            self._body.append("</g>" * bool(self._open_run) + opening)
            self._open_run = opening


def inside(points: Floats, frame: BboxBase) -> Mask:
    low, high = frame.get_points()
    return np.asarray(((points >= low - 0.5) & (points <= high + 0.5)).all(axis=1))


def path_data(points: Any, codes: Any) -> str:
    """Every command is relative, so the same text draws the shape wherever a path has got to."""
    vertices = points.tolist()
    steps = [Path.MOVETO] + [Path.LINETO] * (len(vertices) - 1) if codes is None else codes
    steps = np.asarray(steps).tolist()
    parts, index, (x, y), start = [], 0, (0, 0), (0, 0)
    while index < len(steps):
        step = steps[index]
        if step not in _COMMANDS:
            parts.append("z")
            (x, y), index = start, index + 1
            continue
        reached = vertices[index : index + _VERTICES[step]]
        parts.append(_COMMANDS[step] + " ".join([f"{to_x - x} {to_y - y}" for to_x, to_y in reached]))
        (x, y), index = reached[-1], index + len(reached)
        if step == Path.MOVETO:
            start = x, y
    return "".join(parts).replace(" -", "-")


def marker_data(marker: Path) -> str:
    """Centred on wherever the path has got to."""
    vertices = np.asarray(marker.vertices) * (UNITS, -UNITS)
    if _is_circle(marker):
        radius = round(vertices[:, 0].max())
        return f"m{radius} 0a{radius} {radius} 0 1 0 0 .1z"
    return path_data(np.rint(vertices).astype(int), marker.codes)


def _is_circle(marker: Path) -> bool:
    return len(marker) == len(Path.unit_circle())


def _face(prop: FontProperties) -> tuple[str, ...]:
    return face(tuple(prop.get_family()), prop.get_weight() in ("bold", 700))


@lru_cache(maxsize=8192)
def _glyphs(text: str, files: tuple[str, ...]) -> list[tuple[str, float, float]]:
    """Each glyph's definition and position."""
    known, scale = _outlines(files), _GLYPH_EM / EM
    placed, new, _ = text_to_path.get_glyphs_with_font(sized_font(files), text, known, True)
    for name, (vertices, codes) in new.items():
        data = path_data(np.rint(vertices * (scale, -scale)).astype(int), codes)
        known[name] = data and f'<path id="{_ID}" d="{data}"/>'
    return [(known[name], x * scale, y * scale) for name, x, y, _ in placed if known[name]]


@cache
def _outlines(files: tuple[str, ...]) -> dict[Any, Any]:
    return {}


def _hex(colour: Any) -> str:
    return "#" + bytes(round(part * 255) for part in colour[:3]).hex()


def _style(gc: GraphicsContextBase, fill: Any) -> str:
    """Empty for what would not show."""
    stroke = gc.get_rgb()
    filled = fill is not None and (len(fill) < 4 or fill[3] > 0)
    stroked = gc.get_linewidth() > 0 and stroke[3] > 0
    if not filled and not stroked:
        return ""
    style = f' fill="{_hex(fill) if filled else "none"}"'
    if filled and len(fill) > 3 and fill[3] < 1:
        style += f' fill-opacity="{fill[3]:.2g}"'
    if stroked:
        style += f' stroke="{_hex(stroke)}" stroke-width="{gc.get_linewidth() * UNITS:.3g}"'
        style += _CAPS[gc.get_capstyle()]
        if (dashes := gc.get_dashes()[1]) is not None:
            style += f' stroke-dasharray="{" ".join(f"{dash * UNITS:g}" for dash in np.asarray(dashes))}"'
    return style
