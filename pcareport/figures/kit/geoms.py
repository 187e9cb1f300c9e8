"""plotnine geoms that draw a layer with one artist.

plotnine's own make an artist for each label or path and a pandas group for each piece, which would take most
of a report's time. These also name points on hover and keep labels apart.
"""

# plotnine declares the geoms' sets of aesthetics as plain attributes.
# ruff: noqa: RUF012

from typing import Any, ClassVar

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from plotnine import coord_cartesian, coord_fixed, geom_point
from plotnine._utils import remove_missing
from plotnine.coords.coord import coord
from plotnine.geoms.geom import geom
from plotnine.iapi import panel_view

from pcareport.figures.kit.artists import Arrows, Dots, Layer, Mark, Names, Shapes, Words
from pcareport.figures.kit.shortcuts import ReadyLayer
from pcareport.figures.theme import INK

_COMMON = {"color": INK, "member": -1}


class _geom_layer(geom):
    DEFAULT_AES = _COMMON
    DEFAULT_PARAMS = geom_point.DEFAULT_PARAMS | {"show_legend": False}
    artist: ClassVar[type[Layer]]

    def to_layer(self) -> ReadyLayer:
        return ReadyLayer(
            self,
            self._stat,
            mapping=self.mapping,
            data=self.data,
            position=self._position,
            inherit_aes=False,
            show_legend=self.params.get("show_legend"),
        )

    def handle_na(self, data: pd.DataFrame) -> pd.DataFrame:
        """Positions are missing only where limits were put on a scale."""
        return remove_missing(data, self.params["na_rm"], ["x", "y"], type(self).__name__)

    def draw_panel(self, data: pd.DataFrame, panel_params: panel_view, coord: coord, ax: Axes) -> None:
        if type(coord) not in (coord_cartesian, coord_fixed):
            data = coord.transform(data, panel_params)
        constants = self.DEFAULT_AES | self.aes_params
        columns: dict[Any, Any] = {name: np.full(len(data), value) for name, value in constants.items()}
        columns |= {name: column.to_numpy() for name, column in data.items()}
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
