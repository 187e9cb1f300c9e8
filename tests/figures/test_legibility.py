"""Every figure of every hard table, measured as it is drawn."""

import re
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from pcareport.figures.catalog import FIGURES
from pcareport.figures.layers.text import geom_repelled_text

CASES = [
    "categories",
    "mixed",
    "anonymous mixed",
    "matrix",
    "iris",
    "wine",
    "unscaled",
    "awkward",
    "gross outlier",
    "spectra",
    "crowded",
    "survey",
    "drifted",
    "monitored",
    "one new row",
    "treated spectra",
    "species",
    "oblique",
    "panel",
    "ranked",
    "three rows",
    "collinear",
    "tiny units",
    "noise",
    "wide",
    "20 groups",
    "50 groups",
    "200 groups",
    "clusters on a line",
    "clusters",
    "clusters in space",
    "anonymous",
    "anonymous survey",
    "anonymous clusters",
    "anonymous few",
]

# These cases are hard for some figures only.
ONLY = {
    "wine": ["heatmap", "loadings", "circle", "biplot"],
    "unscaled": ["scaling", "biplot", "associations", "summary"],
    "drifted": ["drift", "changes"],
    "monitored": ["control", "contributions"],
    "treated spectra": ["spectra", "summary"],
    "species": ["triplot"],
    "oblique": ["rotation", "summary", "biplot"],
    "panel": ["timeline"],
    "ranked": ["ranks"],
    "noise": ["scree", "heatmap", "circle"],
    "20 groups": ["scores", "summary", "boxplots"],
    "200 groups": ["scores", "boxplots"],
    "50 groups": ["scores", "heatmap", "pairs"],
    "anonymous survey": ["scores", "pairs"],
    "crowded": ["scores", "pairs", "boxplots", "outliers"],
    "wide": ["scree", "loadings", "biplot", "scaling"],
} | dict.fromkeys(
    ["clusters on a line", "clusters", "clusters in space", "anonymous clusters"], ("clusters", "summary")
)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", CASES)
def test_figures_fit_the_page_and_their_text_neither_collides_nor_clips(name, case, read):
    results, faults, size = case(name), {}, 0
    for figure in ONLY.get(name, results.display.figures):
        page = read(results.figure(figure))
        found = {
            "collisions": page.collisions,
            "clipped": page.clipped,
            "size": (page.width != 468 or page.height > 504) and (page.width, page.height),
            "hyphens for minus": [
                text for text in page.texts if re.search(r"(?<!\d)-\d|\bnan\b|\binf\b", text)
            ],
            "other fonts": [one.text for one in page.written if "Source Sans Pro" not in one.font[0]],
        }
        faults |= {(figure, kind): fault for kind, fault in found.items() if fault}
        size += len(page.document())
        assert ElementTree.fromstring(page.document()).get("width") == "468pt"
    assert faults == {}
    assert size < (500_000 if name == "iris" else 3_000_000)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "name", ["iris", "awkward", "spectra", "mixed", "drifted", "monitored", "species", "ranked", "oblique"]
)
def test_longer_words_fit_too(name, case, read):
    results, faults = case(name), {}
    for lang in ("de", "fr", "es") if name in ("iris", "monitored") else ("de",):
        translated = results.presented(replace(results.analysis.options, lang=lang))
        for figure in ONLY.get(name, results.display.figures):
            page = read(translated.figure(figure))
            points = [text for text in page.texts if re.fullmatch(r"−?\d+\.(\d\d?|\d{4,})%?", text)]
            faults[lang, figure] = [*page.collisions, *page.clipped, *points]
    assert {key: found for key, found in faults.items() if found} == {}


def test_the_cases_cover_every_figure(case):
    assert {figure for name in CASES for figure in ONLY.get(name, case(name).display.figures)} == set(FIGURES)


@pytest.mark.parametrize("name", ["wine", "awkward", "spectra", "wide", "survey", "collinear"])
@pytest.mark.parametrize("figure", ["circle", "biplot"])
def test_every_arrow_has_a_name_of_its_own(name, figure, case, read, layers):
    results = case(name)
    plot = results.figure(figure)
    labels = layers(plot, geom_repelled_text)[-1]["label"].tolist()
    assert len(set(labels)) == len(labels) >= len(results.display.arrow_variables)
    assert set(labels) <= set(read(plot).texts)


def test_users_text_is_drawn_as_it_is(case, read):
    results = case("awkward")
    assert {"$x_$", "a|b", "<b>", "_x", "δ¹³C"} <= set(read(results.figure("loadings")).texts)
    assert {"$kind_$", "No group", "alone"} <= set(read(results.figure("scores")).texts)
    assert any("$x_$" in text and "higher" in text for text in read(results.figure("summary")).texts)
