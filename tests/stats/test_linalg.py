import numpy as np
import pytest

from pcareport.stats.linalg import principal


@pytest.mark.parametrize(("rows", "columns"), [(60, 12), (12, 60), (700, 450), (450, 700)])
@pytest.mark.parametrize("noise", [1, 0])
def test_the_first_components_and_the_rest_are_those_of_the_whole_decomposition(rows, columns, noise):
    rng = np.random.default_rng(rows)
    table = rng.normal(size=(rows, 3)) @ rng.normal(size=(3, columns))
    table += noise * rng.normal(size=table.shape)
    _, singular, axes = np.linalg.svd(table, full_matrices=False)
    variances, found, held = singular**2 / (rows - 1), principal(table, 5), 5 if noise else 3
    assert found.variances == pytest.approx(variances[:5], abs=1e-9)
    assert np.abs(axes[:held] @ found.vectors[:, :held]) == pytest.approx(np.eye(held), abs=1e-8)
    assert found.total == pytest.approx(variances.sum())
    rest = [((variances[5:] / 2) ** power).sum() for power in (1, 2, 3)]
    assert found.rest(2) == pytest.approx(rest, abs=1e-9)
    assert np.array_equal(principal(table, 5).vectors, found.vectors)
