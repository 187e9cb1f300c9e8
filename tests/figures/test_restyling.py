"""The figures are plotnine plots that a user can change and save."""

import re
from dataclasses import replace

import matplotlib as mpl
import numpy as np
import pandas as pd
import plotnine as p9
import pytest
from PIL import Image

import pcareport
from pcareport.figures.catalog import FIGURES
from pcareport.figures.export.files import export
from pcareport.figures.layers.points import geom_hover_point
from pcareport.figures.layers.shapes import geom_group_polygon
from tests.pseudo import pseudo_catalogue

pytestmark = pytest.mark.filterwarnings("ignore:Scale for")

MAGENTA = "#ff00ff"
GRADIENTS = ("heatmap", "associations")
FILLED = (
    "scree",
    "loadings",
    "rotation",
    "scaling",
    "missing",
    "changes",
    "boxplots",
    "links",
    "contributions",
)


@pytest.fixture
def analysed(case):
    cases = (
        "iris",
        "awkward",
        "drifted",
        "clusters",
        "panel",
        "mixed",
        "spectra",
        "species",
        "monitored",
        "ranked",
    )
    return lambda name: next(case(one) for one in cases if name in case(one).display.figures)


@pytest.fixture
def figure(analysed):
    return lambda name: analysed(name).figure(name)


@pytest.mark.parametrize("name", FIGURES)
def test_no_word_of_a_figure_bypasses_the_catalogue(name, analysed, read, tmp_path):
    results = analysed(name)
    translated = results.presented(replace(results.analysis.options, **pseudo_catalogue(tmp_path)))
    words = re.findall("[A-Za-z]{2,}", " ".join(read(translated.figure(name)).texts))
    assert {word for word in words if word not in f"PC RC {results.content.user_text()}"} == set()


@pytest.mark.parametrize("name", FIGURES)
def test_a_theme_and_a_scale_reach_every_figure_in_a_narrow_column(name, figure, read):
    manual = p9.scale_fill_manual if name in FILLED else p9.scale_color_manual
    scale = (
        p9.scale_fill_gradient(low="#110000", high="#110000", guide=None)
        if name in GRADIENTS
        else manual(["#110000"] * 9)
    )
    look = p9.theme_bw(7) + p9.theme(figure_size=(3.4, 3.4), axis_text=p9.element_text(color=MAGENTA))
    look += p9.theme(axis_text_x=p9.element_text(rotation=90 * (name == "heatmap")))
    page = read(figure(name) + scale + look + p9.labs(title="Mine"))
    assert f'fill="{MAGENTA}"' in page.document()
    assert '"#110000"' in page.document()
    assert "Mine" in page.texts
    assert page.clipped == []


@pytest.mark.parametrize("suffix", ["png", "pdf", "svg"])
def test_awkward_names_survive_a_theme_a_scale_and_saving(suffix, case, tmp_path):
    plot = case("awkward").figure("summary") + p9.theme_bw() + p9.scale_color_brewer("qual")
    plot.save(tmp_path / f"figure.{suffix}", width=14, height=5, verbose=False)
    assert (tmp_path / f"figure.{suffix}").stat().st_size > 5000


def test_the_png_for_word_has_a_colour_bar_of_full_length(case, tmp_path):
    export(case("wine").view("heatmap"), tmp_path, ["svg", "png"])
    with Image.open(tmp_path / "heatmap.png") as image:
        margin = np.asarray(image.convert("RGB"), dtype=int)[:, -125:]
    coloured_lines = (np.ptp(margin, axis=2) > 20).any(axis=1).sum()
    assert coloured_lines > 200


def test_a_figure_saves_at_its_own_size_and_changes_no_setting(case, tmp_path):
    before = dict(mpl.rcParams)
    case("iris").figure("scores").save(tmp_path / "scores.png", dpi=100, verbose=False)
    with Image.open(tmp_path / "scores.png") as image:
        assert image.width == 650
    assert {name for name in before if before[name] != mpl.rcParams[name]} <= {"backend"}


def test_a_new_colour_scale_reaches_points_ellipses_and_legend(case, read):
    scale = p9.scale_color_manual({"setosa": "#110000", "versicolor": "#002200", "virginica": "#000033"})
    page = read(case("iris").figure("scores") + scale)
    assert "#e69f00" not in page.document()
    assert page.document().count('fill="#002200"') >= 3


@pytest.mark.parametrize(("name", "size"), [("scores", (4, 3)), ("heatmap", (3.4, 3.4))])
def test_text_is_arranged_again_at_a_new_size(name, size, case, read):
    look = p9.theme(figure_size=size, legend_position="none", axis_text=p9.element_blank())
    page = read(case("awkward" if name == "scores" else "wine").figure(name) + look)
    assert len(page.texts) > 15
    assert page.collisions == page.clipped == []


def test_a_facet_splits_the_points_and_the_ellipses(case, layers):
    plot = case("unscaled").figure("scores") + p9.facet_wrap("island") + p9.geom_rug()
    ((points,), (outlines,)) = layers(plot, geom_hover_point), layers(plot, geom_group_polygon)
    assert points.groupby("PANEL").size().tolist() == plot.data.groupby("island").size().tolist()
    species = plot.data.groupby("island")["species"].nunique()
    assert outlines.groupby("PANEL")["member"].nunique().tolist() == species.tolist()


def test_zooming_in_draws_only_the_rows_in_view(case, read):
    plot = case("iris").figure("scores") + p9.coord_cartesian(xlim=(-3, -1.5))
    assert read(plot).document().count("<title>") == 50


@pytest.mark.parametrize("wider", [p9.ylim(-20, 20), p9.coord_cartesian(ylim=(-20, 20))])
def test_wider_limits_show_a_far_row_in_its_place(wider, case):
    results = case("gross outlier")
    (panel,) = (results.figure("scores") + wider).draw().axes
    drawn = np.vstack([marks.get_offsets() for marks in panel.collections])
    assert np.isclose(drawn, results.scores.loc[7, ["PC1", "PC2"]].to_numpy(float)).all(axis=1).any()


def test_an_added_line_lands_at_its_value(case):
    panel = (case("iris").figure("loadings") + p9.geom_vline(xintercept=0.3)).draw().axes[0]
    assert panel.collections[-1].get_segments()[0][:, 0].tolist() == [0.3, 0.3]


@pytest.mark.parametrize("group", ["x", "group", "PC1", ".colour", "score", "x_value", "1 / 0"])
def test_the_users_columns_collide_with_nothing(group, examples, read):
    frame = pd.read_csv(examples / "iris.csv").set_axis(["y", "PC2", "row", "PANEL", group], axis=1)
    results = pcareport.analyze(frame, group=group, columns=["y", "PC2", "row", "PANEL"])
    data = results.figure("scores").data
    np.testing.assert_allclose(data["PC2_"], frame["PC2"])
    np.testing.assert_allclose(data["PC2"], results.analysis.rows.scored.points["PC2"])
    for name in ("scores", "boxplots", "pairs" if group == "x_value" else "biplot"):
        plot = results.figure(name)
        assert set(plot.data[f"{group}_" if f"{group}_" in plot.data else group]) == set(frame[group])
        assert "setosa" in read(plot).texts
