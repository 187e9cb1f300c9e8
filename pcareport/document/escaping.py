"""Users' text stays text: the one place that makes it inert for Quarto."""

import json
import re
import string

_WORD_JOINER = "\u2060"
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff\ud800-\udfff]")
_SPACES = re.compile(r"[^\S\u00a0]+")
# Quarto expands shortcodes, fences and smart punctuation after it has resolved character references.
_TRIGGERS = re.compile(r"(?<=[{}])|(?<=([:./-]))(?=\1)")
_REFERENCES = {ord(mark): f"&#{ord(mark)};" for mark in string.punctuation}
# Marks that Markdown leaves alone inside a word or a number; keeping them keeps the .qmd readable.
_HARMLESS = re.compile(r"(?<=[^\W_])&#(44|45|46|95);(?=[^\W_])|(?<=\d)&#(37);|(?<=\S)&#(44);(?= )")


class Markdown(str):
    """Text that is already Markdown and must not be escaped again."""

    __slots__ = ()


def plain(text: object) -> str:
    """One line without control characters. A no-break space, as in 12 %, stays one."""
    return _SPACES.sub(" ", _CONTROLS.sub(" ", str(text))).strip()


def escape(text: object) -> Markdown:
    """Markdown that shows `text` literally in a paragraph, cell, heading, caption or title."""
    if isinstance(text, Markdown):
        return text
    inert = _TRIGGERS.sub(_WORD_JOINER, plain(text)).translate(_REFERENCES)
    return Markdown(_HARMLESS.sub(lambda match: chr(int(match[1] or match[2] or match[3])), inert))


def yaml_text(text: object) -> Markdown:
    """A YAML string for a field that Quarto reads as Markdown."""
    return Markdown(json.dumps(escape(text), ensure_ascii=False))
