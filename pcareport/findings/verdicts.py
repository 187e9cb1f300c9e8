"""All the findings of an analysis, in the order of the report."""

from collections.abc import Sequence

import numpy as np

from pcareport.findings.changes import judge_changes
from pcareport.findings.clusters import judge_clusters
from pcareport.findings.components import judge_components
from pcareport.findings.customs import judge_customs
from pcareport.findings.groups import judge_groups
from pcareport.findings.influence import ComponentFromFewRows, judge_influence
from pcareport.findings.items import judge_items
from pcareport.findings.levels import judge_levels
from pcareport.findings.meaning import (
    ComponentRead,
    PlaneRead,
    first_plane,
    judge_meaning,
    judge_other_scaling,
    judge_rotation,
)
from pcareport.findings.outliers import judge_outliers
from pcareport.findings.relations import judge_other_columns
from pcareport.findings.sensitivity import judge_sensitivity
from pcareport.findings.time import judge_time
from pcareport.findings.variables import judge_variables
from pcareport.stats.analysis import Analysis
from pcareport.support.finding import Finding

_OF_ROWS = (judge_customs, judge_time, judge_groups, judge_other_columns, judge_clusters, judge_outliers)


def judge(analysis: Analysis, labels: Sequence[str]) -> tuple[Finding, ...]:
    """`labels` are the terms' names as the reader will see them."""
    if analysis.variable_side is None:
        return (*judge_changes(analysis), *analysis.table.findings)
    influence = list(judge_influence(analysis)) if analysis.row_side else []
    unsound = [one.component - 1 for one in influence if isinstance(one, ComponentFromFewRows)]
    meaning = list(judge_meaning(analysis, labels, unsound))
    described = [one.components for one in meaning if isinstance(one, ComponentRead | PlaneRead)]
    return (
        *judge_changes(analysis),
        *analysis.table.findings,
        *judge_variables(analysis),
        *judge_components(analysis),
        *judge_levels(analysis),
        *influence,
        *meaning,
        first_plane(analysis, np.arange(len(analysis.terms))),
        *judge_rotation(analysis, labels),
        *judge_items(analysis),
        *(finding for judge_rows in _OF_ROWS if analysis.row_side for finding in judge_rows(analysis)),
        *judge_sensitivity(analysis, described),
        *judge_other_scaling(analysis, labels),
    )
