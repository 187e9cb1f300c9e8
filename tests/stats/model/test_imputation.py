import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.simulated import analyze, blocks, evidence, noise, with_gaps


@pytest.mark.parametrize(("rows", "sizes"), [(400, [7, 4]), (50, [70, 40])], ids=["tall", "wide"])
def test_filling_neither_inflates_nor_shrinks_the_first_component(rows, sizes):
    frame = blocks(rows, sizes)
    whole, filled = analyze(frame), analyze(with_gaps(frame, 0.2))
    assert filled.axes.variances[0] == pytest.approx(whole.axes.variances[0], rel=0.03)
    assert filled.axes.variances.sum() == pytest.approx(sum(sizes))


def test_gaps_are_counted_by_variable_and_drop_still_drops():
    frame = blocks(50, [4])
    frame.loc[:9, "v2"] = frame.loc[8:11, "v0"] = np.nan
    found = evidence(analyze(frame), "values_imputed")
    assert (found["cells"], found["rows"]) == (14, 12)
    assert [(entry["name"], entry["cells"]) for entry in found["variables"]] == [("v2", 10), ("v0", 4)]
    dropped = analyze(frame, missing="drop")
    assert dropped.analysis.table.rows_used == 38
    assert not dropped.finding("values_imputed")


def test_without_structure_a_gap_gets_the_mean():
    frame = with_gaps(noise(80, 5), 0.1)
    imputer = analyze(frame).analysis.model.imputer
    assert_allclose(imputer.fill(frame.to_numpy()), frame.fillna(frame.mean()))


def test_one_wild_value_does_not_spread_into_the_gaps_of_its_column():
    frame = with_gaps(blocks(200, [6]), 0.1)
    frame.loc[0, "v0"] = 1e9 + 0.5
    results = analyze(frame)
    assert np.abs(results.analysis.model.imputer.fill(frame.to_numpy()[1:])).max() < 10
    assert [outlier.row for outlier in results.analysis.rows.scored.outliers] == [1]


def test_an_extreme_row_is_not_filled_with_impossible_values():
    frame = np.exp(blocks(100, [3, 2]))
    frame.loc[0, ["v0", "v1", "v2"]] = 900.5, 700.5, np.nan
    results = analyze(frame)
    filled = results.analysis.model.imputer.fill(frame.to_numpy())[0, 2]
    assert frame.v2.min() <= filled <= frame.v2.max()
