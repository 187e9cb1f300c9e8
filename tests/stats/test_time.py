"""Verdicts on rows that depend on those before them."""

import numpy as np
import pandas as pd
import pytest

import pcareport
from pcareport.document.context import Context
from tests import simulated
from tests.document.test_wording import text


def noise(rows=300, seed=0):
    return np.random.default_rng(seed).normal(size=(rows, 6))


def shared(rows=300):
    return noise(rows) + 1.3 * noise(rows, 1)[:, :1]


def dated(values, step="D", units=1, **others):
    dates = np.tile(pd.date_range("2010-01-01", periods=len(values) // units, freq=step), units)
    frame = pd.DataFrame(values).add_prefix("v").assign(date=dates, **others)
    return (
        frame.assign(subject=[f"s{row * units // len(frame)}" for row in frame.index]) if units > 1 else frame
    )


def section(results):
    context = Context(results)
    for macros in ("layout.j2", "figures.j2"):
        context.macros(macros)
    return context.render("sections/time.qmd.j2").strip()


@pytest.fixture(scope="module")
def trending():
    return pcareport.analyze(
        dated((noise() + 0.3).cumsum(axis=0)).sample(frac=1, random_state=0), transform="none"
    )


def test_series_that_only_trend_together_have_no_component_and_say_why(trending):
    assert trending.retained == 0
    assert trending.finding("serial_dependence").level == "warning"
    assert trending.summary.startswith("Beyond their trends and cycles, the series show no clear")
    assert trending.finding("course_in_time").direction == "rise"
    assert not trending.finding("strongest_pair").stands_alone
    assert not trending.finding("adequacy").correlated
    assert "shuffled" not in Context(trending).say("no_structure")
    assert "`--transform diff`" in section(trending)


def test_related_changes_are_counted_and_eras_are_no_clusters():
    values = shared().cumsum(axis=0) + 100 * (np.arange(300) > 150)[:, None]
    results = pcareport.analyze(dated(values), transform="none")
    assert results.retained == results.finding("changes_related").in_changes == 1
    assert results.analysis.rows.clusters is None
    assert {refit.above_noise for refit in results.analysis.refits} == {1}


def test_a_date_changes_nothing_for_independent_rows():
    frame = dated(shared())
    timed, plain = pcareport.analyze(frame), pcareport.analyze(frame.drop(columns="date"))
    assert timed.finding("no_serial_dependence")
    assert timed.to_dict()["stability"] == plain.to_dict()["stability"]
    assert "{#fig-timeline" in text(timed)
    assert section(plain) == ""


def test_a_season_is_named_though_no_component_is_kept():
    season = 3 * np.cos(np.arange(120) * np.pi / 6)[:, None]
    results = pcareport.analyze(dated(noise(120) + season, "MS"))
    assert results.retained == 0
    assert "PC1 follows the seasons" in results.summary


def test_a_pattern_between_units_counts_and_its_intervals_rest_on_the_units():
    frame = dated(shared(30).repeat(10, axis=0) + 0.3 * noise(seed=2), units=30)
    results, naive = (pcareport.analyze(frame, exclude=names) for names in ([], ["date", "subject"]))
    found = results.finding("changes_related")
    assert (results.retained, found.in_changes, found.between_units) == (1, 0, 1)
    wide, narrow = (
        np.ptp(one.analysis.structure.stability.proportion_intervals[0]) for one in (results, naive)
    )
    assert wide > 2 * narrow


def test_eras_of_random_walks_seldom_differ_but_a_real_step_does():
    def differ(seed, step=0, **options):
        values = noise(100, seed).cumsum(axis=0) + step * (np.arange(100) >= 50)[:, None]
        frame = dated(values, era=np.repeat(["early", "late"], 50))
        return bool(pcareport.analyze(frame, **{"transform": "none"} | options).analysis.associations[0].real)

    assert differ(0, exclude=["date"])
    assert sum(map(differ, range(5))) <= 1
    assert differ(0, step=20)


def test_parts_of_a_whole_keep_their_total_when_whitened():
    parts = np.exp(0.02 * noise().cumsum(axis=0))
    results = pcareport.analyze(dated(parts), transform="clr")
    assert results.analysis.structure.noise.closed


def test_the_timeline_has_a_line_for_some_units_and_under_anonymity_only_means():
    frame = dated(noise(400).cumsum(axis=0), units=40)
    drawn = pcareport.analyze(frame).figure("timeline").data
    assert drawn.groupby(["component", "unit"]).size().tolist() == [10] * 60
    hidden = pcareport.analyze(frame, anonymous=True).figure("timeline").data
    assert hidden.groupby(["component", "unit"]).size().tolist() == [10] * 2
    few = pcareport.analyze(dated(noise().cumsum(axis=0), units=3), anonymous=True)
    assert "timeline" not in few.display.figures


def test_repeated_measures_without_a_time_are_not_independent_rows():
    def visits(seed):
        rng = np.random.default_rng(seed)
        values = rng.normal(size=(12, 5)).repeat(20, axis=0) + 0.3 * rng.normal(size=(240, 5))
        frame = (
            pd.DataFrame(values).add_prefix("v").assign(subject=np.repeat([f"s{at}" for at in range(12)], 20))
        )
        return pcareport.analyze(frame.sample(frac=1, random_state=seed))

    every = [visits(seed) for seed in range(8)]
    assert sum(results.retained > 0 for results in every) <= 2
    found = every[0].finding("serial_dependence")
    assert (found.time, found.unit, found.resampled) == ([], "subject", "units")
    assert "timeline" not in every[0].display.figures


def test_traits_that_never_change_hide_no_pattern_in_the_changes():
    rng = np.random.default_rng(0)
    frame = simulated.blocks(750, [3], loading=0.6) + rng.normal(size=(150, 3)).repeat(5, axis=0)
    traits = pd.DataFrame(rng.normal(28.47, 5, (150, 4)).repeat(5, axis=0)).add_prefix("v1")
    frame = frame.join(traits).assign(id=np.arange(750) // 5 + 1, wave=np.arange(750) % 5 + 1)
    assert simulated.analyze(frame).finding("changes_related").in_changes == 1


def test_a_label_that_seldom_changes_is_tested_between_the_units():
    rng = np.random.default_rng(1)
    high = (np.arange(60) % 2).repeat(6)
    levels = (rng.normal(size=60).repeat(6) + 1.5 * high)[:, None]
    frame = simulated.table(levels + 0.3 * rng.normal(size=(360, 4)))
    high[[5, 50, 200]] ^= 1
    frame = frame.assign(id=np.arange(360) // 6 + 1, wave=np.arange(360) % 6 + 1, g=np.where(high, "a", "b"))
    assert 0 in simulated.analyze(frame, group="g").analysis.associations[0].real


def test_two_dates_make_no_smooth_trend():
    later = np.arange(120) % 2
    frame = simulated.blocks(60, [4]).loc[np.arange(120) // 2].reset_index(drop=True)
    frame = frame + 0.3 * simulated.noise(120, 4, 1) + 1.5 * later[:, None]
    written = text(simulated.analyze(frame.assign(id=np.arange(120) // 2 + 1, year=1985 + 10 * later)))
    assert "from its lowest average in 1985 to its highest in 1995" in written
    assert "also made on the units’ means" in written


def test_a_short_wide_series_has_more_components_than_are_tested():
    results = simulated.analyze(dated(np.random.default_rng(0).normal(size=(14, 40)).cumsum(axis=0)))
    tested = len(results.analysis.structure.noise.high)
    assert results.variance["noise_limit"].count() == tested < len(results.variance)
    assert len(results.figure("scree").data) <= tested
