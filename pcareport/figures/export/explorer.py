"""What the page's script needs to find a row on the score plot and to draw other components."""

import json
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.markers import MarkerStyle
from matplotlib.transforms import Affine2D
from plotnine import ggplot

from pcareport.figures.common.axes import headings
from pcareport.figures.common.colours import group_looks
from pcareport.figures.common.names import plain
from pcareport.figures.common.rows import row_names
from pcareport.figures.export.svg import UNITS, marker_data
from pcareport.figures.layers.points import geom_hover_point
from pcareport.presentation.view import View

_MOST_COMPONENTS = 6
_SAMPLE = 2000
_MOST_ROWS = 5000
_LONGEST_ID = 80
_STEPS = 50_000


def explorer_data(view: View, plot: ggplot, figure: Figure) -> str:
    """JSON for the score plot, once that is drawn. A component's scores are whole numbers of its `unit`."""
    analysis, points = view.analysis, view.points
    # A crowded plot draws only some rows as points. With a sample of the rest, other planes look like it.
    (drawn,) = (layer.data["row"] for layer in plot.layers if isinstance(layer.geom, geom_hover_point))
    own, sample = np.flatnonzero(points["row"].isin(drawn)), np.flatnonzero(points["sampled"])
    others = sample[:: len(sample) // _SAMPLE + 1] if view.content.display.dense else own
    rows = np.union1d(own[:: len(own) // _MOST_ROWS + 1], others)
    usual = min(
        max(analysis.shown, 4), _MOST_COMPONENTS, int(np.count_nonzero(view.axes.variances)), view.axes.count
    )
    every = replace(view, components=tuple(range(max(usual, max(view.components) + 1))))
    components: list[dict[str, Any]] = []
    for name, title in zip(every.component_names, headings(every, "component_axis"), strict=True):
        scores = points[name].to_numpy()[rows]
        unit = float(np.median(np.abs(scores)) or np.abs(scores).max() or 1) * 5 / _STEPS
        components.append({"title": title, "unit": unit, "scores": list(map(int, np.rint(scores / unit)))})

    def marker(shape: str) -> str:
        style, size = MarkerStyle(shape), Affine2D().scale(4.4 if len(rows) < 800 else 2.8)
        return marker_data(style.get_path().transformed(style.get_transform() + size))

    panel, page = figure.axes[0], figure.bbox.height * UNITS
    (left, bottom), (right, top) = panel.bbox.get_points() * UNITS
    ids = "\t".join(name[:_LONGEST_ID] for name in row_names(view, rows))
    data = {
        "frame": [round(edge) for edge in (left, page - top, right, page - bottom)],
        "limits": [panel.get_xlim(), panel.get_ylim()],
        "pair": view.components,
        "total": analysis.table.rows_used,
        "grouped": view.groups is not None,
        "groups": [
            {"name": plain(name)[:_LONGEST_ID], "colour": colour, "marker": marker(shape)}
            for name, (colour, shape) in group_looks(view).items()
        ],
        "rows": points["row"].iloc[rows].tolist(),
        "ids": ids if points["id"].notna().any() else None,
        "longestId": _LONGEST_ID,
        "members": [0] * len(rows) if view.groups is None else view.groups.cat.codes.iloc[rows].tolist(),
        "flagged": np.flatnonzero(points["outlier"].iloc[rows]).tolist(),
        "components": components,
    }
    return json.dumps(data, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
