"""What a specialist checks first in spectra and counts, and the transforms that these call for."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from pcareport import rules
from pcareport.findings.common import AboutComponent, basis
from pcareport.stats.analysis import Analysis
from pcareport.stats.diagnostics.raw_rows import shape_shares
from pcareport.stats.linalg import cross_correlations
from pcareport.stats.sampled import Sampled
from pcareport.support.finding import Caution, Finding, Record

Artefact = Literal["offset", "tilt", "scatter"]
_ARTEFACTS: tuple[Artefact, ...] = ("offset", "tilt", "scatter")
_MOST_RESPONSES = 3


class CountsAnalysedRaw(Caution):
    reads: bool
    """Whether they look like sequencing counts, and not like abundances."""


class RowTotalsDominate(Caution, AboutComponent):
    correlation: float
    ratio: float
    """Of the largest total to the smallest."""
    reads: bool
    normalised: bool
    """Whether a transform has divided by them already."""


class ComponentIsBaseline(Caution, AboutComponent):
    kind: Artefact
    share: float
    """Of the change along it, that has this shape."""
    response: str | None
    """One that follows it closely, so that it may be signal all the same."""


class ResponseFollows(Finding):
    name: str
    component: int
    correlation: float
    together: float
    """The share of its variance that the first `components` explain."""
    components: int


class TransformSuggested(Finding):
    transforms: list[str]
    unscaled: bool


class FittedColumn(Record):
    name: str
    categorical: bool
    r2: float
    direction: list[float]
    p_value: float
    p_at_floor: bool


class EnvironmentFitted(Finding):
    columns: list[FittedColumn]
    """The best fit first."""
    permutations: int

    @property
    def real(self) -> list[FittedColumn]:
        return [column for column in self.columns if column.p_value <= rules.TEST_LEVEL]

    @property
    def has_arrows(self) -> bool:
        return not all(column.categorical for column in self.columns)


def judge_customs(analysis: Analysis) -> Iterator[Finding]:
    sort, may_change = analysis.table.sort, analysis.drift is None
    normalised = any(step.row_wise for step in analysis.table.recipe.chain.steps)
    if sort in ("abundances", "reads"):
        found = list(_counts(analysis, normalised))
        yield from found
        if found and may_change and not normalised:
            yield TransformSuggested(["cpm", "log1p"] if sort == "reads" else ["hellinger"], unscaled=True)
    if sort == "spectra" and analysis.structure.noise.count:
        responses = list(_responses(analysis))
        artefacts = [] if normalised else list(_artefacts(analysis, responses))
        yield from (*artefacts, *responses)
        if (kinds := {one.kind for one in artefacts if one.response is None}) and may_change:
            chain = ["snv", "deriv1"] if "tilt" in kinds else ["snv"]
            yield TransformSuggested([*analysis.options.transform, *chain], unscaled=True)
    if fitted := analysis.rows.environment:
        columns = [
            FittedColumn(
                one.name,
                one.categorical,
                one.r2,
                one.direction.tolist(),
                one.p_value,
                one.p_value * (one.permutations + 1) < 1.5,
            )
            for one in sorted(fitted, key=lambda one: -one.r2)
        ]
        yield EnvironmentFitted(
            columns, fitted[0].permutations, sample=basis(analysis, analysis.structure.noise.rows)
        )


def _counts(analysis: Analysis, normalised: bool) -> Iterator[Finding]:
    totals, reads = analysis.rows.totals, analysis.table.sort == "reads"
    if totals and abs(totals.correlation) >= rules.TOTALS_CORRELATION and totals.ratio >= rules.TOTALS_RATIO:
        yield from [RowTotalsDominate(1, totals.correlation, totals.ratio, reads, normalised)] * (
            not analysis.rotation
        )
    if analysis.table.recipe.is_as_written:
        yield CountsAnalysedRaw(reads)


def _artefacts(analysis: Analysis, responses: list[ResponseFollows]) -> Iterator[ComponentIsBaseline]:
    count = min(analysis.retained, analysis.structure.noise.count, rules.MOST_READINGS_IN_SUMMARY)
    for number, shares in enumerate(shape_shares(analysis.solution, count), 1):
        if shares.max() >= rules.ARTEFACT_SHARE:
            at = 0 if shares[0] >= rules.ARTEFACT_SHARE else int(shares.argmax())
            close = (
                one.name
                for one in responses
                if one.component == number and abs(one.correlation) > rules.STRONG_CORRELATION
            )
            yield ComponentIsBaseline(number, _ARTEFACTS[at], shares[at], next(close, None))


def _responses(analysis: Analysis) -> Iterator[ResponseFollows]:
    numbers = [one for one in analysis.associations if not one.categorical and one.real]
    for one in sorted(numbers, key=lambda one: -one.explained.max())[:_MOST_RESPONSES]:
        best = max(one.real, key=lambda at: one.explained[at])
        count = len(one.strength) if analysis.rotation else max(best + 1, analysis.retained)
        own = one.strength[:count]
        between = analysis.solution.between[:count, :count]
        if analysis.structure.estimate:  # The scores then correlate otherwise than the components do.
            sampled = Sampled(analysis)
            between = cross_correlations(
                sampled.scores[:, :count], sampled.scores[:, :count], sampled.weights
            )
        together = own @ np.linalg.lstsq(between, own)[0]
        yield ResponseFollows(one.name, best + 1, one.strength[best], min(float(together), 1), count)
