"""Arrows, boxes, and the outlines of groups."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import FancyArrowPatch
from plotnine import geom_boxplot, geom_polygon, geom_rect, geom_segment
from plotnine.stats.stat import stat

from pcareport import rules
from pcareport.figures.layers.tags import tagged
from pcareport.figures.theme import darkened
from pcareport.support.arrays import Floats

NORMAL_95 = 2.4477
"""The radius, in standard deviations, that holds 95% of a normal distribution in two dimensions."""


class geom_arrow(geom_segment):
    """plotnine shapes its own arrows' heads before the panel has its size, which skews them."""

    def draw_panel(self, data: pd.DataFrame, panel_params: Any, coord: Any, ax: Axes) -> None:
        super().draw_panel(data, panel_params, coord, ax)
        style: dict[str, Any] = {"arrowstyle": "-|>,head_length=6,head_width=2", "shrinkB": 0, "lw": 0}
        for r in coord.transform(data, panel_params).itertuples():
            if (r.x, r.y) != (r.xend, r.yend):
                head = FancyArrowPatch((r.x, r.y), (r.xend, r.yend), color=r.color, **style)
                ax.add_artist(head).set_zorder(self.params["zorder"])


class geom_plain_boxplot(geom_boxplot):
    """Without notches or outliers, a panel's boxes can be drawn at once, and not one at a time."""

    def draw_panel(self, data: pd.DataFrame, panel_params: Any, coord: Any, ax: Axes) -> None:
        if not coord.is_linear:
            super().draw_panel(data, panel_params, coord, ax)
            return
        look, x = data[["color", "fill", "size", "linetype", "alpha"]], data["x"]
        boxes = look.assign(xmin=data["xmin"], xmax=data["xmax"], ymin=data["lower"], ymax=data["upper"])
        geom_rect.draw_group(boxes, panel_params, coord, ax, self.params)
        middle, bold = data["middle"], data["size"] * self.params["fatten"]
        lines = [
            look.assign(x=x, xend=x, y=data["upper"], yend=data["ymax"]),
            look.assign(x=x, xend=x, y=data["lower"], yend=data["ymin"]),
            look.assign(x=data["xmin"], xend=data["xmax"], y=middle, yend=middle, size=bold),
        ]
        opaque = pd.concat(lines, ignore_index=True).assign(alpha=1)
        geom_segment.draw_group(opaque, panel_params, coord, ax, self.params)


class geom_group_polygon(geom_polygon):
    """Polygons that the report's page can hide along with the group at position `member`."""

    DEFAULT_AES = geom_polygon.DEFAULT_AES | {"member": -1}
    DEFAULT_PARAMS = geom_polygon.DEFAULT_PARAMS | {"show_legend": False}

    def draw_panel(self, data: pd.DataFrame, panel_params: Any, coord: Any, ax: Axes) -> None:
        data = data.assign(color=data["color"].map(lambda colour: colour and darkened(colour, 0.66)))
        for _, own in data.groupby("member"):
            with tagged(ax, own["member"].iloc[0]):
                super().draw_panel(own, panel_params, coord, ax)


class stat_outline(stat):
    """The ellipse that would hold 95% of a normal group, or the dashed convex hull of a small one."""

    REQUIRED_AES = {"x", "y"}
    DEFAULT_PARAMS = {"geom": "polygon", "position": "identity", "na_rm": False}

    def compute_group(self, data: pd.DataFrame, scales: Any) -> pd.DataFrame:
        at, small = data[["x", "y"]].to_numpy(), len(data) < rules.FEWEST_ROWS_FOR_ELLIPSE
        x, y = (hull(at) if small else ellipse(at.mean(axis=0), np.cov(at.T))).T
        return pd.DataFrame({"x": x, "y": y, "linetype": "dashed" if small else "solid"})


def ellipse(centre: Floats, covariance: Floats, radius: float = NORMAL_95) -> Floats:
    # Factored by hand, since the covariance may be singular or span many orders of magnitude.
    sd = np.sqrt(np.diag(covariance))
    lag = np.arccos(np.clip(covariance[0, 1] / (sd.prod() or 1), -1, 1))
    turn = np.linspace(0, 2 * np.pi, 73)
    outline: Floats = centre + radius * sd * np.column_stack([np.cos(turn), np.cos(turn + lag)])
    return outline


def hull(points: Floats) -> Floats:
    """The farthest point in each direction. Qhull refuses points on a line, which tiny groups often are."""
    turn = np.linspace(0, 2 * np.pi, 720, endpoint=False)
    reach = ((points - points[0]) / np.maximum(np.ptp(points, axis=0), 1e-300)) @ [np.cos(turn), np.sin(turn)]
    return points[list(dict.fromkeys(reach.argmax(axis=0)))]
