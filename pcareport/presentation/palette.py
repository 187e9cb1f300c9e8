"""Checks a user's colours for a figure's groups."""

from collections.abc import Iterable, Mapping
from typing import Any

from pcareport.errors import InputError, suggest
from pcareport.presentation.view import View


def choose_palette(view: View, given: Any) -> dict[str, str]:
    """#rrggbb by level, from colours in the legend's order, or from a mapping of some levels to theirs."""
    if view.gradient:
        raise InputError(
            f"A palette is for groups, and this figure is coloured by the number {view.colour!r}."
        )
    levels = [view.say("all_rows")] if view.groups is None else list(view.groups.cat.categories)
    if isinstance(given, Mapping):
        for level in map(str, given):
            if level not in levels:
                raise InputError(f"The figure has no group {level!r} to colour. {suggest(level, levels)}")
        return {str(level): _hex(colour) for level, colour in given.items()}
    colours = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    # Rows without a group stay grey.
    own = levels[: len(view.group_sizes) or None]
    if len(colours) < len(own):
        raise InputError(
            f"The palette needs a colour for each of the {len(own)} groups, and has {len(colours)}. "
            "To change only some, name each group with its colour."
        )
    return dict(zip(own, list(map(_hex, colours)), strict=False))


def _hex(colour: Any) -> str:
    from coloraide import Color  # Slow to import, and seldom needed.

    try:
        parsed = Color(str(colour).strip())
    except ValueError:
        raise InputError(f"{colour!r} is not a colour. Give a CSS name such as navy, or #rrggbb.") from None
    return parsed.convert("srgb").to_string(hex=True, alpha=False)
