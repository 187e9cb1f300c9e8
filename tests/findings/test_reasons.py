"""A sentence that gives a reason must give the one that decided."""

import numpy as np
import pandas as pd
import pytest

import pcareport
from tests.document.test_wording import text
from tests.simulated import analyze, blocks


def finding(results, code):
    return results.content.finding(code)


def factors(rows, loadings, seed=0):
    """A block of variables for each list of loadings."""
    rng = np.random.default_rng(seed)
    columns = [
        one * factor + np.sqrt(1 - one**2) * rng.normal(size=rows)
        for block, factor in zip(loadings, rng.normal(size=(len(loadings), rows)), strict=True)
        for one in block
    ]
    return pd.DataFrame(np.transpose(columns)).add_prefix("v")


def test_a_component_that_lacks_only_the_least_excess_is_not_called_noise():
    results = pcareport.analyze(factors(5000, [[0.8] * 4, [0.25] * 4]))
    assert (results.retained, finding(results, "components_retained").weak) == (1, 2)
    written = text(results)
    assert "PC2 is larger than noise would make it too" in written
    assert "not clearly above the noise" not in written


def test_noise_is_not_called_weak():
    assert finding(pcareport.analyze(factors(5000, [[0.8] * 4, [0] * 4])), "components_retained").weak is None


def test_small_correlations_are_not_blamed_on_components_that_took_little():
    results = pcareport.analyze(factors(3000, [[0.7] * 6, [0.33] * 16]))
    assert results.retained == 2
    assert "have taken most of the variation" not in text(results)


def test_a_long_tail_is_checked_on_ranks_and_quoted_as_analysed():
    frame = np.exp(1.6 * factors(2000, [[0.8] * 4]))
    results = pcareport.analyze(frame)
    assert finding(results, "skewed_variables").skewness[0] == pytest.approx(frame.skew().max(), rel=0.01)
    ranks = finding(results, "refits_compared").of("ranks")
    assert ranks.first_share == pytest.approx(np.linalg.eigvalsh(frame.corr("spearman"))[-1] / 4)


def test_a_rare_yes_is_no_far_value():
    results = analyze(blocks(3000, [4]).assign(v4=(np.arange(3000) % 30 == 0) * 1))
    assert finding(results, "no_outliers")
    assert "standard deviations from its mean" not in text(results)


def panel(units, steps, seed=0):
    rng = np.random.default_rng(seed)
    level = rng.normal(size=units).repeat(steps) + np.tile(np.linspace(-1, 1, steps), units)
    frame = pd.DataFrame(level[:, None] + 0.3 * rng.normal(size=(units * steps, 4))).add_prefix("v")
    return frame.assign(year=np.tile(np.arange(2000, 2000 + steps), units))


def test_ids_that_start_again_in_each_study_are_different_units():
    frame = panel(90, 4).assign(id=np.arange(360) // 4 % 30 + 1, study=np.repeat(["a", "b", "c"], 120))
    found = finding(pcareport.analyze(frame), "serial_dependence")
    assert (found.unit, found.within, found.units) == ("id", "study", 90)
    changes = pcareport.analyze(frame, transform="diff")
    assert changes.analysis.table.rows_used == 270
    assert changes.model.project(frame)["PC1"].notna().sum() == 270


def test_a_trend_explains_no_more_than_the_years_do():
    frame = panel(60, 4).assign(id=np.arange(240) // 4 + 1)
    results = pcareport.analyze(frame)
    score = results.scores["PC1"]
    by_years = score.groupby(frame["year"].to_numpy()).transform("mean").var() / score.var()
    shares = {one.kind: one.share for one in finding(results, "components_follow_time").components[:2]}
    assert by_years - 0.02 < shares["trend"] <= by_years


def test_a_fused_id_needs_values_that_bear_it_out():
    frame, rng = blocks(200, [4]), np.random.default_rng(0)
    extra = {"townid": np.arange(200) // 5 + 1, "carotid": rng.integers(40, 90, 200)}
    assert pcareport.analyze(frame.assign(**extra)).variables == (*frame, "carotid")
