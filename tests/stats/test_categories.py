"""Categorical and mixed data. The reference values are those of FactoMineR 2.7 on the complete penguins."""

import html
import json

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from scipy.stats.contingency import association

import pcareport
from pcareport.document.compose import fragment
from pcareport.errors import InputError
from pcareport.read import raw_table
from tests.simulated import blocks, evidence, with_gaps

EVERYTHING = {"columns": ["species:sex"], "missing": "drop"}


def answers(rows=300, seed=0, variables=8, fidelity=0.7):
    """Three kinds of people, each with a favourite answer."""
    rng = np.random.default_rng(seed)
    kind = np.arange(rows)[:, None] % 3
    chosen = np.where(rng.random((rows, variables)) < fidelity, kind, rng.integers(3, size=(rows, variables)))
    return pd.DataFrame(np.array(["tea", "coffee", "juice"])[chosen]).add_prefix("q")


def prose(results):
    return html.unescape(fragment(results, [], "", "f").markdown).replace("*", "")


def saved(results, folder):
    (path := folder / "model.json").write_text(results.model.to_json(), encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def penguins(examples):
    return pd.read_csv(examples / "penguins.csv")


def test_famd_gives_factominers_values(penguins):
    results = pcareport.analyze(penguins, **EVERYTHING)
    assert results.to_dict()["pca"]["method"] == "FAMD"
    np.testing.assert_allclose(
        results.axes.variances[:4], [4.20100328403, 1.997789702418, 1.408097562959, 0.699008282527]
    )
    links = [
        0.9292598114184,
        0.5818381397728,
        0.4473052328174,
        0.5185520617054,
        0.8753043055799,
        0.8132382264486,
        0.0355055062877,
    ]
    np.testing.assert_allclose(results.links.PC1, links)
    # FactoMineR divides by n, and prcomp and we by n - 1.
    means = results.levels.PC1["species"] * np.sqrt(333 / 332)
    np.testing.assert_allclose(means, [-1.717080100412, -0.893668842705, 2.617337613144])
    np.testing.assert_allclose(
        results.scores.PC1.groupby(penguins.island).mean(), results.levels.PC1["island"]
    )


def test_mca_gives_factominers_values(penguins):
    results = pcareport.analyze(penguins, columns=["species", "island", "sex"], missing="drop")
    eigenvalues = [0.6035425875317, 0.4816893040076, 0.3331889166569, 0.1850611127781, 0.0631847456924]
    np.testing.assert_allclose(results.axes.variances, eigenvalues)
    np.testing.assert_allclose(results.links.PC1, [0.905150485937973, 0.905044747392568, 0.000432529264514])
    assert abs(results.scores.PC1.iloc[0]) * np.sqrt(333 / 332) == pytest.approx(0.294693134819)
    complete = penguins.dropna()
    pair = results.finding("strongest_pair")
    assert (pair.variables, pair.measure) == (["species", "island"], "V")
    assert pair.correlation == pytest.approx(association(pd.crosstab(complete.species, complete.island)))


def test_when_categories_are_analysed(penguins):
    two_numbers = answers().join(blocks(300, [2]))
    assert len(pcareport.analyze(two_numbers).variables) == 10
    three_numbers = pcareport.analyze(answers().join(blocks(300, [3])))
    assert len(three_numbers.variables) == 3
    assert "add `--mixed`" in prose(three_numbers)
    mixed = pcareport.analyze(penguins, mixed=True)
    assert (mixed.analysis.table.group, [one.name for one in mixed.analysis.table.recipe.categories]) == (
        "species",
        ["island", "sex"],
    )


def test_none_and_maybe_are_levels():
    frame = answers().assign(
        q0=np.resize(["yes", "no", "maybe"], 300), q1=np.resize(["None", "Not sure", "Lots", "No"], 300)
    )
    levels = pcareport.analyze(frame, columns=["q*"]).levels.share
    assert levels["q0"].to_dict() == pytest.approx(dict.fromkeys(["maybe", "no", "yes"], 1 / 3))
    assert levels["q1"].tolist() == pytest.approx([0.25] * 4)


def test_structure_is_counted_and_told_in_levels():
    results = pcareport.analyze(answers())
    assert results.retained == 2
    assert "rows with q" in prose(results)
    assert "The percentages are small by construction" in prose(results)
    assert sum(pcareport.analyze(answers(seed=seed, fidelity=0)).retained for seed in range(30)) <= 4


def test_a_level_that_the_prose_puts_at_the_high_end_has_high_scores(penguins):
    results = pcareport.analyze(penguins, **EVERYTHING)
    reading = results.finding("component_read")
    for side, sign in ((reading.high, 1), (reading.low, -1)):
        terms = (results.content.level_terms.get(one.first) for one in side.mentions)
        levels = [(term.variable, term.level) for term in terms if term]
        assert levels
        assert all(sign * results.scores.PC1[penguins[name] == level].mean() > 0 for name, level in levels)


def test_ordered_levels_get_their_arch():
    ordered = blocks(600, [8], loading=0.92).apply(lambda own: pd.qcut(own, 5, labels=list("abcde")))
    assert pcareport.analyze(ordered).finding("arch_effect").share > 0.7


def test_gaps_are_filled_without_making_the_pattern_stronger():
    whole, gappy = pcareport.analyze(answers(3000)), pcareport.analyze(with_gaps(answers(3000), 0.2, seed=9))
    assert gappy.axes.variances.sum() == pytest.approx(2)
    assert gappy.axes.proportion[:2].sum() == pytest.approx(whole.axes.proportion[:2].sum(), abs=0.03)
    assert (
        evidence(gappy, "values_imputed")["cells"] == with_gaps(answers(3000), 0.2, seed=9).isna().sum().sum()
    )


def test_rare_levels_are_pooled_and_new_ones_join_them(tmp_path):
    frame = answers()
    frame.loc[:5, "q0"] = ["mate", "mate", "cocoa", "cocoa", "cocoa", "milk"]
    results = pcareport.analyze(frame)
    assert list(results.levels.loc["q0"].index) == ["coffee", "juice", "tea", "Other"]
    assert "cocoa, mate and milk are pooled as Other" in prose(results)
    assert not results.scores.outlier.any()
    model = pcareport.load_model(saved(results, tmp_path))
    np.testing.assert_allclose(model.project(frame[::-1].iloc[:, ::-1]).PC1[::-1], results.scores.PC1)
    assert model.project(frame[:1].assign(q0="kefir")).PC1[0] == pytest.approx(results.scores.PC1[0])
    unseen, blank = (model.project(frame[:1].assign(q1=label)).PC1[0] for label in ("kefir", None))
    assert unseen == blank


def test_drift_in_the_shares_of_levels(tmp_path):
    baseline = saved(pcareport.analyze(answers(600)), tmp_path)
    batch = answers(600, seed=1)
    assert not pcareport.analyze(batch, baseline=baseline).drifted
    batch.loc[:199, "q3"], batch.loc[:89, "q5"] = "tea", "kefir"
    results = pcareport.analyze(batch, baseline=baseline)
    found = results.finding("drift")
    assert found.variables == ["q3", "q5"]
    assert (found.shares[0].name, found.shares[0].after) == (
        "q3: tea",
        pytest.approx((batch.q3 == "tea").mean()),
    )
    assert (found.new_levels[0].labels, found.gaps) == (["kefir"], [])
    assert "In 15% of the rows, q5 has a label that the baseline lacks" in prose(results)


def test_chunks_and_dask_give_the_same_analysis(tmp_path, monkeypatch):
    frame = with_gaps(answers(900).join(blocks(900, [2])), 0.05)
    whole = pcareport.analyze(frame)
    frame.to_csv(path := tmp_path / "rows.csv", index=False)
    monkeypatch.setattr(raw_table, "_CHUNK_CELLS", 700)
    for data in (path, dd.from_pandas(frame, npartitions=4)):
        np.testing.assert_allclose(pcareport.analyze(data).scores.PC1, whole.scores.PC1, atol=1e-8)


def test_more_levels_than_rows():
    frame = answers(30, variables=40)
    indicators = pd.get_dummies(frame).astype(float)
    residuals = (indicators - indicators.mean()) / np.sqrt(indicators.mean() * 30 * 40)
    np.testing.assert_allclose(
        pcareport.analyze(frame).axes.sdev, np.linalg.svd(residuals, compute_uv=False)[:29]
    )


def test_an_anonymous_model_holds_only_common_levels_that_were_asked_for():
    frame = answers()
    frame.loc[:1, "q0"] = "Ann Smith"
    with pytest.raises(InputError, match="name the variables with --columns"):
        pcareport.analyze(frame, anonymous=True)
    results = pcareport.analyze(frame, anonymous=True, columns=["q*"])
    assert "Smith" not in results.model.to_json() + results.to_json() + prose(results)


def test_a_damaged_list_of_levels_is_refused(tmp_path):
    path = saved(pcareport.analyze(answers()), tmp_path)
    model = json.loads(path.read_text())
    model["recipe"]["categories"][0]["levels"].pop()
    path.write_text(json.dumps(model))
    with pytest.raises(InputError, match="damaged"):
        pcareport.load_model(path)


def test_na_in_several_categories_is_a_gap_and_in_one_a_level(tmp_path):
    frame = answers()
    frame.iloc[:90, 0] = "NA"
    frame.to_csv(path := tmp_path / "answers.csv", index=False)
    assert not pcareport.analyze(path).finding("values_imputed")
    frame.iloc[90:100, 1:3] = "NA"
    frame.to_csv(path, index=False)
    assert evidence(pcareport.analyze(path), "values_imputed")["cells"] == 110


def test_clouds_that_one_category_makes_are_not_denied():
    rng = np.random.default_rng(0)
    sick = np.arange(120) % 3 > 0
    signs = sick[:, None] & (rng.random((120, 7)) < 0.85)
    frame = pd.DataFrame(np.where(np.column_stack([sick, signs]), "yes", "no")).add_prefix("sign")
    frame = frame.assign(**answers(120, fidelity=0, variables=5))
    results = pcareport.analyze(frame, columns=list(frame))
    assert results.finding("no_clusters").stepped
    assert "do fall into separate clouds" in prose(results)
