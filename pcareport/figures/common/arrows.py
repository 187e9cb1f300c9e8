"""Variables as named arrows from the origin."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from plotnine import aes, geom_blank

from pcareport.figures.common.names import shorten_all, text_width
from pcareport.figures.common.rows import far_out
from pcareport.figures.layers.shapes import geom_arrow
from pcareport.figures.layers.text import geom_repelled_text
from pcareport.figures.theme import POINT, TEXT_SIZE
from pcareport.presentation.view import View
from pcareport.support.arrays import Floats


def arrow_frame(view: View, names: Sequence[str], tips: Floats) -> pd.DataFrame:
    """The longest first, since those get the best places for their labels. `.width` is a label's."""
    labels = shorten_all(map(view.content.label, names), 84)
    data = pd.DataFrame({"variable": names} | dict(zip(view.component_names, tips.T, strict=True)))
    data[".label"], data[".width"] = labels, [text_width(label) for label in labels]
    return data.iloc[np.argsort(-np.linalg.norm(tips, axis=1), kind="stable")].reset_index(drop=True)


def arrow_layers(
    view: View, data: pd.DataFrame | None, colour: str | None = None, line: str | None = None, **look: Any
) -> list[Any]:
    """The arrows and their names. `colour` and `line` are the columns that set those."""
    x, y = view.component_names
    ink, dashes = {"color": colour} if colour else {}, {"linetype": line} if line else {}
    return [
        geom_arrow(
            aes(x=f"0 * {x}", y=f"0 * {y}", xend=x, yend=y, **ink, **dashes), data, size=0.85 * POINT, **look
        ),
        geom_repelled_text(aes(label=".label", **ink), data, size=TEXT_SIZE, outward=True, **look),
    ]


def label_room(view: View, arrows: pd.DataFrame, height: float) -> geom_blank:
    """Room for the labels past the arrows' heads, and a panel that is no sliver if one axis is short."""
    plane = view.component_names
    tips, scores = arrows[plane].to_numpy(float), view.points[plane].to_numpy()
    usual = scores[~(view.points["outlier"] | far_out(view, scores[:, 0]) | far_out(view, scores[:, 1]))]
    spread = 2.5 * view.axes.score_sd[list(view.components)]
    extent = np.vstack([tips, [spread, -spread] if view.anonymous else usual])
    unit = 1.2 * (np.ptp(extent, axis=0) / (420, height)).max()
    heading = tips / np.maximum(np.linalg.norm(tips, axis=1, keepdims=True), np.finfo(float).tiny)
    labels = tips + np.clip(2 * heading, -1, 1) * [[width + 4, 12] for width in arrows[".width"]] * unit
    return geom_blank(
        data=pd.DataFrame(np.vstack([labels, np.outer([-1, 1], (170 * view.room, 60)) * unit]), columns=plane)
    )
