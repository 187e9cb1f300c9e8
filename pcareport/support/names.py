"""Names that must not clash, and the numbers in names."""

import re
from collections.abc import Container, Sequence
from itertools import pairwise

_NUMBER = re.compile(r"\d+(?:\.\d+)?")


def unused_name(name: str, taken: Container[str]) -> str:
    """A column's name, changed only if it is taken."""
    return unused_name(f"{name}_", taken) if name in taken else name


def positions_named(names: Sequence[str]) -> list[float] | None:
    """The number in each name, if the names differ only in that and it rises or falls throughout."""
    if len({_NUMBER.sub("0", name) for name in names}) > 1:
        return None
    for texts in zip(*map(_NUMBER.findall, names), strict=True):
        steps = [float(after) - float(before) for before, after in pairwise(texts)]
        if steps and (min(steps) > 0 or max(steps) < 0):
            return list(map(float, texts))
    return None
