"""All the findings of an analysis, in the order of the report."""

from collections.abc import Sequence

from pcareport.arrays import Ints
from pcareport.finding import Finding
from pcareport.findings.changes import judge_changes
from pcareport.findings.components import judge_components
from pcareport.findings.groups import judge_groups
from pcareport.findings.meaning import judge_first_plane, judge_meaning, judge_other_scaling, judge_rotation
from pcareport.findings.outliers import judge_outliers
from pcareport.findings.survival import judge_survival
from pcareport.findings.variables import judge_variables
from pcareport.stats.analysis import Analysis


def judge(analysis: Analysis, labels: Sequence[str], arrows: Ints) -> tuple[Finding, ...]:
    """`labels` are the variables' names as the reader will see them, and `arrows` those in the biplot."""
    return (
        *judge_changes(analysis),
        *analysis.table.findings,
        *judge_variables(analysis),
        *judge_components(analysis),
        *judge_meaning(analysis, labels),
        *judge_first_plane(analysis, arrows),
        *judge_rotation(analysis, labels),
        *judge_groups(analysis),
        *judge_outliers(analysis),
        *judge_survival(analysis),
        *judge_other_scaling(analysis, labels),
    )
