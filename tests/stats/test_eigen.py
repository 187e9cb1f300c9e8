import numpy as np
import pytest

from pcareport.stats.eigen import completed, gram, principal, spectrum


@pytest.mark.parametrize(("rows", "columns"), [(60, 12), (12, 60), (700, 450), (450, 700)])
@pytest.mark.parametrize("noise", [1, 0])
def test_the_first_components_and_the_rest_are_those_of_the_whole_decomposition(rows, columns, noise):
    rng = np.random.default_rng(rows)
    table = rng.normal(size=(rows, 3)) @ rng.normal(size=(3, columns))
    table += noise * rng.normal(size=table.shape)
    _, singular, axes = np.linalg.svd(table, full_matrices=False)
    variances, found, held = singular**2 / (rows - 1), principal(table, 5), 5 if noise else 3
    assert found.variances == pytest.approx(variances[:5], rel=1e-5, abs=1e-9)
    assert np.abs(axes[:held] @ found.vectors[:, :held]) == pytest.approx(np.eye(held), abs=1e-4)
    assert found.total == pytest.approx(variances.sum())
    rest = [((variances[5:] / 2) ** power).sum() for power in (1, 2, 3)]
    assert found.rest(2) == pytest.approx(rest, rel=1e-5, abs=1e-9)
    assert np.array_equal(principal(table, 5).vectors, found.vectors)


@pytest.mark.parametrize("unit", [1e-60, 1, 1e60])
@pytest.mark.parametrize("noise", [1, 1e-4])
def test_a_large_table_keeps_its_small_components_in_any_unit(unit, noise):
    rng = np.random.default_rng(1)
    table = rng.normal(size=(600, 2)) @ rng.normal(size=(2, 450)) + noise * rng.normal(size=(600, 450))
    variances = np.linalg.svd(table, compute_uv=False) ** 2 / 599
    assert principal(table * unit, 4).variances / unit**2 == pytest.approx(variances[:4], rel=1e-4, abs=0)


def test_spectra_that_stop_short_are_completed_to_within_two_hundredths():
    rng = np.random.default_rng(2)
    products = [gram(rng.normal(size=(900, 450))) for _ in range(6)]
    short = [spectrum(products[0]), *(spectrum(one, 6) for one in products[1:])]
    assert list(map(len, short)) == [450, *[6] * 5]
    whole = np.array(list(map(spectrum, products)))
    assert completed(short)[:, :6] == pytest.approx(whole[:, :6], rel=1e-6)
    assert completed(short).mean(axis=0)[:200] == pytest.approx(whole.mean(axis=0)[:200], rel=0.02)
