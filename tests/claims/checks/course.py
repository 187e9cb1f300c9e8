"""Rows in time, and a batch beside its baseline."""

import re

import numpy as np
import pandas as pd
from pytest import approx

from pcareport.findings import changes, course, limits, time
from tests.claims.case import are_highest, fit, labels, rank_correlation
from tests.claims.checks import check
from tests.claims.checks.comparisons import contrast_holds

FORMATS = {"year": "%Y", "month": "%Y-%m", "day": "%Y-%m-%d", "hour": "%Y-%m-%dT%H"}


def is_dated(t):
    return pd.api.types.is_datetime64_any_dtype(t.when)


def periods(t, kind):
    """Each row's, as a claim labels it."""
    if kind == "span":
        parts = (t.when.rank(method="dense") - 1) * 12 // t.when.nunique()
        return t.when.groupby(parts).transform(lambda own: f"{own.min():.10g}/{own.max():.10g}")
    return t.when.dt.strftime(FORMATS[kind]) if is_dated(t) else labels(t.when)


def subject(t, e):
    """The scores, or the levels combined as the component combines their changes."""
    if not e.of_levels:
        return t.scores[e.component]
    rows = t.values.dropna()
    recipe = np.linalg.lstsq(t.standardised(t.values).loc[rows.index], t.scores[e.component][rows.index])[0]
    return t.standardised(t.levels.ffill().bfill(), scaled=True) @ recipe


@check(course.ChangesAnalysed)
def changes_analysed(t, e):
    assert t.of_changes
    if "relative" in t.says(e):
        assert t.steps[0] == "log" or {t.plan.columns[name].transform for name in t.variables} == {"log"}
    if e.level_share:
        assert e.level_share == approx(t.pca(t.levels)[0][1], abs=0.01 + t.slack)


@check(course.CourseInTime)
def course_in_time(t, e):
    scores, text = subject(t, e), t.says(e)
    keys = periods(t, e.period)[scores.index]
    means = t.means(scores, keys)[t.when.groupby(keys).min().sort_values().index]
    times = t.when.groupby(keys).nunique()
    whole = means.drop([key for key in means.index[[0, -1]] if times[key] < 0.75 * times.median()])
    means = whole if "Incomplete" in text else means
    low, high = (e.earlier, e.later) if e.peaks_later else (e.later, e.earlier)
    slack = t.slack * scores.std()
    assert are_highest([high], means, slack) and are_highest([low], -means, slack)
    assert (text.index("lowest") < text.index("highest")) == e.peaks_later
    place, heights = means.index.get_loc, (means - means[e.earlier]) / (means[e.later] - means[e.earlier])
    assert place(e.earlier) < place(e.later)
    if went := re.match(r"Over time .*? (rose|fell),", text):
        trend = np.corrcoef(whole, np.arange(len(whole)))[0, 1]
        assert trend > 0.7 if went[1] == "rose" else trend < -0.7
    assert not e.before or (place(e.before) < place(e.earlier) and heights[e.before] > 0.45)
    assert not e.after or (place(e.after) > place(e.later) and heights[e.after] < 0.55)
    if e.contrast:
        contrast_holds(t, e.contrast, keys.index[keys == e.earlier], keys.index[keys == e.later], text)
        quartiles = t.written(e.contrast.variable).quantile([0.25, 0.75])
        assert abs(e.contrast.second - e.contrast.first) > 0.1 * np.ptp(quartiles), "It hardly moved."


@check(course.AbruptShift)
def abrupt_shift(t, e):
    means = subject(t, e).groupby(t.when).mean()
    inside = np.flatnonzero(means.index.strftime(FORMATS[e.period]) == e.when)
    reach = max(len(means) // 12, 6)
    before, after = means.iloc[max(inside[0] - reach, 0) : inside[0]], means.iloc[inside[-1] + 1 :][:reach]
    before = before if len(before) else means.iloc[:3]
    sign = 1 if " rose " in t.says(e) else -1
    assert sign * (after.median() - before.median()) > means.std() / 2
    # Abrupt: much of the move falls in the period that is named.
    near = means.iloc[max(inside[0] - 7, 0) : inside[-1] + 8]
    assert sign * (near.tail(7).mean() - near.head(7).mean()) > sign * (after.median() - before.median()) / 2
    if e.contrast:
        values = t.written(e.contrast.variable)
        for value, times in ((e.contrast.first, before.index), (e.contrast.second, after.index)):
            own = values[t.when.isin([*times, *means.index[inside]])]
            assert own.min() <= value <= own.max()
        follows = np.sign(t.correlations(e.component)[e.contrast.variable])
        assert np.sign(e.contrast.second - e.contrast.first) == sign * follows


@check(course.FollowsCycle)
def follows_cycle(t, e):
    scores, when = t.scores[e.component], t.when[t.used]
    turns = when.dt.to_period({"weekday": "W", "hour": "D"}.get(e.phase, "Y"))
    phases, line = (
        getattr(when.dt, e.phase.replace("weekday", "day_of_week")),
        (when - when.min()) / np.ptp(when),
    )
    left = t.within(scores - np.polyval(np.polyfit(line, scores, 1), line), turns)
    means = t.means(left, phases)
    assert t.eta2(left, phases) > 0.15
    for sign, own in ((1, e.highest), (-1, e.lowest)):
        assert not own or are_highest(own, sign * means, 0.1 * np.ptp(means))
        assert not own or np.ptp(means[own]) < 0.2 * np.ptp(means)


@check(course.LargestChanges)
def largest_changes(t, e):
    scores, keys = t.scores[e.component], periods(t, e.period)
    for sign, names in ((1, e.highest), (-1, e.lowest)):
        assert are_highest(names, (sign * scores).groupby(keys).max())
    # A score is centred, so the lowest may be no move downward at all.
    recipe = np.linalg.lstsq(t.values.fillna(t.values.mean()) - t.values.mean(), scores)[0]
    moves = (t.values.fillna(t.values.mean()) @ recipe).groupby(keys).mean()
    assert (moves[e.highest] > 0).all() and (moves[e.lowest] < 0).all()


@check(time.ChangesUnrelated)
def changes_unrelated(t, e):
    """What a line, the calendar and the row before leave of each series shares little."""
    values = t.values.loc[t.when[t.used].sort_values(kind="stable").index]
    values = values - values.groupby(t.who).transform("mean")
    known = pd.DataFrame({"line": t.when.rank()})
    if is_dated(t):
        known = known.join([pd.get_dummies(getattr(t.when.dt, one), one) for one in ("month", "day_of_week")])

    def left(own):
        rows = known.join(own.groupby(t.who).shift().rename("before")).join(own.rename("now")).dropna() * 1.0
        terms = rows.drop(columns="now").assign(one=1.0)
        return rows.now - terms @ np.linalg.lstsq(terms, rows.now)[0]

    assert t.excess(values=values.apply(left).dropna(), scaled=True) < 1.25
    assert not e.units_untested or 1 < t.who.nunique() < 30


@check(limits.SharedCourse)
def shared_course(t, e):
    terms = [t.when.rank()]
    if is_dated(t):
        terms += [pd.get_dummies(getattr(t.when.dt, one)) for one in ("month", "day_of_week", "hour")]
    assert fit(t.scores[e.component], *terms) > 0.45


@check(limits.RowsPersist)
def rows_persist(t, e):
    first = next(one.component for one in t.results.findings if getattr(one, "in_summary", False))
    scores = t.scores[first][t.when[t.used].sort_values(kind="stable").index]
    assert e.autocorrelation == approx(scores.autocorr(), abs=0.005) and e.autocorrelation > 0.7


@check(limits.RowsLookSerial)
def rows_look_serial(t, e):
    lagged = t.values.apply(lambda column: column.autocorr()).median()
    assert e.autocorrelation == approx(lagged, abs=0.002) and lagged > 0.9


@check(limits.UnitsDiffer)
def units_differ(t, e):
    scores, units = t.scores[e.component], t.cells.groupby(e.unit).ngroup()
    own, count = t.eta2(scores, units), units.nunique()
    assert own - (1 - own) * count / (len(units) - count) - 0.02 <= e.share <= own + 1e-6
    assert own > 0.5 and units.value_counts().median() > 1


@check(changes.Drifted)
def drifted(t, e):
    old, new, text = t.before, t.cells, t.says(e)
    assert set(e.variables) >= {one.name.partition(": ")[0] for _, one in e.changes}
    for one in e.means:
        assert one.shift == approx(
            (new[one.name].mean() - old[one.name].mean()) / old[one.name].std(), abs=0.02
        )
        assert f"{one.name} {'fell' if one.shift > 0 else 'rose'} by" not in text
    for one in e.spreads:
        assert one.ratio == approx(new[one.name].std() / old[one.name].std(), rel=0.03)
        assert f"{one.name} {'shrank' if one.ratio > 1 else 'grew'} to" not in text
    for one in e.gaps:
        assert (one.before, one.after) == approx((old[one.name].isna().mean(), new[one.name].isna().mean()))
        assert one.after > one.before
    for one in e.shares:
        name, _, level = one.name.partition(": ")
        assert [one.before, one.after] == approx(
            [(rows[name] == level).mean() for rows in (old, new)], abs=0.03
        )
    for one in e.new_levels:
        assert one.share == approx((~t.file[one.name].isin(old[one.name])).mean())
    for one in e.constants:
        other = new[one.name][new[one.name] != one.before]
        assert set(old[one.name]) == {one.before}
        assert (one.share, one.after) == approx((len(other) / len(new), other.mean()))
    for one in e.links:
        before, after = (rows[t.levels.columns].corr()[one.name].drop(one.name) for rows in (old, new))
        assert (after - before).abs().max() > abs(one.after - one.before) / 2
    assert set(shifts(t).index[shifts(t) > 0.7]) <= set(e.variables)


def shifts(t):
    old, new = t.before[t.levels.columns], t.cells[t.levels.columns]
    return ((new.mean() - old.mean()) / old.std()).abs()


@check(changes.NoDrift)
def no_drift(t, e):
    old, new = t.before[t.levels.columns], t.cells[t.levels.columns]
    error = 4 * np.sqrt(1 / len(old) + 1 / len(new))
    assert (e.baseline_rows, e.rows) == (len(old), len(new))
    assert shifts(t).max() < max(error, 0.25)
    new = new[~t.results.scores.outlier]  # A wild row is reported as such, and is no change of the spread.
    assert not np.abs(np.log(new.std() / old.std())).max() > max(error, 0.25)
    assert not (new.corr() - old.corr()).abs().max(axis=None) > max(error, 0.3)


def distances(t):
    """Mahalanobis's, of the batch's rows, as multiples of that of the baseline's furthest."""
    old = t.before[t.levels.columns]
    centred = (rows[old.columns].sub(old.mean()).fillna(0) for rows in (old, t.cells))
    own, new = (np.sqrt((rows @ np.linalg.inv(old.cov()) * rows.to_numpy()).sum(axis=1)) for rows in centred)
    return new / own.max()


@check(changes.RowsBeyondLimits)
def rows_beyond_limits(t, e):
    far = distances(t)
    assert e.of == len(far) and (far > 2).sum() <= e.count <= (far > 0.7).sum()
    for row in e.rows:
        assert far[row.row_number] > 0.7 and row.times >= 1 and row.row_number in t.rows_called(row.row)
        for cause in row.variables if not row.relative else ():
            is_above = t.cells.loc[row.row_number, cause.name] > t.before[cause.name].mean()
            assert cause.direction == ("high" if is_above else "low")
    times = pd.Series({row.row_number: row.times for row in e.rows})
    assert len(times) < 5 or rank_correlation(times, far[times.index]) > 0
    assert e.alarm or far.max() < 2


@check(changes.RowsWithinLimits)
def rows_within_limits(t, e):
    assert e.rows == len(t.cells) and distances(t).max() < 1.4
