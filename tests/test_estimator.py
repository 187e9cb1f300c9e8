"""pcareport.PCA among scikit-learn's tools."""

import logging
import subprocess
import sys
from unittest.mock import Mock

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn import decomposition
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

import pcareport
from pcareport import PCA, InputError
from pcareport.options import DEFAULTS


@pytest.fixture(scope="module")
def penguins(examples):
    return pd.read_csv(examples / "penguins.csv")


@pytest.fixture(scope="module")
def wine(examples):
    return pd.read_csv(examples / "wine.csv").select_dtypes("number")


@estimator_checks.parametrize_with_checks([PCA(2)])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
@pytest.mark.parametrize(
    "name",
    [
        "check_transformer_get_feature_names_out",
        "check_transformer_get_feature_names_out_pandas",
        "check_set_output_transform_pandas",
        "check_dataframe_column_names_consistency",
    ],
)
def test_checks_of_names(name):
    getattr(estimator_checks, name)("PCA", PCA(2))


def test_the_parameters_are_options_with_the_same_defaults():
    for name, value in PCA().get_params().items():
        default = DEFAULTS[{"transforms": "transform", "n_components": "components"}.get(name, name)]
        assert value == default or (value is None and not default)


def test_scores_and_their_inverse_agree_with_scikit_learn(wine):
    values = wine.to_numpy()
    ours, theirs = PCA(3, scale=False).fit(values), decomposition.PCA(3).fit(values)
    assert_allclose(np.abs(ours.transform(values)), np.abs(theirs.transform(values)), atol=1e-6)
    rebuilt = ours.inverse_transform(ours.transform(values))
    assert_allclose(rebuilt, theirs.inverse_transform(theirs.transform(values)), atol=1e-6)


@pytest.mark.parametrize("options", [{}, {"rotate": "promax"}, {"transforms": ["sqrt", "log", "pareto"]}])
def test_all_components_give_the_table_back(wine, options):
    table = wine.iloc[:, :5].astype(float).assign(constant=7.0)
    pca = PCA(5, **options).set_output(transform="pandas")
    pd.testing.assert_frame_equal(
        pca.inverse_transform(pca.fit_transform(table[::-1])), table[::-1], check_dtype=False
    )


def test_a_transform_of_whole_rows_is_not_undone(wine):
    with pytest.raises(InputError, match="snv loses part of each row"):
        PCA(2, transforms="snv").fit(wine).inverse_transform([[0, 0]])


def test_gaps_and_categories_keep_their_rows(penguins):
    table = penguins.drop(columns=["species", "year"])
    pca = PCA(7, columns=list(table)).set_output(transform="pandas")
    scores = pca.fit_transform(table)
    assert scores.index.equals(table.index) and scores.notna().all(axis=None)
    pd.testing.assert_frame_equal(
        scores, pca.results_.scores[list(scores)], check_index_type=False, check_names=False
    )
    complete = table.dropna().index
    assert (
        pca.inverse_transform(scores).loc[complete, "island"].tolist() == table["island"][complete].tolist()
    )


def test_a_row_without_values_has_no_score(penguins):
    scores = PCA(exclude="year").fit_transform(penguins)
    assert np.flatnonzero(np.isnan(scores[:, 0])).tolist() == [3, 271]


def test_the_count_is_the_tests_and_never_zero(wine):
    assert PCA().fit(wine).n_components_ == pcareport.analyze(wine).retained
    noise = PCA().fit(np.random.default_rng(0).normal(size=(100, 6)))
    assert (noise.results_.retained, list(noise.get_feature_names_out())) == (0, ["PC1"])


def test_a_polars_frame_gives_the_same(wine):
    assert_allclose(PCA(2).fit_transform(pl.from_pandas(wine)), PCA(2).fit_transform(wine))


def test_every_numeric_column_is_a_variable_as_written(wine):
    kinds = pd.get_dummies(np.arange(len(wine)) % 3, prefix="kind")
    table = wine.iloc[:, :4].join(kinds).assign(id=range(len(wine)))
    table.iloc[:5, 0] = -999
    scores = PCA(2).set_output(transform="pandas").fit_transform(table)
    assert_allclose(scores, PCA(2).fit_transform(table.to_numpy(float)))
    standardised = table.astype(float).pipe(lambda rows: (rows - rows.mean()) / rows.std())
    assert_allclose(np.abs(scores), np.abs(decomposition.PCA(2).fit_transform(standardised)), atol=1e-8)
    assert PCA(2, exclude="kind_*").fit(table).results_.variables == (*wine.columns[:4], "id")


def test_an_arrow_table_and_a_numpy_flag(wine):
    assert_allclose(PCA(2, scale=np.True_).fit_transform(pa.table(wine)), PCA(2).fit_transform(wine))


def test_in_a_grid_search(examples):
    iris = pd.read_csv(examples / "iris.csv")
    search = GridSearchCV(make_pipeline(PCA(), LogisticRegression()), {"pca__components": [1, 3]}, cv=2)
    assert search.fit(iris.drop(columns="Species"), iris["Species"]).best_params_ == {"pca__components": 3}


def test_the_fitted_report(quarto, wine, tmp_path):
    pca = PCA(2).fit(wine)
    page = pca.render(tmp_path / "fit", to="html", title="My fit").paths["html"].read_text("utf-8")
    assert "My fit" in page and "As requested, the report keeps two" in " ".join(page.split())
    assert (tmp_path / "fit" / "model.json").read_text("utf-8") == pca.model_.to_json()
    with pytest.raises(InputError, match="takes no --rotate"):
        pca.render(tmp_path / "fit", rotate="varimax")


def test_project_logs_sentences(wine, caplog):
    model = pcareport.analyze(wine).model
    with caplog.at_level(logging.INFO, "pcareport"):
        model.project(
            wine.astype(object).mask((wine.index == 4)[:, None] & (wine.columns == wine.columns[0]), "1o.4")
        )
    assert "1o.4" in caplog.text and "{" not in caplog.text


def test_scikit_learn_stays_optional(examples):
    script = "import sys; from pcareport import *; analyze('iris.csv'); assert 'sklearn' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True, cwd=examples)


@pytest.mark.parametrize("count", [3, 0.9999])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_the_attributes_are_scikit_learn_s(wine, count, form):
    values = wine.to_numpy()
    ours = PCA(n_components=count, scale=False).fit(form(values))
    theirs = decomposition.PCA(count).fit(values)
    for name in ("n_components_", "components_", "explained_variance_", "explained_variance_ratio_", "mean_"):
        assert_allclose(getattr(ours, name), getattr(theirs, name), rtol=1e-6, atol=1e-9)
    assert_allclose(ours.transform(form(values)), theirs.transform(values), atol=1e-6)


@pytest.mark.parametrize(
    "options", [{}, {"scale": False}, {"rotate": "promax"}, {"transforms": "log"}, {"top_variable": 6}]
)
@pytest.mark.parametrize("gaps", [0, 5])
def test_the_later_report_is_of_the_same_fit(wine, options, gaps):
    table = wine.astype(float)
    table.iloc[:gaps, 0] = np.nan
    pca, new = PCA(3 if options else 0.7, **options).fit(table), wine.astype(float).head(9)
    new.iloc[1, 2] = np.nan
    names, original = pca.get_feature_names_out(), table.copy()
    table.iloc[:, :] = 0
    assert_allclose(pca.transform(original), pca.results_.scores[names], atol=1e-7)
    assert_allclose(pca.transform(new), pca.model_.project(new)[names], atol=1e-7)
    assert pca.results_.retained == pca.n_components_


def test_the_diagnostics_wait_until_they_are_needed(wine, monkeypatch):
    monkeypatch.setattr("pcareport.stats.fitting.shuffle", Mock(side_effect=TimeoutError))
    for pca in (PCA(2), PCA(0.8, transforms="log", rotate="varimax")):
        pca.inverse_transform(pca.fit_transform(wine))
        assert pca.components_.shape == (pca.n_components_, wine.shape[1])
        with pytest.raises(TimeoutError):
            pca.results_  # noqa: B018


def test_the_attributes_have_a_place_for_each_column(wine):
    table = wine.iloc[:, :4].assign(constant=7.0)
    pca = PCA(2).fit(table)
    assert_allclose(pca.mean_, table.mean())
    assert_allclose(((table - pca.mean_) / pca.scale_) @ pca.components_.T, pca.transform(table), atol=1e-9)


def test_weights_are_repeats_or_sampling_weights(wine):
    weights = np.arange(len(wine)) % 4
    weighted, repeated = (
        PCA(2).fit(wine, sample_weight=weights),
        PCA(2).fit(wine.loc[wine.index.repeat(weights)]),
    )
    assert_allclose(weighted.transform(wine), repeated.transform(wine), atol=1e-9)
    sampled = PCA(2).fit(wine, sample_weight=weights / 7)
    assert_allclose(
        sampled.transform(wine), PCA(2, weights="w").fit(table := wine.assign(w=weights)).transform(table)
    )
    assert [one.results_.analysis.table.stands_for_more for one in (weighted, sampled)] == [True, False]


def test_faulty_counts_and_weights(wine):
    with pytest.raises(InputError, match="a share between 0 and 1"):
        PCA(n_components=1.5).fit(wine)
    with pytest.raises(InputError, match="more than the 13"):
        PCA(n_components=14).fit(wine)
    with pytest.raises(InputError, match="negative, missing or not a number"):
        PCA(2).fit(wine, sample_weight=np.full(len(wine), -1))


@pytest.mark.parametrize("correlation", ["spearman", "polychoric"])
def test_a_fixed_number_of_components_keeps_the_chosen_correlation(correlation):
    rng = np.random.default_rng(4)
    ratings = np.searchsorted([0, 0.8, 1.5, 2], rng.normal(size=(200, 1)) + rng.normal(size=(200, 5))) ** 2.0
    fitted = pcareport.PCA(n_components=2, correlation=correlation).fit(ratings)
    np.testing.assert_allclose(fitted.transform(ratings), fitted.results_.scores[["PC1", "PC2"]])
    assert not np.allclose(
        fitted.explained_variance_, pcareport.PCA(2).fit(ratings).explained_variance_, rtol=0.01
    )
