"""Values in the table's own units, as a sentence gives them."""

import math

from pcareport.findings.profiles import Contrast
from pcareport.language import Language
from pcareport.language.numerals import MINUS, Numerals

_SHORT_UNIT = 4
_CURRENCIES = ("$", "€", "£", "¥")


def amounts(
    language: Language, contrast: Contrast, unit: str | None, times: float = 1, *, span: bool = False
) -> tuple[str, str]:
    """Both values to three digits, or to as many as it takes to show two of their difference."""
    pair, numerals = (float(contrast.first), float(contrast.second)), language.numerals
    if contrast.measure == "rate":
        first, second = (numerals.percent(value, 0) for value in pair)
    elif contrast.measure == "relative_change":
        first, second = (
            "+" * (value > 0) + numerals.percent(value, 1 if abs(value) >= 0.002 else 2) for value in pair
        )
    else:
        pair = pair[0] * times, pair[1] * times
        step = abs(pair[1] - pair[0])
        if unit and unit.startswith("%") and contrast.measure == "change":
            unit = language.pgettext("a unit", "percentage points")
        # "From 23 to 79 per 100 people".
        units = None if span and unit and len(unit) > _SHORT_UNIT else unit, unit
        signs = ["+" * (value > 0 and contrast.measure == "change") for value in pair]
        first, second = (
            sign + _with_unit(language, _rounded(numerals, value, step), own)
            for sign, value, own in zip(signs, pair, units, strict=True)
        )
    return first, second


def _rounded(numerals: Numerals, value: float, step: float) -> str:
    if abs(value) < 1e-9 * step:  # What is left of a zero once a transform is undone.
        return "0"
    decimals = max(2 - math.floor(math.log10(abs(value))), 1 - math.floor(math.log10(step)))
    value = round(value, decimals)
    if not 1e-4 <= abs(value) < 1e12:
        return numerals.number(value)
    if decimals <= 0:
        return numerals.whole(value)
    return numerals.fixed(value, decimals).rstrip("0").removesuffix(numerals.decimal)


def _with_unit(language: Language, text: str, unit: str | None) -> str:
    if not unit:
        return text
    if unit in _CURRENCIES:
        places = {"currency": unit, "amount": text.removeprefix(MINUS)}
        return MINUS * text.startswith(MINUS) + language.pgettext("money", "%(currency)s%(amount)s") % places
    return language.numerals.percentage.format(text) + unit[1:] if unit.startswith("%") else f"{text} {unit}"
