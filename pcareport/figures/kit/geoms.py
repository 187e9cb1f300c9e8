"""plotnine geoms that draw a layer with one artist.

plotnine's own make an artist for each label or path and a pandas group for each piece, which would take most
of a report's time. These also name points on hover and keep labels apart.
"""

# plotnine declares the geoms' sets of aesthetics as plain attributes.
# ruff: noqa: RUF012

from typing import Any, ClassVar

import pandas as pd
from matplotlib.axes import Axes
from plotnine import coord_cartesian, coord_fixed, geom_point
from plotnine.coords.coord import coord
from plotnine.geoms.geom import geom
from plotnine.iapi import panel_view

from pcareport.figures.kit.artists import Arrows, Dots, Layer, Mark, Names, Shapes, Words
from pcareport.figures.theme import INK

_COMMON = {"color": INK, "member": -1}


class _geom_layer(geom):
    DEFAULT_AES = _COMMON
    DEFAULT_PARAMS = geom_point.DEFAULT_PARAMS | {"inherit_aes": False, "show_legend": False}
    artist: ClassVar[type[Layer]]

    def draw_panel(self, data: pd.DataFrame, panel_params: panel_view, coord: coord, ax: Axes) -> None:
        if type(coord) not in (coord_cartesian, coord_fixed):
            data = coord.transform(data, panel_params)
        columns: dict[str, Any] = {name: data[name].to_numpy() for name in data}
        ax.add_artist(self.artist(columns, self.params["zorder"]))


class geom_dots(_geom_layer, geom_point):
    """Points, each with optional `hover` text and a `mark` around it."""

    DEFAULT_AES = geom_point.DEFAULT_AES | _COMMON | {"hover": "", "mark": int(Mark.PLAIN)}
    DEFAULT_PARAMS = geom_point.DEFAULT_PARAMS
    artist = Dots


class geom_shapes(_geom_layer):
    """Lines and areas. Each `piece` is one path, with a Matplotlib path code as each vertex's `step`."""

    REQUIRED_AES = {"x", "y", "step", "piece", "pen"}
    artist = Shapes


class geom_words(_geom_layer):
    """Text at fixed positions, never read as mathematics."""

    REQUIRED_AES = {"x", "y", "label", "style"}
    artist = Words


class geom_names(_geom_layer):
    """Labels beside their points, in order of importance, as far as there is room."""

    REQUIRED_AES = {"x", "y", "label", "style", "wish"}
    artist = Names


class geom_arrows(_geom_layer):
    """Arrows from the origin."""

    REQUIRED_AES = {"x", "y", "pen"}
    artist = Arrows
