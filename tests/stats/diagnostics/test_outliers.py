import numpy as np
import pytest

from tests.simulated import analyze, blocks, evidence


def flagged(results):
    return {outlier.row for outlier in results.analysis.rows.scored.outliers}


@pytest.mark.parametrize("sizes", [[6, 4], [200, 100]], ids=["tall", "wide"])
def test_a_cluster_of_outliers_cannot_hide_itself(sizes):
    frame = blocks(100, sizes)
    frame.iloc[:18] += 3 * np.resize([1, -1], sum(sizes))
    results = analyze(frame)
    assert flagged(results) == set(range(1, 19))
    assert evidence(results, "conclusion_fragile")["kind"] == "without_outliers"
    assert results.analysis.table.rows_used == 100


def test_the_variable_responsible_is_named_with_its_direction():
    frame = blocks(200, [6, 4]).assign(name=[f"r{row}" for row in range(200)])
    frame.loc[7, "v3"] -= 7
    (outlier,) = analyze(frame).to_dict()["outliers"]
    assert (outlier["row"], outlier["row_number"], outlier["kind"]) == ("r7", 8, "off_pattern")
    assert [(cause["name"], cause["direction"]) for cause in outlier["variables"]] == [("v3", "low")]


def test_skew_is_reported_as_skew():
    results = analyze(np.exp(blocks(1000, [6, 4])))
    assert len(flagged(results)) <= 2
    assert evidence(results, "skewed_variables")["suggestion"] == "log"


def test_an_outlier_is_not_reported_as_skew():
    frame = blocks(100, [6])
    frame.loc[0, "v0"] = 40.5
    results = analyze(frame)
    assert flagged(results) == {1}
    assert not results.finding("skewed_variables")


def test_rare_values_of_yes_no_columns_are_not_outliers():
    frame = blocks(400, [6, 4])
    frame.iloc[:, 6:] = (frame.iloc[:, 6:] > 1.5) * 1.0
    assert len(flagged(analyze(frame))) <= 1


def test_a_distinct_group_is_not_a_set_of_outliers():
    frame = blocks(200, [6, 4]).assign(kind=["rare"] * 30 + ["common"] * 170)
    frame.iloc[:30, :10] += 3 * np.resize([1, -1], 10)
    assert len(flagged(analyze(frame, group="kind"))) <= 1


def test_the_limits_widen_with_the_number_of_rows():
    small, large = (analyze(blocks(rows, [6, 4])) for rows in (1_000, 100_000))
    assert large.analysis.model.limits.score_limit > small.analysis.model.limits.score_limit + 0.5
    assert len(flagged(large)) <= 2


def with_tight_relation():
    frame = blocks(200, [6, 4])
    return frame.assign(v0=frame["v1"] + frame["v6"] + np.random.default_rng(1).normal(0, 0.1, 200))


@pytest.mark.parametrize("scale", [True, False])
def test_a_row_that_breaks_a_tight_relation_is_flagged(scale):
    frame = with_tight_relation()
    frame.loc[4, "v0"] += 1.5
    (outlier,) = analyze(frame * np.geomspace(1, 1e6, 10), scale=scale).to_dict()["outliers"]
    assert (outlier["row"], outlier["relative"]) == (5, True)
    assert outlier["variables"][0]["name"] in ("v0", "v1", "v6")


def test_a_filled_gap_breaks_no_relation():
    frame = with_tight_relation()
    frame.loc[:9, "v1"] = np.nan
    assert not flagged(analyze(frame))


def test_an_ordinary_value_is_blamed_where_the_others_predict_another():
    frame = blocks(200, [4, 4], loading=0.98)
    frame.loc[0, ["v0", "v1", "v2", "v3"]] = [2.5, 2.5, 0, 2.5]
    (outlier,) = analyze(frame).to_dict()["outliers"]
    assert [(cause["name"], cause["direction"]) for cause in outlier["variables"]] == [("v2", "low")]


def test_two_swapped_values_are_both_named():
    frame = blocks(200, [4], loading=0.9) * [4, 15, 4, 15] + [170, 65, 170, 65]
    frame.loc[0, ["v0", "v1"]] = frame.loc[0, ["v1", "v0"]].to_numpy()
    (outlier,) = analyze(frame).to_dict()["outliers"]
    assert [(cause["name"], cause["direction"]) for cause in outlier["variables"]] == [
        ("v0", "low"),
        ("v1", "high"),
    ]
