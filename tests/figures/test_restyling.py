"""The figures are plotnine plots that a user can change and save."""

import matplotlib as mpl
import plotnine as p9
import pytest
from PIL import Image

from pcareport.figures.kit.artists import Dots


@pytest.mark.parametrize("suffix", ["png", "pdf", "svg"])
@pytest.mark.parametrize("name", ["summary", "pairs", "circle"])
def test_a_restyled_figure_saves_with_plotnine(name, suffix, case, tmp_path):
    plot = case("awkward").figure(name) + p9.theme_bw() + p9.labs(title="Mine")
    plot.save(tmp_path / f"figure.{suffix}", verbose=False)
    assert (tmp_path / f"figure.{suffix}").stat().st_size > 5000


def test_a_figure_saves_at_its_own_size_and_changes_no_setting(case, tmp_path):
    before = dict(mpl.rcParams)
    case("iris").figure("scores").save(tmp_path / "scores.png", dpi=100, verbose=False)
    with Image.open(tmp_path / "scores.png") as image:
        assert image.width == 650
    assert {name for name in before if before[name] != mpl.rcParams[name]} <= {"backend"}


@pytest.mark.filterwarnings("ignore:Scale for")
def test_a_new_colour_scale_reaches_points_ellipses_and_key(case, read):
    scale = p9.scale_color_manual(["#110000", "#002200", "#000033"], name="Kind")
    page = read(case("iris").figure("scores") + scale)
    assert "Kind" in page.texts
    assert "#e69f00" not in page.document()
    assert page.document().count('fill="#002200"') >= 3


def test_titles_and_the_key_follow_the_usual_settings(case, read):
    plot = case("iris").figure("scores") + p9.labs(x="Size", title="Irises")
    assert {"Size", "Irises", "setosa"} <= set(read(plot + p9.theme(legend_position="right")).texts)
    assert "setosa" not in read(plot + p9.theme(legend_position="none")).texts


def test_labels_are_placed_again_at_a_new_size(case, read):
    page = read(case("awkward").figure("scores") + p9.theme(figure_size=(4, 3), legend_position="none"))
    assert sum("& co" in text for text in page.texts) > 5
    assert page.collisions == page.clipped == []


def test_facets_and_more_layers_work(case, read):
    plot = case("iris").figure("scores") + p9.facet_wrap("group") + p9.geom_rug()
    read(plot)
    counts = [len(one.columns["x"]) for panel in plot.axs for one in panel.artists if isinstance(one, Dots)]
    assert counts == [50, 50, 50]


def test_a_further_scale_brings_back_plotnines_legend(case, read):
    plot = case("iris").figure("scores") + p9.geom_point(p9.aes(size="row"))
    assert {"row", "100", "Species", "setosa"} <= set(read(plot).texts)


def test_zooming_in_draws_only_the_rows_in_view(case, read):
    plot = case("iris").figure("scores") + p9.coord_cartesian(xlim=(-3, -1.5))
    assert read(plot).document().count("<title>") == 50
