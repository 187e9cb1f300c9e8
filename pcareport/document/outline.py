"""What the sections say, where that depends on more than one finding. Templates know it as `outline`."""

from functools import cached_property

import numpy as np

from pcareport.data.transforms import TRANSFORMS
from pcareport.findings.caveats import Caveat, caveats
from pcareport.findings.components import CloseCall, ComponentOvershadowed, LargeButNotAboveNoise
from pcareport.findings.meaning import (
    ComponentRead,
    ComponentsNotRead,
    FirstPlane,
    PatternFromOutliers,
    PlaneRead,
    RotationRead,
    first_plane,
)
from pcareport.findings.reading import Reading
from pcareport.findings.sensitivity import ConclusionFragile
from pcareport.presentation.content import Content

_MOST_IN_SUMMARY = 3
_MOST_THEMES = 8


class Outline:
    def __init__(self, content: Content) -> None:
        self._content, analysis = content, content.analysis
        self.readings = [one for one in content.findings if isinstance(one, ComponentRead | PlaneRead)]
        self.in_order_of_size = bool((np.diff(analysis.axes.ranks) > 0).all())
        self.rows_left_out = analysis.table.rows_read - analysis.table.rows_used
        self.tests_are_sampled = analysis.structure.noise.rows < analysis.table.rows_used
        self.values_are_relative = TRANSFORMS[analysis.table.recipe.transform].row_wise
        self.has_kmo = len(analysis.variables) > 2
        # A label that is a bare number or letter needs its column's name before it.
        self.levels_are_words = any(len(text) > 1 and any(map(str.isalpha, text)) for text in analysis.levels)
        self.paired_share = analysis.axes.proportion[: content.display.paired_components].sum()
        sections = analysis.options.sections
        self.has_appendix = not sections or "appendix" in sections

    @cached_property
    def caveats(self) -> list[Caveat]:
        return list(caveats(self._content.analysis, self._content.findings))

    @cached_property
    def decisive(self) -> list[ConclusionFragile]:
        """The refits that change the story, unless the story is already that outliers make it."""
        fragile = [] if self._content.find(PatternFromOutliers) else self._content.find_all(ConclusionFragile)
        return [refit for refit in fragile if refit.decisive]

    @cached_property
    def first_reading(self) -> ComponentRead | None:
        return next((one for one in self.readings[:1] if isinstance(one, ComponentRead) and one.clear), None)

    @cached_property
    def rotated_themes(self) -> list[tuple[int, float, Reading]]:
        """Each rotated component's number, share and reading."""
        rotation = self._content.find(RotationRead)
        pairs = zip(rotation.shares, rotation.themes[:_MOST_THEMES], strict=False) if rotation else ()
        return [(number, share, theme) for number, (share, theme) in enumerate(pairs, 1)]

    @cached_property
    def summary_themes(self) -> list[tuple[int, float, Reading]]:
        return [theme for theme in self.rotated_themes if theme[2].clear and self.readings]

    @cached_property
    def summary_readings(self) -> tuple[list[ComponentRead | PlaneRead], bool]:
        """Those of the retained components, and whether there are more."""
        retained = [one for one in self.readings if one.retained and not self.summary_themes]
        return retained[:_MOST_IN_SUMMARY], len(retained) > _MOST_IN_SUMMARY

    @cached_property
    def unretained(self) -> tuple[ComponentRead | None, bool]:
        """A component that is read though not retained, and whether the noise test singles it out."""
        read = next((one for one in self._content.find_all(ComponentRead) if not one.retained), None)
        following = self._content.find(ComponentOvershadowed) or self._content.find(LargeButNotAboveNoise)
        return read, bool(read and following and following.component == read.component)

    @cached_property
    def overshadowed(self) -> list[int]:
        return [one.component for one in self._content.find_all(ComponentOvershadowed)]

    @cached_property
    def why_not_read(self) -> str:
        minor, analysis = self._content.find(ComponentsNotRead), self._content.analysis
        assert minor is not None
        if analysis.retained < minor.first <= analysis.structure.noise.count:
            return "requested"
        doubtful = [one.component for one in self._content.find_all(CloseCall)] + self.overshadowed
        return "doubtful" if minor.first in doubtful or minor.related else "noise"

    @cached_property
    def arrows(self) -> FirstPlane:
        """How well the plane shows the variables that are drawn in it."""
        return first_plane(self._content.analysis, self._content.display.arrow_variables)

    @cached_property
    def all_arrows_short(self) -> bool:
        return self.arrows.poorly_shown_count == len(self._content.display.arrow_variables)
