"""Whether the data has drifted from a baseline. The finding names the variables responsible and no others."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from pcareport import rules
from pcareport.findings.evidence import found, named
from pcareport.stats.analysis import Analysis
from pcareport.support.arrays import Floats, Ints, Mask
from pcareport.support.finding import Finding


def judge_changes(analysis: Analysis) -> Iterator[Finding]:
    drift = analysis.rows.drift
    if drift is None:
        return
    rows: dict[str, Any] = {"baseline_rows": drift.baseline.reference.rows, "rows": analysis.table.rows_used}
    if not drift.responsible and not drift.departures:
        weak = drift.detectable_shift > rules.WEAK_DRIFT_TEST
        yield found("no_drift", detectable_shift=drift.detectable_shift, weak=weak, **rows)
        return
    names, left = analysis.variables, drift.departures
    gaps_before, gaps_after = drift.baseline.reference.gap_shares, analysis.model.reference.gap_shares
    ratio, before, after = drift.spread_ratio, drift.link_before, drift.link_after
    yield found(
        "drift",
        "warning",
        variables=list(dict.fromkeys([*named(analysis, drift.responsible), *(one.name for one in left)])),
        constants=[
            {"name": one.name, "before": one.constant, "after": one.mean, "share": one.share} for one in left
        ],
        means=[
            {"name": names[at], "shift": drift.mean_shift[at], "rose": drift.mean_shift[at] > 0}
            for at in _largest_first(drift.mean_moved, drift.mean_shift)
        ],
        spreads=[
            {"name": names[at], "ratio": ratio[at], "rose": ratio[at] > 1}
            for at in _largest_first(drift.spread_moved, np.log(np.maximum(ratio, 1e-9)))
        ],
        links=[
            {"name": names[at], "before": before[at], "after": after[at], "gained": drift.link_gained[at]}
            for at in _largest_first(drift.link_moved, after - before)
        ],
        gaps=[
            {"name": names[at], "before": gaps_before[at], "after": gaps_after[at]}
            for at in _largest_first(drift.gaps_rose, gaps_after - gaps_before)
        ],
        more_rows_beyond_limits=bool(drift.beyond_blamed),
        **rows,
    )


def _largest_first(moved: Mask, change: Floats) -> Ints:
    at = np.flatnonzero(moved)
    return at[np.argsort(-np.abs(change[at]), kind="stable")]
