"""What a questionnaire's author looks for in a rotated solution."""

from collections.abc import Iterator

import numpy as np

from pcareport import rules
from pcareport.findings.common import named
from pcareport.stats.analysis import Analysis
from pcareport.stats.model.rotation import RotatedAxes
from pcareport.support.finding import Finding, Record


class ScaleChecked(Record):
    component: int
    items: list[str]
    reversed: list[str]
    alpha: float | None


class CrossLoading(Record):
    name: str
    components: list[int]
    loadings: list[float]


class ItemsChecked(Finding):
    scales: list[ScaleChecked]
    standardised: bool
    """Whether the alphas are of standardised items."""
    cross_loading: list[CrossLoading]
    weak: list[str]
    unsuitable: list[str]
    """Those whose own KMO is poor."""

    @property
    def measured(self) -> list[ScaleChecked]:
        return [scale for scale in self.scales if scale.alpha is not None]

    @property
    def unreliable(self) -> list[int]:
        return [
            one.component
            for one in self.scales
            if one.alpha is not None and round(one.alpha, 2) < rules.FAIR_ALPHA
        ]

    @property
    def thin(self) -> list[int]:
        return [scale.component for scale in self.scales if len(scale.items) < rules.FEWEST_SCALE_ITEMS]

    @property
    def reversed(self) -> list[str]:
        return [name for scale in self.scales for name in scale.reversed]


class ComponentsCorrelate(Finding):
    components: list[int]
    correlation: float
    """The strongest, after an oblique rotation."""

    @property
    def slight(self) -> bool:
        return abs(self.correlation) < rules.CROSS_LOADING


class RotationSuggested(Finding):
    pass


def judge_items(analysis: Analysis) -> Iterator[Finding]:
    structure, solution = analysis.structure, analysis.solution
    is_battery = analysis.table.sort == "ratings" or analysis.row_side is None
    if is_battery and not analysis.options.rotate and min(analysis.retained, structure.noise.count) > 1:
        yield RotationSuggested()
    if isinstance(solution, RotatedAxes) and solution.oblique:
        between = np.triu(solution.between, 1)
        first, second = np.unravel_index(np.abs(between).argmax(), between.shape)
        yield ComponentsCorrelate([int(first) + 1, int(second) + 1], between[first, second])
    if not structure.scales:
        return
    loadings = solution.loadings[:, : analysis.retained]
    order, sizes = (
        np.argsort(-np.abs(loadings), axis=1, kind="stable")[:, :2],
        np.sort(np.abs(loadings), axis=1).round(2),
    )
    crossing = np.flatnonzero((sizes >= rules.CROSS_LOADING).sum(axis=1) > 1)
    yield ItemsChecked(
        [
            ScaleChecked(
                number, named(analysis, one.items), named(analysis, one.items[one.reversed]), one.alpha
            )
            for number, one in enumerate(structure.scales, 1)
        ],
        structure.standardised_alpha,
        [
            CrossLoading(analysis.terms[at], (order[at] + 1).tolist(), loadings[at, order[at]].tolist())
            for at in crossing
        ],
        named(analysis, np.flatnonzero(sizes[:, -1] < rules.WEAK_LOADING)),
        named(analysis, np.flatnonzero(structure.adequacy.item_kmo < rules.POOR_KMO))
        if structure.adequacy
        else [],
    )
