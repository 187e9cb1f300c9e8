"""The decomposition, against R 4.2 and against other solvers."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA

import pcareport
from pcareport.stats.moments import Moments
from tests.simulated import analyze, blocks, noise, table

R_IRIS = {
    True: (
        [1.7083611493, 0.9560494085, 0.3830886002, 0.1439264966],
        [0.5210659147, -0.2693474425, 0.5804130958, 0.5648565358],
        [0.37741761556, 0.92329565954, 0.02449160909, 0.06694198697],
    ),
    False: (
        [2.0562688798, 0.4926162278, 0.2796596146, 0.1543861813],
        [0.36138659179, -0.08452251406, 0.85667060595, 0.35828919715],
        [0.65658877129, 0.73016143479, -0.17337266280, -0.07548101992],
    ),
}


@pytest.mark.parametrize("scale", [True, False])
def test_iris_matches_r(examples, scale):
    results = pcareport.analyze(examples / "iris.csv", scale=scale)
    sdev, first, second = R_IRIS[scale]
    assert_allclose(results.variance["sdev"], sdev, atol=1e-9)
    assert_allclose(results.eigenvectors[["PC1", "PC2"]].T, [first, second], atol=1e-9)


def test_wine_varimax_and_adequacy_match_r(examples):
    results = pcareport.analyze(examples / "wine.csv", rotate="varimax")
    loadings = results.rotated_loadings.loc[["alcohol", "ash", "flavanoids", "color_intensity"]]
    expected = [
        [0.03050, 0.85674, -0.09686],
        [0.06112, 0.31791, 0.84365],
        [0.90248, 0.24522, -0.00403],
        [-0.43728, 0.75154, 0.09791],
    ]
    assert_allclose(loadings, expected, atol=1e-5)
    assert results.analysis.structure.adequacy.kmo == pytest.approx(0.7786821208)
    assert (results.analysis.structure.adequacy.chi_square, results.analysis.structure.adequacy.degrees) == (
        pytest.approx(1317.180808),
        78,
    )


@pytest.mark.parametrize("shape", [(60, 8), (12, 90)])
@pytest.mark.parametrize("scale", [True, False])
def test_tall_and_wide_tables_match_scikit_learn(shape, scale):
    frame = noise(*shape) * np.linspace(1, 9, shape[1])
    results = analyze(frame, scale=scale)
    other = PCA(5, svd_solver="full")
    scores = other.fit_transform(frame / frame.std() if scale else frame)
    assert_allclose(results.axes.variances[:5], other.explained_variance_, rtol=1e-10)
    assert_allclose(results.scores.iloc[:, :5].abs(), np.abs(scores), atol=1e-9)
    assert (results.analysis.structure.moments is None) == (shape[1] > shape[0])


def test_correlations_contributions_and_cos2_mean_what_they_say():
    frame = blocks(80, [3, 2]) * [1, 2, 30, 4, 0.5]
    results = analyze(frame, scale=False)
    names = list(results.correlations)
    direct = np.corrcoef(frame.T, results.scores[names].T)[:5, 5:]
    assert_allclose(results.correlations, direct, atol=1e-10)
    assert_allclose(
        [results.contributions.sum(), results.cos2.sum(axis=1), results.row_contributions.sum()], 1
    )
    assert_allclose(results.row_cos2.sum(axis=1), 1)


def test_widely_different_units_keep_the_small_components():
    values = blocks(100, [4]).to_numpy() * [1e7, 1e3, 1, 1e-4]
    singular = np.linalg.svd(values - values.mean(axis=0), compute_uv=False)
    assert_allclose(analyze(table(values), scale=False).axes.sdev, singular / np.sqrt(99), rtol=1e-9)


def test_the_largest_weight_is_positive_and_near_ties_go_by_name():
    x = noise(50, 2)
    frame = pd.DataFrame({"b": x.v0, "a": -x.v0 + 0.3 * x.v1})
    for columns in (["a", "b"], ["b", "a"]):
        weights = pcareport.analyze(frame[columns]).eigenvectors["PC1"]
        assert weights["a"] > 0 > weights["b"]


def test_an_exact_relation_gives_a_component_of_exactly_zero():
    frame = noise(40, 2).assign(v2=lambda frame: frame.v0 - 2 * frame.v1)
    results = analyze(frame)
    assert results.axes.variances[2] == 0
    assert not results.scores["PC3"].any()
    assert results.to_dict()["adequacy"]["kmo"] is None
    with pytest.raises(pcareport.InputError, match="more than the 2"):
        analyze(frame, components=3)


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(st.lists(st.integers(0, 200), max_size=6), st.sampled_from([0, 1e8]))
def test_moments_merge_to_the_same_covariance_however_they_are_cut(cuts, offset):
    values = blocks(200, [3]).to_numpy() + offset
    merged = Moments.of(values[:0])
    for part in np.split(values, sorted(cuts)):
        merged = merged.merge(Moments.of(part))
    assert_allclose(merged.covariance, np.cov((values - offset).T), rtol=1e-7 if offset else 1e-12)
