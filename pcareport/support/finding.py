"""The base of every finding: a verdict or a decision, as data. The templates hold its sentences."""

import logging
import re
from dataclasses import KW_ONLY, dataclass, fields
from typing import Any, ClassVar, Literal, dataclass_transform

from pcareport.support.jsonable import jsonable

Level = Literal["info", "warning"]


@dataclass_transform(frozen_default=True)
class Record:
    """Its subclasses are frozen dataclasses whose fields JSON can hold."""

    def __init_subclass__(cls) -> None:
        # Generating these methods for each of hundreds of classes would be a twentieth of a small analysis.
        dataclass(frozen=True, eq=False, repr=False)(cls)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._values() == other._values()

    def __hash__(self) -> int:
        return hash(tuple(self._values().values()))

    def __repr__(self) -> str:
        return (
            f"{type(self).__name__}({', '.join(f'{name}={one!r}' for name, one in self._values().items())})"
        )

    def _values(self: Any) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}


class Finding(Record):
    """A subclass's fields are the evidence, and its name in snake case is the code."""

    code: ClassVar[str]
    _: KW_ONLY
    level: Level = "info"
    sample: int | None = None
    """The size of the sample that it rests on, or None when it rests on all rows."""

    def __init_subclass__(cls, code: str | None = None) -> None:
        super().__init_subclass__()
        cls.code = code or re.sub(r"(?<!^)(?=[A-Z])", "_", cls.__name__).lower()

    @property
    def evidence(self) -> dict[str, Any]:
        """As in results.json."""
        return {key: value for key, value in jsonable(self).items() if key not in ("level", "sample")}

    @property
    def log_level(self) -> int:
        return logging.WARNING if self.level == "warning" else logging.INFO


class Caution(Finding):
    """The base of the findings that are warnings."""

    _: KW_ONLY
    level: Level = "warning"
