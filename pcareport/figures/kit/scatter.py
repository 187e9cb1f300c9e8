"""A scatter plot of the rows, to which a figure adds its own marks."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from plotnine import ggplot
from plotnine.geoms.geom import geom

from pcareport.figures.kit.artists import FRAMES, Mark, Wish
from pcareport.figures.kit.cloud import PINNED_NOTE, Cloud, dot_layer, padded, pinned
from pcareport.figures.kit.key import Entry, Key
from pcareport.figures.kit.outlines import ellipse, hull
from pcareport.figures.kit.panel import panel_plot
from pcareport.figures.kit.sketch import Sketch
from pcareport.figures.kit.styles import OF_GROUP, RING, ZERO, Pen, Type
from pcareport.figures.kit.wording import percent, shorten_all, significant
from pcareport.figures.theme import MUTED
from pcareport.support.arrays import Floats, Ints

if TYPE_CHECKING:
    from pcareport.stats.model.axes import Axes

ROW_NAME = Type(7.5, MUTED)


def component_title(axes: "Axes", component: int) -> str:
    return f"PC{component + 1} ({percent(axes.proportion[component])} of the variance)"


class Scatter:
    def __init__(self, cloud: Cloud, x: str = "PC1", y: str = "PC2") -> None:
        self.cloud = cloud
        self.values = np.column_stack([cloud[x], cloud[y]])
        self.limits = cloud.limits(self.values[:, 0]), cloud.limits(self.values[:, 1])
        self.sketch = Sketch(cloud.groups)
        self.notes: list[Entry] = []
        self._outlines: list[tuple[Floats, Pen, int]] = []
        self._ringed: Ints = np.zeros(0, dtype=int)
        self._named: Ints = np.zeros(0, dtype=int)

    def include(self, points: Floats) -> None:
        """Widens the limits to hold these too."""
        wanted = (padded(axis, 0.02) if np.ptp(axis) else (axis[0], axis[0]) for axis in points.T)
        x, y = (
            (min(old[0], new[0]), max(old[1], new[1])) for old, new in zip(self.limits, wanted, strict=True)
        )
        self.limits = x, y

    def outline(self, points: Floats, pen: Pen, member: int = -1) -> None:
        self._outlines.append((points, pen, member))
        self.include(points)

    def outline_groups(self, ellipses: Sequence[int], hulls: Sequence[int]) -> None:
        cloud = self.cloud
        # One row beyond the axis would stretch its group's outline over the whole plot.
        usable = cloud.fair & ~self._positions()[1]
        few = len(ellipses) + len(hulls) <= 8
        fill = OF_GROUP if few and not cloud.dense else None
        for member in (*ellipses, *hulls):
            own = self.values[usable & (cloud.members == member)]
            if len(own) > 1:
                shape = hull(own) if member in hulls else ellipse(own.mean(axis=0), np.cov(own.T))
                self.outline(
                    shape, Pen(OF_GROUP, 0.8 if few else 0.5, fill, 0.09, member in hulls, repels=few), member
                )

    def ring_flagged(self, meaning: str, count: int) -> None:
        """`count` is of the whole table."""
        self._ringed = self.cloud.worst
        if ringed := len(self._ringed):
            some = f": the {ringed} most extreme of {count:,}" if count > ringed else ""
            self.notes.append(Entry(meaning + some, FRAMES[Mark.FLAGGED], RING))

    def name_rows(self, rows: Ints) -> None:
        """In order of importance, as far as there is room."""
        self._named = rows

    def plot(
        self,
        titles: tuple[str, str],
        height: float,
        *,
        over: Sequence[geom] = (),
        faint: bool = False,
        origin: bool = True,
        **settings: Any,
    ) -> ggplot:
        cloud, sketch, (across, up) = self.cloud, self.sketch, self.limits
        if origin:
            sketch.segments([across[0], 0], [0, up[0]], [across[1], 0], [0, up[1]], ZERO)
        at, beyond = self._positions()
        rows = cloud.shade(
            sketch,
            at,
            np.ptp(self.limits, axis=1) / (400, 250),
            np.array(self.limits),
        )
        rows = np.union1d(rows, self._named)
        for points, pen, member in self._outlines:
            sketch.areas([points], pen, member)
        marks = np.full(len(cloud), Mark.PLAIN)
        marks[self._ringed], marks[beyond] = Mark.FLAGGED, Mark.PINNED
        self._add_names(at, marks)

        notes = self.notes + [PINNED_NOTE] * bool(beyond.any()) + cloud.shading_notes
        diameter = (
            2.8 if cloud.dense else float(np.interp(np.log10(len(cloud)), [1.5, 2.3, 3.5], [5, 4.2, 2.4]))
        )
        opacity = 0.8 if len(cloud) < 800 else 0.6
        dots = dot_layer(None, diameter * (0.85 if faint else 1), opacity * (0.7 if faint else 1))
        return panel_plot(
            cloud.dots(rows, at[rows], marks[rows], titled=True),
            [*sketch.shape_layers(), dots, *over, *sketch.text_layers()],
            Key(cloud.groups, notes),
            self.limits,
            titles,
            height,
            groups=cloud.groups,
            **settings,
        )

    def _positions(self) -> tuple[Floats, Any]:
        (x, beside), (y, above) = (pinned(*pair) for pair in zip(self.values.T, self.limits, strict=True))
        return np.column_stack([x, y]), beside | above

    def _add_names(self, at: Floats, marks: Ints) -> None:
        # Colour is one more clue to which point a name belongs.
        style = Type(ROW_NAME.size, OF_GROUP) if len(self.cloud.groups) > 1 else ROW_NAME
        far = np.flatnonzero(marks == Mark.PINNED)[:6]
        rows = np.array(list(dict.fromkeys([*far, *self._named])), dtype=int)
        for row, name in zip(rows, shorten_all(self.cloud.names(rows), 80, ROW_NAME.size), strict=True):
            if row in far:
                name += f" ({', '.join(map(significant, self.values[row]))})"
            wish = Wish(row in far, clearance=5.5 if marks[row] else 3.6)
            self.sketch.name(at[row, 0], at[row, 1], name, style, wish, int(self.cloud.members[row]))
