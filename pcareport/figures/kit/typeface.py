"""The figures' fonts, and text measured in them. Lengths are in points."""

import zlib
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path

from matplotlib import get_data_path
from matplotlib.font_manager import FontEntry, FontProperties, fontManager, get_font
from matplotlib.ft2font import FT2Font, LoadFlags

from pcareport.support.resources import templates_dir

EM = 100
"""The size at which text is laid out, once for all sizes."""
CAP_HEIGHT = 0.66

# A private name, so that another version of the font on the machine cannot change the look.
_FAMILY = "pcareport Source Sans Pro"
_fallbacks: tuple[str, ...] = ()


def families() -> tuple[str, ...]:
    return (*_shipped(), *_fallbacks)


def fall_back_on(fonts: Sequence[Path]) -> None:
    """Use these font files, from now on, for characters that the shipped fonts lack."""
    global _fallbacks
    _fallbacks = tuple(map(_private, fonts))


def cover(text: str) -> None:
    """Fall back on whichever fonts that Matplotlib knows have the characters that `text` still lacks."""
    global _fallbacks
    missing = {ord(character) for character in set(text) if character.isprintable()}
    files = sorted(
        {entry.fname for entry in fontManager.ttflist if entry.style == "normal" and entry.weight == 400}
    )
    in_use = face(families(), False)
    for file in (*in_use, *files):
        if not missing:
            return
        with suppress(OSError, RuntimeError):
            font = FT2Font(str(file))
            found = set(filter(font.get_char_index, missing))
            # "Last Resort" claims every character only to draw a box.
            if found and font.scalable and "Resort" not in font.family_name:
                missing -= found
                _fallbacks += () if file in in_use else (_private(Path(file)),)


def _private(font: Path) -> str:
    return _register(f"pcareport {zlib.crc32(bytes(font)):x}", font, font)


def properties(size: float, bold: bool = False) -> FontProperties:
    return _properties(families(), size, bold)


def text_width(text: str, size: float, bold: bool = False) -> float:
    return max(extents(line, face(families(), bold))[0] for line in text.split("\n")) * size


@cache
def face(names: tuple[str, ...], bold: bool) -> tuple[str, ...]:
    """The font files behind some families, in order of preference."""
    return tuple(fontManager.findfont(_properties((name,), EM, bold)) for name in names)


def sized_font(files: tuple[str, ...]) -> FT2Font:
    font = get_font(files)
    font.set_size(EM, 72)
    return font


@lru_cache(maxsize=8192)
def extents(line: str, files: tuple[str, ...]) -> tuple[float, float, float]:
    """Width, height and descent, at a size of one point."""
    font = sized_font(files)
    font.set_text(line, 0.0, flags=LoadFlags.NO_HINTING)
    width, height = font.get_width_height()
    return width / 64 / EM, height / 64 / EM, font.get_descent() / 64 / EM


@cache
def _properties(names: tuple[str, ...], size: float, bold: bool) -> FontProperties:
    weight = "bold" if bold else "normal"
    return FontProperties(
        family=list(names), style="normal", variant="normal", weight=weight, stretch="normal", size=size
    )


@cache
def _shipped() -> tuple[str, ...]:
    ours, theirs = templates_dir() / "theme" / "fonts", Path(get_data_path(), "fonts", "ttf")
    return (
        _register(_FAMILY, ours / "source-sans-pro-regular.ttf", ours / "source-sans-pro-semibold.ttf"),
        _register("DejaVu Sans", theirs / "DejaVuSans.ttf", theirs / "DejaVuSans-Bold.ttf"),
    )


@cache
def _register(name: str, regular: Path, bold: Path) -> str:
    for file, weight in ((regular, 400), (bold, 700)):
        fontManager.ttflist.append(FontEntry(fname=str(file), name=name, weight=weight, size="scalable"))
    return name
