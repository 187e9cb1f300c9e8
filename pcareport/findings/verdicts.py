"""All the findings of an analysis, in the order of the report."""

from collections.abc import Iterator, Sequence

from pcareport.findings.changes import judge_changes
from pcareport.findings.clusters import judge_clusters
from pcareport.findings.comparisons import judge_comparisons, judge_group_values
from pcareport.findings.components import judge_components
from pcareport.findings.correlation import judge_correlation, suited
from pcareport.findings.course import judge_course, judge_differences
from pcareport.findings.customs import judge_customs
from pcareport.findings.groups import judge_groups
from pcareport.findings.influence import judge_influence
from pcareport.findings.items import judge_items
from pcareport.findings.levels import judge_levels
from pcareport.findings.limits import judge_limits
from pcareport.findings.meaning import ComponentRead, judge_meaning, unsound_components
from pcareport.findings.outliers import judge_outliers
from pcareport.findings.profiles import judge_profile
from pcareport.findings.ranks import judge_ranks
from pcareport.findings.relations import judge_other_columns
from pcareport.findings.sensitivity import judge_robustness, judge_sensitivity
from pcareport.findings.time import judge_time
from pcareport.findings.variables import judge_variables
from pcareport.stats.analysis import Analysis
from pcareport.stats.sampled import Sampled
from pcareport.support.finding import Finding

_OF_ROWS = (
    judge_influence,
    judge_customs,
    judge_time,
    judge_groups,
    judge_other_columns,
    judge_clusters,
    judge_outliers,
    judge_ranks,
)


def judge(analysis: Analysis) -> tuple[Finding, ...]:
    found = [*judge_changes(analysis), *analysis.table.findings]
    if analysis.variable_side is None:
        return tuple(found)
    found += judge_correlation(analysis)
    for judge_table in (judge_variables, judge_components, judge_levels, judge_items, judge_sensitivity):
        found += judge_table(analysis)
    for judge_rows in _OF_ROWS if analysis.row_side else ():
        found += judge_rows(analysis)
    found += list(judge_meaning(analysis, found))
    told = [one.component - 1 for one in found if isinstance(one, ComponentRead) and one.in_summary]
    if analysis.row_side:
        found += _descriptions(Sampled(analysis), told, unsound_components(found))
    return (*suited(analysis, found), *judge_limits(analysis, told), *judge_robustness(analysis, told))


def _descriptions(sampled: Sampled, told: Sequence[int], unsound: set[int]) -> Iterator[Finding]:
    yield from judge_differences(sampled)
    yield from judge_group_values(sampled)
    for at in told:
        yield from judge_profile(sampled, at)
        yield from judge_course(sampled, at)
    if told:
        yield from judge_comparisons(sampled, told, unsound)
