"""Each component's share of the variance, against what noise would give it."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import plotnine as p9

from pcareport.figures.common.axes import in_order, number_axis, titles
from pcareport.figures.layers.text import geom_fitted_text
from pcareport.figures.theme import INK, POINT, POSITIVE, plot_of
from pcareport.findings.components import LargeButNotAboveNoise
from pcareport.presentation.view import View

_SMALLEST_LABELLED = 0.002
_MOST_LABELLED = 18
_MOST_NAMED = 10


def scree(view: View) -> p9.ggplot:
    structure, count, total = view.analysis.structure, len(view.components), view.axes.variances.sum() or 1
    number, states = np.arange(1, count + 1), list(map(view.say, ("retained", "for_picture", "not_retained")))
    data = pd.DataFrame({"component": view.component_names, "number": number, "proportion": view.shares})
    large = view.content.find(LargeButNotAboveNoise)
    pictured = large.component if large and large.worth_keeping else 0
    status = np.select([number <= view.analysis.retained, number == pictured], states[:2], states[2])
    data["status"] = in_order(status, [state for state in states if state in status])
    data["noise_low"] = structure.noise.low[:count] / total
    data["noise_limit"] = structure.noise.high[:count] / total
    intervals = structure.stability.proportion_intervals if structure.stability else np.empty((0, 2))
    data[["low", "high"]] = pd.DataFrame(intervals)
    # The band runs on past the first bar and the last.
    band = data.iloc[[0, *range(count), -1], [1, 2, 4, 5]].assign(number=[0.5, *number, count + 0.5])
    band["source"] = view.say("shuffled" if view.analysis.is_tested else "average")

    # A label goes over the limit's line where there is no room under it.
    tops = data[["proportion", "high"]].max(axis=1).to_numpy()
    ceiling = max(tops.max(), data["noise_limit"].max())
    line = np.array([np.interp(number + side, number, data["noise_limit"]) for side in (-0.3, 0, 0.3)])
    tops = np.where(line.min(axis=0) - tops > 0.1 * ceiling, tops, np.maximum(tops, line.max(axis=0)))
    labels = data.assign(top=tops + 0.06 * ceiling, label=data["proportion"].map(view.numerals.percent))
    labels = labels[(labels["proportion"] >= _SMALLEST_LABELLED) | (number <= 4)]

    width, shuffled = min(0.66, 0.15 * count), p9.aes(ymin="noise_low", ymax="noise_limit", linetype="source")
    plot = plot_of(data, p9.aes("number", "proportion"), 185)
    plot += [p9.geom_ribbon(shuffled, band, fill="#f5db9e"), p9.geom_col(p9.aes(fill="status"), width=width)]
    plot += p9.geom_line(p9.aes(y="noise_limit", linetype="source"), band, color="#9e6d00", size=0.9 * POINT)
    whiskers = p9.aes(ymin="low", ymax="high")
    plot += p9.geom_errorbar(whiskers, pd.DataFrame.dropna, width=width / 6, color=INK, size=0.7 * POINT)
    marks: dict[str, Any] = {"labels": view.component_names} if count <= _MOST_NAMED else {}
    if count <= _MOST_LABELLED:
        marks["breaks"] = number.tolist()
        plot += geom_fitted_text(p9.aes(y="top", label="label"), labels, room=(0.95 / count, 1))
    plot += number_axis(view, "x", 12, expand=(0, 0), **marks)
    plot += number_axis(view, "y", 6, labels=partial(_percentages, view), expand=(0, 0, 0.05, 0))
    plot += p9.scale_fill_manual(dict(zip(states, (POSITIVE, "#8fb4d4", "#c9ced3"), strict=True)))
    plot += [p9.scale_linetype_manual(["dashed"]), p9.guides(fill=p9.guide_legend(order=1))]
    notes = [view.say("whiskers", level=view.confidence)] * bool(len(intervals))
    plot += titles(view.say("scree_x"), view.say("scree_y"), notes, fill="", linetype="")
    return plot


def _percentages(view: View, shares: list[float]) -> list[str]:
    return [
        view.numerals.percentage.format(label)
        for label in view.numerals.ticks(100 * share for share in shares)
    ]
