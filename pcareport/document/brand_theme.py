"""Writes a brand into a report's theme: CSS for the page, JSON for the Typst template, and Word's styles."""

import json
import logging
import shutil
from pathlib import Path

from pcareport.document.brand import Brand
from pcareport.errors import InputError

logger = logging.getLogger(__name__)

_DARKEST_PAPER = 200
"""Of 255. The greys of captions and the figures are made for a light page."""
_COLOUR_RULES = {
    "foreground": ":root { --ink: VALUE; }",
    "background": "body { background: VALUE; }\n"
    "figure :is(svg, img), .quarto-float-tbl > div { mix-blend-mode: multiply; }",
    "headings": ".title, main :is(h2, h3) { color: VALUE; }",
    "link": "a { color: VALUE; }",
}
_FONT_RULES = {
    "base": 'body { font-family: "VALUE", "Report Sans", system-ui, sans-serif; }',
    "headings": 'h1, h2, h3 { font-family: "VALUE", "Report Sans", system-ui, sans-serif; }',
    "monospace": 'code { font-family: "VALUE", ui-monospace, monospace; }',
}


def write_brand(brand: Brand, theme: Path) -> None:
    if (colours := _legible(brand)) != brand.colours:
        logger.warning("The brand's background is dark, so the report keeps its own page and text colours.")
    for family in sorted({*brand.fonts.values()} - {font.family for font in brand.font_files}):
        logger.warning(
            "The brand has no file for the font %s, so it shows only where it is installed.", family
        )
    rules = [rule.replace("VALUE", colours[role]) for role, rule in _COLOUR_RULES.items() if role in colours]
    rules += [_FONT_RULES[role].replace("VALUE", family) for role, family in brand.fonts.items()]
    inner: dict[str, list[str]] = {}
    for number, font in enumerate(brand.font_files):
        name = f"fonts/brand-{number}{font.path.suffix.lower()}"
        shutil.copyfile(font.path, theme / name)
        inner.setdefault(font.family, []).extend(_own_family(font.path))
        rules.append(
            f'@font-face {{ font-family: "{font.family}"; src: url({name}); font-weight: {font.weight}; '
            f"font-style: {'italic' if font.italic else 'normal'}; }}"
        )
    fonts = {role: list(dict.fromkeys([*inner.get(name, []), name])) for role, name in brand.fonts.items()}
    (theme / "brand.css").write_text("\n".join([*rules, ""]), encoding="utf-8", newline="\n")
    (theme / "brand.json").write_text(json.dumps({"colours": colours, "fonts": fonts}), encoding="utf-8")


def branded_word_styles(styles: str, brand: Brand) -> str:
    """Word finds a font by its name on the reader's machine."""
    for role, usual in (("base", "Calibri"), ("monospace", "Consolas")):
        styles = styles.replace(f'"{usual}"', f'"{brand.fonts.get(role, usual)}"')
    return styles


def _legible(brand: Brand) -> dict[str, str]:
    red, green, blue = bytes.fromhex(brand.colours.get("background", "#ffffff")[1:])
    if 0.25 * red + 0.65 * green + 0.1 * blue >= _DARKEST_PAPER:
        return dict(brand.colours)
    return {role: colour for role, colour in brand.colours.items() if role == "primary"}


def _own_family(file: Path) -> list[str]:
    """Typst knows a font by the name inside its file, whatever the brand calls it. It reads no WOFF."""
    from PIL import ImageFont

    if file.suffix.lower().startswith(".woff"):
        logger.warning("The PDF cannot use %s. Give the brand a TTF or OTF file instead.", file.name)
        return []
    try:
        family, _ = ImageFont.truetype(file).getname()
    except OSError:
        raise InputError(f"The brand names {file}, which is not a readable font.") from None
    return [family] if family else []
