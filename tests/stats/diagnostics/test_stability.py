import numpy as np
import pytest
from numpy.testing import assert_allclose

from pcareport.stats.diagnostics import stability
from tests.simulated import analyze, blocks, evidence, with_gaps


def widths(results):
    return np.diff(results.analysis.structure.stability.correlation_intervals[:6, 0]).mean()


def test_intervals_hold_the_estimate_and_mostly_the_truth():
    results = analyze(blocks(400, [8, 3]))
    low, high = np.moveaxis(results.analysis.structure.stability.correlation_intervals, -1, 0)
    assert ((low <= results.axes.correlations[:, :2]) & (results.axes.correlations[:, :2] <= high)).all()
    truth = np.sqrt((1 + 7 * 0.64) / 8)
    assert ((low[:8, 0] < truth) & (truth < high[:8, 0])).sum() >= 6
    assert widths(results) < 0.1


def test_a_sample_gives_the_intervals_of_the_whole_table():
    small, large = analyze(blocks(4_000, [6, 2])), analyze(blocks(64_000, [6, 2]))
    assert large.analysis.structure.stability.rows < 64_000
    assert widths(small) / widths(large) == pytest.approx(4, rel=0.2)


def test_filling_gaps_widens_the_intervals():
    frame = blocks(300, [6, 2])
    assert widths(analyze(with_gaps(frame, 0.3))) > 1.15 * widths(analyze(frame))


def test_the_iterative_solver_agrees_with_the_direct_one(monkeypatch):
    frame = blocks(60, [60, 30])
    monkeypatch.setattr(stability, "repeats", lambda *_: 99)
    iterative = analyze(frame).analysis.structure.stability
    monkeypatch.setattr(stability, "_MOST_VARIABLES_DIRECT", 100)
    direct = analyze(frame).analysis.structure.stability
    assert_allclose(iterative.correlation_intervals, direct.correlation_intervals, atol=0.01)


def test_resamples_that_share_their_draws_for_gaps_give_intervals_as_wide(monkeypatch):
    frame = with_gaps(blocks(80, [60, 30]), 0.2)
    shared = analyze(frame).analysis.structure.stability.correlation_intervals
    monkeypatch.setattr(stability, "_MOST_VARIABLES_DIRECT", 100)
    own = analyze(frame).analysis.structure.stability.correlation_intervals
    assert np.diff(shared).mean() == pytest.approx(np.diff(own).mean(), rel=0.05)


def test_equal_components_are_said_to_be_tied():
    results = analyze(blocks(300, [4, 4]))
    assert evidence(results, "components_tied")["components"] == [1, 2]
    assert "PC1 and PC2 are not clearly different in size" in results.summary


def test_unequal_components_are_not_tied():
    assert not analyze(blocks(300, [9, 3])).finding("components_tied")


def test_too_few_rows_get_no_intervals_and_no_reading():
    results = analyze(blocks(6, [8], loading=0.99))
    assert results.retained == 1
    assert results.to_dict()["stability"] is None
    assert results.finding("too_few_rows_to_read")
