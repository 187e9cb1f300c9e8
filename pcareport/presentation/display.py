"""Which figures an analysis has, and what they show unless the user chooses otherwise."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pcareport import rules
from pcareport.presentation.timeline import timeline_lines
from pcareport.stats.analysis import Analysis
from pcareport.stats.diagnostics.description import most_telling
from pcareport.support.arrays import Floats, Ints

FIRST_PLANE = (0, 1)
_ALL_BARS = 30
_TOP_BARS = 20
_ALL_ARROWS = 14
_TOP_ARROWS = 10
_ORDERED_ARROWS = 6
_MOST_LEVELS = 30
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
    """Both are positions among the terms. Only numbers have arrows."""
    arrow_scale: float
    """A biplot arrow is a variable's correlations with the plane's components, times this."""
    dense: bool
    """Whether the rows are too many to draw each as a point."""
    drawn_rows: int
    associations: int
    """The heat map shows this many of the highest-ranked columns."""
    leads_with_levels: bool
    """Whether the map of the levels says more than the rows do, which have no groups to show."""


def plan_display(analysis: Analysis) -> Display:
    focus = analysis.focus
    spare = [at for at in focus.leading if at not in focus.compared]
    components = tuple(sorted([*{*focus.compared, *focus.later}, *spare][: rules.MOST_READINGS]))
    paired = min(
        max(analysis.retained, 3), 4, int(np.count_nonzero(analysis.axes.variances)), analysis.solution.count
    )
    drawn_rows = int(analysis.rows.scored.points["drawn"].sum()) if analysis.row_side else 0
    figures = _figures(analysis, paired)
    tested = len(analysis.structure.noise.high if analysis.variable_side else analysis.axes.variances)
    return Display(
        figures=figures,
        plane=focus.plane,
        components=components,
        scree_components=min(tested, max(_SCREE_COMPONENTS, analysis.retained + 3)),
        paired_components=paired,
        bar_variables=bar_variables(analysis, components),
        arrow_variables=arrow_variables(analysis, FIRST_PLANE),
        arrow_scale=arrow_scale(analysis, FIRST_PLANE) if analysis.row_side else 1.0,
        dense=drawn_rows > _MOST_POINTS,
        drawn_rows=drawn_rows,
        associations=min(len(analysis.associations), _MOST_ASSOCIATIONS),
        leads_with_levels=analysis.axes.encoding.method == "MCA"
        and not {"boxplots", "clusters"} & {*figures},
    )


def bar_variables(analysis: Analysis, components: Sequence[int]) -> Ints:
    return _heaviest(np.abs(analysis.solution.eigenvectors[:, components]), _ALL_BARS, _TOP_BARS)


def linked_variables(analysis: Analysis, components: Sequence[int]) -> Ints:
    """Positions among the variables, and not the terms."""
    return _heaviest(analysis.axes.links[:, components], _ALL_BARS, _TOP_BARS)


def arrow_variables(analysis: Analysis, plane: Sequence[int]) -> Ints:
    numbers, ordered = (
        np.flatnonzero(~analysis.axes.encoding.is_level),
        bool(analysis.variable_side and analysis.structure.ordered),
    )
    weights = np.abs(analysis.solution.eigenvectors[numbers][:, plane])
    return numbers[_heaviest(weights, _ALL_ARROWS, _ORDERED_ARROWS if ordered else _TOP_ARROWS, ordered)]


def mapped_levels(analysis: Analysis, plane: Sequence[int], most: int = _MOST_LEVELS) -> Ints:
    levels = np.flatnonzero(analysis.axes.encoding.is_level)
    return levels[_heaviest(np.abs(analysis.axes.correlations[levels][:, plane]), most, most)]


def _heaviest(strength: Floats, all_up_to: int, most: int, ordered: bool = False) -> Ints:
    return np.sort(most_telling(strength, len(strength) if len(strength) <= all_up_to else most, ordered))


def _figures(analysis: Analysis, paired: int) -> tuple[str, ...]:
    drift, rows, count = analysis.drift, analysis.row_side, len(analysis.variables)
    is_charted = drift and drift.baseline.limits and not analysis.options.anonymous
    of_batch = {
        "summary": True,
        "drift": drift,
        "control": is_charted,
        "contributions": is_charted and drift and drift.outliers,
    }
    if (structure := analysis.variable_side) is None:
        return tuple(name for name, present in of_batch.items() if present)
    has = of_batch | {
        "changes": drift,
        "spectra": rows and rows.curves,
        "triplot": rows and not all(one.categorical for one in rows.environment),
        "missing": rows and len(rows.gaps.counts),
        "heatmap": structure.relationships.every is not None and count in _HEAT_MAP_VARIABLES,
        "pairs": rows,
        "scree": True,
        "loadings": True,
        "links": analysis.mixed,
        "levels": analysis.mixed,
        "circle": analysis.axes.encoding.method != "MCA" and not analysis.solution.oblique,
        "rotation": analysis.rotation,
        "scores": rows,
        "score_pairs": rows and paired > 2,
        "biplot": rows,
        "timeline": rows and timeline_lines(analysis),
        "boxplots": len(analysis.levels) > 1,
        "associations": len(analysis.associations) > bool(analysis.table.group),
        "clusters": rows and rows.clusters and rows.clusters.count,
        "ranks": rows and rows.ranking,
        "scaling": structure.other,
        "outliers": rows and rows.model.limits and not analysis.options.anonymous,
    }
    return tuple(name for name, present in has.items() if present)


def arrow_scale(analysis: Analysis, plane: Sequence[int]) -> float:
    """A round number that makes the arrows about as long as the rows are spread."""
    axes, points = analysis.solution, analysis.rows.scored.points
    longest = np.linalg.norm(axes.loadings[arrow_variables(analysis, plane)][:, plane], axis=1).max(initial=0)
    reach = 1.8 * axes.score_sd[list(plane)].max()
    # A long tail widens the frame far more than it does the standard deviations.
    usual = points.loc[points["drawn"] & ~points["outlier"], list(map(axes.name, plane))].to_numpy()
    if len(usual) and not analysis.options.anonymous:
        reach = max(reach, 0.3 * np.ptp(usual, axis=0).max())
    exact = float(reach / (longest or 1)) or 1.0
    power = 10.0 ** math.floor(math.log10(exact))
    return float(f"{math.floor(exact / power * 2) / 2 * power:.2g}")
