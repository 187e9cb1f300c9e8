"""A figure as a file of its own, at an exact size. Unlike the report's SVG, it holds no hover text."""

import logging
import re
from dataclasses import replace
from io import BytesIO
from itertools import combinations
from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image, TiffImagePlugin
from PIL.PngImagePlugin import PngInfo
from plotnine import element_text, ggplot, theme

from pcareport.errors import InputError
from pcareport.figures.catalog import make_figure
from pcareport.presentation.sheet import Sheet
from pcareport.presentation.view import View

logger = logging.getLogger(__name__)
# Embedding the shipped font drops a web service's table from it, which is no news to the user.
logging.getLogger("fontTools.subset").addFilter(lambda record: not record.getMessage().startswith("webf "))

_MAKER = "pcareport figure"
_MOST_PIXELS = 80_000_000
_TEXTS = (
    "text",
    "axis_text_x",
    "axis_text_y",
    "axis_title_x",
    "axis_title_y",
    "strip_text_x",
    "strip_text_y",
    "legend_text",
    "legend_title",
    "plot_caption",
)
# Journals refuse Type 3 fonts. With a salt and no date, the bytes repeat.
_SETTINGS: Any = {"pdf.fonttype": 42, "svg.fonttype": "path", "svg.hashsalt": _MAKER, "savefig.bbox": None}
_METADATA = {"pdf": {"Creator": _MAKER, "CreationDate": None}, "svg": {"Creator": _MAKER, "Date": None}}
_LEEWAY = 1.0
"""In points. A text's box is a little larger than its ink."""


def printed(view: View, kind: str, sheet: Sheet, *, warn: bool = True) -> bytes:
    """`kind` is pdf, svg, png or tiff."""
    plot = fitted(view, sheet, in_pixels=kind not in _METADATA)
    figure, file = plot.draw(), BytesIO()
    with rc_context(plot.theme.rcParams), rc_context(_SETTINGS):
        canvas = FigureCanvasAgg(figure)
        canvas.draw()
        if warn and (crowded := crowded_texts(figure)):
            logger.warning(
                "At this size some text overlaps or is cut off, such as %r. Try a larger width or height.",
                crowded[0],
            )
        if kind in _METADATA:
            figure.savefig(file, format=kind, metadata=_METADATA[kind])
            return file.getvalue()
    # Journals ask for no alpha channel.
    image = Image.frombytes("RGBA", canvas.get_width_height(), bytes(canvas.buffer_rgba())).convert("RGB")
    notes = PngInfo()
    notes.add_text("Software", _MAKER)
    own: dict[str, Any] = (
        {"pnginfo": notes} if kind == "png" else {"software": _MAKER, "compression": "tiff_lzw"}
    )
    image.save(file, kind, dpi=(sheet.dpi, sheet.dpi), **own)
    return file.getvalue()


def fitted(view: View, sheet: Sheet, *, in_pixels: bool = False) -> ggplot:
    """The plot with the sheet's size, and type to suit it."""
    plot = make_figure(replace(view, sheet=sheet))
    height = sheet.height or round(plot.theme.getp("figure_size")[1] * sheet.type_scale, 2)
    size, dpi = (sheet.width, height), 144
    if in_pixels:
        across, down = (round(side * sheet.dpi) for side in size)
        if across * down > _MOST_PIXELS:
            raise InputError(
                f"{across:,} × {down:,} pixels are more than {_MOST_PIXELS:,}. Lower the dpi, or write a PDF."
            )
        # Matplotlib rounds down, which would cost 2.3 inches at 100 dpi a pixel.
        size, dpi = ((across + 1e-6) / sheet.dpi, (down + 1e-6) / sheet.dpi), sheet.dpi
    sizes = {name: _type_size(plot, name) for name in _TEXTS}
    texts: dict[str, Any] = {
        name: element_text(size=own * sheet.type_scale) for name, own in sizes.items() if own
    }
    plot += theme(
        figure_size=size,
        dpi=dpi,
        plot_margin=3 / 72 / sheet.width,
        legend_key_size=10 * sheet.type_scale,
        **texts,
    )
    return plot


def _type_size(plot: ggplot, element: str) -> float | None:
    """None for text that the theme leaves out."""
    return None if plot.theme.themeables.is_blank(element) else plot.theme.getp((element, "size"))


def crowded_texts(figure: Figure) -> list[str]:
    """Of a drawn figure: the titles, ticks and keys that leave the sheet or run into each other."""
    ticks = [tick for ax in figure.axes for axis in (ax.xaxis, ax.yaxis) for tick in axis.get_ticklabels()]
    # The texts inside a panel arrange themselves, and an axis keeps spare ticks that it does not draw.
    inside = {
        text for ax in figure.axes for part in (*ax.texts, ax.xaxis, ax.yaxis) for text in part.findobj(Text)
    }
    texts = [*ticks, *(text for text in figure.findobj(Text) if text not in inside)]
    boxes = {
        text: text.get_window_extent().padded(-_LEEWAY * figure.dpi / 72)
        for text in texts
        if text.get_visible() and text.get_text().strip()
    }
    cut = [text for text, box in boxes.items() if not all(figure.bbox.contains(*at) for at in box.corners())]
    upright = [text for text in boxes if text.get_rotation() % 90 == 0]  # A slanted box is mostly empty.
    covered = [one for one, other in combinations(upright, 2) if boxes[one].overlaps(boxes[other])]
    return [text.get_text() for text in (*cut, *covered)]


def is_printed(path: Path) -> bool:
    """Whether `printed` made that file. A paper that merely includes such a figure is not one."""
    if path.suffix.lower() == ".svg":
        with path.open("rb") as file:
            return f"<dc:title>{_MAKER}</dc:title>".encode() in file.read(1500)
    if path.suffix.lower() == ".pdf":
        content = path.read_bytes()
        info = re.search(rb"/Info (\d+) 0 R[^%]*%%EOF\s*$", content[-300:])
        own = rb"\n%b 0 obj\n<<\s*/Creator \(%b\)"
        return bool(info and re.search(own % (info[1], _MAKER.encode()), content))
    try:
        with Image.open(path) as image:
            tags = image.tag_v2.named() if isinstance(image, TiffImagePlugin.TiffImageFile) else image.info
            return tags.get("Software") == _MAKER
    except (OSError, Image.DecompressionBombError):
        return False
