"""What a correlation other than Pearson's changes in a report."""

from collections.abc import Iterable, Iterator
from typing import Literal

import numpy as np

from pcareport import rules
from pcareport.findings.built_in import SharedZeros
from pcareport.findings.comparisons import CorrelationFades
from pcareport.findings.variables import SkewedVariables
from pcareport.stats.analysis import Analysis
from pcareport.support.finding import Caution, Finding

_ABOUT_PEARSON = (CorrelationFades, SharedZeros, SkewedVariables)


class CorrelationChosen(Finding):
    method: Literal["polychoric", "tetrachoric", "spearman"]
    """Tetrachoric where every variable has two values."""


class CorrelationsSmoothed(Caution):
    eigenvalue: float
    """The lowest, before."""
    largest_change: float


class EmptyCellsCorrected(Caution):
    pairs: int


class CorrelationsAtLimit(Caution):
    pairs: int
    least: float


def judge_correlation(analysis: Analysis) -> Iterator[Finding]:
    if not (estimate := analysis.structure.estimate):
        return
    if analysis.options.correlation == "spearman":
        yield CorrelationChosen("spearman")
    else:
        yield CorrelationChosen("tetrachoric" if estimate.is_tetrachoric else "polychoric")
        if pairs := int((np.abs(np.triu(estimate.unsmoothed, 1)) >= rules.POLYCHORIC_LIMIT).sum()):
            yield CorrelationsAtLimit(pairs, rules.POLYCHORIC_LIMIT)
    if change := float(np.abs(estimate.matrix - estimate.unsmoothed).max()):
        yield CorrelationsSmoothed(float(np.linalg.eigvalsh(estimate.unsmoothed)[0]), change)
    if estimate.corrected_pairs:
        yield EmptyCellsCorrected(estimate.corrected_pairs)


def suited(analysis: Analysis, findings: Iterable[Finding]) -> list[Finding]:
    """Without those that quote Pearson's correlations, or warn of what bends only them."""
    return [one for one in findings if not (analysis.structure.estimate and isinstance(one, _ABOUT_PEARSON))]
