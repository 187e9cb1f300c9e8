"""One figure as a file of its own."""

import base64
import io
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb
from PIL import Image
from pypdf import PdfReader, PdfWriter

import pcareport
from pcareport import InputError, save_figure
from pcareport.figures.theme import PALETTE
from pcareport.publish.report import Report
from pcareport.publish.typed_text import take_choices

DATA = Path(__file__).parents[2] / "reports" / "data"
NAME = "Size from $x^$ to the tip of the petal"
PLAN = f"""plan_version = 1
[column."Petal.Width"]
label = "Breadth"
[component.PC1]
name = "{NAME}"
high = "Petal.Width"
"""


@pytest.fixture(scope="module")
def iris(tmp_path_factory):
    (plan := tmp_path_factory.mktemp("plan") / "plan.toml").write_text(PLAN)
    return pcareport.analyze(DATA / "iris.csv", plan=plan)


def words(path):
    return " ".join(PdfReader(path).pages[0].extract_text().split())


def pixels_of(path, colour):
    pixels = np.asarray(Image.open(path)) / 255
    return int((np.abs(pixels - to_rgb(colour)).max(axis=2) < 0.25).sum())


@pytest.mark.parametrize("ending", ["png", "TIF"])
def test_a_picture_has_exactly_the_pixels_asked(iris, tmp_path, ending):
    save_figure(iris, "scree", path := tmp_path / f"new/a.{ending}", width=4.35, height=2.3, dpi=100)
    with Image.open(path) as image:
        assert (image.size, image.mode) == ((435, 230), "RGB")
        assert float(image.info["dpi"][0]) == pytest.approx(100, abs=0.01)


def test_a_drawing_has_exactly_the_size_asked_and_no_hidden_names(iris, tmp_path):
    for ending in ("pdf", "svg"):
        save_figure(iris, "scores", tmp_path / f"a.{ending}", width=3.3, height=2.75, label="none")
    page = PdfReader(tmp_path / "a.pdf").pages[0]
    assert (page.mediabox.width, page.mediabox.height) == pytest.approx((237.6, 198))
    assert {font.get_object()["/Subtype"] for font in page["/Resources"]["/Font"].values()} == {"/Type0"}
    root = ElementTree.parse(tmp_path / "a.svg").getroot()
    assert (root.get("width"), root.get("height")) == ("237.6pt", "198pt")
    assert "Row " not in (tmp_path / "a.svg").read_text("utf-8")


@pytest.mark.parametrize("name", ["summary", "biplot", "circle", "loadings", "boxplots", "score_pairs"])
def test_a_column_has_the_plans_whole_name_and_no_crowded_text(iris, tmp_path, caplog, name):
    save_figure(iris, name, tmp_path / "a.pdf", width=3.5)
    assert NAME in words(tmp_path / "a.pdf")
    assert [record.getMessage() for record in caplog.records if record.levelname == "WARNING"] == []


def test_type_is_six_points_or_more_in_a_column(iris, tmp_path):
    save_figure(iris, "scores", tmp_path / "a.pdf", width=3.5)
    sizes = []
    PdfReader(tmp_path / "a.pdf").pages[0].extract_text(
        visitor_text=lambda text, *rest: text.strip() and sizes.append(rest[-1])
    )
    assert (min(sizes), max(sizes)) == pytest.approx((6, 7.2))


def test_a_sheet_that_is_too_small_is_warned_of(iris, tmp_path, caplog):
    save_figure(iris, "summary", tmp_path / "a.pdf", width=1.5, height=1.2)
    assert "overlaps or is cut off" in caplog.text


@pytest.mark.parametrize("ending", ["pdf", "svg", "png", "tiff"])
def test_only_its_own_figure_is_replaced(iris, tmp_path, ending):
    path = tmp_path / f"a.{ending}"
    path.write_bytes(b"mine")
    with pytest.raises(InputError, match="did not write it"):
        save_figure(iris, "scree", path)
    save_figure(iris, "scree", path, force=True)
    first = path.read_bytes()
    save_figure(iris, "scree", path, width=4)
    assert path.read_bytes() != first
    assert [one.read_bytes() for one in tmp_path.iterdir() if one != path] == [b"mine"]


def test_a_paper_that_includes_a_figure_is_not_one(iris, tmp_path):
    save_figure(iris, "scree", tmp_path / "a.pdf")
    paper = PdfWriter()
    paper.append(tmp_path / "a.pdf")
    paper.add_blank_page()
    paper.write(tmp_path / "paper.pdf")
    with pytest.raises(InputError, match="did not write it"):
        save_figure(iris, "scree", tmp_path / "paper.pdf")


@pytest.mark.parametrize(
    ("name", "file", "settings", "message"),
    [
        ("scree", "iris.csv", {}, "must end in"),
        ("scree", "a.png", {"width": float("nan")}, "width must be from"),
        ("scree", "a.png", {"width": 40, "dpi": 2400}, "Lower the dpi"),
        ("scree", "a.png", {"ellipses": True}, "takes no ellipses"),
        ("scores", "a.png", {"ellipses": True, "colour": "none"}, "by a category"),
        ("scores", "a.png", {"ellipses": "off"}, "true or false"),
        ("scores", "a.png", {"palette": ["red"]}, "each of the 3 groups"),
        ("scores", "a.png", {"palette": {"setos": "red"}}, "Did you mean 'setosa'"),
        ("scores", "a.png", {"palette": {"setosa": "rde"}}, "not a colour"),
        ("scores", "a.png", {"palette": ["red"], "colour": "Petal.Width"}, "is for groups"),
    ],
)
def test_bad_requests_write_nothing(iris, tmp_path, name, file, settings, message):
    with pytest.raises(InputError, match=message):
        save_figure(iris, name, tmp_path / file, **settings)
    assert not list(tmp_path.iterdir())


def test_ellipses_come_and_go(iris):
    def outlines(name, **choices):
        return [type(layer.stat).__name__ for layer in iris.figure(name, **choices).layers].count(
            "stat_outline"
        )

    assert (outlines("scores"), outlines("scores", ellipses=False)) == (1, 0)
    assert (outlines("biplot"), outlines("biplot", ellipses=True)) == (0, 1)


def test_a_palette_as_text_may_name_awkward_groups():
    assert take_choices({"palette": "a, b=red,>=5=#123456"}) == {"palette": {"a, b": "red", ">=5": "#123456"}}
    with pytest.raises(InputError, match="GROUP=COLOUR"):
        take_choices({"palette": "a=red,blue"})


def test_the_command_follows_the_folders_edited_plan_and_its_own_choices(cli, tmp_path):
    shutil.copy(DATA / "iris.csv", tmp_path)
    (folder := tmp_path / "reports" / "iris").mkdir(parents=True)
    (folder / "plan.toml").write_text(PLAN)
    run = {"cwd": tmp_path, "env": {"QUARTO_PATH": "absent"}}
    cli("figure", "iris.csv", "biplot", "-o", "a.pdf", "--components", "1,3", "--label", "42,", **run)
    assert all(part in words(tmp_path / "a.pdf") for part in (NAME, "Breadth", "PC3", "Row 42"))
    choices = ("--palette", "setosa=lime", "--no-ellipses", "--components", "2")
    cli("figure", "iris.csv", "scores", "-o", "a.png", *choices, **run)
    assert pixels_of(tmp_path / "a.png", "lime") > 1000
    assert pixels_of(tmp_path / "a.png", PALETTE[0]) == 0


def test_every_groups_colour_shows_on_a_light_and_on_a_dark_page():
    """A dark theme inverts the lightness."""
    assert max(np.dot(to_rgb(colour), (0.213, 0.715, 0.072)) for colour in PALETTE) < 0.7


def test_a_notebook_shows_the_lead_figure_and_a_reports_links(iris, tmp_path, monkeypatch):
    shown = iris._repr_html_()
    alt, content = re.search(r'<img alt="([^"]+)"[^>]*base64,([^"]+)"', shown).groups()
    assert alt.startswith("Scatter plot of 150 rows") and "The rows on PC1 and PC2" in shown
    assert pixels_of(io.BytesIO(base64.b64decode(content)), PALETTE[2]) > 1000
    monkeypatch.chdir(tmp_path)
    folder = tmp_path / 'a "b" <c>'
    links = Report(folder, {"pdf": folder / "report.pdf"}, iris)._repr_html_()
    assert 'href="a%20%22b%22%20%3Cc%3E/report.pdf"' in links and "<c>" not in links


def test_a_notebook_draws_a_matrix_too():
    matrix = pd.read_csv(DATA / "wine.csv").select_dtypes("number").corr()
    assert "<img" in pcareport.analyze(matrix)._repr_html_()
