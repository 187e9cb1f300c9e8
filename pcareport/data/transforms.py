"""The transforms of --transform: one record each, so that no other code tests for a name."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from pcareport.errors import InputError
from pcareport.support.arrays import Floats, Ints


@dataclass(frozen=True)
class Transform:
    name: str | None
    function: Callable[..., Floats]
    """Takes rows by variables, and `fitted` as keywords."""
    floor: float = -np.inf
    """The domain: every value must be above this."""
    row_wise: bool = False
    """Whether a result depends on the rest of its row. One gap then empties the whole row."""
    logarithmic: bool = False
    scales_rows: bool = False
    """Whether each row is divided by its own spread."""
    differences: bool = False
    """Whether each row then becomes its change since the row before, which no single chunk can tell."""
    for_zeros: str | None = None
    """The transform to suggest when the data has zeros."""
    fitted: dict[str, Floats] = field(default_factory=dict)
    """What it has learnt from the rows of a fit, and must apply unchanged to new rows."""

    def __call__(self, values: Floats, rows: Ints) -> Floats:
        if not values.size:
            return values
        if self.scales_rows and len(flat := np.flatnonzero(np.ptp(values, axis=1) == 0)):
            raise InputError(
                f"--transform {self.name} cannot scale row {rows[flat[0]]:,}, which has the same value in "
                "every column. Remove that row."
            )
        return self.function(values, **self.fitted)

    def check_domain(self, names: list[str], lows: Floats) -> None:
        if self.scales_rows and len(names) < 3:
            raise InputError(f"--transform {self.name} needs at least three numeric columns.")
        if len(bad := np.flatnonzero(lows <= self.floor)):
            others = f", and {len(bad) - 1:,} more columns have such values" if len(bad) > 1 else ""
            remedy = "Leave the column out with --exclude, or declare the value missing with --na."
            if self.for_zeros and np.nanmin(lows) > TRANSFORMS[self.for_zeros].floor:
                remedy = f"For counts and other data with zeros, use --transform {self.for_zeros}."
            raise InputError(
                f"--transform {self.name} needs values above {self.floor:g}, but the column "
                f"{names[bad[0]]!r} goes down to {lows[bad[0]]:g}{others}. {remedy}"
            )


def _centred_rows(values: Floats) -> Floats:
    values = np.ascontiguousarray(values)  # Row-major, so that a row sums in the same order in any chunk.
    return np.asarray(values - values.mean(axis=1, keepdims=True))


def _centred_log_ratio(values: Floats) -> Floats:
    return _centred_rows(np.log(values))


def _standard_normal_variate(values: Floats) -> Floats:
    centred = _centred_rows(values)
    return np.asarray(centred / centred.std(axis=1, ddof=1, keepdims=True))


_ALL = (
    Transform(None, np.asarray),
    Transform("log", np.log, floor=0, logarithmic=True, for_zeros="log1p"),
    Transform("log1p", np.log1p, floor=-1, logarithmic=True),
    Transform("clr", _centred_log_ratio, floor=0, row_wise=True, logarithmic=True, for_zeros="log1p"),
    Transform("snv", _standard_normal_variate, row_wise=True, scales_rows=True),
    Transform("diff", np.asarray, differences=True),
)
TRANSFORMS = {transform.name: transform for transform in _ALL}
"""By name. The one under None changes nothing."""
