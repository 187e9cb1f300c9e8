import json
import re

import numpy as np
import pytest

import pcareport
from tests.simulated import analyze, blocks, evidence, saved_model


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
    assert results.noise.above[:2].all()


def test_a_batch_must_be_analysed_as_its_baseline_was(baseline):
    with pytest.raises(pcareport.InputError, match="no-scale"):
        pcareport.analyze(batch(), baseline=baseline, scale=False)
    with pytest.raises(pcareport.InputError, match="transform"):
        pcareport.analyze(batch(), baseline=baseline, transform="snv")
