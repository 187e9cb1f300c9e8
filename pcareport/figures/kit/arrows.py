"""Variables as named arrows from the origin."""

# mypy: allow-untyped-calls

from collections.abc import Sequence

import numpy as np
import pandas as pd
from plotnine import aes

from pcareport.figures.kit.artists import Wish
from pcareport.figures.kit.geoms import geom_arrows
from pcareport.figures.kit.sketch import Sketch
from pcareport.figures.kit.styles import Pen, Type
from pcareport.figures.kit.wording import shorten_all
from pcareport.figures.theme import INK, TEXT_SIZE
from pcareport.support.arrays import Floats


def named_arrows(
    sketch: Sketch, tips: Floats, names: Sequence[str], pens: Sequence[Pen], width: float
) -> geom_arrows:
    """The labels go on `sketch`, those of the longest arrows first."""
    labels = shorten_all(names, width, TEXT_SIZE)
    for at in np.argsort(-np.linalg.norm(tips, axis=1), kind="stable"):
        style = Type(TEXT_SIZE, pens[at].line or INK)
        sketch.name(tips[at, 0], tips[at, 1], labels[at], style, Wish(needed=True, outward=True, clearance=3))
    data = pd.DataFrame({"variable": names, "x": tips[:, 0], "y": tips[:, 1], "pen": pens})
    return geom_arrows(aes("x", "y", pen="pen"), data)
