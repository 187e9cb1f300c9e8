"""When rows beyond a baseline's limits fail a run."""

import json

import numpy as np
import pandas as pd
import pytest

import pcareport
from pcareport.stats.model.tail import fit_tail
from tests.stats.test_categories import prose, saved


def table(rng, rows, kind="normal"):
    errors = rng.standard_t(4, (rows, 5)) if kind == "long" else 0.7 * rng.normal(size=(rows, 5))
    values = rng.normal(size=(rows, 1)) + errors
    return pd.DataFrame(np.exp(values / 2) if kind == "skewed" else 20 + values).add_prefix("v")


@pytest.fixture(scope="module")
def long_tailed(tmp_path_factory):
    return saved(
        pcareport.analyze(table(np.random.default_rng(0), 2000, "long")), tmp_path_factory.mktemp("m")
    )


def test_like_batches_with_long_tails_have_flagged_rows_but_no_alarm(long_tailed):
    rng = np.random.default_rng(1)
    batches = [pcareport.analyze(table(rng, 200, "long"), baseline=long_tailed) for _ in range(12)]
    calm = [one for one in batches if one.finding("rows_beyond_limits") and not one.has_outliers]
    assert len(calm) >= 5 and sum(one.has_outliers for one in batches) <= 2
    assert calm[0].finding("rows_beyond_limits").level == "info"
    assert "raises no alarm" in prose(calm[0])


@pytest.mark.parametrize("rows", [1, 8, 200, 20_000])
def test_a_gross_error_raises_the_alarm_in_a_batch_of_any_size(long_tailed, rows):
    batch = table(np.random.default_rng(2), rows, "long")
    batch.loc[0, "v2"] += 150
    results = pcareport.analyze(batch, baseline=long_tailed)
    assert results.has_outliers and results.finding("rows_beyond_limits").level == "warning"


def test_the_allowance_for_skew_hides_no_gross_error(tmp_path):
    rng = np.random.default_rng(3)
    baseline, batch = (
        saved(pcareport.analyze(table(rng, 60, "skewed"), transform="none"), tmp_path),
        table(rng, 3000, "skewed"),
    )
    batch.loc[0, "v2"] = 100
    results = pcareport.analyze(batch, baseline=baseline)
    assert results.finding("rows_beyond_limits").alarm == "gross_value"
    assert "as far from the mean as any in the baseline" in prose(results)


@pytest.mark.parametrize("transform", [None, "log"])
def test_a_logarithm_hides_no_gross_error(tmp_path, transform):
    rng = np.random.default_rng(3)
    reference, batch = (table(rng, rows, "skewed") ** 2 for rows in (300, 3000))
    fitted = pcareport.analyze(reference, transform=transform)
    assert abs(fitted.statistics.loc["v2", "mean"] - np.log(reference["v2"]).mean()) < 1e-9
    baseline = saved(fitted, tmp_path)
    assert not pcareport.analyze(batch, baseline=baseline).has_outliers
    batch.loc[0, "v2"] = 200 * reference["v2"].std()
    assert pcareport.analyze(batch, baseline=baseline).finding("rows_beyond_limits").alarm == "gross_value"


def test_a_baseline_s_own_faults_excuse_no_others(tmp_path):
    rng = np.random.default_rng(4)
    reference, batch = table(rng, 300), table(rng, 100)
    reference.iloc[:3] += 60 * rng.normal(size=(3, 5))
    batch.loc[0, "v1"] -= 12
    assert pcareport.analyze(batch, baseline=saved(pcareport.analyze(reference), tmp_path)).has_outliers


def test_many_rows_raise_the_alarm_where_one_would_not(long_tailed):
    batch = table(np.random.default_rng(5), 400)
    batch.loc[:0, "v1"] += 11
    assert pcareport.analyze(batch, baseline=long_tailed).finding("rows_beyond_limits").alarm is None
    batch.loc[1:20, "v1"] += 11
    assert pcareport.analyze(batch, baseline=long_tailed).finding("rows_beyond_limits").alarm == "too_many"


def test_a_model_without_a_tail_keeps_its_flags_and_allows_no_row_beyond(long_tailed, tmp_path):
    model = json.loads(long_tailed.read_text())
    del model["tail"]
    (old := tmp_path / "model.json").write_text(json.dumps(model | {"format_version": 3}))
    batch = table(np.random.default_rng(5), 400)
    batch.loc[:0, "v1"] += 11
    pd.testing.assert_frame_equal(*(pcareport.load_model(path).project(batch) for path in (old, long_tailed)))
    assert pcareport.analyze(batch, baseline=old).has_outliers


def test_a_baseline_of_few_distinct_rows_has_a_tail(tmp_path):
    frame = pd.DataFrame(np.random.default_rng(6).choice(["x", "y"], (200, 3))).add_prefix("v")
    assert not pcareport.analyze(frame, baseline=saved(pcareport.analyze(frame), tmp_path)).has_outliers


def test_a_baselines_unbroken_tail_counts_and_faults_beyond_a_gap_do_not():
    usual = 0.4 * ((np.arange(3000) + 0.5) / 3000) ** -0.2
    heavier, faulty = usual.copy(), usual.copy()
    heavier[:30] *= (np.arange(1, 31) / 31) ** -0.2
    faulty[:20] = 40
    allowed = [fit_tail(one).allowed(150) for one in (usual, heavier, faulty)]
    assert allowed[1] > 1.2 * allowed[0]
    assert allowed[2] < 1.3 * allowed[0]
