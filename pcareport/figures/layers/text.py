"""Text that is arranged once the panel's size is known, so that it suits a plot of any size."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.lines import Line2D
from matplotlib.text import Text
from plotnine import geom_text

from pcareport.figures.layers.placement import Request, place, sampled
from pcareport.figures.layers.points import FAR, hide_far, pin_far
from pcareport.figures.layers.tags import tagged
from pcareport.figures.theme import INK, MUTED, SMALL_SIZE, TITLE_SIZE, darkened, lightness
from pcareport.support.arrays import Floats

_HAIRLINE = 0.65
_SMALLEST_SIZE = 3.5


class _Arranger(Artist):
    """Calls `arrange` with the renderer, just before the layer at `zorder` is drawn."""

    def __init__(self, arrange: Callable[[Any], None], zorder: float) -> None:
        super().__init__()
        self.arrange = arrange
        self.set(zorder=zorder - 0.5, in_layout=False)

    def draw(self, renderer: Any) -> None:
        self.arrange(renderer)


def _widths(texts: list[Text], renderer: Any) -> Floats:
    """In points."""
    measure = renderer.get_text_width_height_descent
    pixels = [measure(text.get_text(), text.get_fontproperties(), False)[0] for text in texts]
    return np.asarray(np.array(pixels) / renderer.points_to_pixels(1))


def _in_step_with_theme(data: pd.DataFrame) -> pd.DataFrame:
    """While a plot is drawn, Matplotlib's font size is its theme's."""
    return data.assign(size=data["size"] * rcParams["font.size"] / TITLE_SIZE)


def _texts(data: pd.DataFrame, ax: Axes, zorder: float) -> list[Text]:
    """Never read as mathematics."""
    common: Any = {"va": "center_baseline", "zorder": zorder, "parse_math": False, "clip_on": True}
    rows: list[Any] = list(data.itertuples())
    return [
        ax.text(r.x, r.y, r.label, color=r.color, size=r.size, weight=r.fontweight, ha=r.ha, **common)
        for r in rows
    ]


class geom_fitted_text(geom_text):
    """Shrinks to fit its `room`, a width and a height as shares of the panel. White on a dark `fill`."""

    DEFAULT_AES = geom_text.DEFAULT_AES | {"color": INK, "size": SMALL_SIZE, "fill": "white"}
    DEFAULT_PARAMS = geom_text.DEFAULT_PARAMS | {"room": (1, 1), "show_legend": False}

    def draw_panel(self, data: pd.DataFrame, panel_params: Any, coord: Any, ax: Axes) -> None:
        data = _in_step_with_theme(coord.transform(data, panel_params))
        inks = zip(data["color"], data["fill"], strict=True)
        data["color"] = ["white" if lightness(fill) < 0.52 else darkened(colour) for colour, fill in inks]
        texts, sizes = _texts(data, ax, self.params["zorder"]), data["size"].to_numpy()

        def shrink(renderer: Any) -> None:
            width, height = ax.bbox.size * self.params["room"] / renderer.points_to_pixels(1)
            widest = max(_widths(texts, renderer) * sizes / [text.get_fontsize() for text in texts])
            factor = math.floor(20 * min(1, width / widest, height / sizes.max())) / 20
            for text, size in zip(texts, sizes * factor, strict=True):
                text.set(size=max(size, 1), visible=size >= _SMALLEST_SIZE)

        ax.add_artist(_Arranger(shrink, self.params["zorder"]))


class geom_repelled_text(geom_text):
    """Labels beside their points, clear of each other and of the other layers, in the order of the data.

    One that is not `needed` is left out where there is no room. `outward` ones point away from the origin.
    """

    DEFAULT_AES = geom_text.DEFAULT_AES | FAR | {"color": MUTED, "needed": True, "clearance": 3, "member": -1}
    DEFAULT_PARAMS = geom_text.DEFAULT_PARAMS | {"outward": False, "show_legend": False}

    def setup_data(self, data: pd.DataFrame) -> pd.DataFrame:
        return hide_far(data)

    def draw_panel(self, data: pd.DataFrame, panel_params: Any, coord: Any, ax: Axes) -> None:
        data, zorder = _in_step_with_theme(pin_far(data, panel_params, coord)), self.params["zorder"]
        data = data[data["x"].between(*panel_params.x.range) & data["y"].between(*panel_params.y.range)]
        data = data.assign(color=data["color"].map(darkened)).reset_index(drop=True)
        drawn: dict[int, tuple[Text, Line2D]] = {}
        for _, own in data.groupby("member"):
            with tagged(ax, own["member"].iloc[0]):
                for at, text in zip(own.index, _texts(own, ax, zorder), strict=True):
                    drawn[at] = text, ax.add_line(Line2D([], [], color="#7d7d7d", lw=0.4, zorder=zorder))
        if labels := [drawn[at] for at in data.index]:
            ax.add_artist(_Arranger(lambda renderer: self._arrange(data, labels, ax, renderer), zorder))

    def _arrange(
        self, data: pd.DataFrame, labels: list[tuple[Text, Line2D]], ax: Axes, renderer: Any
    ) -> None:
        pixels = renderer.points_to_pixels(1)

        def in_points(at: Any) -> Any:
            # Rounded, so that every resolution makes the same choices.
            return np.round((ax.transData.transform(np.asarray(at).reshape(-1, 2)) - ax.bbox.min) / pixels, 3)

        def in_data(at: Floats) -> Floats:
            return ax.transData.inverted().transform(at * pixels + ax.bbox.min)

        marks: list[Any] = [np.empty((0, 2))]
        lines = marks.copy()
        for layer in ax.collections:
            if isinstance(layer, PathCollection):
                marks.append(in_points(layer.get_offsets()))
            elif np.max(layer.get_linewidth()) > _HAIRLINE and np.size(layer.get_edgecolor()):
                paths = (in_points(path.vertices) for path in layer.get_paths())
                lines += [sampled(np.stack([path[:-1], path[1:]], axis=1)) for path in paths]
        for text in ax.texts:  # Those of earlier layers are in place by now.
            if text.get_visible() and text.zorder < self.params["zorder"]:
                (left, low), (right, high) = (
                    text.get_window_extent(renderer).get_points() - ax.bbox.min
                ) / pixels
                lines.append(np.mgrid[left:right, low:high].reshape(2, -1).T)
        x, y = in_points(data[["x", "y"]].to_numpy()).T
        across, up = in_points([0, 0])[0]
        sides = np.arctan2(y - up, x - across) * self.params["outward"]
        widths = _widths([text for text, _ in labels], renderer)
        asked = zip(x, y, widths, data["size"], data["needed"], sides, data["clearance"], strict=True)
        size = ax.bbox.width / pixels, ax.bbox.height / pixels
        spots = place([Request(*one) for one in asked], np.vstack(marks), np.vstack(lines), size)
        backing = {"fc": "white", "ec": "none", "alpha": 0.75, "pad": 0}
        for (text, leader), spot in zip(labels, spots, strict=True):
            text.set_visible(spot is not None)
            leader.set_data(in_data(spot.leader).T if spot and spot.leader is not None else ([], []))
            if spot:
                centre = in_data((spot.box[:2] + spot.box[2:]) / 2)
                text.set(position=centre, bbox=backing if spot.covers else None)
