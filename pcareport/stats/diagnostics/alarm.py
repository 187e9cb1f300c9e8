"""Whether a batch's rows beyond the limits are more than its baseline's own tail explains."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import scipy

from pcareport import rules
from pcareport.read.margins import Margins
from pcareport.stats.diagnostics.scoring import Scored
from pcareport.stats.model.fitted import FittedModel
from pcareport.support.arrays import Floats, Mask

Reason = Literal["too_far", "too_many", "gross_value"]
_QUANTILES = np.linspace(0, 1, 202)[1:-1]


@dataclass(frozen=True)
class Alarm:
    allowed: float
    """The multiple of the limits that one row of this batch may reach."""
    reason: Reason | None
    """None if there is no alarm."""


def find_alarm(baseline: FittedModel, scored: Scored, margins: Margins, rows: int) -> Alarm:
    """A model that has no record of its tail allows no row beyond its limits."""
    tail, severities = baseline.tail, np.array([one.severity for one in scored.outliers])
    allowed = tail.allowed(rows) if tail else 1.0
    if not len(severities):
        return Alarm(allowed, None)
    if tail is None or severities[0] > allowed:
        return Alarm(allowed, "too_far")
    if tail.is_crowded(severities, rows, baseline.reference.rows):
        return Alarm(allowed, "too_many")
    return Alarm(allowed, "gross_value" if _has_gross_value(baseline, margins, rows) else None)


def _has_gross_value(baseline: FittedModel, margins: Margins, rows: int) -> bool:
    """Also in the units of the file, since a logarithm that allows for skew shrinks a gross error too."""
    mean, sd, chain = baseline.reference.mean, baseline.reference.sd, baseline.recipe.chain
    seen = np.array([baseline.imputer.low, baseline.imputer.high])
    ends = np.array([margins.low, margins.high])
    if _are_gross(ends, seen, mean, sd).any():
        return True
    if chain.reads_all or chain.differences:
        return False
    # A very long tail reaches that far by itself, so the value must also be unlikely as it is analysed.
    unlikely = np.abs(ends - mean) > -scipy.special.ndtri(rules.ALARM_LEVEL / rows / len(mean)) * sd
    usual = (mean + sd * scipy.special.ndtri(_QUANTILES)[:, None]).clip(*seen)
    numbers = ~baseline.axes.encoding.is_level
    ends, seen, usual = (chain.undo(one[:, numbers]) for one in (ends, seen, usual))
    return bool((_are_gross(ends, seen, usual.mean(axis=0), usual.std(axis=0)) & unlikely[:, numbers]).any())


def _are_gross(ends: Floats, seen: Floats, mean: Floats, sd: Floats) -> Mask:
    """`ends` and `seen` are the lowest and highest values of the batch and of the baseline."""
    limit = np.maximum(rules.GROSS_REACH * np.abs(seen - mean).max(axis=0), rules.GROSS_VALUE * sd)
    return np.asarray((np.abs(ends - mean) > limit) & np.isfinite(ends) & (sd > 0))
