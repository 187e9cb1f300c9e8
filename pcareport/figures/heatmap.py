"""All the correlations between the variables."""

import numpy as np
import pandas as pd
from plotnine import aes, element_text, geom_tile, ggplot, labs, scale_x_discrete, scale_y_discrete, theme

from pcareport.figures.common.axes import in_order, short_labels, signed_fill
from pcareport.figures.common.names import text_width
from pcareport.figures.layers.text import geom_fitted_text
from pcareport.figures.theme import INK, SMALL_SIZE, WIDTH, named_rows, plot_of
from pcareport.presentation.view import View
from pcareport.support.arrays import Floats, Ints

_MOST_PRINTED = 14


def heatmap(view: View) -> ggplot:
    assert view.analysis.structure.relationships.every is not None
    matrix, count = np.nan_to_num(view.analysis.structure.relationships.every), len(view.variables)
    order = view.variables if view.analysis.structure.ordered else _by_similarity(matrix)
    names = [view.analysis.variables[at] for at in order]
    data = pd.DataFrame(
        {"x_variable": in_order(names * count), "y_variable": in_order(names, names[::-1]).repeat(count)}
    )
    data["correlation"] = matrix[np.ix_(order, order)].ravel().clip(-1, 1)
    data[".label"] = np.where(np.eye(count).ravel(), "", data["correlation"].map(view.numerals.fixed))

    pitch = min(19, max(240 / count, min(10.5, 400 / count)))
    size = min(SMALL_SIZE, 0.85 * pitch, 310 / count)
    labels = short_labels(view, names, 100 if count <= 30 else 56, size)
    widest = max(text_width(label, size) for label in labels.values())
    angle = 0 if widest < (280 - WIDTH * (1 - view.room)) / count else 45 if count <= 20 else 90
    below = element_text(size=size, color=INK, rotation=angle, ha="right" if angle == 45 else "center")
    written = geom_fitted_text(aes(label=".label"), size=7.5, room=(0.92 / count, 1 / count))
    height = count * pitch + 20 + widest * np.sin(np.radians(angle))
    plot = plot_of(data, aes("x_variable", "y_variable", fill="correlation"), height)
    plot += [
        geom_tile(width=0.96, height=0.94),
        *[written] * (count <= _MOST_PRINTED),
        signed_fill(view, *[0] * (view.axes.encoding.method == "MCA")),
    ]
    plot += [scale(labels=labels, expand=(0, 0)) for scale in (scale_x_discrete, scale_y_discrete)]
    plot += labs(x="", y="", fill=view.say("association" if view.analysis.mixed else "correlation"))
    plot += named_rows(size / 0.9, panels=False) + theme(axis_text_x=below, legend_position="right")
    return plot


def _by_similarity(correlation: Floats) -> Ints:
    """Variables that follow each other, in either direction, become neighbours."""
    from scipy.cluster import hierarchy  # Only this figure needs it, and it is slow to import.

    distances = (1 - np.abs(correlation).round(9))[np.triu_indices(len(correlation), k=1)].clip(0)
    return np.asarray(hierarchy.leaves_list(hierarchy.linkage(distances, "average", optimal_ordering=True)))
