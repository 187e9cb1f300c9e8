"""What the variables' names say about a set of them."""

import re
from collections.abc import Sequence

_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_]+")
_DIMENSIONS = frozenset(
    "length width height depth breadth diameter radius perimeter circumference girth span thickness "  # noqa: SIM905
    "area volume mass weight size".split()
)
_EMPTY = frozenset("the and per for non not var col mean avg total pct num".split())  # noqa: SIM905
_BATCHES = frozenset(
    "batch run plate lot lane lab laboratory operator machine instrument device scanner session "  # noqa: SIM905
    "chip slide flowcell technician interviewer observer".split()
)


def could_be_batch(name: str) -> bool:
    """Values cannot tell a plate from a species, so only a name can say that a column records the method."""
    return bool(_BATCHES & _words(name).keys())


def are_dimensions(names: Sequence[str]) -> bool:
    """Whether every name is that of a physical dimension, so that "size" can be meant literally."""
    return bool(names) and all(_DIMENSIONS & _words(name).keys() for name in names)


def shared_word(chosen: Sequence[str], every: Sequence[str]) -> str | None:
    """The word that the chosen names share and no other name has: "Petal" for the two petal measurements."""
    if len(chosen) < 2:
        return None
    first = _words(chosen[0])
    telling = (word for word in first if len(word) > 2 and word not in _EMPTY)
    shared = [word for word in telling if all(word in _words(name) for name in chosen)]
    if not shared:
        return None
    elsewhere = {word for name in set(every) - set(chosen) for word in _words(name)}
    return next((first[word] for word in shared if word not in elsewhere | _DIMENSIONS), None)


def _words(name: str) -> dict[str, str]:
    """Each word as written, by its folded form."""
    pieces = re.findall(r"[^\W\d_]+", name)
    words = [word for piece in pieces for word in (_WORDS.findall(piece) if piece.isascii() else [piece])]
    return {word.casefold(): word for word in words}
