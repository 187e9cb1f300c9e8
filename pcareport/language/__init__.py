"""The language of a report: its messages, and how it writes numbers, lists and dates."""

import re
from functools import cache
from gettext import NullTranslations
from pathlib import Path

from pcareport.errors import InputError
from pcareport.language.language import Language
from pcareport.support.resources import templates_dir

__all__ = ["ENGLISH", "Language", "has_language", "load_language"]

ENGLISH = Language("en", NullTranslations())
_CODE = re.compile(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8}){0,2}")


def load_language(code: str, templates: Path | None = None) -> Language:
    """`code` is as in HTML, such as de or de-CH. The catalogues in `templates` add to the shipped ones."""
    if code == "en" and templates is None:
        return ENGLISH
    if not has_language(code, templates):
        known = sorted({"en", *(file.stem for folder in _folders(templates) for file in folder.glob("*.po"))})
        raise InputError(
            f"--lang takes one of {', '.join(known)}, not {code!r}. "
            "For another language, put its catalogue in the folder locale of --templates."
        )
    files = _catalogues(code, templates)
    return _loaded(code.replace("_", "-"), files, tuple(file.stat().st_mtime_ns for file in files))


def has_language(code: str, templates: Path | None = None) -> bool:
    return bool(_CODE.fullmatch(code) and (_base(code) == "en" or _catalogues(code, templates)))


@cache
def _loaded(code: str, files: tuple[Path, ...], _changed: tuple[int, ...]) -> Language:
    if not files:
        return Language(code, NullTranslations())
    # English does without Babel, and so without the time that it takes to load.
    from pcareport.language.translated import translated

    return translated(code, files)


def _base(code: str) -> str:
    return re.split("[-_]", code)[0].lower()


def _folders(templates: Path | None) -> list[Path]:
    return [folder / "locale" for folder in (templates_dir(), templates) if folder]


def _catalogues(code: str, templates: Path | None) -> tuple[Path, ...]:
    """Each overrides those before it."""
    stems = dict.fromkeys([_base(code), code.replace("-", "_")])
    files = (folder / f"{stem}.po" for folder in _folders(templates) for stem in stems)
    return tuple(file for file in files if file.is_file())
