"""What the figures show when they cannot show everything. Captions state the same choices."""

import math
from dataclasses import dataclass

import numpy as np

from pcareport import rules
from pcareport.stats.analysis import Analysis
from pcareport.stats.diagnostics.description import telling_variables
from pcareport.support.arrays import Ints

_ALL_BARS = 30
_TOP_BARS = 20
_ALL_ARROWS = 14
_TOP_ARROWS = 10
_ORDERED_ARROWS = 6
_MOST_POINTS = 3000
_HEAT_MAP_VARIABLES = range(7, 61)
_SCREE_COMPONENTS = 15
_MOST_ASSOCIATIONS = 20
_OF_SINGLE_ROWS = ("drift", "pairs", "scores", "score_pairs", "biplot", "boxplots", "clusters", "outliers")


@dataclass(frozen=True)
class Display:
    figures: tuple[str, ...]
    """Those that this analysis has."""
    scree_components: int
    panels: int
    """Components with a bar panel, a box plot and a column in the heat map."""
    paired_components: int
    bar_variables: Ints
    arrow_variables: Ints
    arrow_scale: float
    """A biplot arrow is a variable's correlations with PC1 and PC2, times this."""
    dense: bool
    """Scatter plots show the density of the drawn rows, with the flagged rows and rare groups as points."""
    drawn_rows: int
    ellipse_groups: tuple[int, ...]
    hull_groups: tuple[int, ...]
    associations: int
    """The heat map shows this many of the highest-ranked columns."""


def plan_display(analysis: Analysis) -> Display:
    axes, variables = analysis.axes, len(analysis.variables)
    panels = min(analysis.shown, rules.MOST_READINGS)
    bars = variables if variables <= _ALL_BARS else _TOP_BARS
    arrows = (
        variables
        if variables <= _ALL_ARROWS
        else _ORDERED_ARROWS
        if analysis.structure.ordered
        else _TOP_ARROWS
    )
    arrow_variables = np.sort(telling_variables(axes, 2, arrows, analysis.structure.ordered))
    paired = min(max(analysis.retained, 3), 4, int(np.count_nonzero(axes.variances)))
    drawn_rows = int(analysis.rows.scored.points["drawn"].sum())
    sizes = analysis.rows.group_sizes
    return Display(
        figures=_figures(analysis, paired),
        scree_components=min(
            len(analysis.structure.noise.high), max(_SCREE_COMPONENTS, analysis.retained + 3)
        ),
        panels=panels,
        paired_components=paired,
        bar_variables=np.sort(telling_variables(axes, panels, bars, ordered=False)),
        arrow_variables=arrow_variables,
        arrow_scale=_arrow_scale(analysis, arrow_variables),
        dense=drawn_rows > _MOST_POINTS,
        drawn_rows=drawn_rows,
        ellipse_groups=tuple(np.flatnonzero(sizes >= rules.FEWEST_ROWS_FOR_ELLIPSE).tolist()),
        hull_groups=tuple(np.flatnonzero((sizes > 1) & (sizes < rules.FEWEST_ROWS_FOR_ELLIPSE)).tolist()),
        associations=min(len(analysis.rows.associations), _MOST_ASSOCIATIONS),
    )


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
        "boxplots": len(analysis.levels) > 1,
        "associations": len(analysis.rows.associations) > bool(analysis.table.group),
        "clusters": bool(analysis.rows.clusters and analysis.rows.clusters.count),
        "scaling": True,
        "outliers": analysis.model.limits is not None,
    }
    hidden = _OF_SINGLE_ROWS if analysis.options.anonymous else ()
    return tuple(name for name, present in has.items() if present and name not in hidden)


def _arrow_scale(analysis: Analysis, variables: Ints) -> float:
    """A round number that makes the arrows about as long as the cloud of rows is wide."""
    longest = np.linalg.norm(analysis.axes.correlations[variables, :2], axis=1).max()
    points = analysis.rows.scored.points
    # A long tail widens the frame far more than it does the standard deviations.
    usual = points.loc[points["drawn"] & ~points["outlier"], ["PC1", "PC2"]].to_numpy()
    reach = max(1.8 * analysis.axes.sdev[:2].max(), 0.3 * np.ptp(usual, axis=0).max() if len(usual) else 0)
    exact = float(reach / (longest or 1)) or 1.0
    power = 10.0 ** math.floor(math.log10(exact))
    return float(f"{math.floor(exact / power * 2) / 2 * power:.2g}")
