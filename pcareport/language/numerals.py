"""How numbers are written."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

MINUS = "−"
MISSING = "–"
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Numerals:
    decimal: str = "."
    group: str = ","
    percentage: str = "{}%"

    def fixed(self, value: float | None, decimals: int = 2) -> str:
        if value is None or math.isnan(value):
            return MISSING
        return f"{value:z,.{decimals}f}".translate(self._marks)

    def whole(self, value: float) -> str:
        return self.fixed(value, 0)

    def percent(self, share: float, decimals: int = 1) -> str:
        """Never rounds a part up to the whole or down to nothing."""
        step = 10.0**-decimals
        if 1e-12 < share * 100 < step / 2:
            return "<" + self.percent(step / 100, decimals)
        if 1e-9 < 100 - share * 100 <= step / 2:
            return ">" + self.percent(1 - step / 100, decimals)
        return self.percentage.format(self.fixed(share * 100, decimals))

    def percent_up(self, share: float) -> str:
        """For an upper limit."""
        return self.percentage.format(max(math.ceil(share * 100), 1))

    def correlation(self, value: float) -> str:
        """Two decimals, or three where two would call it perfect."""
        return self.fixed(value, 3 if 0.995 <= abs(value) < 1 - 1e-9 else 2)

    def number(self, value: float | None, digits: int = 3) -> str:
        """To so many significant digits, except that a whole number is written in full."""
        if value is None or math.isnan(value):
            return MISSING
        if value == round(value) and abs(value) < 1e12:
            return self.whole(value)
        if not 1e-4 <= abs(value) < 1e12:
            return self._scientific(value, digits)
        return self.fixed(value, max(digits - 1 - _magnitude(value), 0))

    def as_typed(self, value: float) -> str:
        """A setting, such as 0.002, without padding or rounding."""
        return f"{value:z,.7g}".translate(self._marks)

    def ungrouped(self, written: str) -> str:
        """For a year or a wavelength."""
        return written.replace(self.group, "")

    def aligned(self, values: Iterable[float], digits: int = 4, resolving: float = 0) -> list[str]:
        """A column's numbers with the same decimals: enough for `digits` of the largest or of `resolving`."""
        numbers = [float(value) for value in values]
        known = [value for value in numbers if not math.isnan(value)]
        largest = max(map(abs, known), default=0)
        if largest and not 1e-3 <= largest < 1e12:
            return [self.number(value, digits) for value in numbers]
        most = min(max(digits - 1 - _magnitude(min(resolving or largest, largest) or 1), 0), 9)
        exact = (
            count
            for count in range(most)
            if all(math.isclose(v, round(v, count), rel_tol=1e-12) for v in known)
        )
        decimals = next(exact, most)
        return [self.fixed(value, decimals) for value in numbers]

    def ticks(self, values: Iterable[float]) -> list[str]:
        """An axis's round numbers, with just the digits that tell them apart."""
        numbers = [float(value) for value in values]
        step = min((abs(after - before) for before, after in pairwise(numbers)), default=0)
        if not step:
            return [self.as_typed(v) if 1e-3 <= abs(v) < 1e6 else self.number(v, 2) for v in numbers]
        last = _magnitude(step * 1.001)
        if 1e-3 <= max(map(abs, numbers)) < (1e6 if last > 3 else 1e12):
            return [self.fixed(value, max(-last, 0)) if value else "0" for value in numbers]
        return [self._scientific(v, max(_magnitude(v * 1.001) - last, 0) + 1) if v else "0" for v in numbers]

    def p_value(self, value: float) -> str:
        if value < 0.001:
            return f"p < {self.fixed(0.001, 3)}"
        return f"p = {self.fixed(value, 3 if value < 0.1 else 2)}"

    @cached_property
    def _marks(self) -> dict[int, str]:
        return str.maketrans({"-": MINUS, ".": self.decimal, ",": self.group})

    def _scientific(self, value: float, digits: int) -> str:
        mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
        return f"{mantissa.translate(self._marks)}×10{str(int(exponent)).translate(_SUPERSCRIPTS)}"


def _magnitude(value: float) -> int:
    return math.floor(math.log10(abs(value)))
