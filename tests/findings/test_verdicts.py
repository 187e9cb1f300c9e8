import numpy as np
import pytest

import pcareport
from pcareport.findings.components import rules_of_thumb
from pcareport.stats.axes import Axes
from tests.simulated import analyze, blocks, evidence, noise


def test_the_rules_of_thumb():
    axes = Axes(True, np.zeros(5), np.ones(5), np.array([2.5, 1.1, 0.7, 0.4, 0.3]), np.eye(5))
    assert rules_of_thumb(axes) == {"kaiser": 2, "broken_stick": 1, "cumulative": 3}


def test_iris(examples):
    results = pcareport.analyze(examples / "iris.csv")
    groups = evidence(results, "groups_compared")
    assert results.retained == 1
    assert evidence(results, "large_but_not_above_noise")["component"] == 2
    assert groups["apart"] == ["setosa"]
    assert (groups["pairs"][0]["groups"], groups["pairs"][0]["grade"]) == (
        ["versicolor", "virginica"],
        "little",
    )
    assert evidence(results, "correlation_reverses")["variables"] == ["Sepal.Width", "Petal.Length"]
    assert evidence(results, "scaling_compared")["verdict"] == "similar"


@pytest.mark.parametrize(
    ("units", "verdict"),
    [([1] * 7, "same"), ([1, 1, 1, 100, 1, 1, 1], "dominated"), ([2, 2, 2, 2, 2, 1.5, 1.5], "similar")],
)
def test_scaling_verdicts(units, verdict):
    assert evidence(analyze(blocks(300, [5, 2]) * units), "scaling_compared")["verdict"] == verdict


def test_a_component_made_by_one_row_does_not_survive():
    frame = noise(40, 6)
    frame.iloc[0] = 12.5
    results = analyze(frame)
    fragile = evidence(results, "conclusion_fragile")
    assert results.retained == 1
    assert (fragile["kind"], fragile["above_noise"], fragile["decisive"]) == ("without_outliers", 0, True)


def test_a_pattern_only_in_the_incomplete_rows_does_not_survive():
    frame = blocks(200, [6], loading=0.9)
    frame.iloc[:60] = noise(60, 6, seed=3)
    frame.loc[60:, "v0"] = frame.loc[60:130, "v0"]
    frame.loc[60:130, "v1"] = np.nan
    refits = {refit["kind"]: refit for refit in evidence(analyze(frame), "refits_compared")["refits"]}
    assert (refits["complete_rows"]["rows"], refits["complete_rows"]["holds"]) == (60, False)


def test_groups_that_differ_only_on_a_later_component_are_not_missed():
    kind = np.arange(200) % 2
    frame = blocks(200, [6, 4]).assign(
        v10=5.0 * kind + noise(200, 1, seed=9).v0, kind=np.where(kind, "a", "b")
    )
    found = evidence(analyze(frame), "groups_compared")
    assert found["later"]["component"] == 3
