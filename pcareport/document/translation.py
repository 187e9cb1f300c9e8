"""Messages for Jinja's i18n extension. A message is Markdown, and what fills its places is escaped."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from pcareport.document.escaping import Markdown, escape
from pcareport.document.markup import capital
from pcareport.language import Language
from pcareport.language.numerals import Numerals
from pcareport.language.places import PLACE

_SENTENCE_END = re.compile(r"[.?:]\**$")


class Phrase(Markdown):
    """Our own words, which take a capital wherever a translation begins a sentence with them."""

    __slots__ = ()


@dataclass(frozen=True)
class Message:
    text: str
    numerals: Numerals

    def __mod__(self, values: Mapping[str, Any]) -> Markdown:
        def filled(place: re.Match[str]) -> str:
            if not place[1]:
                return "%"
            value, before = values[place[1]], self.text[: place.start()].strip("* ¿")
            if isinstance(value, Real):
                return escape(
                    (self.numerals.whole if isinstance(value, Integral) else self.numerals.as_typed)(
                        float(value)
                    )
                )
            begins = before.endswith((".", "?")) or (not before and _SENTENCE_END.search(self.text))
            return capital(value) if isinstance(value, Phrase) and begins else escape(value).strip(" \n")

        return Markdown(PLACE.sub(filled, self.text))


@dataclass(frozen=True)
class Messages:
    language: Language

    def gettext(self, message: str) -> Message:
        return Message(self.language.gettext(message), self.language.numerals)

    def ngettext(self, one: str, many: str, count: int) -> Message:
        return Message(self.language.ngettext(one, many, count), self.language.numerals)

    def pgettext(self, context: str, message: str) -> Message:
        return Message(self.language.pgettext(context, message), self.language.numerals)

    def npgettext(self, context: str, one: str, many: str, count: int) -> Message:
        return Message(self.language.npgettext(context, one, many, count), self.language.numerals)
