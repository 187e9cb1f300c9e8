"""Single rows and small batches against a baseline."""

import json

import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pcareport
from tests.conftest import EXAMPLES
from tests.stats.test_categories import prose, saved

TODAY = pd.read_csv(EXAMPLES / "today.csv")
FAULT = 15


@pytest.fixture(scope="module")
def baseline(tmp_path_factory):
    return saved(pcareport.analyze(EXAMPLES / "reference.csv"), tmp_path_factory.mktemp("baseline"))


@pytest.mark.parametrize("size", [1, 2, 3, 7, 8, 9])
def test_a_row_beyond_the_limits_is_named_in_a_batch_of_any_size(baseline, size):
    results = pcareport.analyze(TODAY[FAULT : FAULT + size], baseline=baseline)
    assert results.has_outliers and results.finding("rows_beyond_limits").level == "warning"
    summary = prose(results).replace("\u2060", "").replace("\u200b", "").split("\n## ")[0:2]
    assert f"{TODAY['time'][FAULT]} is at" in "".join(summary)
    assert "pressure higher than expected" in "".join(summary)
    assert json.loads(results.to_json())["rows"]["used"] == size


def test_the_chart_holds_the_distances_and_limits_of_project(baseline):
    projected = pcareport.load_model(baseline).project(TODAY)
    assert projected["responsible"][projected["outlier"]].to_dict() == {FAULT: "pressure"}
    data = pcareport.analyze(TODAY, baseline=baseline).figure("control").data
    for (_, chart), name in zip(data.groupby("chart", observed=True), ("score", "orthogonal"), strict=True):
        assert_allclose(chart["value"], projected[f"{name}_distance"] ** 2)
        assert_allclose(chart["limit"], projected[f"{name}_limit"] ** 2)


@pytest.mark.parametrize(("row", "code"), [(FAULT, 3), (0, 0)])
def test_fail_on_outliers(cli, baseline, tmp_path, row, code):
    TODAY[row : row + 1].to_csv(path := tmp_path / "row.csv", index=False)
    done = cli("analyze", path, "--baseline", baseline, "--fail-on-outliers", code=code)
    assert ("pressure higher than expected" in done.stderr) == bool(code)
    assert json.loads(done.stdout)["rows"]["used"] == 1


def test_an_anonymous_batch_names_no_row(baseline):
    results = pcareport.analyze(TODAY, baseline=baseline, anonymous=True)
    assert results.has_outliers
    assert TODAY["time"][FAULT] not in prose(results).replace("\u2060", "").replace("\u200b", "")
    assert not {"control", "contributions"} & set(results.display.figures)
