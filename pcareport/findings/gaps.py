"""How many values were filled in, and where the gaps lie."""

from collections.abc import Iterator

import numpy as np

from pcareport import rules
from pcareport.findings.common import MOST_NAMED, variables_named
from pcareport.findings.concentration import Concentration, concentration
from pcareport.stats.analysis import Analysis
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


class ValuesImputed(Caution):
    cells: int
    share: float
    rows: int
    rank: int
    """How many components predicted the values. With none, they are means."""
    heavy: bool
    variable_count: int
    variables: list[Gaps]
    lacking: Lacking | None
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
    sample = analysis.rows.scored.sample
    yield ValuesImputed(
        cells=missing.sum(),
        share=share,
        rows=rows - analysis.rows.complete_rows,
        rank=analysis.model.imputer.rank,
        heavy=heavy,
        variable_count=int(np.count_nonzero(missing)),
        variables=[Gaps(analysis.variables[at], missing[at], missing[at] / rows) for at in worst],
        lacking=_lacking(analysis),
        mostly=concentration(analysis, sample.rows[np.isnan(sample.values).any(axis=1)]),
    )


def _lacking(analysis: Analysis) -> Lacking | None:
    """The one with the most gaps, if they are a fair part of those variables' gaps."""
    gaps, found = np.isnan(analysis.rows.scored.by_variable), []
    totals = gaps.sum(axis=0)
    for category, codes in zip(analysis.table.categories, analysis.rows.scored.sample.codes.T, strict=True):
        for level in np.flatnonzero(np.bincount(codes + 1)[1:] >= rules.FEWEST_ROWS_FOR_OVERLAP).tolist():
            own = gaps[codes == level].sum(axis=0)
            is_whole = (own >= rules.WHOLE_LEVEL * (codes == level).sum()) & (4 * own >= totals)
            if len(at := np.flatnonzero(is_whole)):
                names = variables_named(analysis, at[:MOST_NAMED])
                found.append((own[at].sum(), Lacking(category.name, category.levels[level], names, len(at))))
    return max(found, key=lambda one: one[0])[1] if found else None
