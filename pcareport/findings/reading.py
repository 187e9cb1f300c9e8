"""Which variables describe one component. Their size decides."""

import re
from functools import lru_cache
from typing import Literal

import numpy as np

from pcareport import rules
from pcareport.findings.common import named
from pcareport.stats.analysis import Analysis
from pcareport.support.arrays import Floats, Ints
from pcareport.support.finding import Record

Kind = Literal["every", "one", "several", "levels", "diffuse", "unclear"]

_MOST_MENTIONS, _MOST_OTHERS = 5, 2
_SHORTEST_RUN = 4
_EDGE = 0.05  # A gap counts only so far beyond the range of the cut.


class Mention(Record):
    first: str
    last: str | None
    """Of a run of neighbouring columns, such as the bands of a spectrum."""
    correlation: float
    """Of a run, the strongest."""


class Side(Record):
    """The variables that follow a component in one direction."""

    mentions: list[Mention]
    """The strongest first."""
    count: int
    more: int
    """How many of them no mention covers."""

    @property
    def total(self) -> int:
        """For a list of the mentions that counts the rest."""
        return len(self.mentions) + self.more


class Reading(Record):
    kind: Kind
    high: Side
    low: Side
    others: list[str]
    """Where it follows nearly every variable, the few that it does not."""
    leader: str
    correlation: float
    """The leader's, which is the strongest."""

    @property
    def is_contrast(self) -> bool:
        return bool(self.high.count and self.low.count)

    @property
    def side(self) -> Side:
        """Where it has only one."""
        return self.high if self.high.count else self.low


def named_terms(analysis: Analysis, at: int, floor: float = rules.SALIENT_CORRELATION) -> Ints:
    """The strongest first. The cut moves down to a gap nearby, so that like variables fare alike."""
    sizes = np.abs(analysis.solution.loadings[:, at]).round(9)
    order = np.argsort(-sizes, kind="stable")
    aim = min(rules.NAMED_FROM, rules.NAMED_OF_STRONGEST * sizes.max())
    low, high = (max(aim * share, floor) for share in (1 - rules.NAMING_SLACK, 1))
    marks = np.array([np.inf, *sizes[order], 0])
    gaps = np.where(
        (marks[:-1] >= low) & (marks[1:] < high), -np.diff(marks.clip(low - _EDGE, high + _EDGE)), -1
    )
    gaps[0] = min(gaps[0], 0)
    return order[: int(gaps.argmax())]


def read_component(
    analysis: Analysis, at: int, most: int = _MOST_MENTIONS, floor: float = rules.SALIENT_CORRELATION
) -> Reading:
    loadings, terms = analysis.solution.loadings[:, at], named_terms(analysis, at, floor)
    leader, encoding = int(np.abs(loadings).round(9).argmax()), analysis.axes.encoding
    # Of two levels, the one on the far side says nothing new.
    terms = terms[(encoding.widths[encoding.owners[terms]] != 2) | (loadings[terms] > 0)]
    high, low = (_side(analysis, terms[sign * loadings[terms] > 0], loadings, most) for sign in (1, -1))
    kind: Kind = "several"
    left = np.setdiff1d(np.arange(len(loadings)), terms)
    # "All but one" says that the one does not follow, which is more than not being named.
    are_few_apart = len(left) <= _MOST_OTHERS and (np.abs(loadings[left]) < rules.SALIENT_CORRELATION).all()
    if not len(terms):
        kind = "unclear"
    elif encoding.is_level[terms].any():
        kind, leader = "levels", int(terms[0])
    elif len(terms) == 1 and abs(loadings[leader]) >= rules.ONE_VARIABLE_CORRELATION:
        kind = "one"
    elif len(terms) in (high.count, low.count) and len(terms) > most + 2 and are_few_apart:
        kind = "every"
    elif _are_bare_numbers(analysis) and (high.more or low.more):
        kind = "diffuse"
    others = named(analysis, left) if kind == "every" else []
    return Reading(kind, high, low, others, analysis.terms[leader], loadings[leader])


def _stem(name: str) -> str:
    return re.sub(r"\d+([.,]\d+)?", "#", name)


def _are_bare_numbers(analysis: Analysis) -> bool:
    """As an embedding's dimensions are, whose names tell a reader nothing."""
    names = analysis.terms
    return len(names) > rules.MANY_VARIABLES and not analysis.structure.ordered and _only_count(tuple(names))


@lru_cache(maxsize=1)
def _only_count(names: tuple[str, ...]) -> bool:
    if len(set(map(_stem, names))) > 1:
        return False
    numbers = [int(re.findall(r"\d+", name)[-1]) for name in names]
    return max(numbers) - min(numbers) < 2 * len(names)


def _side(analysis: Analysis, terms: Ints, loadings: Floats, most: int) -> Side:
    names, along, ordered = analysis.terms, np.sort(terms), analysis.structure.ordered
    is_unordered = _are_bare_numbers(analysis) or analysis.mixed or (len(terms) <= most + 2 and not ordered)
    runs: list[list[int]] = []
    for term in along.tolist():
        follows = runs and runs[-1][-1] == term - 1 and not is_unordered
        if follows and (ordered or _stem(names[term]) == _stem(names[term - 1])):
            runs[-1].append(term)
        else:
            runs.append([term])
    parts = [
        part for run in runs for part in ([run] if len(run) >= _SHORTEST_RUN else [[term] for term in run])
    ]
    parts.sort(key=lambda part: -round(float(loadings[part] @ loadings[part]), 9))
    told = parts[: None if len(parts) <= most + 2 else most]
    mentions = [
        Mention(names[part[0]], names[part[-1]] if part[1:] else None, max(loadings[part].tolist(), key=abs))
        for part in told
    ]
    return Side(mentions, len(terms), len(terms) - sum(map(len, told)))
