"""Each row's distance within the components' space against its distance off it."""

from functools import partial
from typing import Any

import numpy as np
from mizani.transforms import pseudo_log_trans
from plotnine import expand_limits, geom_hline, geom_vline, ggplot, labs

from pcareport.figures.common.axes import number_axis
from pcareport.figures.common.rows import worst_rows
from pcareport.figures.common.scatter import scatter_plot
from pcareport.figures.theme import MUTED, POINT
from pcareport.presentation.view import View

_MOST_NAMED = 20
_COMPRESSED_PAST = 6


def outliers(view: View) -> ggplot:
    limits = view.analysis.model.limits
    assert limits is not None
    x, across = _axis(view, "x", "score_distance", limits.score_limit)
    y, up = _axis(view, "y", "orthogonal_distance", limits.orthogonal_limit)
    named, ringed = (
        worst_rows(view)[:_MOST_NAMED],
        (view.say("flagged"), view.analysis.rows.scored.outlier_count),
    )
    plot = scatter_plot(view, 215, named, ringed, [view.say("limits")], axes=[*x, *y])
    plot += [expand_limits(x=0, y=0), labs(x=across, y=up)]
    return plot


def _axis(view: View, axis: str, column: str, limit: float) -> tuple[list[Any], str]:
    """Its limit, scale and title. Nearly logarithmic if far rows would make the rest a speck."""
    style: Any = {f"{axis}intercept": limit, "color": MUTED, "linetype": "dashed", "size": 0.7 * POINT}
    line = [(geom_vline if axis == "x" else geom_hline)(**style)] if np.isfinite(limit) else []
    largest, title = view.points[column].max(), view.say(column)
    if not largest > _COMPRESSED_PAST * limit > 0:
        return [*line, number_axis(view, axis, 8, expand=(0.02, 0, 0.07, 0))], title
    powers = 10.0 ** np.arange(np.floor(np.log10(limit)) - 1, np.log10(largest) + 1)
    marks = np.outer(powers, [1, 3] if len(powers) < 6 else [1]).ravel()
    marks = marks[marks >= limit / 3]
    breaks = [0, *marks[:: len(marks) // 8 + 1].tolist()]
    scale = number_axis(
        view,
        axis,
        8,
        trans=pseudo_log_trans(sigma=limit / 8),
        breaks=breaks,
        labels=partial(_each_alone, view),
    )
    return [*line, scale], view.say("compressed", title=title)


def _each_alone(view: View, marks: list[float]) -> list[str]:
    return [view.numerals.ticks([0, round(mark, 12)])[1] for mark in marks]
