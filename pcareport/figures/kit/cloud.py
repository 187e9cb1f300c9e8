"""A table's rows as points, or as shading and points where there are too many."""

# mypy: allow-untyped-calls

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from plotnine import aes

from pcareport.figures.kit.artists import FRAMES, Mark
from pcareport.figures.kit.geoms import geom_dots
from pcareport.figures.kit.groups import Groups
from pcareport.figures.kit.key import Entry
from pcareport.figures.kit.outlines import SHADED_SHARES, density_regions
from pcareport.figures.kit.sketch import Sketch
from pcareport.figures.kit.styles import OF_GROUP, RING, Pen
from pcareport.figures.kit.wording import plain
from pcareport.figures.theme import GREY, MUTED
from pcareport.support.arrays import Floats, Ints, Mask

if TYPE_CHECKING:
    from pcareport.presentation.content import Content
    from pcareport.stats.model.outlier_limits import OutlierLimits

Limits = tuple[float, float]

_FEWEST_TO_SHADE = 300
_MOST_SHADES = 8
_DOTS_OVER_SHADING = 4  # For each step along the side of a panel.
_LONGEST_TITLE = 72
_MOST_SINGLED_OUT = 100
_SQUASHED = 3.5
_MOST_PINNED = 0.02

PINNED_NOTE = Entry("Beyond the axis, drawn at its edge", FRAMES[Mark.PINNED], RING)
_SHARES = f"{', '.join(f'{share:.0%}' for share in SHADED_SHARES[:0:-1])} and {SHADED_SHARES[0]:.0%}"


@dataclass(frozen=True)
class Cloud:
    """The rows to draw."""

    points: pd.DataFrame
    """With the columns of `Scored.points`."""
    groups: Groups
    members: Ints
    dense: bool
    anonymous: bool
    screen: "OutlierLimits | None"
    """What flagged them."""

    @classmethod
    def of(cls, content: "Content") -> "Cloud":
        return cls.among(content.analysis.rows.scored.points, content.analysis.model.limits, content)

    @classmethod
    def among(cls, points: pd.DataFrame, screen: "OutlierLimits | None", content: "Content") -> "Cloud":
        points, groups = points[points["drawn"].to_numpy()], Groups.of(content)
        members = groups.members(points["group"].to_numpy())
        return cls(points, groups, members, content.display.dense, content.analysis.options.anonymous, screen)

    def __len__(self) -> int:
        return len(self.members)

    def __getitem__(self, column: str) -> Any:
        return self.points[column].to_numpy()

    @cached_property
    def worst(self) -> Ints:
        """The most extreme of the flagged rows, in order. Thousands, each with a ring, would be a blot."""
        flagged = np.flatnonzero(self["outlier"])
        if self.screen is None:
            return flagged
        severity = self.screen.severity(self["score_distance"][flagged], self["orthogonal_distance"][flagged])
        return flagged[np.argsort(-severity, kind="stable")[:_MOST_SINGLED_OUT]]

    @cached_property
    def fair(self) -> Mask:
        """A uniform sample within each group. The others are drawn only because they are flagged."""
        return np.asarray(self["sampled"] | ~self["outlier"])

    @property
    def has_ids(self) -> bool:
        return not self.anonymous and bool(self.points["id"].notna().any())

    def names(self, rows: Ints) -> list[str]:
        ids = self.points["id"].array.take(rows).tolist() if self.has_ids else [None] * len(rows)
        return [
            (isinstance(name, str) and plain(name)) or f"Row {number}"
            for name, number in zip(ids, self["row"][rows].tolist(), strict=True)
        ]

    def titles(self, rows: Ints) -> list[str]:
        longest = _LONGEST_TITLE if len(rows) < 1000 else _LONGEST_TITLE // 2
        names = [brief(name, longest) for name in self.names(rows)]
        if self.groups.title is None:
            return names
        groups = [brief(name, longest) for name in self.groups.names]
        return [
            f"{name} · {groups[member]}"
            for name, member in zip(names, self.members[rows].tolist(), strict=True)
        ]

    def limits(self, values: Floats, margin: float = 0.05) -> Limits:
        """They leave out a few flagged rows if those would squash all others into a corner."""
        seen = ~np.isnan(values)
        usual = values[seen & ~self["outlier"]]
        if len(usual) and (span := np.ptp(usual)) and np.ptp(values[seen]) > _SQUASHED * span:
            low, high = usual.min() - span / 2, usual.max() + span / 2
            below, above = values < low, values > high
            if (below | above).sum() <= max(3, _MOST_PINNED * len(values)):
                kept = values[seen & ~below & ~above]
                ends = [kept.min() - 0.2 * span * below.any(), kept.max() + 0.2 * span * above.any()]
                return padded(np.array(ends), margin)
        return padded(values[seen], margin)

    @property
    def shading_notes(self) -> list[Entry]:
        if not self.dense:
            return []
        whose = "each group" if 1 < len(self.groups) <= _MOST_SHADES else "the rows"
        rest = "a few of each group" if len(self.groups) > _MOST_SHADES else "the rest"
        return [
            Entry(f"Shades hold {_SHARES} of {whose}; points are {rest}", "s", Pen(fill=GREY, opacity=0.6))
        ]

    def shade(self, sketch: Sketch, at: Floats, step: Floats, limits: Floats) -> Ints:
        """Shades the crowds, and returns the rows that remain to be drawn as points.

        Of those that would fall on one spot, `step` across, one stands for all.
        """
        present = ~np.isnan(at.sum(axis=1))
        if not self.dense:
            return np.flatnonzero(present)
        usable, count = present & self.fair, len(self.groups)
        owners = [usable & (self.members == member) for member in range(count)]
        crowds = {-1: usable} if count > _MOST_SHADES else dict(enumerate(owners))
        crowds = {member: own for member, own in crowds.items() if own.sum() >= _FEWEST_TO_SHADE}
        in_crowd = np.flatnonzero(present & (np.isin(self.members, list(crowds)) | (-1 in crowds)))
        shaded, regions, probes = np.zeros_like(usable), {}, at[in_crowd]
        for member, own in crowds.items():
            regions[member], inside = density_regions(at[own], 2 * step, probes)
            shaded[in_crowd[inside]] = True
        for depth in range(len(SHADED_SHARES)):
            for member, outlines in regions.items():
                colour = MUTED if member < 0 else OF_GROUP
                edge = colour if len(crowds) > 1 and depth == len(SHADED_SHARES) - 1 else None
                opacity = (0.22 if count == 1 else 0.16) * (0.7 + 0.2 * depth)
                clipped = [np.clip(outline, limits[:, 0], limits[:, 1]) for outline in outlines[depth]]
                sketch.areas(clipped, Pen(edge, 0.7, colour, opacity), member)
        if count > _MOST_SHADES:
            each = max(int((np.ptp(limits, axis=1) / step).prod() ** 0.5 * _DOTS_OVER_SHADING / count), 4)
            for own in owners:
                shaded[np.flatnonzero(own)[:: own.sum() // each + 1]] = False
        return np.union1d(
            self.distinct(np.flatnonzero(present & ~shaded), at, step), self.worst[present[self.worst]]
        )

    def distinct(self, rows: Ints, at: Floats, step: Floats) -> Ints:
        spots = np.rint(at[rows] / step) @ [1, 1j] + self.members[rows] / len(self.groups)
        return rows[np.sort(np.unique(spots, return_index=True)[1])]

    def dots(self, rows: Ints, at: Floats, marks: Ints, titled: bool) -> pd.DataFrame:
        """`at` and `marks` are of those rows."""
        members = self.members[rows]
        columns = {
            "x": at[:, 0],
            "y": at[:, 1],
            "row": self["row"][rows],
            "group": self.groups.column(members),
        }
        titles = pd.Series(self.titles(rows) if titled else [""] * len(rows), dtype=object)
        return pd.DataFrame(columns | {"member": members, "mark": marks, "hover": titles})


def dot_layer(dots: pd.DataFrame | None, diameter: float, opacity: float) -> geom_dots:
    """Without `dots`, it draws the plot's own data."""
    rim = 0.35 if diameter > 2.2 else 0
    mapping = aes("x", "y", color="group", shape="group", member="member", mark="mark", hover="hover")
    return geom_dots(mapping, dots, size=diameter / np.sqrt(np.pi) - rim, stroke=rim, alpha=opacity)


def padded(values: Floats, margin: float = 0.05) -> Limits:
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)
    room = (high - low) * margin if high - low > 1e-13 * abs(high) else abs(high) / 10 or 1
    return low - room, high + room


def pinned(values: Floats, limits: Limits) -> tuple[Floats, Mask]:
    """The values, with those beyond the limits moved just inside them."""
    low, high = limits
    beyond, inset = (values < low) | (values > high), 0.04 * (high - low)
    return np.where(beyond, np.clip(values, low + inset, high - inset), values), beyond


def brief(name: str, longest: int = _LONGEST_TITLE) -> str:
    half = longest // 2
    return name if len(name) <= longest else f"{name[:half]}…{name[-half:]}"
