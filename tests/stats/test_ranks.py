"""The first component as an index."""

import json

import numpy as np
import pandas as pd
import pytest

import pcareport
from pcareport.errors import InputError
from pcareport.options import Options
from pcareport.publish.csv_tables import write_tables
from pcareport.publish.scores import write_scores
from tests.simulated import analyze, blocks

# R's survey package: svyquantile(qrule = "math") of the scores from cov.wt, and cut.
WEIGHTED_QUINTILES_OF_IRIS = (
    "121112111121112111212112122221221121211212122211114343433232233323334333433"
    "344322234334423333233332354545535554554454554545455445555544554455545555544"
)


def test_weighted_quintiles_equal_those_of_r(examples):
    iris = pd.read_csv(examples / "iris.csv").assign(w=(np.arange(1, 151) % 7 + 1) / 2 + 0.1)
    ranks = pcareport.analyze(iris, weights="w", ranks=True).ranks
    assert "".join(map(str, ranks["quintile"])) == WEIGHTED_QUINTILES_OF_IRIS
    assert ranks["weight"].to_numpy() / iris["w"].to_numpy() == pytest.approx(ranks["weight"].iloc[0] / 1.1)


@pytest.mark.parametrize("scale", [True, False])
def test_the_intervals_are_those_of_a_plain_bootstrap(scale):
    frame, random, draws = blocks(80, [5], loading=0.7) * [1, 2, 1, 3, 1], np.random.default_rng(1), []
    ranks = analyze(frame, ranks=True, scale=scale).ranks
    for _ in range(1000):
        some = frame.sample(frac=1, replace=True, random_state=random)
        spread = some.std() if scale else 1
        axis = np.linalg.eigh((some / spread).cov())[1][:, -1]
        draws.append(((frame / spread) @ (axis * np.sign(axis.sum()))).rank(ascending=False))
    bounds = np.quantile(draws, [0.025, 0.975], axis=0).T
    assert np.abs(ranks[["rank_low", "rank_high"]].to_numpy() - bounds).mean() < 0.5
    assert np.ptp(bounds, axis=1).mean() > 3


def test_equal_rows_stay_together_and_new_rows_get_the_same_scale(tmp_path):
    owned = (blocks(400, [6]) > 0.3).astype(int)
    results = analyze(owned, ranks=True)
    ranks = results.ranks
    assert (ranks.groupby([owned[name] for name in owned]).nunique().drop(columns="score") == 1).all(
        axis=None
    )
    (model := tmp_path / "model.json").write_text(results.model.to_json())
    again = pcareport.load_model(model).project(pd.concat([owned[::-1], owned[:1] * np.nan]))
    assert again["quintile"][:-1].tolist() == ranks["quintile"][::-1].tolist()
    assert again["quintile"].isna().sum() == 1
    owned.to_csv(tmp_path / "later.csv", index=False)
    for _ in range(2):  # The second run knows the file for its own.
        write_scores(model, str(tmp_path / "later.csv"), Options(), tmp_path / "scores.csv")


def test_the_plan_turns_the_index(tmp_path):
    (plan := tmp_path / "plan.toml").write_text('ranks = true\n[component.PC1]\nlow = "v0"')
    frame = blocks(60, [4])
    usual, turned = analyze(frame, ranks=True).ranks, analyze(frame, plan=plan).ranks
    assert (turned["rank"] == 61 - usual["rank"]).all()
    assert (turned["rank_low"] - (61 - usual["rank_high"])).abs().max() <= 1


def test_an_anonymous_report_has_the_scale_and_no_ranks(tmp_path):
    results = analyze(blocks(60, [4]), ranks=True, anonymous=True)
    write_tables(results, tmp_path)
    assert not (tmp_path / "ranks.csv").exists()
    assert "rank" not in results.summary.lower()
    assert "ranks" not in results.display.figures
    assert len(json.loads(results.model.to_json())["quintile_cuts"]) == 4


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (blocks(6, [3]), {}, "from 8"),
        (blocks(60, [3, 3]), {"rotate": "varimax"}, "--rotate"),
        (blocks(60, [3]), {"baseline": "model.json"}, "project"),
        (blocks(60, [4]).corr(), {}, "needs rows"),
    ],
)
def test_what_cannot_be_ranked_is_refused(frame, options, message):
    with pytest.raises(InputError, match=message):
        pcareport.analyze(frame, ranks=True, **options)


def test_under_spearman_s_correlation_the_intervals_are_those_of_the_ranked_values():
    rng = np.random.default_rng(2)
    values = pd.DataFrame(rng.normal(size=(80, 1)) + rng.normal(size=(80, 4)), columns=list("abcd"))
    options = {"ranks": True, "correlation": "spearman", "transform": ["none"]}
    plain, bent = (pcareport.analyze(one, **options).ranks for one in (values, np.exp(values)))
    pd.testing.assert_frame_equal(
        plain[["rank", "rank_low", "rank_high"]], bent[["rank", "rank_low", "rank_high"]]
    )
