"""Whether the groups separate."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal

import scipy

from pcareport import rules
from pcareport.findings.common import numbered
from pcareport.stats.analysis import Analysis
from pcareport.stats.diagnostics.overlap import Overlap
from pcareport.support.finding import Finding, Record

PairGrade = rules.OverlapGrade | Literal["uncertain"]


class Pair(Record):
    groups: list[str]
    overlap: float
    grade: PairGrade
    rows: int
    sampled: bool


class GroupsCompared(Finding):
    group: str
    measured_on: list[int]
    pairs: list[Pair]
    """Those that overlap most come first."""

    @property
    def graded(self) -> list[Pair]:
        """The others have too few rows for their overlap to be trusted."""
        return [pair for pair in self.pairs if pair.grade != "uncertain"]

    @property
    def all_graded(self) -> bool:
        return len(self.graded) == len(self.pairs)

    @property
    def all_apart(self) -> bool:
        return all(pair.grade == "apart" for pair in self.pairs)


class GroupsApart(Finding):
    """Groups that hardly overlap with any other."""

    group: str
    measured_on: list[int]
    apart: list[str]
    all: bool


def judge_groups(analysis: Analysis) -> Iterator[Finding]:
    levels, sizes = analysis.levels, analysis.rows.group_sizes
    if len(levels) < 2:
        return
    group, where = analysis.associations[0], numbered(analysis.focus.compared)
    pairs = [
        Pair(
            [levels[at] for at in one.groups],
            one.share,
            overlap_grade(one),
            one.rows,
            one.rows < sizes[list(one.groups)].sum(),
        )
        for one in sorted(analysis.rows.overlaps, key=lambda overlap: -overlap.share)
    ]
    yield GroupsCompared(group.name, where, pairs)
    clear = Counter(name for pair in pairs if pair.grade == "apart" for name in pair.groups)
    apart = [name for name in levels if clear[name] == len(levels) - 1]
    if apart and not len(group.fixed):
        yield GroupsApart(group.name, where, apart, len(apart) == len(levels))


def overlap_grade(overlap: Overlap) -> PairGrade:
    """apart, little, partly, mixed, or uncertain when the rows are too few to tell."""
    grade = rules.grade(overlap.share, rules.OVERLAP_GRADES)
    if grade == "mixed":
        least = overlap.share + scipy.special.ndtri(rules.TEST_LEVEL) * overlap.error
        means_agree = rules.grade(overlap.by_means, rules.OVERLAP_GRADES) == "mixed"
        is_sure = least >= rules.LEAST_MIXED and (means_agree or overlap.error <= rules.SURE_OVERLAP)
        return grade if is_sure else "uncertain"
    return grade if overlap.beyond_chance else "uncertain"
