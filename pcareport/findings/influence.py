"""Components that a few rows make."""

from collections.abc import Iterator

import numpy as np

from pcareport import rules
from pcareport.findings.common import MOST_NAMED, row_names, variables_named
from pcareport.findings.concentration import Concentration, concentration
from pcareport.findings.sensitivity import reading_refitted
from pcareport.stats.analysis import Analysis
from pcareport.stats.diagnostics.refits import counterparts
from pcareport.support.finding import Caution, Finding, Record

_MOST_VARIABLES = 3


class MadeByRows(Record):
    component: int
    component_share: float
    count: int
    share: float
    """Theirs, of the component's variation."""
    first_share: float | None
    """The first row's alone, if it is one of several and holds half by itself."""
    rows: list[str | int]
    variables: list[str]
    """The few that hold most of the component's weight, if a few do."""
    mostly: Concentration | None

    @property
    def components(self) -> list[int]:
        return [self.component]


class ComponentFromFewRows(Caution, MadeByRows):
    """Without them no such component stands out."""

    @property
    def alone(self) -> bool:
        return self.share >= rules.ROWS_ARE_COMPONENT


class ComponentLeansOnRows(Finding, MadeByRows):
    """Without them there is still a component like it, or they hold under half of it."""

    same_meaning: bool
    share_without: float | None
    """That component's share of the variation, if it is much smaller."""


def judge_influence(analysis: Analysis) -> Iterator[Finding]:
    axes, count = analysis.solution, analysis.structure.noise.count
    for influence in analysis.rows.influences:
        makes_it = influence.share >= rules.OUTLIERS_MAKE_COMPONENT
        if analysis.options.anonymous and not makes_it:  # Its share would give a single row's score away.
            continue
        at, refit, points = influence.component, influence.refit, influence.points[:MOST_NAMED]
        # Two unrelated variables always give the same two directions, so a match must be above the noise too.
        among = refit.above_noise if at < count else max(refit.above_noise, at + 2)
        partners, congruence = counterparts(axes, refit.solution, [at], among) if among else ([at], 0)
        weights = axes.contributions[:, at]
        heavy = np.argsort(-weights, kind="stable")[:_MOST_VARIABLES]
        heavy = heavy[weights[heavy] >= rules.RESPONSIBLE_SHARE]
        first = (
            points[axes.name(at)].iloc[0] ** 2
            * points["weight"].iloc[0]
            / analysis.rows.scored.score_squares[at]
        )
        dominates = first >= rules.OUTLIERS_MAKE_COMPONENT and len(points) > 1
        made = MadeByRows(
            component=at + 1,
            component_share=axes.proportion[at],
            count=len(influence.points),
            share=influence.share,
            first_share=first if dominates and not analysis.options.anonymous else None,
            rows=[] if analysis.options.anonymous else row_names(points),
            variables=variables_named(analysis, heavy) if weights[heavy].sum() > 0.5 else [],
            mostly=concentration(analysis, influence.points["row"].to_numpy()),
        )
        if congruence < rules.LIKE_COMPONENT and makes_it:
            yield ComponentFromFewRows(**vars(made))
        else:
            without = refit.solution.proportion[partners[0]]
            shrinks = (
                congruence >= rules.LIKE_COMPONENT and axes.proportion[at] - without >= rules.SHARE_FROM_ROWS
            )
            yield ComponentLeansOnRows(
                **vars(made),
                same_meaning=reading_refitted(analysis, refit, [at]).holds,
                share_without=without if shrinks else None,
            )
