"""Collects a figure's lines, areas and text, so that each kind becomes a single plotnine layer."""

# mypy: allow-untyped-calls

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.path import Path
from numpy.typing import ArrayLike
from plotnine import aes
from plotnine.geoms.geom import geom

from pcareport.figures.kit.artists import Wish
from pcareport.figures.kit.geoms import geom_names, geom_shapes, geom_words
from pcareport.figures.kit.groups import Groups
from pcareport.figures.kit.styles import Pen, Type
from pcareport.support.arrays import Floats


class Sketch:
    """Things are drawn in the order they were added. `member` gives a thing its group's colour."""

    def __init__(self, groups: Groups | None = None) -> None:
        self.groups = groups
        self._pieces: list[tuple[Floats, Any, Pen, int]] = []
        self._words: list[tuple[float, float, str, Type, int]] = []
        self._names: list[tuple[float, float, str, Type, int, Wish]] = []

    def line(self, x: ArrayLike, y: ArrayLike, pen: Pen, member: int = -1) -> None:
        self._add(np.column_stack([x, y])[None], pen, member, closed=False)

    def areas(self, outlines: Iterable[Floats], pen: Pen, member: int = -1) -> None:
        """One path, so an outline that runs the other way inside another is a hole."""
        closed = [np.vstack([outline, outline[:1]]) for outline in outlines]
        if closed:
            steps = np.concatenate([_steps(len(outline), closed=True) for outline in closed])
            self._pieces.append((np.vstack(closed), steps, pen, member))

    def segments(
        self, x: ArrayLike, y: ArrayLike, to_x: ArrayLike, to_y: ArrayLike, pen: Pen, member: int = -1
    ) -> None:
        self._add(_stacked(x, y, to_x, to_y).reshape(-1, 2, 2), pen, member, closed=False)

    def boxes(
        self, x: ArrayLike, y: ArrayLike, to_x: ArrayLike, to_y: ArrayLike, pen: Pen, member: int = -1
    ) -> None:
        corners = _stacked(x, y, to_x, to_y)[:, [0, 1, 2, 1, 2, 3, 0, 3, 0, 1]]
        self._add(corners.reshape(-1, 5, 2), pen, member, closed=True)

    def text(self, x: float, y: float, label: str, style: Type, member: int = -1) -> None:
        self._words.append((float(x), float(y), label, style, member))

    def name(self, x: float, y: float, label: str, style: Type, wish: Wish, member: int = -1) -> None:
        """A label near a point. Earlier ones get the better places."""
        self._names.append((float(x), float(y), label, style, member, wish))

    def shape_layers(self) -> list[geom]:
        if not self._pieces:
            return []
        vertices, steps, pens, members = zip(*self._pieces, strict=True)
        piece = np.repeat(np.arange(len(pens)), [len(step) for step in steps])
        x, y = np.vstack(vertices).T
        columns = {"x": x, "y": y, "step": np.concatenate(steps), "piece": piece}
        return [
            self._layer(
                geom_shapes, columns | {"pen": np.array(pens)[piece], "member": np.array(members)[piece]}
            )
        ]

    def text_layers(self) -> list[geom]:
        names = ("x", "y", "label", "style", "member", "wish")
        return [
            self._layer(
                kind,
                {name: _column(values) for name, values in zip(names, zip(*rows, strict=True), strict=False)},
            )
            for kind, rows in ((geom_words, self._words), (geom_names, self._names))
            if rows
        ]

    def _add(self, paths: Floats, pen: Pen, member: int, closed: bool) -> None:
        if paths.size:
            self._pieces.append(
                (paths.reshape(-1, 2), np.tile(_steps(paths.shape[1], closed), len(paths)), pen, member)
            )

    def _layer(self, kind: type[geom], columns: dict[str, Any]) -> geom:
        mapping = {name: name for name in columns}
        if self.groups and (columns["member"] >= 0).any():
            columns["group"], mapping["color"] = self.groups.column(columns["member"]), "group"
        return kind(aes(**mapping), pd.DataFrame(columns, copy=False))


def _column(values: tuple[Any, ...]) -> Any:
    return pd.Series(values, dtype=object) if isinstance(values[0], str) else np.array(values)


def _stacked(*columns: ArrayLike) -> Floats:
    return np.stack(np.broadcast_arrays(*columns), axis=-1).reshape(-1, len(columns)).astype(float)


def _steps(count: int, closed: bool) -> Any:
    steps = np.full(count, Path.LINETO)
    steps[-1] = Path.CLOSEPOLY if closed else Path.LINETO
    steps[0] = Path.MOVETO
    return steps
