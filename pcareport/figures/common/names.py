"""Users' names made to fit. Lengths are in points."""

import itertools
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable

from pcareport.figures.export import svg
from pcareport.figures.export.fonts import font_families
from pcareport.figures.theme import TEXT_SIZE

_UNPRINTABLE = re.compile(r"(?:(?!\u00a0)[\s\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff])+")
_WHOLE_WORDS = re.compile(r".*[\W_](?<!\d[.,])|")
_LONGEST = 120


def plain(text: str) -> str:
    """On one line, with nothing that a font or XML cannot hold."""
    return _UNPRINTABLE.sub(" ", text).strip()


def literal(text: str) -> str:
    """For axes, strips and legends, where Matplotlib reads what is between dollar signs as mathematics."""
    return text.replace("$", r"\$") if text.count("$") > 1 or r"\$" in text else text


def text_width(text: str, size: float = TEXT_SIZE) -> float:
    return svg.text_width(text, font_families()) * size


def shorten(text: str, width: float, size: float = TEXT_SIZE, at_end: bool = False) -> str:
    """Cut in the middle by default, since names tend to differ at their ends."""
    text = plain(text)
    if len(text) <= _LONGEST and text_width(text, size) <= width:
        return text

    def keeping(count: int) -> str:
        tail = 0 if at_end else count // 2
        return f"{text[: count - tail].rstrip()}…{text[len(text) - tail :].lstrip()}"

    counts = range(2, min(len(text), _LONGEST))
    return keeping(1 + bisect_right(counts, width, key=lambda count: text_width(keeping(count), size)))


def shorten_all(names: Iterable[str], width: float, size: float = TEXT_SIZE) -> list[str]:
    """No two come out alike. The words that names share at either end are the first to go."""
    texts = _without_shared_ends([plain(name) for name in names], width, size)
    short = [shorten(text, width, size) or "…" for text in texts]
    for alike in _repeated(short):
        if 10 < (shared := _shared_start([texts[at] for at in alike])) < max(len(texts[at]) for at in alike):
            for at in alike:
                short[at] = shorten(f"{texts[at][:6]}…{texts[at][shared - 3 :]}", width, size, at_end=True)
    for alike in _repeated(short):
        stem = shorten(short[alike[0]], width - text_width(f" ({len(short)}0)", size), size)
        numbered = (f"{stem} ({number})" for number in itertools.count(1))
        for index in alike:
            short[index] = next(name for name in numbered if name not in short)
    return short


def wrap_all(names: Iterable[str], width: float, size: float = TEXT_SIZE) -> list[str]:
    """On two lines where one is too short, broken between words if that fits."""

    def wrapped(text: str) -> str:
        def fault(lines: str) -> tuple[bool, bool, float]:
            used = text_width(lines, size)
            return used > width, not re.search(r"[ _./…-]\n", lines), used

        breaks = (f"{text[:at]}\n{text[at:]}" for at in range(1, len(text)))
        return text if text_width(text, size) <= width else min(breaks, key=fault, default=text)

    return [wrapped(text).replace(" \n", "\n") for text in shorten_all(names, 1.75 * width, size)]


def wrap_words(text: str, width: float) -> str:
    """On as many lines as it takes. No word is broken."""
    lines: list[str] = []
    for word in re.findall(r"[\S\u00a0]+", text):
        if lines and text_width(f"{lines[-1]} {word}") <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return "\n".join(lines)


def _without_shared_ends(texts: list[str], width: float, size: float) -> list[str]:
    for way in (1, -1):
        if len(set(texts)) > 1 and any(shorten(text, width, size) != text for text in texts):
            turned = [text[::way] for text in texts]
            if (shared := _WHOLE_WORDS.match(turned[0][: _shared_start(turned)])) and shared.end() > 2:
                texts = [f"…{text[shared.end() :]}"[::way] for text in turned]
    return texts


def _shared_start(texts: list[str]) -> int:
    return len(list(itertools.takewhile(lambda letters: len(set(letters)) == 1, zip(*texts, strict=False))))


def _repeated(texts: list[str]) -> list[list[int]]:
    """The positions of each text that occurs more than once."""
    repeated = [text for text, count in Counter(texts).items() if count > 1]
    return [[index for index, text in enumerate(texts) if text == clash] for clash in repeated]
