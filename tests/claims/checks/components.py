"""How many components there are, and what each is."""

from itertools import combinations

import numpy as np
import pandas as pd
from pytest import approx

from pcareport.findings import (
    components,
    customs,
    limits,
    meaning,
    pairs,
    profiles,
)
from tests.claims.case import are_highest, fit, rank_correlation
from tests.claims.checks import check


def scores_are_the_pca(t):
    """Every other check relies on this one."""
    given = t.results.scores.filter(regex=r"^[PR]C\d+$").shape[1]
    complete = t.values.dropna().index
    for at in t.scores.columns[:given][t.shares.iloc[:given] > 1e-9]:
        if len(complete) > len(t.values.columns) + 1:
            assert fit(t.scores[at][complete], t.as_scored) == approx(1)
        if at > 3 and len(complete) < len(t.used):
            continue  # The small ones depend on how the gaps are filled.
        # Where components are close in size, gaps can mix them.
        near = t.shares.index[(t.shares - t.shares[at]).abs() <= t.slack]
        span = t.own[1][range(1, given + 1) if t.options.get("rotate") else near]
        assert fit(t.scores[at], span.loc[complete] if len(complete) > 20 else span) >= 1 - 2 * t.slack


def covered(t, mention):
    order = list(t.results.correlations.index)
    return order[order.index(mention.first) : order.index(mention.last or mention.first) + 1]


def reading_holds(t, reading, component, text):
    sizes = correlations = t.correlations(component)
    if t.options.get("rotate") in ("oblimin", "promax"):  # Read from the pattern, which is no correlation.
        each = pd.concat(map(t.correlations, t.scores), axis=1)
        sizes = (each @ np.linalg.inv(t.scores.corr()))[component - 1]
    if "r = " in text or "correlation is" in text:
        assert reading.correlation == t.about(correlations[reading.leader])
    assert reading.correlation == t.about(sizes[reading.leader])
    if reading.kind != "levels":
        assert are_highest([reading.leader], sizes.abs(), t.slack)
    for sign, side in ((1, reading.high), (-1, reading.low)):
        named = [name for mention in side.mentions for name in covered(t, mention)]
        assert len(named) + side.more == side.count <= (sign * sizes > 0).sum()
        assert (sign * sizes[named] > 0).all()
        for mention in side.mentions:
            assert mention.correlation == t.about(max(sizes[covered(t, mention)], key=abs))
        if named and reading.kind != "levels":
            assert (sign * sizes >= sizes[named].abs().min() + t.slack).sum() <= side.count
    if reading.kind == "unclear":
        assert sizes.abs().max() < 0.4
    if reading.kind == "one":
        assert correlations[reading.leader] ** 2 > 0.5
    if reading.kind == "every":
        rest = sizes.drop(reading.others)
        assert (sizes[reading.others].abs() < 0.3 + t.slack).all()
        assert np.sign(rest).nunique() == 1 and are_highest(rest.index, sizes.abs(), t.slack)
    if reading.kind == "diffuse":
        strongest = sizes.abs().nlargest(3)
        assert (strongest**2).sum() < (sizes**2).sum() / 2
        assert (sizes.abs() > 0.3).sum() > 6
    if " rises with " in text or " falls with " in text:
        assert (" rises with " in text) == (sizes[reading.leader] > 0)


@check(meaning.ComponentRead)
def component_read(t, e):
    text = t.says(e)
    reading_holds(t, e, e.component, text)
    if t.options.get("rotate") not in ("oblimin", "promax"):
        assert e.share == t.about(t.share([e.component]))
    if e.is_largest:
        assert e.share == t.about(t.shares.max())
    if e.coherent:
        named = [name for side in (e.high, e.low) for one in side.mentions for name in covered(t, one)]
        named = [name for name in t.variables if name not in e.others] if e.kind == "every" else named
        signs = np.sign(t.correlations(1)[named])
        links = (t.between.loc[named, named] * np.outer(signs, signs)).to_numpy()
        assert (links[np.triu_indices(len(named), 1)] > 0).mean() >= 0.9
        assert ("together" in text) == (signs.nunique() == 1)
    if t.is_independent and not t.options.get("rotate"):
        if e.above_noise:
            assert t.excess(e.component) > 0.9
        elif "not clearly larger than chance" in text:
            assert t.excess(e.component, of_rest=False) < 1.08
        elif "exceeds chance" in text:
            assert t.excess(e.component) > 1


@check(meaning.ComponentsHold)
def components_hold(t, e):
    assert e.share == t.about(t.share(e.components))


@check(limits.OnlyAssociations)
def only_associations(t, e):
    told = [one.component for one in t.results.findings if getattr(one, "in_summary", False)]
    assert e.left_out == t.about(1 - t.share(told))


@check(meaning.LittleToCondense)
def little_to_condense(t, e):
    total = t.shares.cumsum()
    assert total[e.needed - 1] - t.slack < 0.8 <= total[e.needed] + t.slack
    assert e.needed > len(t.variables) / 2 and e.variables == len(t.variables)


@check(meaning.VariablesApart)
def variables_apart(t, e):
    held = t.held(e.components)
    assert are_highest(e.variables, -held, t.slack)
    assert e.most == t.about(held.nsmallest(e.count).max()) and e.most < 1 / 3


@check(meaning.PatternFromOutliers)
def pattern_from_outliers(t, e):
    assert e.count == len(t.used) - len(t.usual)
    assert t.excess(values=t.values.loc[t.usual]) < 1.1
    assert (t.scores[1].drop(t.usual) ** 2).sum() >= (t.scores[1] ** 2).sum() / 2


@check(meaning.TooFewRowsToRead)
def too_few_rows_to_read(t, e):
    assert e.rows == len(t.used) < 12


@check(limits.FewRows)
def few_rows(t, e):
    """The number in the sentence must itself be small."""
    assert e.rows < 50
    if not t.is_matrix:
        effective = t.weights.sum() ** 2 / (t.weights**2).sum()
        is_weighted = "equal weight" in t.says(e)
        assert e.rows in ([round(effective)] if is_weighted else [len(t.used), t.weights.sum()])


@check(components.NoStructure)
def no_structure(t, e):
    assert e.share == t.about(t.shares[1])
    if t.is_independent:
        assert e.share <= e.noise_share * 1.1
        assert e.noise_share == approx(t.shares[1] / t.excess(), rel=0.12)


@check(components.StructureHiddenByUnits)
def structure_hidden_by_units(t, e):
    assert not t.is_scaled and t.excess() < 1.1
    assert t.excess(e.when_standardised, scaled=True, of_rest=False) > 0.95


@check(components.ComponentsRetained)
def components_retained(t, e):
    kept = t.shares.loc[: e.count]
    assert e.share == t.about(kept.sum())
    assert e.count == t.options.get("components", e.count if t.before is not None else e.above_noise)
    if e.slivers:
        assert (kept >= 0.05 + t.slack).sum() <= e.count - e.slivers <= (kept >= 0.05 - t.slack).sum()
    if "Kaiser" in t.says(e):
        assert e.count == (t.shares > t.shares.mean()).sum()
    if t.is_independent:
        assert t.excess(e.above_noise) > 0.9 if e.above_noise else t.excess() < 1.1


@check(components.LargeButNotAboveNoise)
def large_but_not_above_noise(t, e):
    assert e.share == t.about(t.shares[e.component]) and e.share > 0.1
    assert e.component > t.results.finding("components_retained").above_noise
    if e.variable and not t.categories:
        squares = t.correlations(e.component) ** 2
        squares *= 1 if t.is_matrix else t.standardised(t.values).var()
        assert squares[e.variable] > squares.sum() / 2


@check(components.CloseCall)
def close_call(t, e):
    assert e.above == (e.component <= t.results.finding("components_retained").above_noise)
    if t.is_independent and e.component == 1:
        assert t.excess() == approx(1, abs=0.12)
    elif t.is_independent:
        assert t.excess(e.component) > 0.7


@check(components.ComponentsTied)
def components_tied(t, e):
    shares = t.shares[e.components].to_numpy()
    assert (shares[1:] + t.slack > 0.6 * shares[:-1]).all() and (np.diff(e.components) == 1).all()


@check(pairs.StrongestPair)
def strongest_pair(t, e):
    def link(first, second):
        kinds = [name for name in (first, second) if name in t.categories]
        if len(kinds) == 1:
            return np.sqrt(t.eta2(t.values[second if first in kinds else first], t.category(kinds[0])))
        counts = pd.crosstab(*map(t.category, kinds), t.weights, aggfunc="sum").fillna(0).to_numpy()
        expected = np.outer(counts.sum(axis=1), counts.sum(axis=0))
        return np.sqrt(((counts**2 / expected).sum() - 1) / (min(counts.shape) - 1))

    if t.categories:
        links = {
            pair: link(*pair) if set(pair) & set(t.categories) else t.between.loc[pair]
            for pair in combinations(t.variables, 2)
        }
        own, most = links[tuple(sorted(e.variables, key=t.variables.index))], max(map(abs, links.values()))
    else:
        own, most = t.between.loc[tuple(e.variables)], np.nanmax(np.abs(np.triu(t.between, 1)))
    assert e.correlation == t.about(own)
    assert not e.of_all or abs(e.correlation) >= most - t.slack
    assert "weakly" not in t.says(e) or most < 0.3 + t.slack


@check(profiles.OnlySize)
def only_size(t, e):
    leaders = t.correlations(e.component).abs().nlargest(3).index
    amounts = pd.concat(map(t.written, leaders), axis=1).loc[t.used]
    assert (amounts.min() >= 0).all() and (amounts.rank().corr() > 0.5).all(axis=None)
    assert abs(rank_correlation((amounts / amounts.mean()).mean(axis=1), t.scores[e.component])) > 0.8


@check(customs.RowTotalsDominate)
def row_totals_dominate(t, e):
    totals, scores = t.cells[t.variables].sum(axis=1), t.scores[e.component]
    assert abs(rank_correlation(totals, scores)) > 0.85 and totals.max() > 1.5 * totals.min()
    assert e.correlation == t.about(max(t.r(totals, scores), t.r(np.log(totals), scores), key=abs))


@check(customs.ComponentIsBaseline)
def component_is_baseline(t, e):
    change = t.values.apply(t.scores[e.component].cov)
    shapes = {"offset": [], "tilt": [np.arange(len(change))], "scatter": [t.values.mean()]}[e.kind]
    basis = np.column_stack([np.ones(len(change)), *shapes])
    assert ((change - basis @ np.linalg.lstsq(basis, change)[0]) ** 2).sum() < 0.1 * (change**2).sum()
    assert not e.response or abs(t.r(t.cells[e.response], t.scores[e.component])) > 0.6


@check(customs.CountsAnalysedRaw)
def counts_analysed_raw(t, e):
    counts = t.cells[t.variables]
    assert np.allclose(counts, t.values, equal_nan=True) and counts.min(axis=None) >= 0
    assert counts.sum(axis=1).mean() > 500 if e.reads else (counts == 0).mean(axis=None) > 0.25
