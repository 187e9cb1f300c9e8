"""A plot with one panel and plotnine's own axes."""

# mypy: allow-untyped-calls

from collections.abc import Sequence
from functools import partial
from typing import Any

import pandas as pd
from plotnine import aes, coord_cartesian, coord_fixed, ggplot, labs, scale_x_continuous, scale_y_continuous
from plotnine.geoms.geom import geom

from pcareport.figures.kit.cloud import Limits
from pcareport.figures.kit.groups import Groups
from pcareport.figures.kit.key import Key
from pcareport.figures.kit.shortcuts import FixedLayout
from pcareport.figures.kit.wording import literal, tick_labels, ticks
from pcareport.figures.theme import TALLEST, theme_report


def panel_plot(
    data: pd.DataFrame,
    layers: Sequence[geom],
    key: Key,
    limits: tuple[Limits, Limits],
    titles: tuple[str, str],
    height: float,
    *,
    groups: Groups | None = None,
    x: dict[str, Any] | None = None,
    y: dict[str, Any] | None = None,
    equal: bool = False,
) -> ggplot:
    """`height` is without the key. `x` and `y` are arguments for the scales."""
    across: dict[str, Any] = {"breaks": partial(_breaks, most=9), "labels": tick_labels, "minor_breaks": []}
    up: dict[str, Any] = across | {"breaks": partial(_breaks, most=7)}
    plot = ggplot(data, aes("x", "y"))
    plot.layout = FixedLayout()
    # In place, because each plain `+` copies the whole plot.
    plot += [
        *layers,
        scale_x_continuous(**across | (x or {})),
        scale_y_continuous(**up | (y or {})),
        (coord_fixed if equal else coord_cartesian)(xlim=limits[0], ylim=limits[1], expand=False),
        labs(x=literal(titles[0]), y=literal(titles[1])),
        *group_scales(groups),
        key,
        theme_report(min(height + key.height, TALLEST)),
    ]
    return plot


def _breaks(limits: Limits, most: int) -> list[float]:
    return list(map(float, ticks(limits[0], limits[1], most)))


def group_scales(groups: Groups | None) -> list[Any]:
    if groups is None:
        return []
    title = literal(groups.title or "")
    return [*groups.scales(), labs(color=title, shape=title)]
