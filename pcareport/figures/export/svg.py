"""A Matplotlib renderer that writes small SVG, safe to inline in a page.

Matplotlib's own gives every mark a group, a style and six decimals, and has ids and a style rule that would
reach the whole page. Here coordinates are whole tenths of a point, like marks share one element, text is
outlines, and ids carry a digest of the drawing.
"""

import zlib
from collections.abc import Sequence
from functools import cache, lru_cache
from html import escape
from typing import Any, cast

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.ft2font import FT2Font, LoadFlags
from matplotlib.path import Path
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D, BboxBase, Transform

from pcareport.support.arrays import Floats, Mask

UNITS = 10
"""To a point."""
_EM = 100
"""The size at which text is laid out, once for all sizes."""
_GLYPH_EM = 500
_SMALLEST_SHAPE = 2.3 * UNITS
"""Smaller than this, every marker looks like a disc."""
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
        self._groups: list[tuple[str, str, list[str]]] = []
        self.tags: dict[str | None, tuple[str, list[str]]] = {}
        """By an artist's gid: its CSS class, and the hover text of each of its points."""

    def document(self, data: str | None = None) -> str:
        """`data` is carried for a page's script."""
        self._run("")
        definitions = "".join(element.replace(_ID, name) for element, name in self._definitions.items())
        drawing = f'<g class="pca-drawing" stroke-linejoin="round">{"".join(self._body)}</g>'
        content = f"<defs>{definitions}</defs>{drawing}"
        content = content.replace(_ID, f"p{zlib.crc32(content.encode()):08x}")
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
        width, height, descent = _extents(s, _face(prop))
        return width * size, height * size, descent * size

    def open_group(self, s: str, gid: str | None = None) -> None:
        name, titles = self.tags.get(gid, ("", []))
        self._groups.append((s, name, titles))
        if name:
            self._add(f'<g class="{name}">')

    def close_group(self, s: str) -> None:
        kind = None
        while kind != s:  # An artist with nothing to draw may leave its group open.
            kind, name, _ = self._groups.pop()
            if name:
                self._add("</g>")

    def draw_path(
        self, gc: GraphicsContextBase, path: Path, transform: Transform, rgbFace: Any = None
    ) -> None:
        if not (style := _style(gc, rgbFace)) or not len(path):
            return
        path = path.cleaned(transform, remove_nans=True, simplify=path.should_simplify, curves=True)
        vertices, codes = np.asarray(path.vertices)[:-1], np.asarray(path.codes)[:-1]
        clip = gc.get_clip_rectangle()
        if clip is not None and not _inside(vertices[codes != Path.CLOSEPOLY], clip).all():
            (left, bottom), (right, top) = self._units(clip.get_points()).tolist()
            frame = f'<path d="M{left} {bottom}H{right}V{top}H{left}z"/>'
            name = self._defined(f'<clipPath id="{_ID}">{frame}</clipPath>')
            style += f' clip-path="url(#{name})"'
        self._add(f'<path d="{path_data(self._units(vertices), codes)}"{style}/>')

    def draw_path_collection(self, gc: GraphicsContextBase, *arguments: Any, **more: Any) -> None:
        """A scatter plot's points that look alike share their outline and style."""
        _, paths, sizes, offsets, to_page, fills, rims, widths, *_ = arguments
        if len(paths) != 1 or not len(sizes):
            return super().draw_path_collection(gc, *arguments, **more)
        at, titles, clip = (
            to_page.transform(np.asarray(offsets)),
            self._groups[-1][2],
            gc.get_clip_rectangle(),
        )
        parts = [(sizes[:, 0, 0], 1), (widths, 1), (fills, 4), (rims, 4)]
        looks = np.hstack([np.resize(part, (len(at), columns)) for part, columns in parts])
        shown = np.arange(len(at)) if clip is None else np.flatnonzero(_inside(at, clip))
        alike: dict[tuple[float, ...], list[int]] = {}
        for point in shown.tolist():
            alike.setdefault(tuple(looks[point].tolist()), []).append(point)
        for (size, width, *colours), own in alike.items():
            gc.set_linewidth(width)
            gc.set_foreground(cast(Any, tuple(colours[4:])), isRGBA=True)
            marker = paths[0].transformed(Affine2D().scale(size))
            self._markers(marker, at[own], _style(gc, colours[:4]), titles and [titles[one] for one in own])
        return None

    def draw_markers(
        self,
        gc: GraphicsContextBase,
        marker_path: Path,
        marker_trans: Transform,
        path: Path,
        trans: Transform,
        rgbFace: Any = None,
    ) -> None:
        at, titles = trans.transform(path.vertices), self._groups[-1][2]
        self._markers(marker_trans.transform_path(marker_path), at, _style(gc, rgbFace), titles)

    def _markers(self, marker: Path, points: Floats, style: str, titles: list[str]) -> None:
        outline, at = marker_data(marker), self._units(points).tolist()
        if titles:
            name = self._defined(f'<path id="{_ID}" d="{outline}"/>')
            self._run(f"<g{style}>")
            self._body += [
                f'<use href="#{name}" x="{x}" y="{y}"><title>{escape(title, quote=False)}</title></use>'
                for (x, y), title in zip(at, titles, strict=True)
            ]
        elif style:
            # A path is see-through as a whole, so it takes several for crowded points to look darker.
            passes = min(max(4, len(at) // 600), len(at)) if "opacity" in style else 1
            if "stroke" not in style and (width := np.ptp(marker.vertices) * UNITS) < _SMALLEST_SHAPE:
                # The round end of a line with no length is a disc, in a third of the bytes.
                outline = "h.1"
                style = f'{style.replace("fill", "stroke")} stroke-width="{width:.0f}"{_CAPS["round"]}'
            for first in range(passes):
                data = "".join([f"M{x} {y}{outline}" for x, y in at[first::passes]])
                self._add(f'<path d="{data}"{style}/>')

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


def _inside(points: Floats, frame: BboxBase) -> Mask:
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
    return _files(tuple(prop.get_family()), prop.get_weight())


@cache
def _files(families: tuple[str, ...], weight: int | str) -> tuple[str, ...]:
    return tuple(findfont(FontProperties(family=[name], weight=weight)) for name in families)


def _sized_font(files: tuple[str, ...]) -> FT2Font:
    font = get_font(files)
    font.set_size(_EM, 72)
    return font


def text_width(text: str, families: Sequence[str]) -> float:
    """Of its longest line, at a size of one point."""
    return max(float(_extents(line, _files(tuple(families), "normal"))[0]) for line in text.split("\n"))


@lru_cache(maxsize=8192)
def _extents(line: str, files: tuple[str, ...]) -> Floats:
    """Width, height and descent, at a size of one point."""
    font = _sized_font(files)
    font.set_text(line, 0.0, flags=LoadFlags.NO_HINTING)
    return np.array([size / 64 / _EM for size in (*font.get_width_height(), font.get_descent())])


@lru_cache(maxsize=8192)
def _glyphs(text: str, files: tuple[str, ...]) -> list[tuple[str, float, float]]:
    """Each glyph's definition and position."""
    known, scale = _outlines(files), _GLYPH_EM / _EM
    placed, new, _ = text_to_path.get_glyphs_with_font(_sized_font(files), text, known, True)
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
    if filled and not stroked and not gc.get_antialiased():  # Or a colour bar would show its seams.
        return f'{style} stroke="{_hex(fill)}" stroke-width="6"'
    if filled and len(fill) > 3 and fill[3] < 1:
        style += f' fill-opacity="{fill[3]:.2g}"'
    if stroked:
        style += f' stroke="{_hex(stroke)}" stroke-width="{gc.get_linewidth() * UNITS:.3g}"'
        style += f' stroke-opacity="{stroke[3]:.2g}"' * bool(stroke[3] < 1)
        style += _CAPS[gc.get_capstyle()]
        if (dashes := gc.get_dashes()[1]) is not None:
            style += f' stroke-dasharray="{" ".join(f"{dash * UNITS:g}" for dash in np.asarray(dashes))}"'
    return style
