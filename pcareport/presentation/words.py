"""The short phrases that live in TOML files among the templates."""

import tomllib
from functools import cache
from pathlib import Path

from pcareport.errors import InputError
from pcareport.language import Language
from pcareport.support.resources import templates_dir


def read_words(name: str, overrides: Path | None, language: Language) -> dict[str, str]:
    """The shipped entries in that language, with the user's own in their place."""
    translate = language.pgettext
    words = {key: translate(f"{name}: {key}", text) for key, text in _shipped(name).items()}
    return words | _entries(overrides / name) if overrides and (overrides / name).is_file() else words


@cache
def _shipped(name: str) -> dict[str, str]:
    return _entries(templates_dir() / name)


def _entries(file: Path) -> dict[str, str]:
    try:
        return {key: str(text) for key, text in tomllib.loads(file.read_text("utf-8-sig")).items()}
    except ValueError as error:
        raise InputError(f"{file} is not valid TOML in UTF-8: {error}") from None


def filled_in(words: dict[str, str], key: str, file: str, **values: object) -> str:
    try:
        return words[key].format(**values)
    except (LookupError, ValueError, AttributeError, TypeError) as error:
        raise InputError(f"The entry {key!r} of {file} does not work: {error!r}") from None
