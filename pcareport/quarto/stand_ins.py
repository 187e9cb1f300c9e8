"""Empty figures for a page to be typeset with, so that it waits for no drawing and Quarto parses none."""

import re
from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path

_ROOT = b'<svg xmlns="http://www.w3.org/2000/svg"'
_ATTRIBUTES = rb'(?: [\w:-]+="[^"]*")*?'
_INLINE = re.compile(rb'(<svg%s) data-stand-in="([\w-]+)"(%s)>(</svg>)?' % (_ATTRIBUTES, _ATTRIBUTES))


def write_stand_ins(stems: Sequence[str], folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for stem in stems:
        (folder / f"{stem}.svg").write_bytes(_stand_in(stem))


def replace_stand_ins(stems: Sequence[str], folder: Path, page: Path) -> None:
    drawn, html = {stem: (folder / f"{stem}.svg").read_bytes() for stem in stems}, page.read_bytes()

    def filled(found: re.Match[bytes]) -> bytes:
        """A figure's second use is not empty: it refers to the first."""
        size, _, content = drawn[found[2].decode()].removeprefix(_ROOT).rstrip().partition(b">")
        return found[1] + found[3] + size + b">" + (content if found[4] else b"")

    for stem, svg in drawn.items():  # A user's own notes may place one as an image.
        html = html.replace(b64encode(_stand_in(stem)), b64encode(svg))
    page.write_bytes(_INLINE.sub(filled, html))


def _stand_in(stem: str) -> bytes:
    return _ROOT + f' data-stand-in="{stem}"></svg>'.encode()
