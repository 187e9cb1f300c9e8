"""The featured variables against one another, with their correlations."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from plotnine import aes, geom_rect, ggplot

from pcareport.figures.common.axes import in_order, signed_fill
from pcareport.figures.common.matrix import Ranges, matrix_plot
from pcareport.figures.common.names import literal, shorten_all
from pcareport.figures.layers.text import geom_fitted_text
from pcareport.figures.theme import WIDTH
from pcareport.findings.pairs import pair_measure
from pcareport.presentation.view import View
from pcareport.stats.diagnostics.description import observed_correlations
from pcareport.support.arrays import Floats

_MOST_GROUPS = 5


def pairs(view: View) -> ggplot:
    names = [view.analysis.variables[variable] for variable in view.variables]
    values = view.points[[f"x{at}" for at in range(len(names))]].set_axis(names, axis=1)
    labels = [view.content.label_with_unit(name) for name in names]
    return matrix_plot(view, values, labels, lambda ranges: _correlations(view, values, ranges))


def _correlations(view: View, values: pd.DataFrame, ranges: Ranges) -> list[Any]:
    """Each panel above the diagonal is tinted by the overall one, and lists those within the groups."""
    names, overall, within = list(ranges), _overall(view, values), {}
    is_pearson = not view.analysis.mixed and view.analysis.options.correlation == "pearson"
    if view.groups is not None and is_pearson and 1 < len(view.group_sizes) <= _MOST_GROUPS:
        levels = view.groups.cat.categories[: len(view.group_sizes)]
        within = {level: observed_correlations(values[view.groups == level].to_numpy()) for level in levels}
    short = shorten_all(within, (WIDTH - 60) / len(names) - 32, 7.5)
    pitch, lines = min(0.16, 0.8 / (len(within) + 1)), []
    for row, column in combinations(range(len(names)), 2):
        place = {"x_variable": names[column], "y_variable": names[row], "correlation": overall[row, column]}
        measure = pair_measure(view.analysis, *view.variables[[row, column]])
        key = "overall_correlation" if measure == "r" else f"overall_{measure}"
        texts = [(0.5, 0, view.say(key, value=view.numerals.fixed(overall[row, column])), None)]
        for line, (level, name) in enumerate(zip(within, short, strict=True), 1):
            texts += [
                (0.05, line, name, level),
                (0.95, line, view.numerals.fixed(within[level][row, column]), level),
            ]
        for across, line, label, level in texts:
            x = np.interp(across, (0, 1), ranges[names[column]])
            y = np.interp(
                0.5 + pitch * (len(within) / 2 - line + 0.3 * (line == 0 < len(within))),
                (0, 1),
                ranges[names[row]],
            )
            side, colour = "left" if across < 0.5 else "right", level and literal(level)
            lines.append(
                place | {"x_value": x, "y_value": y, "label": label, "side": side, ".colour": colour}
            )
    data = pd.DataFrame(lines)
    data = data.assign(**{facet: in_order(data[facet], names) for facet in ("x_variable", "y_variable")})
    heads, rest = data[data[".colour"].isna()], data.dropna(subset=".colour")
    whole = {"xmin": -np.inf, "xmax": np.inf, "ymin": -np.inf, "ymax": np.inf}
    by_group = aes(label="label", ha="side", color=".colour")
    room = max(map(len, short), default=0) / (max(map(len, short), default=0) + 6)
    return [
        geom_rect(aes(fill="correlation"), heads, alpha=0.16, **whole),
        signed_fill(view, guide=None),
        geom_fitted_text(aes(label="label"), heads, size=9.5, fontweight="bold", room=(0.9, 1.2 * pitch)),
        geom_fitted_text(by_group, rest, size=7.5, room=(max(0.85 * room, 0.4), 0.95 * pitch)),
    ]


def _overall(view: View, values: pd.DataFrame) -> Floats:
    """From the report's table, or the same moments where that lacks a featured variable."""
    structure, featured = view.analysis.structure, view.variables
    if np.isin(featured, structure.relationships.tabulated).all():
        at = np.searchsorted(structure.relationships.tabulated, featured)
        return structure.relationships.correlation[np.ix_(at, at)]
    # A wide table has no moments, but all of its rows are kept.
    every = structure.relationships.every
    return values.corr().to_numpy() if every is None else every[np.ix_(featured, featured)]
