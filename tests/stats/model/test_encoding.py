import numpy as np

from pcareport.stats.model.encoding import Encoding


def test_a_block_of_columns_adds_up_to_its_variable():
    by_column = np.arange(12.0).reshape(6, 2)
    assert Encoding(np.array([1, 3, 2])).by_variable(by_column).tolist() == [[0, 1], [12, 15], [18, 20]]
    np.testing.assert_array_equal(Encoding.of_numbers(6).by_variable(by_column), by_column)
