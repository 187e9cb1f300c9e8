"""Wording, label placement, outlines and the SVG."""

import re
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pcareport.figures.kit.outlines import density_curve, ellipse, hull
from pcareport.figures.kit.placement import Request, place
from pcareport.figures.kit.typeface import text_width
from pcareport.figures.kit.wording import plain, shorten, shorten_all, tick_labels, ticks

NOTHING = np.empty((0, 2))


def test_a_long_name_is_cut_in_the_middle():
    short = shorten("concentration_of_something_in_plasma_2019", 80, 8)
    assert re.fullmatch(r"concen\w*…\w*_2019", short)
    assert 70 < text_width(short, 8) <= 80


def test_names_that_differ_only_in_the_middle_keep_that_part():
    names = [f"How often in the last month did you {verb} with other people?" for verb in ("eat", "run")]
    first, second = shorten_all(names, 80, 8)
    assert "eat" in first
    assert "run" in second


@settings(deadline=None, max_examples=60)
@given(st.lists(st.text("ab (1)", max_size=4).map(lambda part: f"{'x' * 30}{part}{'y' * 30}"), max_size=8))
def test_shortened_names_fit_and_differ(names):
    short = shorten_all(names, 60, 8)
    assert len(set(short)) == len(names)
    assert all(text_width(name, 8) <= 60 for name in short)


def test_control_characters_become_spaces():
    assert plain(" a\n\tb\x00c\ud800 ") == "a b c"


@pytest.mark.parametrize(
    ("low", "high", "labels"),
    [
        (-1.2, 1.2, ["−1", "0", "1"]),
        (-0.3, 0.5, ["−0.2", "0", "0.2", "0.4"]),
        (0, 4500, ["0", "2,000", "4,000"]),
        (-2.1e-9, 2.1e-9, ["−2e−9", "0", "2e−9"]),
        (0.9e12, 2.1e12, ["1e12", "1.5e12", "2e12"]),
        (1e8 - 1, 1e8 + 1, ["9.9999999e7", "1e8", "1.00000001e8"]),
    ],
)
def test_ticks_are_round_and_distinct_in_any_unit(low, high, labels):
    assert tick_labels(ticks(low, high, 4)) == labels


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


def test_an_ellipse_has_one_mahalanobis_distance():
    covariance = np.array([[4, -1.5], [-1.5, 1]])
    offsets = ellipse(np.array([3, 7]), covariance) - (3, 7)
    np.testing.assert_allclose((offsets @ np.linalg.inv(covariance) * offsets).sum(axis=1), 5.9915, rtol=1e-4)


def test_hulls_of_a_square_and_of_a_line():
    assert hull(np.array([[0, 0], [1, 1], [0.5, 0.4], [1, 0], [0, 1]])).tolist() == [
        [0, 0],
        [1, 0],
        [1, 1],
        [0, 1],
    ]
    assert hull(np.array([[0, 0], [2, 2], [1, 1]])).tolist() == [[0, 0], [2, 2]]


def test_a_density_is_close_to_the_one_sampled():
    x = np.linspace(-4, 4, 90)
    curve = density_curve(np.random.default_rng(0).normal(size=200_000), -4, 4) / (x[1] - x[0])
    np.testing.assert_allclose(curve, np.exp(-(x**2) / 2) / np.sqrt(2 * np.pi), atol=0.01)


def test_svgs_need_no_font_and_can_share_a_page(case, read):
    results, ids = case("awkward"), []
    for name in results.display.figures:
        svg = read(results.figure(name)).document()
        elements = list(ElementTree.fromstring(svg).iter())
        tags = {element.tag.partition("}")[2] for element in elements}
        assert tags <= {"svg", "defs", "g", "path", "use", "rect", "title", "clipPath"}
        own = [element.get("id") for element in elements if element.get("id")]
        assert set(re.findall(r'(?:href="|url\()#(\w+)', svg)) == set(own)
        ids += own
    assert len(ids) == len(set(ids))
