"""The table's rows as a tidy frame, and what singles some of them out.

Columns that only steer the layers start with a dot. Layers map those and never a column of the user's.
"""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from pcareport.figures.common.names import literal, plain
from pcareport.findings.customs import ResponseFollows
from pcareport.presentation.view import MOST_RINGS, View
from pcareport.stats.model.rotation import RotatedAxes
from pcareport.support.arrays import Floats, Ints, Mask
from pcareport.support.names import unused_name

_MOST_VARIABLES = 30
_SQUASHED = 1.6
_MOST_FAR, _FRINGE = 0.02, 0.001


def row_frame(view: View) -> pd.DataFrame:
    """`.drawn` rows reach the layers. `.fair` ones are a uniform sample of their group."""
    points, table, groups = view.points, view.analysis.table, view.groups
    variables = view.analysis.variables if len(view.analysis.variables) <= _MOST_VARIABLES else ()
    names = [*(category.name for category in table.categories), *table.numbers, *variables, view.colour]
    users = {name: view.column(name) for name in dict.fromkeys(names) if name is not None}
    if points["id"].notna().any():
        users = {unused_name(table.recipe.row_header or "id", users): points["id"]} | users
    ours: dict[str, Any] = {
        str(name): points[name] for name in points.filter(regex=r"^(row|[PR]C\d+|\w+_distance|outlier)$")
    }
    if isinstance(view.axes, RotatedAxes):
        ours |= view.axes.unrotated(points[view.axes.names].to_numpy())
    ours |= {".drawn": points["drawn"], ".fair": points["drawn"] & (points["sampled"] | ~points["outlier"])}
    if groups is not None:
        (ours if view.colour is None else users)[view.colour or "cluster"] = groups
    elif view.colour is None:
        groups = pd.Series(view.say("all_rows"), points.index, dtype="category")
    colouring = (
        {".colour": users[str(view.colour)], ".member": 0}
        if groups is None
        else {".colour": groups.cat.rename_categories(literal), ".member": groups.cat.codes.astype(int)}
    )
    return with_columns(pd.DataFrame(users, points.index), ours | colouring)


def with_columns(frame: pd.DataFrame, columns: Mapping[str, Any]) -> pd.DataFrame:
    """Puts ours first. A column of the user's that has one of their names gains an underscore."""
    moved = {name: unused_name(name, {*frame, *columns}) for name in columns if name in frame}
    return pd.concat([pd.DataFrame(dict(columns), frame.index), frame.rename(columns=moved)], axis=1)


def where(column: str) -> Callable[[pd.DataFrame], pd.DataFrame]:
    """A layer's data: the plot's own rows in which that column is true."""
    return lambda frame: frame[frame[column]]


def row_names(view: View, rows: Ints) -> list[str]:
    return names_of(view, view.points[["id", "row"]].iloc[rows])


def names_of(view: View, points: pd.DataFrame) -> list[str]:
    named = zip(points["id"], points["row"], strict=True)
    return [(isinstance(name, str) and plain(name)) or view.say("row", number=row) for name, row in named]


def _hover_texts(view: View, offered: int, numbers: Ints) -> list[str]:
    """Of the rows with these numbers, in a figure to which so many were `offered`."""
    rows, ids = np.searchsorted(view.points["row"], numbers), view.points["id"]
    shared = (ids.duplicated(keep=False) & ids.notna()).to_numpy()[rows]
    own = zip(row_names(view, rows), numbers, shared, strict=True)
    parts = [
        [view.say("namesake", name=name, number=row) if is_shared else name for name, row, is_shared in own]
    ]
    half = 36 if offered < 1000 else 18
    if view.groups is not None:
        parts.append(view.groups.iloc[rows].map(plain).tolist())
    elif view.colour is not None and not _is_coloured_unasked(view):
        parts.append([view.numerals.number(value) for value in view.column(view.colour).iloc[rows]])
    return [
        " · ".join(name if len(name) <= 2 * half else f"{name[:half]}…{name[-half:]}" for name in names)
        for names in zip(*parts, strict=True)
    ]


def hovering(view: View, offered: Any) -> Callable[[Ints], list[str]]:
    """Few of a large table's rows become points, so only those get their text, as they are drawn."""
    return partial(_hover_texts, view, int(np.sum(offered)))


def _is_coloured_unasked(view: View) -> bool:
    """By the number that a set of curves follows, whose values the user has not asked to publish."""
    response = view.content.find(ResponseFollows)
    chosen_for_user = response is not None and response.name == view.colour
    return chosen_for_user and view.colour not in view.analysis.table.named_columns


def worst_rows(view: View) -> Ints:
    """The most extreme of the flagged rows, in order. Thousands, each with a ring, would be a blot."""
    drift, flagged = view.analysis.drift, view.points[view.points["outlier"]]
    if (limits := (drift.baseline if drift and view.on_baseline else view.analysis.model).limits) is None:
        return np.zeros(0, dtype=int)
    severity = limits.severity(
        flagged["score_distance"].to_numpy(), flagged["orthogonal_distance"].to_numpy()
    )
    return flagged.index.to_numpy()[np.argsort(-severity, kind="stable")[:MOST_RINGS]]


def far_out(view: View, values: Floats) -> Mask:
    """The few rows, if any, that would squash all others into a corner of this axis."""
    usual = values[~np.isnan(values) & ~view.points["outlier"].to_numpy()]
    if len(usual) and view.content.display.dense:  # Among thousands, some lie far out without a flag.
        usual = np.quantile(usual, [_FRINGE, 1 - _FRINGE])
    if len(usual) and (span := np.ptp(usual)) and np.nanmax(values) - np.nanmin(values) > _SQUASHED * span:
        far: Mask = (values < usual.min() - span / 5) | (values > usual.max() + span / 5)
        if far.sum() <= max(3, _MOST_FAR * len(values)):
            return far
    return np.zeros(len(values), dtype=bool)
