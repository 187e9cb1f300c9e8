import numpy as np

from pcareport.stats.diagnostics.clusters import find_clusters

SIDE = np.arange(300) % 3 == 0


def side_by_side():
    rng = np.random.default_rng(0)
    return np.column_stack([rng.normal(0, 10, 300), SIDE + rng.normal(0, 0.12, 300), rng.normal(size=300)])


def test_elongated_clusters_are_found_and_assigned():
    scores = side_by_side()
    clusters = find_clusters(scores, scores, np.random.default_rng(0))
    assert clusters.count == 2
    assert (clusters.assign(scores) == SIDE).mean() > 0.99
    np.testing.assert_allclose(clusters.shares, [2 / 3, 1 / 3], atol=0.01)


def test_the_two_values_of_a_yes_no_column_are_no_clusters():
    scores = side_by_side()
    assert find_clusters(scores, np.column_stack([scores, SIDE]), np.random.default_rng(0)).count == 0


def test_one_elongated_cloud_stays_one():
    scores = np.random.default_rng(0).uniform(size=(300, 3)) * [10, 1, 0.2]
    assert find_clusters(scores, scores, np.random.default_rng(0)).count == 0
