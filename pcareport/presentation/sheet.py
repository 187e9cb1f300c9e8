"""The size at which a figure is printed on its own."""

from dataclasses import dataclass
from numbers import Real

from pcareport.errors import InputError

COLUMN, FULL_WIDTH = 3.5, 6.5
"""In inches: a journal's column, and the report's page."""
_SMALLEST_TYPE = 0.8
"""Of the report's, which makes the names of rows 6 points, the least that most journals take."""
_LIMITS = {"width": (1.5, 50), "height": (1, 50), "dpi": (50, 2400)}


@dataclass(frozen=True)
class Sheet:
    width: float = FULL_WIDTH
    height: float | None = None
    """In inches. None leaves it to the figure."""
    dpi: int = 300

    def __post_init__(self) -> None:
        for name, (low, high) in _LIMITS.items():
            value = getattr(self, name)
            if (name, value) != ("height", None) and not (
                isinstance(value, Real) and low <= float(value) <= high
            ):
                unit = "" if name == "dpi" else " inches"
                raise InputError(f"A figure's {name} must be from {low} to {high}{unit}, not {value!r}.")

    @property
    def type_scale(self) -> float:
        """Type shrinks far less than the sheet does, and never grows."""
        share = min(max((self.width - COLUMN) / (FULL_WIDTH - COLUMN), 0), 1)
        return _SMALLEST_TYPE + (1 - _SMALLEST_TYPE) * share

    @property
    def room(self) -> float:
        """How much text fits across it, as a share of what fits across the report's page."""
        return self.width / self.type_scale / FULL_WIDTH
