"""What a language offers, with the ways of English."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from gettext import NullTranslations
from typing import Literal

from pcareport.language.numerals import Numerals

_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905


@dataclass(frozen=True, eq=False)
class Language:
    code: str
    translations: NullTranslations
    numerals: Numerals = field(default_factory=Numerals)

    @property
    def is_english(self) -> bool:
        """Whether every message is as in the source."""
        return type(self) is Language

    def gettext(self, message: str) -> str:
        return self.translations.gettext(message)

    def ngettext(self, one: str, many: str, count: int) -> str:
        return self.translations.ngettext(one, many, int(count))

    def pgettext(self, context: str, message: str) -> str:
        return self.translations.pgettext(context, message)

    def npgettext(self, context: str, one: str, many: str, count: int) -> str:
        return self.translations.npgettext(context, one, many, int(count))

    def listed(self, items: Sequence[str], style: Literal["standard", "or"] = "standard") -> str:
        last = " and " if style == "standard" else " or "
        return last.join(filter(None, [", ".join(items[:-1]), *items[-1:]]))

    def month(self, month: int) -> str:
        return _MONTHS[month - 1]

    def date(self, year: int, month: int, day: int | None = None) -> str:
        return f"{day or ''} {self.month(month)} {year}".lstrip()

    def quoted(self, text: str) -> str:
        return self.pgettext("quotation marks", "“%(text)s”") % {"text": text}

    def span(self, low: str, high: str) -> str:
        return self.pgettext("a range", "%(low)s to %(high)s") % {"low": low, "high": high}

    def in_words(self, count: int) -> str:
        words = (
            # Translators: Of things of any gender. Give a digit where the word would have to agree.
            self.pgettext("a count", "none"),
            # Translators: Of things of any gender. Give a digit where the word would have to agree.
            self.pgettext("a count", "one"),
            self.pgettext("a count", "two"),
            self.pgettext("a count", "three"),
            self.pgettext("a count", "four"),
            self.pgettext("a count", "five"),
            self.pgettext("a count", "six"),
            self.pgettext("a count", "seven"),
            self.pgettext("a count", "eight"),
            self.pgettext("a count", "nine"),
        )
        return words[count] if count < len(words) else self.numerals.whole(count)
