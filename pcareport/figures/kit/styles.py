"""How a line, an area or a piece of text looks. Lengths are in points."""

from dataclasses import dataclass
from typing import Literal

from pcareport.figures.theme import INK, MUTED, RULE, SMALL_SIZE, TEXT_SIZE

OF_GROUP = "group"
"""In place of a colour: the one that the plot's colour scale gives the group."""


@dataclass(frozen=True)
class Pen:
    line: str | None = None
    width: float = 0.6
    fill: str | None = None
    opacity: float = 1
    """Of the fill."""
    dashed: bool = False
    repels: bool = False
    """Whether labels keep off it."""


@dataclass(frozen=True)
class Type:
    size: float = TEXT_SIZE
    colour: str = INK
    align: Literal["left", "center", "right"] = "center"
    bold: bool = False
    angle: float = 0
    rise: float = 0
    """How far above its position the text is centred."""


AXIS = Pen(MUTED, 0.5)
GRID = Pen(RULE, 0.4)
ZERO = Pen(RULE, 0.6)
LEADER = Pen("#7d7d7d", 0.4)
INTERVAL = Pen(INK, 0.7)
RING = Pen(INK, 0.6)

HEADING = Type(bold=True)
TICK = Type(SMALL_SIZE, MUTED)
