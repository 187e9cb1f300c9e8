"""A verdict or a decision, as data. The templates hold its sentences."""

import logging
from dataclasses import dataclass, field
from typing import Any, Literal

Level = Literal["info", "warning"]


@dataclass(frozen=True)
class Finding:
    code: str
    level: Level
    evidence: dict[str, Any] = field(default_factory=dict)
    """Plain JSON values only."""
    sample: int | None = None
    """The size of the sample that it rests on, or None when it rests on all rows."""

    @property
    def log_level(self) -> int:
        return logging.WARNING if self.level == "warning" else logging.INFO
