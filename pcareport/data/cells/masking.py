"""A category's levels as an anonymous report may show them. Its labels could be people's names."""

import hashlib
from collections import Counter

from pcareport import rules
from pcareport.data.cells.levels import Levels
from pcareport.data.cells.spelling import unique_names

_MASK, _POOL = "Masked {}", "Other"


def anonymous_levels(levels: Levels, counts: dict[str, int], secret: bytes | None) -> tuple[Levels, int]:
    """Rare levels are pooled, or left out if the pool would be rare too. With a `secret`, labels are masked.

    The secret settles ties in size, so that the numbers do not give away the labels' alphabetical order.
    Also returns how many levels are rare.
    """
    sizes: Counter[int] = Counter()
    for label, position in levels.positions.items():
        sizes[position] += counts[label]
    rare = {position for position, size in sizes.items() if size < rules.FEWEST_ANONYMOUS_ROWS}
    kept = [position for position in range(len(levels.names)) if position not in rare]
    names = [levels.names[position] for position in kept]
    if secret is not None:
        kept.sort(key=lambda at: (-sizes[at], hashlib.sha256(secret + levels.names[at].encode()).digest()))
        names = [_MASK.format(number) for number in range(1, len(kept) + 1)]
    moved = {position: at for at, position in enumerate(kept)}
    if sum(sizes[position] for position in rare) >= rules.FEWEST_ANONYMOUS_ROWS:
        moved |= dict.fromkeys(rare, len(kept))
        names = unique_names([*names, _POOL])
    positions = {label: moved[position] for label, position in levels.positions.items() if position in moved}
    return Levels(tuple(names), positions), len(rare)
