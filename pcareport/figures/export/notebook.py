"""A figure for a notebook's output."""

from base64 import b64encode
from html import escape

from pcareport.figures.export.printed import printed
from pcareport.presentation.sheet import Sheet
from pcareport.presentation.view import View

_PIXELS_PER_INCH = 96


def image_tag(view: View, description: str) -> str:
    """A PNG, since notebook viewers strip an inline SVG. It has twice the pixels, for sharp screens."""
    sheet = Sheet(dpi=2 * _PIXELS_PER_INCH)
    content = b64encode(printed(view, "png", sheet, warn=False)).decode()
    size = f'width="{sheet.width * _PIXELS_PER_INCH:.0f}" style="max-width: 100%; height: auto"'
    return f'<img alt="{escape(description)}" {size} src="data:image/png;base64,{content}">'
