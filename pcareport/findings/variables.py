"""The variables before the PCA: gaps, skew and the pairs that stand out."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np

from pcareport import rules
from pcareport.findings.evidence import MOST_NAMED, basis, found, named
from pcareport.stats.analysis import Analysis
from pcareport.stats.diagnostics.description import Pair
from pcareport.support.finding import Finding


def judge_variables(analysis: Analysis) -> Iterator[Finding]:
    yield from _gaps(analysis)
    yield from _skew(analysis)
    yield from _pairs(analysis)
    yield from _reversal(analysis)
    yield from _derived(analysis)


def _gaps(analysis: Analysis) -> Iterator[Finding]:
    rows = analysis.table.rows_used
    missing = rows - analysis.rows.margins.count
    if not missing.any():
        return
    worst = np.argsort(-missing, kind="stable")[: min(np.count_nonzero(missing), MOST_NAMED)]
    share = missing.sum() / rows / len(missing)
    heavy = share >= rules.HEAVY_IMPUTATION or missing.max() >= rules.HEAVY_IMPUTATION_OF_VARIABLE * rows
    yield found(
        "values_imputed",
        "warning",
        cells=missing.sum(),
        share=share,
        rows=rows - analysis.rows.complete_rows,
        rank=analysis.model.imputer.rank,
        heavy=heavy,
        variable_count=np.count_nonzero(missing),
        variables=[
            {"name": analysis.variables[at], "cells": missing[at], "share": missing[at] / rows}
            for at in worst
        ],
    )


def _skew(analysis: Analysis) -> Iterator[Finding]:
    skew, margins = analysis.rows.skewness, analysis.rows.margins
    by_chance = 3 * np.sqrt(6 / analysis.structure.noise.rows)
    # A yes/no column reaches the largest variance that its mean allows; it is lopsided but has no tail.
    two_valued = margins.squares >= 0.999 * margins.count * (margins.high - margins.mean) * (
        margins.mean - margins.low
    )
    skewed = np.flatnonzero((np.abs(skew) >= max(rules.MARKED_SKEW, by_chance)) & ~two_valued)
    if not len(skewed):
        return
    skewed = skewed[np.argsort(-np.abs(skew[skewed]), kind="stable")]
    after = np.abs(analysis.rows.skewness_after_log)
    cured, spoilt = (after[skewed] < rules.SYMMETRIC_SKEW).sum(), (after >= rules.MARKED_SKEW).sum()
    helps = (margins.low >= 0).all() and cured >= len(skewed) / 2 and spoilt < len(skewed)
    suggestion = "log" if (margins.low > 0).all() else "log1p"
    yield found(
        "skewed_variables",
        "warning" if abs(skew[skewed[0]]) >= rules.SEVERE_SKEW or len(skewed) > len(skew) / 2 else "info",
        sample=basis(analysis, analysis.structure.noise.rows),
        count=len(skewed),
        variables=named(analysis, skewed[:MOST_NAMED]),
        skewness=skew[skewed[:MOST_NAMED]],
        suggestion=suggestion if helps and analysis.model.recipe.transform is None else None,
    )


def _pairs(analysis: Analysis) -> Iterator[Finding]:
    relationships = analysis.structure.relationships

    def described(pair: Pair) -> dict[str, Any]:
        return {
            "variables": named(analysis, pair.variables),
            "correlation": pair.correlation,
            "rising": pair.correlation > 0,
            "grade": rules.grade(abs(pair.correlation), rules.CORRELATION_GRADES),
            "beyond_chance": abs(pair.correlation) > relationships.by_chance,
        }

    strongest, negative = relationships.strongest, relationships.most_negative
    opposed = negative != strongest and negative.correlation < -relationships.by_chance
    yield found(
        "strongest_pair",
        **described(strongest),
        by_chance=relationships.by_chance,
        stands_alone=abs(strongest.correlation) > relationships.by_chance + rules.CLEAR_OF_CHANCE,
        faint=analysis.structure.moments is not None and abs(strongest.correlation) < rules.FAINT_CORRELATION,
        of_all=analysis.structure.moments is not None
        or len(relationships.tabulated) == len(analysis.variables),
        opposed=described(negative) if opposed else None,
    )
    places = np.searchsorted(relationships.tabulated, relationships.featured)
    drawn = np.abs([relationships.correlation[pair] for pair in combinations(places, 2)])
    real = drawn[drawn > relationships.by_chance]
    strong = (real > rules.CORRELATION_GRADES[0][0]).sum()
    yield found("featured_pairs", pairs=len(drawn), beyond_chance=len(real), strong=strong)


def _derived(analysis: Analysis) -> Iterator[Finding]:
    """A score computed from the other variables, which counts them twice."""
    adequacy = analysis.structure.adequacy
    if adequacy is None or analysis.structure.ordered or adequacy.rows < 3 * len(analysis.variables):
        return
    at = int(adequacy.determined.argmax())
    if adequacy.determined[at] >= rules.DERIVED_VARIABLE and adequacy.closest_partner[at] < rules.NEAR_COPY:
        yield found(
            "variable_derived", "warning", name=analysis.variables[at], determined=adequacy.determined[at]
        )


def _reversal(analysis: Analysis) -> Iterator[Finding]:
    """Simpson's paradox: a pair that goes one way in every group, and the other way overall."""
    relationships = analysis.structure.relationships
    sizes = analysis.rows.group_sizes[: len(relationships.within_groups)]
    if len(sizes) < 2 or sizes.min() < rules.FEWEST_ROWS_FOR_ELLIPSE or len(sizes) < len(analysis.levels):
        return
    places = np.searchsorted(relationships.tabulated, relationships.featured)
    reversals = []
    for first, second in combinations(range(len(places)), 2):
        overall = relationships.correlation[places[first], places[second]]
        within = relationships.within_groups[:, first, second]
        opposite = -np.sign(overall) * within
        real = min(abs(overall), np.average(opposite, weights=sizes)) > relationships.by_chance
        if real and min(abs(overall), opposite.min()) >= rules.REVERSAL_CORRELATION:
            reversals.append((abs(overall) + opposite.min(), first, second, overall, within))
    if reversals:
        _, first, second, overall, within = max(reversals, key=lambda reversal: reversal[0])
        yield found(
            "correlation_reverses",
            sample=basis(analysis, analysis.rows.sample_rows),
            variables=named(analysis, relationships.featured[[first, second]]),
            overall=overall,
            rising=overall > 0,
            within=[within.min(), within.max()],
        )
