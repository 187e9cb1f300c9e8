"""The shipped font, and others for text that it cannot show: without them, boxes and no error."""

import hashlib
import logging
import re
import shutil
import unicodedata
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from pcareport.errors import PcaReportError
from pcareport.support.conda import ensure_installed
from pcareport.support.resources import cache_dir, templates_dir
from pcareport.support.scratch import staging_folder

logger = logging.getLogger(__name__)

_REGULAR = 400
# The shipped font has all of these, so ordinary text opens no font file.
_ORDINARY = re.compile(r"[ -~¡-ÿ–—‘’“”…€−]")
_CJK = re.compile(r"[\u1100-\u11ff\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\uff00-\uffef\U00020000-\U000323af]")
_fallbacks: list[Path] = []


def font_families() -> list[str]:
    """The figures' fonts by the names that Matplotlib knows them by, in order of preference."""
    return [*_shipped(), *(_registered(font.stem, font, font) for font in _fallbacks)]


def fall_back_on(fonts: Iterable[Path]) -> None:
    """Figures that are made from now on use these files for the characters that the shipped font lacks."""
    _fallbacks[:] = fonts


@cache
def _shipped() -> tuple[str, str]:
    from matplotlib import get_data_path

    ours, theirs = templates_dir() / "theme" / "fonts", Path(get_data_path(), "fonts", "ttf")
    regular, bold = ours / "source-sans-pro-regular.ttf", ours / "source-sans-pro-semibold.ttf"
    return (
        _registered("Source Sans Pro", regular, bold),
        _registered("DejaVu Sans", theirs / "DejaVuSans.ttf", theirs / "DejaVuSans-Bold.ttf"),
    )


@cache
def _registered(name: str, regular: Path, bold: Path) -> str:
    """Under a name of our own, so that another version of the font on the machine cannot change the look."""
    from matplotlib.font_manager import FontEntry, fontManager

    for file, weight in ((regular, _REGULAR), (bold, 700)):
        fontManager.ttflist.append(FontEntry(str(file), name=f"pcareport {name}", weight=weight))
    return f"pcareport {name}"


def extra_fonts(text: str) -> list[Path]:
    """The font files that `text` needs beyond the shipped one. Warns of characters that none has."""
    missing = {character for character in set(_ORDINARY.sub("", text)) if _is_drawn(character)}
    if missing:
        missing -= _covered(templates_dir() / "theme" / "fonts" / "source-sans-pro-regular.ttf", missing)
    if not missing:
        return []

    from matplotlib import font_manager, get_data_path

    needed = "".join(sorted(missing))
    # Figures fall back on DejaVu by themselves, but Typst has to be handed it.
    chosen = _choose([Path(get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")], missing)
    if missing:
        chosen += _choose(map(Path, font_manager.findSystemFonts()), missing)
    if any(map(_CJK.match, missing)):
        try:
            chosen += _choose([install_cjk_fonts() / f"NotoSansCJK{_region(needed)}-VF.ttf"], missing)
        except PcaReportError as error:
            logger.warning("%s", error)
    if missing:
        logger.warning(
            "No font on this machine has %s, so the PDF and the figures show empty boxes there. "
            "Install a font that has them, such as a Noto font, or rename those columns with --labels.",
            ", ".join(f"{c} (U+{ord(c):04X})" for c in sorted(missing)[:5]) + ", ..." * (len(missing) > 5),
        )
    return [_regular(font, needed) for font in chosen]


def copy_fonts(fonts: Iterable[Path], folder: Path) -> None:
    """A document names its fonts by a relative folder, so that it holds no path of this machine."""
    for font in fonts:
        folder.mkdir(exist_ok=True)
        shutil.copyfile(font, folder / font.name)


def install_cjk_fonts() -> Path:
    """The folder that holds them."""
    prefix = ensure_installed(
        "font-ttf-noto-cjk",
        "2.004",
        what="Noto CJK (a 180 MB font)",
        instead="install any Chinese, Japanese or Korean font",
    )
    return prefix / "fonts"


def _region(text: str) -> str:
    """Han characters are drawn differently by country, which kana or Hangul gives away."""
    return (
        "jp" if re.search(r"[\u3040-\u30ff]", text) else "kr" if re.search(r"[\uac00-\ud7af]", text) else "sc"
    )


def _regular(path: Path, text: str) -> Path:
    """Typst and matplotlib draw a variable font at its default weight, which for Noto CJK is a hairline.

    Cutting the font down to `text` first makes fixing its weight take a second, not minutes.
    """
    from fontTools.ttLib import TTFont

    key = hashlib.sha256(f"{path.name} {text}".encode()).hexdigest()[:16]
    cached = cache_dir() / "fonts" / f"{path.stem}-{key}{path.suffix}"
    if cached.is_file():
        return cached
    with TTFont(path, fontNumber=0, lazy=True, recalcTimestamp=False) as font:
        axes = font["fvar"].axes if "fvar" in font else []
        if not any(
            a.axisTag == "wght" and a.defaultValue != _REGULAR and a.maxValue >= _REGULAR for a in axes
        ):
            return path

        from fontTools import subset
        from fontTools.varLib.instancer import instantiateVariableFont

        cutter = subset.Subsetter(subset.Options(name_IDs=["*"], notdef_outline=True))
        cutter.populate(text=text)
        cutter.subset(font)
        weights = {axis.axisTag: None for axis in axes} | {"wght": _REGULAR}
        fixed = instantiateVariableFont(font, weights, updateFontNames="STAT" in font)
    try:
        cached.parent.mkdir(parents=True, exist_ok=True)
        with staging_folder(cached.parent) as scratch:
            fixed.save(draft := Path(scratch, cached.name))
            draft.replace(cached)
    except OSError:
        return path  # A read-only cache costs only the weight.
    return cached


def _is_drawn(character: str) -> bool:
    invisible = unicodedata.category(character) in ("Cc", "Cf", "Cs", "Zs", "Zl", "Zp")
    return not invisible and "VARIATION SELECTOR" not in unicodedata.name(character, "")


def _choose(candidates: Iterable[Path], missing: set[str]) -> list[Path]:
    """The fewest fonts that cover what they can of `missing`, from which those characters are removed."""
    ranked = sorted(candidates, key=lambda path: (_unlike_body_text(path), path.name))
    coverage = {path: _covered(path, missing) for path in ranked}
    chosen = []
    while (best := max(coverage, key=lambda path: len(coverage[path] & missing), default=None)) and (
        coverage[best] & missing
    ):
        chosen.append(best)
        missing -= coverage[best]
    return chosen


def _unlike_body_text(path: Path) -> int:
    return len(re.findall(r"bold|black|light|thin|medium|italic|oblique|mono|serif", path.name.lower()))


def _covered(path: Path, characters: set[str]) -> set[str]:
    from matplotlib.ft2font import FT2Font

    try:
        font = FT2Font(str(path))
    except (OSError, RuntimeError):
        return set()
    # Matplotlib cannot draw bitmap emoji, and "Last Resort" claims every character only to draw a box.
    if not font.scalable or "lastresort" in font.family_name.lower().replace(" ", ""):
        return set()
    return {character for character in characters if font.get_char_index(ord(character))}
