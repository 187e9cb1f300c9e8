"""How each variable's mean, spread and relation to the others differ from the baseline's."""

from functools import partial

import numpy as np
import pandas as pd
import plotnine as p9

from pcareport import rules
from pcareport.figures.common.axes import fitting_breaks, in_order, number_axis, short_labels, titles
from pcareport.figures.common.bars import row_pitch
from pcareport.figures.theme import MUTED, NEGATIVE, POINT, named_rows, plot_of
from pcareport.presentation.view import View
from pcareport.stats.diagnostics.drift import Drift
from pcareport.support.arrays import Ints


def changes(view: View) -> p9.ggplot:
    drift = view.analysis.drift
    assert drift is not None
    at = _most_changed(drift)[: view.variable_count]
    names, states = [view.analysis.terms[one] for one in at], [view.say("changed"), view.say("steady")]
    panels = in_order([view.say(key) for key in ("mean_shift", "spread_ratio", "link")])
    moved = np.concatenate([drift.mean_moved[at], drift.spread_moved[at], drift.link_moved[at]])
    data = pd.DataFrame(
        {
            "variable": in_order(names * 3, names[::-1]),
            "measure": panels.repeat(len(at)),
            "baseline": np.concatenate([np.repeat([0, 1], len(at)), drift.link_before[at]]),
            "new": np.concatenate([drift.mean_shift[at], drift.spread_ratio[at], drift.link_after[at]]),
            "verdict": in_order(np.where(moved, *states), states),
        }
    )
    data[".height"], pitch = np.repeat([0.68, 0.68, 0.2], len(at)), row_pitch(len(at), 16)
    links, responsible = data[2 * len(at) :], data[np.tile(np.isin(at, drift.responsible), 3)]
    # Each panel's origin, and a range that keeps a change too small to count looking small.
    frames = pd.DataFrame({"measure": panels, "origin": [0, 1, 0], "low": [-1, 0.5, 0], "high": [1, 2, 1]})

    plot = plot_of(data, p9.aes("new", "variable"), len(at) * pitch + 82)
    plot += p9.geom_blank(p9.aes(xmin="low", xmax="high"), frames, inherit_aes=False)
    stripe, stripes = (
        p9.aes(x="start", xend="end", yend="variable"),
        responsible.assign(start=-np.inf, end=np.inf),
    )
    plot += p9.geom_segment(stripe, stripes, color="#fbe6d4", size=0.9 * pitch * POINT)
    plot += p9.geom_tile(
        p9.aes("(baseline + new) / 2", width="abs(new - baseline)", height=".height", fill="verdict")
    )
    plot += p9.geom_vline(p9.aes(xintercept="origin"), frames, color=MUTED, size=0.5 * POINT)
    plot += p9.geom_point(p9.aes("baseline"), links, color=MUTED, fill="white", size=2.6, stroke=0.4)
    plot += p9.geom_point(p9.aes(fill="verdict"), links, color=MUTED, size=2.2, stroke=0.2, show_legend=False)
    plot += [
        number_axis(view, "x", 4, breaks=partial(fitting_breaks, view, room=115)),
        p9.facet_wrap("measure", nrow=1, scales="free_x"),
    ]
    plot += p9.scale_y_discrete(labels=short_labels(view, names, 130), limits=names[::-1])
    plot += p9.scale_fill_manual(dict(zip(states, (NEGATIVE, "#9aa2aa"), strict=True)))
    plot += [titles(notes=[view.say("before_and_after")], fill=""), named_rows(pitch)]
    return plot


def _most_changed(drift: Drift) -> Ints:
    """The responsible variables first. Each kind of change is measured against the least that counts."""
    size = np.maximum.reduce(
        [
            np.abs(drift.mean_shift) / rules.DRIFT_MEAN,
            np.abs(np.log(drift.spread_ratio.clip(1e-3, 1e3))) / np.log(rules.DRIFT_SPREAD_RATIO),
            np.abs(drift.link_after - drift.link_before) / rules.DRIFT_CORRELATION,
        ]
    )
    return np.lexsort((-size, ~np.isin(np.arange(len(size)), drift.responsible)))
