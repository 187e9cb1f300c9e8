"""Why a column has its role: the codes, and the way to their words in templates/reasons.toml."""

import tomllib
from enum import StrEnum, auto
from functools import cache

from pcareport.support.resources import templates_dir


class Reason(StrEnum):
    # What the column holds.
    MEASUREMENT = auto()
    ANSWERS = auto()
    CATEGORY = auto()
    CODES = auto()
    NAMES = auto()
    IDENTIFIERS = auto()
    ROW_NUMBERS = auto()
    UNITS = auto()
    YEARS = auto()
    DATES = auto()
    ELAPSED_TIME = auto()
    MANY_LABELS = auto()
    MANY_LEVELS = auto()
    NOTES = auto()
    UNREADABLE = auto()
    CONSTANT = auto()
    SPARSE = auto()
    EMPTY = auto()
    NESTED = auto()
    # What the options or a saved model say.
    NAMED_IN_EXCLUDE = auto()
    NAMED_IN_ID = auto()
    NAMED_IN_GROUP = auto()
    NAMED_IN_WEIGHTS = auto()
    NAMED_IN_COLUMNS = auto()
    NAMED_IN_SUPPLEMENTARY = auto()
    NAMED_IN_PLAN = auto()
    ASSISTED = auto()
    NOT_IN_COLUMNS = auto()
    FROM_METADATA = auto()
    ID_FOR_MODEL = auto()
    IN_MODEL = auto()
    NOT_IN_MODEL = auto()
    TRANSFORM_INPUT = auto()
    # What shows once the rows and the variables are chosen.
    CONSTANT_IN_ROWS_USED = auto()
    CONSTANT_AFTER_TRANSFORM = auto()
    NOT_TOP_VARIABLE = auto()
    TOTAL = auto()
    POINTS = auto()
    COPY = auto()
    FORMULA = auto()
    STRUCTURAL_GAPS = auto()
    FIRST_CATEGORY = auto()
    LONG_TAIL = auto()
    GROWS_BY_SHARES = auto()
    BESIDE_FAMILY = auto()
    BESIDE_CURVE = auto()
    BESIDE_BATTERY = auto()
    SAMPLING_WEIGHT = auto()
    FREQUENCIES = auto()
    AGE_AS_TIME = auto()
    FOLLOW_UP = auto()
    DUMMIES = auto()
    COORDINATES = auto()
    NO_COMMON_LEVELS = auto()
    IN_MATRIX = auto()
    BESIDE_MATRIX = auto()
    SINGLE_LABEL = auto()
    TOO_RARE_FOR_ANONYMITY = auto()

    def text(self, top_variable: int | None = None) -> str:
        return _phrases()[self].format(top_variable=top_variable)


@cache
def _phrases() -> dict[str, str]:
    return tomllib.loads((templates_dir() / "reasons.toml").read_text(encoding="utf-8"))
