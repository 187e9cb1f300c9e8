"""Users' names made to fit, and numbers as a reader expects them."""

import itertools
import math
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from pcareport.figures.kit.typeface import text_width
from pcareport.support.arrays import Floats

_UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]+")
_LONGEST = 120


def plain(text: str) -> str:
    """On one line, with nothing that a font or XML cannot hold."""
    return _UNPRINTABLE.sub(" ", text).strip()


def literal(text: str) -> str:
    """For text that Matplotlib itself draws, which reads dollar signs as mathematics."""
    return text.replace("$", r"\$")


def shorten(text: str, width: float, size: float, bold: bool = False) -> str:
    """Cut in the middle, since names tend to differ at their ends."""
    text = plain(text)
    if len(text) <= _LONGEST and text_width(text, size, bold) <= width:
        return text

    def keeping(count: int) -> str:
        return f"{text[: count - count // 2].rstrip()}…{text[len(text) - count // 2 :].lstrip()}"

    return _longest_that_fits(keeping, len(text), width, size, bold)


def _longest_that_fits(cut: Callable[[int], str], length: int, width: float, size: float, bold: bool) -> str:
    counts = range(2, min(length, _LONGEST))
    return cut(1 + bisect_right(counts, width, key=lambda count: text_width(cut(count), size, bold)))


def shorten_all(texts: Sequence[str], width: float, size: float, bold: bool = False) -> list[str]:
    """No two come out alike: each keeps the part in which it differs, or failing that gets a number."""
    texts = [plain(text) for text in texts]
    short = [shorten(text, width, size, bold) or "(blank)" for text in texts]
    for alike in _repeated(short):
        shared = _shared_start([texts[index] for index in alike])
        if len({texts[index] for index in alike}) > 1 and shared > 10:
            for index in alike:
                text = f"{texts[index][:4].rstrip()}…{texts[index][shared - 4 :].lstrip()}"
                short[index] = _longest_that_fits(partial(_start, text), len(text) + 1, width, size, bold)
    for alike in _repeated(short):
        stem = shorten(short[alike[0]], width - text_width(f" ({len(short)}0)", size, bold), size, bold)
        numbered = (f"{stem} ({number})" for number in itertools.count(1))
        for index in alike:
            short[index] = next(name for name in numbered if name not in short)
    return short


def _start(text: str, count: int) -> str:
    return text if count >= len(text) else f"{text[:count].rstrip()}…"


def wrap_all(texts: Sequence[str], width: float, size: float, bold: bool = False) -> list[str]:
    """On two lines where one is too short."""
    return [_wrapped(text, width, size, bold) for text in shorten_all(texts, 1.75 * width, size, bold)]


def _wrapped(text: str, width: float, size: float, bold: bool) -> str:
    if text_width(text, size, bold) <= width:
        return text

    def broken(at: int) -> str:
        return f"{text[:at].rstrip()}\n{text[at:].lstrip()}"

    def narrowest(places: Sequence[int]) -> str:
        return min(map(broken, places), key=lambda lines: text_width(lines, size, bold), default=text)

    between_words = narrowest([mark.end() for mark in re.finditer(r"[ _./…-]", text[:-1])])
    fits = text_width(between_words, size, bold) <= width
    return between_words if fits else narrowest(range(len(text) // 3, 2 * len(text) // 3 + 1))


def _shared_start(texts: Sequence[str]) -> int:
    return len(list(itertools.takewhile(lambda letters: len(set(letters)) == 1, zip(*texts, strict=False))))


def _repeated(texts: Sequence[str]) -> list[list[int]]:
    """The positions of each text that occurs more than once."""
    repeated = [text for text, count in Counter(texts).items() if count > 1]
    return [[index for index, text in enumerate(texts) if text == clash] for clash in repeated]


def decimal(value: float, places: int = 2) -> str:
    return f"{value:z,.{places}f}".replace("-", "−")


def significant(value: float, digits: int = 3) -> str:
    if value == 0 or 1e-4 <= abs(value) < 1e6:
        return f"{float(f'{value:z.{digits}g}'):,.12g}".replace("-", "−")
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    return f"{float(mantissa):.12g}e{int(exponent)}".replace("-", "−")


def percent(share: float) -> str:
    """As the text writes it: a part is never rounded up to the whole or down to nothing."""
    if 1e-14 < share < 0.0005:
        return "<0.1%"
    return ">99.9%" if 0.9995 <= share < 1 - 1e-11 else f"{share:.1%}"


def ticks(low: float, high: float, most: int = 7) -> Floats:
    """Round numbers within the limits, as many as `most` allows."""
    power = 10.0 ** math.floor(math.log10((high - low) / most))
    for step in (power, 2 * power, 5 * power, 10 * power, 20 * power):
        found = np.arange(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1) * step
        if len(found) <= most:
            break
    return found if len(found) else ticks(low, high, most + 1)


def tick_labels(values: Sequence[float] | Floats) -> list[str]:
    """With just the digits that tell the ticks apart."""
    if len(values) < 2:
        return [significant(value, 6) for value in values]
    largest, step = np.abs(values).max(), np.abs(np.diff(values)).min()
    last_digit = math.floor(math.log10(step) + 1e-3)
    if 1e-3 <= largest < 1e6:
        return [decimal(value, max(-last_digit, 0)) if value else "0" for value in values]
    return [significant(value, math.floor(math.log10(largest) + 1e-9) - last_digit + 1) for value in values]


def component_heading(component: int, share: float, separator: str = " ") -> str:
    return f"PC{component + 1}{separator}({percent(share)})"
