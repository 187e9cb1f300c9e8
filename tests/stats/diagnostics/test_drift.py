import json
import re

import numpy as np
import pytest

import pcareport
from tests.simulated import analyze, as_version_1, blocks, evidence, saved_model


@pytest.fixture(scope="module")
def baseline(tmp_path_factory):
    return saved_model(blocks(300, [6, 4]), tmp_path_factory.mktemp("baseline"))


def batch(rows=300):
    return blocks(rows, [6, 4], seed=1)


@pytest.mark.parametrize("rows", [15, 300, 30_000])
def test_a_like_batch_raises_no_alarm(baseline, rows):
    results = pcareport.analyze(batch(rows), baseline=baseline)
    assert results.finding("no_drift")
    assert not results.drifted


@pytest.mark.parametrize(
    ("change", "kind"),
    [
        (lambda column: column + 0.7, "means"),
        (lambda column: column * 2, "spreads"),
        (lambda column: column.to_numpy()[::-1], "links"),
        (lambda column: -column, "links"),
        (lambda column: column * 0, "spreads"),
    ],
    ids=["shifted", "stretched", "unlinked", "reversed", "stuck"],
)
def test_only_the_variable_responsible_is_named(baseline, change, kind):
    frame = batch().assign(v7=lambda frame: change(frame.v7))
    found = evidence(pcareport.analyze(frame, baseline=baseline), "drift")
    assert found["variables"] == ["v7"]
    assert [entry["name"] for entry in found[kind]] == ["v7"]
    assert set(re.findall(r"\bv\d\b", json.dumps(found))) == {"v7"}


def test_variables_that_change_partners_are_named_and_their_new_partners_are_not(baseline):
    frame = blocks(300, [4, 6], seed=1)
    found = evidence(pcareport.analyze(frame, baseline=baseline), "drift")
    assert found["variables"] == ["v4", "v5"]


def test_a_variable_that_starts_to_follow_the_others_is_named(tmp_path):
    before = blocks(300, [6]).assign(v5=lambda frame: frame.v5.to_numpy()[::-1])
    results = pcareport.analyze(blocks(300, [6], seed=1), baseline=saved_model(before, tmp_path))
    assert [(link["name"], link["gained"]) for link in evidence(results, "drift")["links"]] == [("v5", True)]


def test_new_gaps_are_drift(baseline):
    frame = batch()
    frame.loc[::3, "v2"] = np.nan
    assert [
        entry["name"] for entry in evidence(pcareport.analyze(frame, baseline=baseline), "drift")["gaps"]
    ] == ["v2"]


def test_a_small_batch_admits_what_it_could_miss(baseline):
    assert evidence(pcareport.analyze(batch(12), baseline=baseline), "no_drift")["weak"]
    assert not evidence(pcareport.analyze(batch(300), baseline=baseline), "no_drift")["weak"]


def test_a_certain_but_tiny_change_is_not_drift(tmp_path):
    baseline = saved_model(blocks(60_000, [4]), tmp_path)
    results = pcareport.analyze(blocks(60_000, [4], seed=1) * 1.05 + 0.1, baseline=baseline)
    assert not results.drifted


def test_a_lost_correlation_is_found_in_a_wide_table(tmp_path):
    baseline = saved_model(blocks(100, [300, 200]), tmp_path)
    frame = blocks(100, [300, 200], seed=1).assign(v7=lambda frame: frame.v7.to_numpy()[::-1])
    assert evidence(pcareport.analyze(frame, baseline=baseline), "drift")["variables"] == ["v7"]


def test_axes_take_the_baselines_order_and_signs(tmp_path):
    before = blocks(500, [6, 4]).assign(v0=lambda frame: -frame.v0)
    after = blocks(500, [6, 4], seed=1, loading=np.repeat([0.5, 0.95], [6, 4]))
    after["v0"] *= -1
    after["v0"] -= 0.4 * after["v1"]
    results = pcareport.analyze(after, baseline=saved_model(before, tmp_path))
    old = analyze(before).axes.eigenvectors
    assert analyze(after).axes.eigenvectors[:, 1] @ old[:, 0] < -0.7
    assert results.axes.variances[0] < results.axes.variances[1]
    assert (np.einsum("ij,ij->j", old[:, :2], results.axes.eigenvectors[:, :2]) > 0.7).all()
    assert results.analysis.structure.noise.above[:2].all()


def test_a_batch_must_be_analysed_as_its_baseline_was(baseline):
    with pytest.raises(pcareport.InputError, match="no-scale"):
        pcareport.analyze(batch(), baseline=baseline, scale=False)
    with pytest.raises(pcareport.InputError, match="transform"):
        pcareport.analyze(batch(), baseline=baseline, transform="snv")


@pytest.mark.parametrize("options", [{}, {"missing": "drop"}])
@pytest.mark.parametrize("stored", [lambda path: path, as_version_1], ids=["current", "version 1"])
def test_rows_left_out_for_having_no_values_are_drift(tmp_path, stored, options):
    model, frame = stored(saved_model(blocks(300, [6, 4]), tmp_path)), batch()
    frame.iloc[99:] = np.nan
    found = evidence(pcareport.analyze(frame, baseline=model, **options), "drift")
    assert [(gap["before"], gap["after"]) for gap in found["gaps"]] == [(0, pytest.approx(0.67))] * 10


@pytest.mark.parametrize("options", [{"missing": "drop"}, {"transform": "snv"}])
def test_rows_left_out_for_one_gap_are_drift_only_if_there_are_more(tmp_path, options):
    def gappy(frame, rows):
        return frame.assign(v3=frame.v3.mask(frame.index < rows))

    model = saved_model(gappy(blocks(300, [6, 4]), 60), tmp_path, **options)
    assert not pcareport.analyze(gappy(batch(), 60), baseline=model, **options).drifted
    assert (
        "v3"
        in evidence(pcareport.analyze(gappy(batch(), 180), baseline=model, **options), "drift")["variables"]
    )


def test_a_version_1_baseline_that_dropped_rows_matches_its_own_table(tmp_path):
    frame = batch().assign(v3=lambda frame: frame.v3.mask(frame.index < 90))
    model = as_version_1(saved_model(frame, tmp_path, missing="drop"))
    assert not pcareport.analyze(frame, baseline=model, missing="drop").drifted


def test_a_new_code_is_a_fault_and_not_a_gap(tmp_path):
    model = saved_model((20 + 3 * blocks(300, [4])).round(2), tmp_path)
    frame = (20 + 3 * blocks(300, [4], seed=1)).round(2)
    frame.loc[::14, "v0"] = 99
    results = pcareport.analyze(frame, baseline=model)
    assert "v0" in evidence(results, "drift")["variables"]
    assert results.statistics.loc["v0", ["maximum", "missing"]].tolist() == [99, 0]


def test_a_constant_that_changes_is_drift_but_a_batch_number_is_not(tmp_path):
    def night(seed, **constants):
        return blocks(100, [4], seed=seed).assign(**constants)

    first = pcareport.analyze(night(0, setpoint=0.002, batch=7, taken=20240301))
    (model := tmp_path / "model.json").write_text(first.model.to_json())
    assert not pcareport.analyze(night(1, setpoint=0.002, batch=8, taken=20240302), baseline=model).drifted
    assert not pcareport.analyze(night(1, setpoint=0.02), baseline=model, exclude="setpoint").drifted
    results = pcareport.analyze(night(1, setpoint=0.02), baseline=model)
    found = evidence(results, "drift")
    assert found["variables"] == ["setpoint"]
    assert found["constants"] == [
        {"name": "setpoint", "before": 0.002, "after": pytest.approx(0.02), "share": 1}
    ]
    assert "always 0.002 in the baseline, differs in 100% of the rows" in results._repr_html_()


def test_a_variable_stuck_in_the_baseline_is_judged_by_its_value(tmp_path):
    stuck = blocks(100, [4], seed=1).assign(v3=0.001)
    model = saved_model(stuck, tmp_path, baseline=saved_model(blocks(100, [4]), tmp_path))
    assert not pcareport.analyze(stuck, baseline=model).drifted
    for stored in (lambda path: path, as_version_1):
        found = evidence(pcareport.analyze(stuck.assign(v3=0.01), baseline=stored(model)), "drift")
        assert (found["variables"], found["means"]) == (["v3"], [])
