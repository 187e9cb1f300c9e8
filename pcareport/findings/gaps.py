"""How many values were filled in, and where the gaps lie."""

from collections.abc import Iterator

import numpy as np
import scipy

from pcareport import rules
from pcareport.findings.common import MOST_NAMED, variables_named
from pcareport.findings.concentration import Concentration, concentration
from pcareport.stats.analysis import Analysis
from pcareport.support.arrays import Mask
from pcareport.support.finding import Caution, Finding, Record


class Gaps(Record):
    name: str
    cells: int
    share: float


class Lacking(Record):
    """A level of a category whose rows lack some variables that other rows have."""

    column: str
    level: str
    variables: list[str]
    count: int


class Uneven(Record):
    """A level whose rows lack a variable far more often than other rows do."""

    column: str
    level: str
    variable: str
    share: float
    elsewhere: float


class ValuesImputed(Caution):
    cells: int
    share: float
    rows: int
    rank: int
    """How many components predicted the values. With none, they are means."""
    heavy: bool
    variable_count: int
    variables: list[Gaps]
    mostly_blank: int
    """The rows with more gaps than values. Not counted in a sample."""
    lacking: Lacking | None
    uneven: Uneven | None
    mostly: Concentration | None
    """Of the rows with gaps."""


def judge_gaps(analysis: Analysis) -> Iterator[Finding]:
    rows = analysis.table.rows_used
    missing = analysis.gap_counts
    if not missing.any():
        return
    worst = np.argsort(-missing, kind="stable")[: min(np.count_nonzero(missing), MOST_NAMED)]
    share = missing.sum() / rows / len(missing)
    heavy = share >= rules.HEAVY_IMPUTATION or missing.max() >= rules.HEAVY_IMPUTATION_OF_VARIABLE * rows
    sample, gaps = analysis.rows.scored.sample, np.isnan(analysis.rows.scored.by_variable)
    yield ValuesImputed(
        cells=missing.sum(),
        share=share,
        rows=rows - analysis.rows.complete_rows,
        rank=analysis.model.imputer.rank,
        heavy=heavy,
        variable_count=int(np.count_nonzero(missing)),
        variables=[Gaps(analysis.variables[at], missing[at], missing[at] / rows) for at in worst],
        mostly_blank=int((gaps.mean(axis=1) > 0.5).sum()) if len(sample) == rows else 0,
        lacking=_lacking(analysis, gaps),
        uneven=_uneven(analysis, gaps),
        mostly=concentration(analysis, sample.rows[np.isnan(sample.values).any(axis=1)]),
    )


def _levels(analysis: Analysis) -> Iterator[tuple[str, str, Mask]]:
    """Each level that is not tiny, with its category's name and its rows in the sample."""
    for category, codes in zip(analysis.table.categories, analysis.rows.scored.sample.codes.T, strict=True):
        for level in np.flatnonzero(np.bincount(codes + 1)[1:] >= rules.FEWEST_ROWS_FOR_OVERLAP).tolist():
            yield category.name, category.levels[level], codes == level


def _lacking(analysis: Analysis, gaps: Mask) -> Lacking | None:
    """The one with the most gaps, if they are a fair part of those variables' gaps."""
    totals, found = gaps.sum(axis=0), []
    for column, level, rows in _levels(analysis):
        own = gaps[rows].sum(axis=0)
        if len(at := np.flatnonzero((own >= rules.WHOLE_LEVEL * rows.sum()) & (4 * own >= totals))):
            names = variables_named(analysis, at[:MOST_NAMED])
            found.append((own[at].sum(), Lacking(column, level, names, len(at))))
    return max(found, key=lambda one: one[0])[1] if found else None


def _uneven(analysis: Analysis, gaps: Mask) -> Uneven | None:
    """The least likely by chance, allowing for the number of levels and variables."""
    totals, found, levels = gaps.sum(axis=0), [], list(_levels(analysis))
    for column, level, rows in levels:
        own, size = gaps[rows].sum(axis=0), int(rows.sum())
        share, elsewhere = own / size, (totals - own) / max(len(rows) - size, 1)
        is_far = share >= np.maximum(rules.UNEVEN_GAPS, rules.UNEVEN_GAPS_RATIO * elsewhere)
        chance = np.where(is_far, scipy.special.bdtrc(own - 1, size, totals / len(rows)), 1)
        at = int(chance.argmin())
        if chance[at] * len(levels) * np.count_nonzero(totals) <= rules.TEST_LEVEL:
            found.append(
                (chance[at], Uneven(column, level, analysis.variables[at], share[at], elsewhere[at]))
            )
    return min(found, key=lambda one: one[0])[1] if found else None
