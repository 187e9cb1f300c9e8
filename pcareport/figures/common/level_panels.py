"""The panels of a matrix of plots that have a category on an axis: bars of counts, and box plots."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
import pandas as pd
import scipy
from plotnine import aes, geom_rect, geom_segment

from pcareport.figures.common.axes import in_order
from pcareport.figures.common.names import literal, shorten_all
from pcareport.figures.theme import INK, POINT
from pcareport.presentation.view import View
from pcareport.stats.anonymity import enough

_FILL, _HALF = "#8fb4d4", 0.38
_MOST_NAMED = 9
# All panels share one scale's breaks and labels. A tiny offset of its own tells it which category it is
# given.
_OFFSET = 1.37e-5
_EDGES = ["xmin", "xmax", "ymin", "ymax"]
_ENDS = ["x_value", "x_end", "y_value", "y_end"]


@dataclass(frozen=True)
class LevelPanels:
    values: pd.DataFrame
    """A column for each variable. A category has the positions of its levels."""
    levels: dict[str, Sequence[str]]
    people: pd.Series | None
    """Whose each row is, in an anonymous report."""

    @property
    def anonymous(self) -> bool:
        return self.people is not None

    @cached_property
    def ranges(self) -> dict[str, tuple[float, float]]:
        return {
            name: (self._at(name, -0.5), self._at(name, len(own) - 0.5)) for name, own in self.levels.items()
        }

    def breaks(
        self, numeric: Callable[[Sequence[float]], list[float]], limits: Sequence[float]
    ) -> list[float]:
        for name, own in self.ranges.items():
            if abs(sum(own) - sum(limits)) < _OFFSET / 100:
                count = len(self.levels[name])
                return [self._at(name, at) for at in range(0, count, -(-count // _MOST_NAMED))]
        return numeric(limits)

    def labels(self, view: View, breaks: Sequence[float]) -> list[str]:
        words = [self._words.get(round(mark, 9)) for mark in breaks]
        return list(map(str, words)) if any(words) else view.numerals.ticks(breaks)

    def layers(self) -> tuple[pd.DataFrame, list[Any]]:
        """The bars and boxes as a frame, and the layers for them."""
        bars, lines, names = [], [], list(self.values.columns)
        for x, y in combinations_with_replacement(names, 2):
            place = {"x_variable": x, "y_variable": y}
            if x in self.levels and y in self.levels:
                bars += [place | bar for bar in self._bars(x, y)]
            elif x in self.levels or y in self.levels:
                boxes, strokes = self._boxes(x, y)
                bars += [place | box for box in boxes]
                lines += [place | stroke for stroke in strokes]
        rectangles = pd.DataFrame(bars, columns=["x_variable", "y_variable", "rows", *_EDGES])
        segments = pd.DataFrame(lines, columns=["x_variable", "y_variable", *_ENDS])
        for frame in (rectangles, segments):
            for facet in ("x_variable", "y_variable"):
                frame[facet] = in_order(frame[facet], names)
        drawn = [geom_rect(aes(**{edge: edge for edge in _EDGES}), rectangles, fill=_FILL, inherit_aes=False)]
        strokes_of = aes(xend="x_end", yend="y_end")
        return rectangles, [
            *drawn,
            *[geom_segment(strokes_of, segments, color=INK, size=0.6 * POINT)] * bool(lines),
        ]

    @cached_property
    def _words(self) -> dict[float, str]:
        return {
            round(self._at(name, at), 9): literal(word)
            for name, own in self.levels.items()
            for at, word in enumerate(shorten_all(own, 52, 8))
        }

    def _at(self, name: str, level: float) -> float:
        return level + 1 + _OFFSET * (1 + list(self.levels).index(name))

    def _may_show(self, rows: pd.DataFrame | pd.Series) -> bool:
        return self.people is None or enough(self.people.loc[rows.index])

    def _bars(self, x: str, y: str) -> list[dict[str, float]]:
        """Off the diagonal, each level up has its own line of bars."""
        cells = pd.DataFrame({"x": self.values[x], "y": self.values[y] if x != y else 0})
        if self.anonymous:
            cells = cells.groupby(["x", "y"]).filter(self._may_show)
        counts = cells.value_counts().reset_index(name="rows")
        room = (len(self.levels[y]) if x == y else 0.9) / max([1, *counts["rows"]])
        bars = []
        for across, up, rows in counts.to_numpy().tolist():
            middle, foot = self._at(x, across), self._at(y, up - (0.5 if x == y else 0.45))
            bars.append(
                dict(
                    zip(_EDGES, (middle - _HALF, middle + _HALF, foot, foot + rows * room), strict=True),
                    rows=rows,
                )
            )
        return bars

    def _boxes(self, x: str, y: str) -> tuple[list[dict[str, float]], list[dict[str, float]]]:
        category, number = (x, y) if x in self.levels else (y, x)

        def turned(names: list[str], across: Sequence[float], along: Sequence[float]) -> dict[str, float]:
            return dict(zip(names, (*across, *along) if category == x else (*along, *across), strict=True))

        boxes, strokes = [], []
        for level, own in self.values[number].dropna().groupby(self.values[category]):
            if not self._may_show(own):
                continue
            # A quartile is one row's value, so an anonymous box is that of a normal distribution.
            quartiles = [0.25, 0.5, 0.75]
            low, median, high = (
                own.mean() + scipy.special.ndtri(quartiles) * own.std()
                if self.anonymous
                else own.quantile(quartiles)
            )
            at = self._at(category, float(np.asarray(level)))
            boxes.append(turned(_EDGES, (at - _HALF, at + _HALF), (low, high)) | {"rows": len(own)})
            strokes.append(turned(_ENDS, (at - _HALF, at + _HALF), (median, median)))
            if not self.anonymous:
                near = own[own.between(low - 1.5 * (high - low), high + 1.5 * (high - low))]
                strokes += [turned(_ENDS, (at, at), ends) for ends in ((near.min(), low), (high, near.max()))]
        return boxes, strokes
