"""The page's language, and its messages as HTML."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from markupsafe import escape

from pcareport.language import Language, load_language
from pcareport.publish.config import list_jobs

_LONE_PERCENT = re.compile(r"%%|%(?!\(\w+\)s)")


def starting_language(given: Mapping[str, Any]) -> Language:
    """Until a table is chosen: that of a table which pcareport.toml does not list."""
    options = list_jobs(["(no table)"], given, None)[0].options
    return load_language(options.lang, options.templates)


@dataclass(frozen=True)
class Messages:
    """Jinja takes a translation for HTML. Here it is text, and any tag comes in through a place."""

    language: Language

    def gettext(self, message: str) -> str:
        return _html(self.language.gettext(message))

    def pgettext(self, context: str, message: str) -> str:
        return _html(self.language.pgettext(context, message))

    def ngettext(self, one: str, many: str, count: int) -> str:
        return self._counted(self.language.ngettext(one, many, count), count)

    def npgettext(self, context: str, one: str, many: str, count: int) -> str:
        return self._counted(self.language.npgettext(context, one, many, count), count)

    def _counted(self, text: str, count: int) -> str:
        return _html(text.replace("%(count)s", self.language.numerals.whole(count)))


def _html(text: str) -> str:
    # Jinja fills in places even where a message has none.
    return str(escape(_LONE_PERCENT.sub("%%", text)))
