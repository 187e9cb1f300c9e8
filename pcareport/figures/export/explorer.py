"""What the page's script needs to find a row on the score plot and to draw other components."""

import json
from typing import Any

import numpy as np
from matplotlib.transforms import Affine2D
from plotnine import ggplot

from pcareport.figures.kit.cloud import Cloud, brief
from pcareport.figures.kit.painting import marker_outline
from pcareport.figures.kit.scatter import component_title
from pcareport.figures.kit.svg import UNITS, marker_data
from pcareport.presentation.content import Content

_MOST_COMPONENTS = 6
_SAMPLE = 2000
_MOST_ROWS = 5000
_LONGEST_ID = 80
_STEPS = 50_000


def explorer_data(content: Content, plot: ggplot) -> str:
    """JSON for the score plot, once that is drawn. A component's scores are whole numbers of its `unit`."""
    cloud, axes = Cloud.of(content), content.analysis.axes
    # A crowded plot draws only some rows as points. With a sample of the rest, other planes look like it.
    own = np.flatnonzero(np.isin(cloud["row"], plot.data["row"]))  # type: ignore[index]
    sample = np.flatnonzero(cloud["sampled"])
    rows = np.union1d(
        own[:: len(own) // _MOST_ROWS + 1], sample[:: len(sample) // _SAMPLE + 1] if cloud.dense else own
    )
    count = min(
        max(content.analysis.shown, 4),
        _MOST_COMPONENTS,
        content.analysis.model.scored,
        max(int(np.count_nonzero(axes.variances)), 2),
    )
    components: list[dict[str, Any]] = []
    for at in range(count):
        scores = cloud[f"PC{at + 1}"][rows]
        unit = float(np.median(np.abs(scores)) or np.abs(scores).max() or 1) * 5 / _STEPS
        steps = np.rint(scores / unit).tolist()
        components.append({"title": component_title(axes, at), "unit": unit, "scores": list(map(int, steps))})

    panel, groups = plot.axs[0], cloud.groups
    (left, bottom), (right, top) = panel.bbox.get_points() * UNITS
    page = plot.figure.bbox.height * UNITS
    scale = 4.4 if len(rows) < 800 else 2.8
    outlines = [marker_outline(shape).transformed(Affine2D().scale(scale)) for shape in groups.shapes]
    data = {
        "frame": [round(edge) for edge in (left, page - top, right, page - bottom)],
        "limits": [panel.get_xlim(), panel.get_ylim()],
        "total": content.analysis.table.rows_used,
        "grouped": groups.title is not None,
        "groups": [
            {
                "name": brief(name),
                "colour": colour,
                "marker": marker_data(outline),
            }
            for name, colour, outline in zip(groups.names, groups.colours, outlines, strict=True)
        ],
        "rows": cloud["row"][rows].tolist(),
        "ids": "\t".join(name[:_LONGEST_ID] for name in cloud.names(rows)) if cloud.has_ids else None,
        "longestId": _LONGEST_ID,
        "members": cloud.members[rows].tolist(),
        "flagged": np.flatnonzero(cloud["outlier"][rows]).tolist(),
        "components": components,
    }
    return json.dumps(data, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
