"""Runs the commands of docs/recipes.md as they are written."""

import re
import shlex
import shutil
import zipfile

import pytest
from PIL import Image

from tests.conftest import EXAMPLES, ROOT

RECIPES = dict(re.findall(r"## (.+)\n\n```sh\n([^`]+)```", (ROOT / "docs" / "recipes.md").read_text("utf-8")))
FIGURE = "A figure for a paper"
# The report's folder, its exit code, a figure and a phrase that its user would look for.
PROMISED = {
    "A questionnaire": ("survey", 0, "rotation", "were reversed for alpha"),
    "Scale scores from ratings": ("gratitude", 0, "rotation", "polychoric correlations"),
    "An index": ("states", 0, "summary", "Ranked on PC1"),
    "Single cells": ("blood-cells", 0, "summary", "CD14+ Monocyte"),
    "Spectra": ("spectra", 0, "spectra", "most closely"),
    "Species and their environment": ("species", 0, "triplot", "follow it beyond chance"),
    "Counts of reads": ("counts", 0, "summary", "hardly overlap"),
    "A process against its baseline": ("today", 3, "contributions", "beyond the baseline’s limits"),
}


def test_the_recipe_of_a_figure(cli, tmp_path):
    shutil.copytree(ROOT / "reports" / "data", tmp_path / "reports" / "data")
    cli(*shlex.split(RECIPES[FIGURE])[1:], cwd=tmp_path)
    with Image.open(tmp_path / "figure-1.tiff") as image:
        assert image.size == (2100, 1920)


@pytest.mark.parametrize("title", [title for title in RECIPES if title != FIGURE])
def test_recipe(quarto, cli, tmp_path, title):
    name, code, figure, phrase = PROMISED[title]
    shutil.copytree(EXAMPLES, tmp_path / "docs" / "examples")
    shutil.copytree(ROOT / "reports" / "data", tmp_path / "reports" / "data")
    # Every format is typeset from the same source and figures, so the page stands for the PDF.
    (tmp_path / "pcareport.toml").write_text('[defaults]\nto = "html"\n')
    *before, last = (shlex.split(line)[1:] for line in RECIPES[title].splitlines())
    for arguments in before:
        cli(*arguments, cwd=tmp_path)
    cli(*last, cwd=tmp_path, code=code)
    folder = tmp_path / "reports" / name
    assert (folder / "figures" / f"{figure}.svg").exists()
    assert phrase in " ".join((folder / "report.html").read_text("utf-8").split())
    if name == "survey":
        document = zipfile.ZipFile(folder / "report.docx").read("word/document.xml").decode()
        table = next(
            one
            for one in re.findall(r"<w:tbl>(?:(?!<w:tbl>).)*?</w:tbl>", document, re.DOTALL)
            if "KMO" in one
        )
        assert table.count("<w:tr>") == 1 + 15 + 3
        assert '"RC1","RC2","RC3"' in (folder / "tables" / "scores.csv").read_text("utf-8-sig")
