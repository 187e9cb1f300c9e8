"""The user's own files that go into a report: notes, their images, and the logo."""

import re
import shutil
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

from pcareport.errors import InputError, suggest
from pcareport.options import SECTIONS

_IMAGE = re.compile(r"(!\[[^\]]*\]\()(?![a-z]+:)([^)\s]+)")
_SUFFIXES = {"PNG": ".png", "JPEG": ".jpg", "MPO": ".jpg"}


def read_notes(folder: Path | None, report: Path | None) -> dict[str, str]:
    """By section, and meant to act as Markdown. Their images are copied into `report`, if given."""
    if folder is None:
        return {}
    if not folder.is_dir():
        raise InputError(f"--notes takes a folder of files such as summary.md, and {folder} is not a folder.")
    notes = {}
    for file in sorted(folder.glob("*.md")):
        if file.stem == "README":
            continue
        if file.stem not in SECTIONS:
            raise InputError(f"The note {file} is not named after a section. {suggest(file.stem, SECTIONS)}")
        try:
            text = file.read_text(encoding="utf-8-sig")
        except (OSError, UnicodeDecodeError) as error:
            raise InputError(f"Cannot read the note {file} as UTF-8 text: {error}") from None
        notes[file.stem] = _with_images(text, file, report) if report else text
    return notes


def copy_image(image: Path, target: Path, used_by: str) -> str:
    """Returns the copy's name, whose suffix is that of the real format, since Typst trusts the suffix."""
    try:
        if image.suffix.lower() == ".svg":
            suffix = ".svg" if ElementTree.parse(image).getroot().tag.endswith("svg") else None
        else:
            from PIL import Image

            with Image.open(image) as opened:
                opened.load()
                suffix = _SUFFIXES.get(opened.format or "")
    except FileNotFoundError:
        raise InputError(f"{used_by} names the image {image}, and there is no such file.") from None
    except (OSError, ElementTree.ParseError):
        suffix = None
    if suffix is None:
        raise InputError(f"{used_by} names {image}, which is not a readable PNG, JPEG or SVG image.")
    target.parent.mkdir(exist_ok=True)
    return shutil.copyfile(image, target.with_suffix(suffix)).name


def _with_images(text: str, note: Path, report: Path) -> str:
    def copied(link: re.Match[str]) -> str:
        target = report / "figures" / f"note-{note.stem}-{link.start()}"
        return f"{link[1]}figures/{copy_image(note.parent / unquote(link[2]), target, f'The note {note}')}"

    return _IMAGE.sub(copied, text)
