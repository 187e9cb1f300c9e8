"""Which rows are unusual, and in which variables."""

from collections.abc import Iterator
from typing import ClassVar, Literal

import numpy as np
import scipy

from pcareport import rules
from pcareport.findings.common import MOST_NAMED
from pcareport.findings.concentration import Concentration, concentration
from pcareport.stats.analysis import Analysis
from pcareport.stats.diagnostics.scoring import Outlier
from pcareport.stats.linalg import nonzero
from pcareport.stats.model.fitted import FittedModel
from pcareport.support.arrays import Floats
from pcareport.support.finding import Caution, Finding, Record


class _FarValue(Record):
    far_variable: str | None
    far_distance: float | None
    """In standard deviations, of a single value that is far out."""
    far_row: str | int | None


class OutliersFound(Caution, _FarValue):
    count: int
    share: float
    rows: list[str | int]
    whole_groups: list[str]
    mostly: Concentration | None

    most_named: ClassVar[int] = 3


class NoOutliers(Finding, _FarValue):
    pass


class TooFewRowsToScreen(Finding):
    rows: int
    needed: int


class Cause(Record):
    name: str
    direction: Literal["high", "low", "unusual"]
    """The last is for a level."""
    share: float

    @property
    def is_level(self) -> bool:
        return self.direction == "unusual"


class FlaggedRow(Record):
    row: str | int
    """The id, else the row's number, counted from 1."""
    row_number: int
    group: str | None
    score_distance: float
    orthogonal_distance: float
    kind: Literal["extreme", "off_pattern", "both"]
    spread_out: bool
    """No single variable is responsible; those listed are only the largest."""
    relative: bool
    """High and low are relative to what the row's other values predict."""
    variables: list[Cause]


def judge_outliers(analysis: Analysis) -> Iterator[Finding]:
    scored, rows = analysis.rows.scored, analysis.table.rows_used
    if analysis.model.limits is None:
        yield TooFewRowsToScreen(rows, rules.FEWEST_ROWS_TO_SCREEN)
    elif not scored.outlier_count:
        # Among many values, one that far out is no surprise.
        usual = -scipy.special.ndtri(rules.FALSE_OUTLIER_LEVEL / 2 / analysis.rows.margins.count.sum())
        yield NoOutliers(**vars(_far_value(analysis, max(rules.FAR_VALUE, usual))))
    else:
        sizes = analysis.rows.group_sizes
        whole = (scored.outliers_by_group >= rules.WHOLE_GROUP_SHARE * sizes) & (sizes > 1)
        # A wild value inflates the standard deviation in which it is measured.
        wild = rules.WILD_VALUE / np.sqrt(1 + rules.WILD_VALUE**2 / rows)
        yield OutliersFound(
            **vars(_far_value(analysis, wild)),
            mostly=concentration(analysis, np.array([one.row for one in scored.outliers])),
            count=scored.outlier_count,
            share=scored.outlier_count / rows,
            rows=[] if analysis.options.anonymous else [one.name for one in scored.outliers[:MOST_NAMED]],
            whole_groups=[analysis.levels[level] for level in np.flatnonzero(whole)],
        )


def _reach(analysis: Analysis) -> Floats:
    """Of each variable's furthest value, in standard deviations. A rare yes is no far value."""
    margins = analysis.rows.margins
    furthest = np.maximum(margins.high - margins.mean, margins.mean - margins.low)
    return np.asarray(furthest / nonzero(margins.sd) * ~margins.two_valued)


def _far_value(analysis: Analysis, least: float) -> _FarValue:
    margins, sample = analysis.rows.margins, analysis.rows.scored.sample
    above, below = margins.high - margins.mean, margins.mean - margins.low
    reach = _reach(analysis)
    if reach[at := int(reach.argmax())] < least or analysis.options.anonymous:
        return _FarValue(None, None, None)
    holders = sample.take(
        sample.values[:, at] == (margins.high if above[at] > below[at] else margins.low)[at]
    )
    return _FarValue(analysis.terms[at], reach[at], holders.names()[0] if len(holders) == 1 else None)


def share_of_first(analysis: Analysis) -> float:
    """How much of PC1's variation is the outliers'."""
    points = analysis.rows.scored.points
    return float(analysis.rows.contributions(points[points["outlier"]])[:, 0].sum())


def described_outlier(analysis: Analysis, outlier: Outlier, model: FittedModel | None = None) -> FlaggedRow:
    """By the limits of `model`, or else the analysis's own."""
    limits = (model or analysis.model).limits
    assert limits is not None
    off = outlier.orthogonal_distance > limits.orthogonal_limit
    far = outlier.score_distance > limits.score_limit
    explained = sum(abs(share) for _, share in outlier.responsible)
    return FlaggedRow(
        row=outlier.name,
        row_number=outlier.row,
        group=analysis.levels[outlier.group] if outlier.group >= 0 else None,
        score_distance=outlier.score_distance,
        orthogonal_distance=outlier.orthogonal_distance,
        kind="both" if off and far else "off_pattern" if off else "extreme",
        spread_out=explained < rules.RESPONSIBLE_TOGETHER or outlier.far_values > len(outlier.variables),
        relative=outlier.relative,
        variables=[
            Cause(
                analysis.terms[variable],
                "unusual" if analysis.axes.encoding.is_level[variable] else "high" if share > 0 else "low",
                abs(share),
            )
            for variable, share in outlier.named
        ],
    )
