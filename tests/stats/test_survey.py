"""Polychoric and Spearman correlations, scale scores and the tables of groups.

R's values are from psych 2.2.9, on the first 15 columns of docs/examples/survey.csv.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import pcareport
from pcareport.document.compose import fragment
from pcareport.errors import InputError
from pcareport.publish.csv_tables import write_tables
from pcareport.stats import randomness
from pcareport.stats.correlation.noise import find_polychoric_dimension
from pcareport.stats.correlation.polychoric import Polychoric

SURVEY = pd.read_csv(Path(__file__).parents[2] / "docs/examples/survey.csv")
ITEMS = SURVEY.iloc[:, :15]


def first_row(results):
    return results.analysis.structure.relationships.every[0, 1:8]


def reopened(results, folder):
    (folder / "model.json").write_text(results.model.to_json(), encoding="utf-8")
    return pcareport.load_model(folder)


@pytest.fixture(scope="module")
def polychoric():
    data = ITEMS.assign(band=np.where(SURVEY.age > 45, "older", "younger"))
    return pcareport.analyze(data, correlation="polychoric", rotate="varimax", group="band")


def test_polychoric_correlations_are_psychs(polychoric):
    # polychoric(x, correct = 0)
    expected = [0.53017, 0.48889, 0.44828, -0.49242, 0.24276, 0.19517, 0.16770]
    assert_allclose(first_row(polychoric), expected, atol=1e-4)
    assert_allclose(polychoric.axes.variances[:4], [4.58195, 2.16001, 2.01837, 0.74088], atol=2e-4)
    assert polychoric.retained == 3


def test_weighted_polychoric_correlations_are_near_psychs():
    """Its thresholds are of the unweighted answers, and these of the weighted ones."""
    results = pcareport.analyze(SURVEY, correlation="polychoric", weights="sampling_weight")
    expected = [0.54293, 0.50456, 0.46708, -0.48210, 0.28975, 0.21331, 0.18276]
    assert_allclose(first_row(results), expected, atol=0.01)
    assert_allclose(results.scores.weight / SURVEY.sampling_weight, 1)


def test_tetrachoric_correlations_are_psychs():
    results = pcareport.analyze((ITEMS > 3) * 1, correlation="polychoric")
    expected = [0.44991, 0.51453, 0.49866, -0.50296, 0.13602, 0.21250, 0.11153]
    assert_allclose(first_row(results), expected, atol=1e-4)
    assert "tetrachoric" in results.summary


def test_spearman_is_the_analysis_of_ranks(tmp_path):
    results = pcareport.analyze(ITEMS**3, correlation="spearman", transform="none")
    assert_allclose(results.axes.variances[:4], [4.166141, 2.062676, 1.951266, 0.775283], atol=1e-6)
    ranks, model = pcareport.analyze(ITEMS.rank(), transform="none"), reopened(results, tmp_path)
    scores = model.project(ITEMS**3)[["PC1", "PC2"]]
    assert_allclose(scores, ranks.scores[["PC1", "PC2"]], atol=1e-9)
    every = ((ITEMS.rank() - ITEMS.rank().mean()) / ITEMS.rank().std()) @ results.eigenvectors
    assert_allclose(model.rebuild(every.to_numpy()), ITEMS**3, atol=1e-6)


@pytest.mark.parametrize(("correlation", "slack"), [("polychoric", 1e-9), ("spearman", 1e-2)])
def test_every_row_counts_where_only_a_sample_is_kept(monkeypatch, correlation, slack):
    data = ITEMS.iloc[:, :8].mask(np.random.default_rng(0).random((400, 8)) < 0.05)
    whole = pcareport.analyze(data, correlation=correlation)
    monkeypatch.setattr(randomness, "_SAMPLE_ROWS", 150)
    monkeypatch.setattr(randomness, "_RESAMPLING_ROWS", 150)
    sampled = pcareport.analyze(data, correlation=correlation)
    assert sampled.analysis.rows.sample_rows == 150
    assert_allclose(first_row(sampled), first_row(whole), atol=slack)


def skewed_items(rng, loading):
    """One trait, behind easy and hard questions, which Pearson's correlations split in two."""
    traits = loading * rng.normal(size=(600, 1)) + np.sqrt(1 - loading**2) * rng.normal(size=(600, 8))
    return (traits > np.repeat([-1.1, 1.1], 4)) * 1.0


@pytest.mark.parametrize(("loading", "count"), [(0, 0), (0.8, 1)])
def test_the_noise_test_finds_the_traits_behind_skewed_answers(loading, count):
    rng, estimator = np.random.default_rng(1), Polychoric(np.tile([0.0, 1.0], (8, 1)))
    found = [find_polychoric_dimension(estimator, skewed_items(rng, loading), None, rng) for _ in range(10)]
    assert sum(one.count == count for one, _ in found) >= 8


def test_the_interval_is_as_wide_as_the_polychoric_share_varies():
    rng, estimator = np.random.default_rng(2), Polychoric(np.tile([0.0, 1.0], (8, 1)))
    tallies = (estimator.tally(skewed_items(rng, 0.5), None) for _ in range(200))
    shares = [np.linalg.eigvalsh(estimator.matrix(one))[-1] / 8 for one in tallies]
    results = pcareport.analyze(skewed_items(rng, 0.5), correlation="polychoric")
    width = np.ptp(results.analysis.structure.stability.proportion_intervals[0])
    assert width == pytest.approx(3.92 * np.std(shares), rel=0.25)


def test_scale_scores_are_psychs(polychoric, tmp_path):
    # scoreItems(keys, x, impute = "none", min = 1, max = 5), with the fifth item of each scale reversed
    names = [
        f"{polychoric.rotated_loadings.loc[item].idxmax()}_mean" for item in ("ease1", "trust1", "value1")
    ]
    scores = polychoric.scores[names]
    assert_allclose(scores[:4], [[3.0, 3.2, 2.4], [2.6, 3.4, 2.2], [2.6, 2.0, 2.8], [4.4, 4.4, 3.6]])
    assert_allclose(scores.mean(), [3.0590, 3.1065, 3.1065])
    assert_allclose(scores.std(), [0.839094272, 0.775797916, 0.765259305])
    model = reopened(polychoric, tmp_path)
    assert_allclose(model.project(ITEMS)[[*names, "RC1"]], polychoric.scores[[*names, "RC1"]])
    gappy = ITEMS.assign(ease1=np.nan, ease2=np.nan, trust1=np.nan, trust2=np.nan, trust3=np.nan)[:2]
    gappy = model.project(pd.concat([gappy, ITEMS], ignore_index=True))
    assert gappy[names[0]][0] == pytest.approx((4 + 3 + 6 - 2) / 3) and np.isnan(gappy[names[1]][0])


def test_a_model_with_a_stray_item_is_refused(polychoric, tmp_path):
    content = json.loads(polychoric.model.to_json())
    content["scales"][0]["items"].append(15)
    (tmp_path / "model.json").write_text(json.dumps(content))
    with pytest.raises(InputError, match="items do not match"):
        pcareport.load_model(tmp_path)


def test_the_tables_of_groups(polychoric, tmp_path):
    write_tables(polychoric, tmp_path)
    means = pd.read_csv(tmp_path / "groups.csv").set_index(["score", "group"])
    pair = pd.read_csv(tmp_path / "group-differences.csv").set_index("score").loc["RC1_mean"]
    first, second = (polychoric.scores.query("band == @name").RC1_mean for name in (pair.group, pair.other))
    interval = stats.ttest_1samp(first, 0).confidence_interval()
    assert_allclose(means.loc["RC1_mean", pair.group], [len(first), first.mean(), first.std(), *interval])
    d = stats.ttest_ind(first, second).statistic * np.sqrt(1 / len(first) + 1 / len(second))
    assert pair.d == pytest.approx(d)
    assert_allclose([pair.d_low, pair.d_high], d + np.array([-0.2, 0.2]), atol=0.01)
    text = fragment(polychoric, [], "", "f").markdown
    assert "Cohen’s d" in text and "Scale scores" in text and "with a variance of 1" not in text


def test_a_frequency_counts_in_a_group_as_repeated_rows_do(tmp_path):
    data = ITEMS.assign(band=np.where(SURVEY.age > 45, "older", "younger"), times=1 + SURVEY.age % 3)
    (tmp_path / "plan.toml").write_text('[column.times]\nrole = "weight"\nkind = "frequency"')
    counted = pcareport.analyze(data, group="band", plan=tmp_path / "plan.toml")
    repeated = pcareport.analyze(data.loc[data.index.repeat(data.times)].iloc[:, :-1], group="band")
    pd.testing.assert_frame_equal(counted.groups.loc[["PC1"]], repeated.groups.loc[["PC1"]])


def test_an_anonymous_row_has_no_weight_and_no_scale_score():
    results = pcareport.analyze(SURVEY, weights="sampling_weight", rotate="varimax", anonymous=True)
    assert results.scores.filter(regex="weight|_mean").columns.empty


@pytest.mark.parametrize(
    ("data", "options", "words"),
    [
        (SURVEY, {"columns": ["trust*", "age"]}, "'age' has more"),
        (ITEMS, {"scale": False}, "has no units"),
        (ITEMS.corr(), {}, "is a matrix"),
        (ITEMS[:12], {}, "as many rows as variables"),
        (ITEMS.assign(pet=["cat", "dog", "fish", "bird"] * 100), {"mixed": True}, "is a category"),
        (ITEMS, {"correlation": "spearman", "anonymous": True}, "keeps single values"),
        (ITEMS.cumsum().assign(day=range(400)), {"time": "day", "transform": "none"}, "independent rows"),
    ],
)
def test_where_it_cannot_apply(data, options, words):
    with pytest.raises(InputError, match=words):
        pcareport.analyze(data, **{"correlation": "polychoric"} | options)


def test_such_a_model_is_no_baseline(polychoric, tmp_path):
    reopened(polychoric, tmp_path)
    with pytest.raises(InputError, match="tests of drift"):
        pcareport.analyze(ITEMS, baseline=tmp_path / "model.json")


def test_a_batch_has_its_baselines_scale_scores(tmp_path):
    model = reopened(pcareport.analyze(ITEMS[:250], rotate="varimax"), tmp_path)
    batch = pcareport.analyze(ITEMS[250:], baseline=tmp_path / "model.json")
    assert_allclose(batch.scores.RC1_mean, model.project(ITEMS[250:]).RC1_mean)
