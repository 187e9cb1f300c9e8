"""A component in the table's own terms, and beside the columns that did not shape it."""

import re

import numpy as np
import pandas as pd
from pytest import approx

from pcareport.findings import clusters, comparisons, customs, groups, profiles, ranks, relations
from tests.claims.case import TRUTHS, are_highest, fit, numbers
from tests.claims.checks import check
from tests.claims.checks.components import reading_holds


def contrast_holds(t, contrast, first, second, text):
    """`first` and `second` are the two sets of rows."""
    values = t.written(contrast.variable)
    if contrast.measure == "change":
        values = t.changes(values)
    if contrast.measure == "relative_change":
        values = t.changes(np.log(values))
    for value, rows in ((contrast.first, first), (contrast.second, second)):
        if contrast.measure == "rate":
            assert value == approx(t.mean(values[rows].dropna() == float(contrast.level)))
        else:
            assert t.is_median(np.log1p(value) if "relative" in contrast.measure else value, values[rows])
    assert not re.search(r" (\S+) to \1[ .](?!\d)", text), "Both values are written alike."


def ends_are(text, highest, lowest):
    """Whether the sentence puts the names at the right ends."""
    high, _, low = text.partition("highest")[2].partition("lowest")
    return highest[0] in high and lowest[0] in low


@check(profiles.EndsInUnits)
def ends_in_units(t, e):
    scores, text = t.scores[e.component], t.says(e)
    share = 1 / 5 if "fifth" in text else 1 / 3
    low, high = t.end(scores, share), t.end(-scores, share)
    for rows in (low, high):
        assert t.weights[rows].sum() / t.weights.sum() == approx(share, rel=0.5)
    for contrast in e.contrasts:
        contrast_holds(t, contrast, low, high, text)
        assert (contrast.second - contrast.first) * t.correlations(e.component)[contrast.variable] > 0


@check(profiles.RowsAtEnds)
def rows_at_ends(t, e):
    for sign, names in ((1, e.highest), (-1, e.lowest)):
        assert are_highest(names, (sign * t.scores[e.component]).groupby(t.names).max())
    assert ends_are(t.says(e), e.highest, e.lowest)


@check(comparisons.GroupsDiffer)
def groups_differ(t, e):
    scores, cells = t.scores[e.component], t.category(e.column)
    assert e.share == t.about(t.eta2(scores, cells)) and e.share > 0.05
    assert e.adjusted is None or 0 <= e.adjusted < e.share
    sizes = t.weights.groupby(cells).sum() if t.weights.min() >= 1 else cells.value_counts()
    means = t.means(scores, cells)[sizes >= (e.fewest_rows or 0)]
    assert not set(e.highest) & set(e.lowest) and ends_are(t.says(e), e.highest, e.lowest)
    for sign, names, count in ((1, e.highest, e.highest_count), (-1, e.lowest, e.lowest_count)):
        assert are_highest(names, sign * means)
        # Those that share a place are much closer to one another than to the other end.
        assert np.ptp((sign * means).nlargest(count)) <= np.ptp(means) / 3


@check(comparisons.UnitsAtEnds)
def units_at_ends(t, e):
    means = t.means(t.scores[e.component], t.category(e.column))
    assert are_highest(e.highest, means) and are_highest(e.lowest, -means)
    assert ends_are(t.says(e), e.highest, e.lowest)


@check(comparisons.OutcomeRate)
def outcome_rate(t, e):
    scores, cells = t.scores[e.component], t.category(e.column).dropna()
    has_it = cells == e.value
    if not has_it.any():
        has_it = numbers(cells) == float(TRUTHS.get(e.value.lower(), e.value))
    rates = [t.mean(has_it.reindex(t.end(sign * scores, 1 / 4)).astype(float)) for sign in (1, -1)]
    assert cells.nunique() == 2 and [e.rates[0], e.rates[-1]] == approx(rates)
    if " goes from " in t.says(e):
        middle = has_it.drop([*t.end(scores, 1 / 4), *t.end(-scores, 1 / 4)], errors="ignore")
        assert min(rates) - 0.04 <= t.mean(middle) <= max(rates) + 0.04 and rates[0] != rates[1]


def beside(t, name, text):
    """A supplementary number, as the sentence or the account of the logarithms gives it."""
    values = t.rescaled(name)
    if t.plan.columns[name].transform not in (None, "none") and "log" not in text:
        assert any(name in one.columns for one in t.results.findings if one.code == "columns_transformed")
    return (t.changes(values) if "change" in text else values)[t.used]


@check(comparisons.NumberFollows)
def number_follows(t, e):
    assert e.column not in t.variables and abs(e.correlation) > 0.2
    assert e.correlation == t.about(t.r(beside(t, e.column, t.says(e)), t.scores[e.component]))


@check(customs.ResponseFollows)
def response_follows(t, e):
    values = beside(t, e.name, t.says(e))
    each = t.scores.loc[:, : max(e.components, 5)].apply(t.r, args=[values])
    assert e.correlation == t.about(each[e.component]) and each.abs().idxmax() == e.component
    assert e.together == t.about(fit(values, t.scores.loc[:, : e.components]))


@check(comparisons.GroupsAlike)
def groups_alike(t, e):
    assert e.most == t.about(max(t.eta2(t.scores[at], t.category(e.column)) for at in e.components))
    assert e.most < 0.1


@check(comparisons.GroupsInUnits)
def groups_in_units(t, e):
    cells, name, text = t.category(e.column), e.contrast.variable, t.says(e)
    cells = cells.where(cells.map(cells.value_counts()) >= (e.fewest_rows or 0))
    effects = t.analysed(t.levels).apply(t.eta2, args=[cells])
    assert are_highest([name], effects, 0.01)
    assert not t.categories or "numeric" in text
    rows = cells.groupby(cells).groups
    contrast_holds(t, e.contrast, rows[e.lowest], rows[e.highest], text)
    if t.weights.nunique() == 1:
        each = t.written(name).groupby(cells).agg("mean" if e.contrast.measure == "rate" else "median")
        assert (each.idxmin(), each.idxmax()) == (e.lowest, e.highest)


@check(comparisons.GroupsOnSmallComponent)
def groups_on_small_component(t, e):
    cells = t.category(e.column)
    told = [one.component for one in t.results.findings if getattr(one, "in_summary", False)]
    own = t.eta2(t.scores[e.component], cells)
    assert e.explained == approx(own, abs=2 * t.slack) and e.share == t.about(t.shares[e.component])
    assert own > max(t.eta2(t.scores[at], cells) for at in told)
    reading_holds(t, e.reading, e.component, t.says(e))


@check(comparisons.CorrelationFades, comparisons.CorrelationReverses)
def correlation_within_groups(t, e):
    pair = t.values[e.variables][t.category(e.column).notna()].dropna()
    each, cells = [pair[name] for name in pair], t.category(e.column)[pair.index]
    overall, within = t.r(*each), t.r(*(t.within(one, cells) for one in each))
    assert (e.overall, e.within) == approx((overall, within))
    assert within / overall < -0.1 if "reverses" in t.says(e) else abs(within / overall) < 0.5


@check(groups.GroupsApart)
def groups_apart(t, e):
    cells = t.category(e.group).dropna()
    assert e.all == (set(e.apart) == set(cells))
    for name in e.apart:
        for other in set(cells) - {name}:
            is_own = (cells[cells.isin([name, other])] == name).head(600)
            points = t.scores.loc[is_own.index, e.measured_on]
            # In units of the spread within the groups, so that a long, thin gap counts.
            spread = (points - points.groupby(is_own).transform("mean")).cov()
            points = points.to_numpy() @ np.linalg.cholesky(np.linalg.inv(spread))
            distances = ((points[:, None] - points) ** 2).sum(axis=2)
            neighbours = is_own.to_numpy()[distances.argsort(axis=1)[:, 1]]
            assert (neighbours != is_own).groupby(is_own).mean().mean() < 0.07


@check(relations.BatchEffect)
def batch_effect(t, e):
    assert e.share == t.about(t.eta2(t.scores[e.component], t.category(e.column)))
    leading = t.scores.loc[:, : max(t.results.retained, 2)]
    batch, group = (leading.apply(t.eta2, args=[t.category(name)]) for name in (e.column, e.group))
    assert batch @ leading.var() > group @ leading.var()


@check(clusters.ClustersFound)
def clusters_found(t, e):
    members = t.results.scores.filter(regex="cluster$").iloc[:, -1]
    shares = t.weights.groupby(members).sum() / t.weights.sum()
    assert [one.share for one in e.clusters] == approx(shares.tolist(), abs=0.03)
    points = t.scores.loc[t.usual, : t.results.retained]
    centres = points.groupby(members).mean()
    for number, centre in centres.iterrows():
        nearest = ((centres.drop(number) - centre) ** 2).sum(axis=1).idxmin()
        pair, step = points[members.isin([number, nearest])[t.usual]], centres.loc[nearest] - centre
        spread = np.atleast_2d(np.cov((pair - centres.loc[members[pair.index]].to_numpy()).T))
        direction = np.linalg.solve(spread, step)
        along = (pair - centre) @ direction / (step @ direction)
        counts = [(along - place).abs().lt(0.1).sum() for place in np.linspace(-0.2, 1.2, 15)]
        assert min(counts[4:11]) < 0.8 * min(max(counts[:5]), max(counts[10:]))
    if e.column:
        counts = pd.crosstab(members, t.category(e.column))
        assert min(counts.max(axis=0).sum(), counts.max(axis=1).sum()) > 0.85 * counts.sum(axis=None)


@check(ranks.RowsRanked)
def rows_ranked(t, e):
    random, draws = np.random.default_rng(0), []
    for _ in range(300):
        some = t.values.sample(frac=1, replace=True, random_state=random)
        scores = t.values / some.std() @ np.linalg.eigh(some.corr())[1][:, -1]
        draws.append((scores * np.sign(scores.corr(t.scores[1]))).rank(ascending=False))
    draws = pd.concat(draws, axis=1).set_axis(t.names)
    assert e.typical_places == approx(
        (draws.quantile(0.975, 1) - draws.quantile(0.025, 1)).median() + 1, rel=0.25
    )
    for end, place in ((e.first, 1), (e.last, len(draws))):
        chances = (draws == place).mean(axis=1)
        assert len(end.rows) == min(end.count, 4) and chances[end.rows].sum() > 0.9
        assert ((draws.loc[end.rows] - place).abs().min(axis=1) <= 1).all()
    text = t.says(e)
    assert ("clearly first" in text) == (e.first.count == 1)
    assert text.index(e.first.rows[0]) < text.index("Last place") < text.index(e.last.rows[0])
