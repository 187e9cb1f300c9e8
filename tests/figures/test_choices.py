"""Choosing a figure's components, colouring, labels and words."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import pcareport
from pcareport.errors import InputError
from pcareport.figures.layers.points import geom_hover_point
from pcareport.stats.diagnostics import scoring


@pytest.mark.parametrize("name", ["scores", "summary", "biplot"])
def test_any_plane(name, case, layers):
    results = case("wine")
    plot = results.figure(name, components=(3, 1))
    (points,) = layers(plot, geom_hover_point)
    np.testing.assert_allclose(points[["x", "y"]], results.scores[["PC3", "PC1"]])
    assert (plot.labels.x[:3], plot.labels.y[:3]) == ("PC3", "PC1")


def test_the_display_decides_the_plane_and_the_panels(case, layers):
    results = case("wine")
    display = replace(results.display, plane=(1, 4), components=(0, 4))
    results = replace(results, content=replace(results.content, display=display))
    (points,) = layers(results.figure("summary"), geom_hover_point)
    np.testing.assert_allclose(points[["x", "y"]], results.scores[["PC2", "PC5"]])
    for name in ("loadings", "boxplots"):
        plot = results.figure(name)
        assert plot.data["component"].unique().tolist() == ["PC1", "PC5"]
        assert len(plot.draw().axes) == 2


@pytest.mark.parametrize("name", ["scores", "pairs", "outliers"])
def test_a_number_is_a_gradient_and_a_category_has_keys(name, case, layers, read):
    results = case("unscaled")
    (points,) = layers(results.figure(name, colour="body_mass_g"), geom_hover_point)
    assert points["color"].nunique() > 50
    assert {"island", "Biscoe"} <= set(read(results.figure(name, colour="island")).texts)
    assert "Adelie" not in read(results.figure(name, colour="none")).texts


def test_columns_beyond_the_memory_budget_come_from_the_sample(monkeypatch, read):
    monkeypatch.setattr(scoring, "_MOST_SUPPLEMENTARY_CELLS", 25_000)
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(25_000, 5)), columns=list("abcde"))
    results = pcareport.analyze(frame, supplementary=["d", "e"])
    plot = results.figure("scores", colour="e")
    np.testing.assert_allclose(plot.data["d"], frame["d"])
    known = plot.data["e"].notna()
    assert known.sum() == results.analysis.rows.sample_rows
    np.testing.assert_allclose(plot.data["e"][known], frame["e"][known])
    assert 500 < read(plot).document().count("<title>") < 3500


def test_labelled_rows(case, read):
    def named(results, label):
        return {
            text
            for text in read(results.figure("scores", label=label)).texts
            if "Row" in text or "& co" in text
        }

    assert named(case("iris"), [42, 100]) == {"Row 42", "Row 100"}
    assert named(case("awkward"), ["<i>3</i> & co"]) == {"<i>3</i> & co"}
    assert named(case("iris"), "none") == set()
    assert read(case("wine").figure("biplot", label=12)).collisions == []
    assert len(named(case("iris"), 7)) == 7
    assert len(named(case("iris"), "all")) > 30


@pytest.mark.parametrize(
    ("name", "choice", "message"),
    [
        ("biplt", {}, "Did you mean 'biplot'"),
        ("scree", {"colour": "Species"}, "takes no colour. These do: summary"),
        ("circle", {"label": 3}, "takes no label"),
        ("scores", {"components": (1, 5)}, "two of the components 1 to 4"),
        ("scores", {"components": (2, 2)}, "each once"),
        ("scores", {"components": 2}, "two of the components"),
        ("boxplots", {"components": []}, "at least one"),
        ("scores", {"colour": "species"}, "Did you mean 'Species'"),
        ("boxplots", {"colour": "Petal.Width"}, "need a category"),
        ("scores", {"label": [151]}, "id or number 151"),
        ("scores", {"label": -1}, "a count"),
    ],
)
def test_what_does_not_apply_is_explained(name, choice, message, case):
    with pytest.raises(InputError, match=message):
        case("iris").figure(name, **choice)


def test_the_words_can_be_replaced(examples, tmp_path, read):
    file = tmp_path / "figure-labels.toml"
    file.write_text('scree_x = "Komponente"\ncomponent_axis = "{nmae}"')
    results = pcareport.analyze(examples / "iris.csv", templates=tmp_path)
    assert {"Komponente", "Retained"} <= set(read(results.figure("scree")).texts)
    with pytest.raises(InputError, match="component_axis"):
        results.figure("scores")
    file.write_text("not toml")
    with pytest.raises(InputError, match="not valid TOML"):
        results.figure("scree")
