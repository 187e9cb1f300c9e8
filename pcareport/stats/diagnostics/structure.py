"""The variable side of an analysis, from rows that are real or that stand in for a matrix."""

from dataclasses import dataclass, replace

from pcareport import rules
from pcareport.stats.correlation.estimate import Estimate
from pcareport.stats.diagnostics.adequacy import Adequacy
from pcareport.stats.diagnostics.description import Relationships
from pcareport.stats.diagnostics.dimension import Dimension
from pcareport.stats.diagnostics.items import Scale, find_scales
from pcareport.stats.diagnostics.stability import Stability
from pcareport.stats.model.axes import Axes
from pcareport.stats.moments import Moments


@dataclass(frozen=True, repr=False, eq=False)
class OtherScaling:
    """The analysis under the scaling that was not chosen."""

    axes: Axes
    above_noise: int


@dataclass(frozen=True, repr=False, eq=False)
class Structure:
    """What is known of the variables and the components, without a word on any row."""

    ordered: bool
    """Whether the variables trace a curve, as a spectrum's do."""
    moments: Moments | None
    relationships: Relationships
    adequacy: Adequacy | None
    noise: Dimension
    stability: Stability | None
    other: OtherScaling | None
    """None where the variables have no units: for categories, and for a correlation matrix."""
    scales: tuple[Scale, ...] = ()
    """For each retained component, where a rotation was asked for."""
    standardised_alpha: bool = False
    estimate: Estimate | None = None
    """What was decomposed in place of the correlations of `moments`, if anything."""

    def with_scales(self, solution: Axes, retained: int) -> "Structure":
        """The points of a curve are no items, and nor are more variables than a table can list."""
        if not self.moments or self.ordered or not retained or len(solution.sd) > rules.MOST_ITEMS:
            return self
        scales, standardised = find_scales(solution, retained, self.moments)
        return replace(self, scales=scales, standardised_alpha=standardised)
