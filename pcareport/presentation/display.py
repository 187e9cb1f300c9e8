"""Which figures an analysis has, and what they show unless the user chooses otherwise."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pcareport import rules
from pcareport.presentation.timeline import timeline_lines
from pcareport.stats.analysis import Analysis
from pcareport.stats.diagnostics.description import telling_variables
from pcareport.support.arrays import Ints

FIRST_PLANE = (0, 1)
_ALL_BARS = 30
_TOP_BARS = 20
_ALL_ARROWS = 14
_TOP_ARROWS = 10
_ORDERED_ARROWS = 6
_MOST_POINTS = 3000
_HEAT_MAP_VARIABLES = range(7, 61)
_SCREE_COMPONENTS = 15
_MOST_ASSOCIATIONS = 20


@dataclass(frozen=True)
class Display:
    figures: tuple[str, ...]
    """Those that this analysis has."""
    plane: tuple[int, int]
    """The components across and up in the lead figure, as positions from 0."""
    components: tuple[int, ...]
    """Those with a bar panel, a box plot and a column in the heat map. They need not be consecutive."""
    scree_components: int
    paired_components: int
    bar_variables: Ints
    arrow_variables: Ints
    arrow_scale: float
    """A biplot arrow is a variable's correlations with the plane's components, times this."""
    dense: bool
    """Whether the rows are too many to draw each as a point."""
    drawn_rows: int
    associations: int
    """The heat map shows this many of the highest-ranked columns."""


def plan_display(analysis: Analysis) -> Display:
    focus = analysis.rows.focus
    spare = [at for at in focus.leading if at not in focus.compared]
    components = tuple(sorted([*{*focus.compared, *focus.later}, *spare][: rules.MOST_READINGS]))
    paired = min(max(analysis.retained, 3), 4, int(np.count_nonzero(analysis.axes.variances)))
    drawn_rows = int(analysis.rows.scored.points["drawn"].sum())
    return Display(
        figures=_figures(analysis, paired),
        plane=focus.plane,
        components=components,
        scree_components=min(
            len(analysis.structure.noise.high), max(_SCREE_COMPONENTS, analysis.retained + 3)
        ),
        paired_components=paired,
        bar_variables=bar_variables(analysis, components),
        arrow_variables=arrow_variables(analysis, FIRST_PLANE),
        arrow_scale=arrow_scale(analysis, FIRST_PLANE),
        dense=drawn_rows > _MOST_POINTS,
        drawn_rows=drawn_rows,
        associations=min(len(analysis.rows.associations), _MOST_ASSOCIATIONS),
    )


def bar_variables(analysis: Analysis, components: Sequence[int]) -> Ints:
    count = len(analysis.variables)
    return _heaviest(analysis, components, count if count <= _ALL_BARS else _TOP_BARS, ordered=False)


def arrow_variables(analysis: Analysis, plane: Sequence[int]) -> Ints:
    count, ordered = len(analysis.variables), analysis.structure.ordered
    most = _ORDERED_ARROWS if ordered else _TOP_ARROWS
    return _heaviest(analysis, plane, count if count <= _ALL_ARROWS else most, ordered)


def _heaviest(analysis: Analysis, components: Sequence[int], count: int, ordered: bool) -> Ints:
    axes = replace(analysis.axes, eigenvectors=analysis.axes.eigenvectors[:, components])
    return np.sort(telling_variables(axes, len(components), count, ordered))


def _figures(analysis: Analysis, paired: int) -> tuple[str, ...]:
    has = {
        "summary": True,
        "drift": analysis.rows.drift is not None,
        "changes": analysis.rows.drift is not None,
        "missing": len(analysis.rows.gaps.counts) > 0,
        "heatmap": analysis.structure.moments is not None and len(analysis.variables) in _HEAT_MAP_VARIABLES,
        "pairs": True,
        "scree": True,
        "loadings": True,
        "circle": True,
        "rotation": analysis.structure.rotation is not None,
        "scores": True,
        "score_pairs": paired > 2,
        "biplot": True,
        "timeline": timeline_lines(analysis) is not None,
        "boxplots": len(analysis.levels) > 1,
        "associations": len(analysis.rows.associations) > bool(analysis.table.group),
        "clusters": bool(analysis.rows.clusters and analysis.rows.clusters.count),
        "scaling": True,
        "outliers": analysis.model.limits is not None and not analysis.options.anonymous,
    }
    return tuple(name for name, present in has.items() if present)


def arrow_scale(analysis: Analysis, plane: Sequence[int]) -> float:
    """A round number that makes the arrows about as long as the rows are spread."""
    axes, points = analysis.axes, analysis.rows.scored.points
    longest = np.linalg.norm(axes.correlations[arrow_variables(analysis, plane)][:, plane], axis=1).max()
    reach = 1.8 * axes.sdev[list(plane)].max()
    # A long tail widens the frame far more than it does the standard deviations.
    usual = points.loc[points["drawn"] & ~points["outlier"], [f"PC{at + 1}" for at in plane]].to_numpy()
    if len(usual) and not analysis.options.anonymous:
        reach = max(reach, 0.3 * np.ptp(usual, axis=0).max())
    exact = float(reach / (longest or 1)) or 1.0
    power = 10.0 ** math.floor(math.log10(exact))
    return float(f"{math.floor(exact / power * 2) / 2 * power:.2g}")
