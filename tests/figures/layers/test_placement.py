from itertools import combinations

import numpy as np
import pytest

from pcareport.figures.layers.placement import Request, place

NOTHING = np.empty((0, 2))


@pytest.mark.parametrize("needed", [True, False])
def test_placed_labels_are_apart_and_inside_the_frame(needed):
    points = np.random.default_rng(0).normal(size=(25, 2)) * 20 + (150, 100)
    spots = place([Request(x, y, 40, 8, needed) for x, y in points], points, NOTHING, (300, 200))
    boxes = np.array([spot.box for spot in spots if spot])
    assert len(boxes) == 25 if needed else 5 < len(boxes) < 25
    assert (boxes >= 0).all()
    assert (boxes[:, 2:] <= (300, 200)).all()
    assert all(
        (one[:2] >= other[2:]).any() or (one[2:] <= other[:2]).any() for one, other in combinations(boxes, 2)
    )
    if not needed:
        assert not ((points > boxes[:, None, :2]) & (points < boxes[:, None, 2:])).all(axis=2).any()


def test_a_label_keeps_away_from_a_neighbouring_point():
    points = np.array([[100.0, 50], [104, 55]])
    (spot,) = place([Request(100, 50, 30, 8, needed=False)], points, NOTHING, (200, 100))
    own, other = np.linalg.norm(points - np.clip(points, spot.box[:2], spot.box[2:]), axis=1)
    assert own < other
