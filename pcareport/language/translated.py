"""A language other than the source's: gettext catalogues, and Babel's lists, numbers and dates."""

import datetime
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from gettext import GNUTranslations
from pathlib import Path
from typing import Literal

from babel import Locale, UnknownLocaleError, dates, lists, numbers
from babel.messages.mofile import write_mo
from babel.messages.pofile import PoFileError, read_po

from pcareport.errors import InputError
from pcareport.language.language import Language
from pcareport.language.numerals import Numerals
from pcareport.language.places import misfit

# Not every font of a report has the narrow one.
_WIDE_SPACES = str.maketrans("\u202f", "\u00a0")


@dataclass(frozen=True, eq=False, kw_only=True)
class Translated(Language):
    locale: Locale

    def listed(self, items: Sequence[str], style: Literal["standard", "or"] = "standard") -> str:
        return lists.format_list(items, style, self.locale)

    def month(self, month: int) -> str:
        return str(dates.get_month_names(locale=self.locale)[month])

    def date(self, year: int, month: int, day: int | None = None) -> str:
        date = datetime.date(year, month, day or 1)
        if day is None:
            return _month_of_year(date, self.locale)
        # Translators: As the day of a date, where French has 1er.
        first = self.pgettext("the first of a month", "1") if day == 1 else str(day)
        return re.sub(rf"\b{day}\b", lambda _: first, dates.format_date(date, "long", self.locale), count=1)


def translated(code: str, files: Sequence[Path]) -> Language:
    try:
        locale = Locale.parse(code, sep="-")
    except (ValueError, UnknownLocaleError):
        raise InputError(f"Nothing is known of how the language {code!r} writes numbers and dates.") from None
    first, *others = (_compiled(file, locale) for file in reversed(files))
    for other in others:
        first.add_fallback(other)
    marks = numbers.get_decimal_symbol(locale), numbers.get_group_symbol(locale)
    percent = numbers.format_percent(0, locale=locale).replace("0", "{}")
    numerals = Numerals(*(text.translate(_WIDE_SPACES) for text in (*marks, percent)))
    return Translated(code, first, numerals, locale=locale)


def _month_of_year(date: datetime.date, locale: Locale) -> str:
    # Some languages list only the pattern with the short name, which the full one then follows.
    patterns = locale.datetime_skeletons
    pattern = patterns.get("yMMMM") or str(patterns["yMMM"]).replace("MMM", "MMMM").replace("LLL", "LLLL")
    return dates.format_date(date, pattern, locale)


def _compiled(file: Path, locale: Locale) -> GNUTranslations:
    try:
        with file.open(encoding="utf-8-sig") as text:
            catalogue = read_po(text, locale, abort_invalid=True)
    except (PoFileError, ValueError) as error:
        raise InputError(f"{file} is not a gettext catalogue in UTF-8: {error}") from None
    for message in catalogue:
        if message.id and not message.fuzzy and (fault := misfit(message.id, message.string or "")):
            raise InputError(f"In {file}, line {message.lineno}, the translation {fault}.")
    catalogue.charset = "utf-8"
    write_mo(compiled := io.BytesIO(), catalogue)
    return GNUTranslations(io.BytesIO(compiled.getvalue()))
