"""Variables as named arrows from the origin."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from plotnine import aes

from pcareport.figures.common.names import shorten_all, text_width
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


def arrow_layers(view: View, data: pd.DataFrame | None, role: str | None = None, **look: Any) -> list[Any]:
    """The column `role` sets the colour and the line type."""
    x, y = view.component_names
    colour, line = ({"color": role}, {"linetype": role}) if role else ({}, {})
    return [
        geom_arrow(
            aes(x=f"0 * {x}", y=f"0 * {y}", xend=x, yend=y, **colour, **line), data, size=0.85 * POINT, **look
        ),
        geom_repelled_text(aes(label=".label", **colour), data, size=TEXT_SIZE, outward=True, **look),
    ]
