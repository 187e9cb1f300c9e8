"""What must stay exact, and what must stay fair, when only a sample is kept."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pcareport
from pcareport.read import raw_table
from pcareport.stats.diagnostics import scoring
from tests.simulated import analyze, blocks, with_gaps

ROWS = 50_000


@pytest.fixture(scope="module")
def frame():
    frame = blocks(ROWS, [4, 2]).sort_values("v0", ignore_index=True)
    frame["site"] = np.where(np.arange(ROWS) % 3, "north", "south")
    frame.loc[[5, 25_000, 49_990], "site"] = "islet"
    frame.loc[ROWS - 1, "v4"] = 30.5
    return frame


def test_every_row_counts_and_the_sample_is_fair(frame, monkeypatch):
    monkeypatch.setattr(scoring, "MOST_ROWS_KEPT", 1000)
    results = analyze(frame)
    values = frame.drop(columns="site")
    assert_allclose(results.axes.variances, np.linalg.eigvalsh(values.corr())[::-1], rtol=1e-10)
    scores = results.axes.scores(values.to_numpy(), 1)[:, 0]
    means = frame.assign(score=scores).groupby("site")["score"].mean()
    assert_allclose(
        results.analysis.associations[0].means[:, 0], means[list(results.analysis.levels)], atol=1e-10
    )
    assert results.analysis.rows.scored.outliers[0].row == ROWS
    assert results.analysis.rows.scored.ends.set_index("row")["PC1"].idxmax() == scores.argmax() + 1

    points = results.analysis.rows.scored.points
    assert not results.analysis.rows.scored.complete
    assert points["sampled"].sum() == results.analysis.rows.sample_rows < ROWS
    assert points.loc[points["sampled"], "row"].mean() == pytest.approx(ROWS / 2, rel=0.02)
    assert {6, 25_001, 49_991, ROWS} <= set(points.loc[points["drawn"], "row"])
    assert results.finding("components_retained").sample == results.analysis.structure.noise.rows


def test_chunk_size_changes_no_verdict(frame, monkeypatch):
    gappy = with_gaps(frame, 0.01)
    whole = analyze(gappy)
    monkeypatch.setattr(raw_table, "_CHUNK_CELLS", 23_456)
    cut = analyze(gappy)
    assert [finding.code for finding in cut.findings] == [finding.code for finding in whole.findings]
    assert_allclose(cut.axes.eigenvectors, whole.axes.eigenvectors, atol=1e-9)
    assert_allclose(
        cut.analysis.structure.stability.correlation_intervals,
        whole.analysis.structure.stability.correlation_intervals,
        atol=1e-5,
    )
    assert_allclose(
        cut.analysis.associations[0].strength, whole.analysis.associations[0].strength, atol=1e-10
    )
    assert cut.analysis.rows.scored.ends["row"].tolist() == whole.analysis.rows.scored.ends["row"].tolist()
    assert cut.outliers.index.tolist() == whole.outliers.index.tolist()


@pytest.mark.parametrize(("strength", "count", "shuffles"), [(0, 0, 39), (0.055, 1, 39), (1, 1, 4)])
def test_a_large_table_gets_all_its_shuffles_unless_a_few_decide(strength, count, shuffles):
    rng = np.random.default_rng(1)
    values = strength * rng.normal(size=(150, 1)) * rng.normal(size=3000) + rng.normal(size=(150, 3000))
    results = pcareport.analyze(values)
    assert (results.retained, results.analysis.structure.noise.shuffles) == (count, shuffles)
    assert results.finding("close_call") is None


def test_rows_that_are_only_noisier_make_no_components_behind_a_strong_pattern():
    rng = np.random.default_rng(0)
    pattern = 15 * rng.normal(size=(60, 2)) @ rng.choice([-1, 1], (2, 300))
    results = pcareport.analyze(pattern + 2 * rng.lognormal(0, 0.5, (60, 1)) * rng.normal(size=(60, 300)))
    assert results.analysis.structure.noise.above[:3].tolist() == [True, True, False]


def test_the_count_does_not_end_between_two_equal_faint_components():
    pair = np.array([[1, 0.15], [0.15, 1]])
    z = np.linalg.qr((own := np.random.default_rng(0).normal(size=(4000, 8))) - own.mean(axis=0))[0]
    z[:, :4] = z[:, :4] @ np.kron(np.eye(2), np.linalg.cholesky(pair).T)
    assert pcareport.analyze(z).retained == 2
