"""The transforms of --transform, and the values that they cannot take."""

import numpy as np

from pcareport.errors import InputError
from pcareport.support.arrays import Floats

ROW_WISE = ("clr", "snv")
_FLOORS = {"log": 0, "clr": 0, "log1p": -1}


def check_domain(transform: str | None, names: list[str], lows: Floats) -> None:
    if transform == "snv" and len(names) < 3:
        raise InputError("--transform snv needs at least three numeric columns.")
    if transform in _FLOORS and len(bad := np.flatnonzero(lows <= _FLOORS[transform])):
        others = f", and {len(bad) - 1:,} more columns have such values" if len(bad) > 1 else ""
        remedy = "Leave the column out with --exclude, or declare the value missing with --na."
        if transform == "log" and np.nanmin(lows) > -1:
            remedy = "For counts and other data with zeros, use --transform log1p."
        raise InputError(
            f"--transform {transform} needs values above {_FLOORS[transform]}, but the column "
            f"{names[bad[0]]!r} goes down to {lows[bad[0]]:g}{others}. {remedy}"
        )


def transformed(values: Floats, transform: str | None, rows: np.ndarray) -> Floats:
    """Row-wise, a gap spreads to its whole row: the rest would not be comparable with other rows."""
    if transform is None:
        return values
    if transform == "log1p":
        return np.log1p(values)
    if transform == "log":
        return np.log(values)
    # Row-major, so that a row is summed in the same order in any chunk.
    values = np.ascontiguousarray(np.log(values) if transform == "clr" else values)
    centred: Floats = values - values.mean(axis=1, keepdims=True)
    if transform == "clr":
        return centred
    if len(flat := np.flatnonzero(np.ptp(values, axis=1) == 0)):
        raise InputError(
            f"--transform snv cannot scale row {rows[flat[0]]:,}, which has the same value in every column. "
            "Remove that row."
        )
    scaled: Floats = centred / centred.std(axis=1, ddof=1, keepdims=True)
    return scaled
