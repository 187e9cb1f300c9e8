"""The short phrases that live in TOML files among the templates."""

import tomllib
from pathlib import Path

from pcareport.errors import InputError
from pcareport.support.resources import templates_dir


def read_words(name: str, overrides: Path | None) -> dict[str, str]:
    """The shipped entries, with the user's own in their place."""
    words: dict[str, str] = {}
    for folder in (templates_dir(), overrides):
        if folder and (file := folder / name).is_file():
            try:
                words |= {key: str(text) for key, text in tomllib.loads(file.read_text("utf-8-sig")).items()}
            except ValueError as error:
                raise InputError(f"{file} is not valid TOML in UTF-8: {error}") from None
    return words


def filled_in(words: dict[str, str], key: str, file: str, **values: object) -> str:
    try:
        return words[key].format(**values)
    except (LookupError, ValueError, AttributeError, TypeError) as error:
        raise InputError(f"The entry {key!r} of {file} does not work: {error!r}") from None
