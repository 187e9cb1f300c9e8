import numpy as np

from pcareport.figures.layers.density import density_curve
from pcareport.figures.layers.shapes import ellipse, hull


def test_an_ellipse_has_one_mahalanobis_distance():
    covariance = np.array([[4, -1.5], [-1.5, 1]])
    offsets = ellipse(np.array([3, 7]), covariance) - (3, 7)
    np.testing.assert_allclose((offsets @ np.linalg.inv(covariance) * offsets).sum(axis=1), 5.9915, rtol=1e-4)


def test_hulls_of_a_square_and_of_a_line():
    square = hull(np.array([[0, 0], [1, 1], [0.5, 0.4], [1, 0], [0, 1]]))
    assert square.tolist() == [[1, 1], [0, 1], [0, 0], [1, 0]]
    assert hull(np.array([[0, 0], [2, 2], [1, 1]])).tolist() == [[2, 2], [0, 0]]


def test_a_density_is_close_to_the_one_sampled():
    curve = density_curve(np.random.default_rng(0).normal(size=200_000), -4, 4)
    x = np.linspace(-4, 4, len(curve))
    np.testing.assert_allclose(curve / (x[1] - x[0]), np.exp(-(x**2) / 2) / np.sqrt(2 * np.pi), atol=0.01)
