"""Readings from hand-built numbers, on each side of their thresholds."""

import numpy as np
import pytest

from pcareport import rules
from pcareport.findings.names import are_dimensions, shared_word
from pcareport.findings.reading import Interpreter
from pcareport.stats.diagnostics.description import is_ordered
from pcareport.support.jsonable import jsonable
from tests.simulated import analyze, blocks, noise


def read(correlations, margin=0.02, weights=None, rows=500, ordered=False):
    correlations = np.array(correlations, dtype=float)
    names = [f"v{index}" for index in range(len(correlations))]
    margins = np.broadcast_to(margin, correlations.shape)
    intervals = np.column_stack([correlations - margins, correlations + margins])
    weights = correlations / np.linalg.norm(correlations) if weights is None else np.array(weights)
    return jsonable(Interpreter(names, names, rows, ordered).read(correlations, intervals, weights))


@pytest.mark.parametrize(
    ("correlations", "kind"),
    [
        ([0.9, 0.8, 0.8], "size"),
        ([0.9, 0.8, 0.1], "size"),
        ([0.9, 0.8, 0.1, 0.1], "shared"),
        ([0.9, 0.9, 0.9, -0.57], "size"),
        ([0.9, 0.9, 0.9, -0.58], "contrast"),
        ([0.9, 0.58, 0, 0], "single"),
        ([0.9, 0.6, 0, 0], "shared"),
        ([0.31, 0.29, 0.29], "partial"),
        ([0.29, 0.29, 0.29], "unclear"),
    ],
)
def test_kinds(correlations, kind):
    assert read(correlations)["kind"] == kind


def test_a_variable_is_named_only_if_its_interval_excludes_zero():
    assert read([0.8, 0.7, 0.6], margin=[0.1, 0.71, 0.59])["main"]["names"] == ["v0", "v2"]


def test_among_many_variables_a_correlation_must_beat_the_largest_by_chance():
    correlations = [0.9, 0.9, 0.45] + [0] * 997
    assert read(correlations, rows=40)["main"]["count"] == 2
    assert read(correlations, rows=400)["main"]["count"] == 3


def test_a_dominant_weight_makes_one_variable_whatever_follows_it():
    reading = read([0.8, 1.0, 0.7], weights=[0.04, 0.99, 0.07])
    assert (reading["kind"], reading["main"]["names"], reading["followers"]) == ("single", ["v1"], 2)


def test_a_flipped_component_keeps_its_meaning():
    reading = read([-0.9, -0.8, -0.8])
    assert (reading["kind"], reading["rising"], reading["main"]["count"]) == ("size", False, 3)


def test_leaders_must_be_clearly_ahead():
    assert read([0.95, 0.8, 0.8], margin=0.05)["leaders"]["names"] == ["v0"]
    assert read([0.95, 0.8, 0.8], margin=0.2)["leaders"]["names"] == []


def test_a_curve_is_read_in_stretches():
    reading = read([0.9] * 5 + [0] * 5 + [-0.9] * 8 + [0, 0.9], ordered=True)
    assert reading["main"]["stretches"] == [["v0", "v4"], ["v19"]]
    assert reading["against"]["stretches"] == [["v10", "v17"]]


def test_only_smooth_sequences_count_as_ordered():
    assert is_ordered(noise(40, 100).to_numpy().cumsum(axis=1))
    assert not is_ordered(blocks(40, [50, 50], loading=0.97).to_numpy())


def test_the_featured_variables_are_among_the_tabulated_ones():
    for frame, count in ((noise(40, 100).cumsum(axis=1), 6), (blocks(100, [9, 8, 7, 6]), 5)):
        relationships = analyze(frame).analysis.structure.relationships
        assert len(relationships.featured) == count
        assert set(relationships.featured) < set(relationships.tabulated)


def test_words_in_names():
    names = ["petalLength", "petal_width", "Sepal.Length", "mean hue", "mean ash"]
    assert shared_word(names[:2], names) == "petal"
    assert shared_word(names[:2], [*names, "petal colour"]) is None
    assert shared_word(names[::2][:2], names) is None
    assert shared_word(names[3:], names) is None
    assert are_dimensions(names[:3])
    assert not are_dimensions(names[2:])


@pytest.mark.parametrize(
    ("share", "grade"), [(0, "apart"), (0.02, "apart"), (0.021, "little"), (0.36, "mixed")]
)
def test_overlap_grades(share, grade):
    assert rules.grade(share, rules.OVERLAP_GRADES) == grade
