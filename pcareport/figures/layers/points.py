"""Points that have hover text, may be ringed, and stay in view when they lie far beyond the others."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from plotnine import geom_point

from pcareport.figures.layers.tags import tagged
from pcareport.figures.theme import INK, POINT, darkened

FAR = {"far_x": False, "far_y": False}
"""Aesthetics for the points that must not stretch that axis."""
_INSET = 0.03
_MOST_TITLES = 3200


def hide_far(data: pd.DataFrame) -> pd.DataFrame:
    """Scales ignore infinite positions. The true ones are put aside for `pin_far`."""
    for axis in "xy":
        data[f"true_{axis}"] = data[axis]
        if f"far_{axis}" in data:
            data[axis] = data[axis].mask(data[f"far_{axis}"], np.inf)
    return data


def pin_far(data: pd.DataFrame, panel_params: Any, coord: Any) -> pd.DataFrame:
    """In the panel's coordinates. A far point that is out of view moves to the edge, and is `pinned`."""
    true = {axis: data[axis].mask(data[f"far_{axis}"], data[f"true_{axis}"]) for axis in "xy"}
    data = pd.DataFrame(coord.transform(data.assign(**true, pinned=False), panel_params))
    for axis in "xy":
        low, high = getattr(panel_params, axis).range
        out = (data["far_x"] | data["far_y"]) & ~data[axis].between(low, high)
        if out.any():
            inset = _INSET * (high - low)
            data[axis] = data[axis].mask(out, data[axis].clip(low + inset, high - inset))
            data["pinned"] |= out
    return data


class geom_hover_point(geom_point):
    """A point may have a `ring`. One that is drawn at the edge gets a square.

    `hover` is a function from the points' `row` to their hover texts.
    """

    DEFAULT_AES = geom_point.DEFAULT_AES | FAR | {"ring": False, "member": -1, "row": 0}
    DEFAULT_PARAMS = geom_point.DEFAULT_PARAMS | {"hover": None}

    def setup_data(self, data: pd.DataFrame) -> pd.DataFrame:
        return hide_far(data)

    def draw_panel(self, data: pd.DataFrame, panel_params: Any, coord: Any, ax: Axes) -> None:
        data = pin_far(data, panel_params, coord)
        if data["fill"].isna().all():  # A darker rim keeps pale colours visible.
            rims = {colour: darkened(colour, 0.5) for colour in data["color"].unique()}
            data = data.assign(fill=data["color"], color=data["color"].map(rims))
        if titled := self.params["hover"] and len(data) <= _MOST_TITLES:
            data = data.assign(hover=np.array(self.params["hover"](data["row"].to_numpy()), dtype=object))
        # The commonest first, so that they hide no rare ones.
        for _, own in sorted(data.groupby(["member", "shape"]), key=lambda kind: -len(kind[1])):
            member = own["member"].iloc[0]
            with tagged(ax, member, own["hover"] if titled else ()):
                self.draw_unit(own, panel_params, coord, ax, self.params)
            for shape, marked in (("o", own["ring"] & ~own["pinned"]), ("s", own["pinned"])):
                if marked.any():
                    with tagged(ax, member):
                        area = ((own["size"].max() + own["stroke"].max()) / POINT + 4) ** 2
                        style = {"fc": "none", "ec": INK, "lw": 0.6, "zorder": self.params["zorder"] + 0.1}
                        ax.scatter(own["x"][marked], own["y"][marked], area, marker=shape, **style)
