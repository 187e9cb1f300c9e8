"""An anonymous report names nobody and shows no single row."""

import re

import numpy as np
import pandas as pd
import pytest
from matplotlib.collections import PathCollection
from plotnine import geom_tile

import pcareport
from pcareport.document.compose import fragment
from pcareport.publish.report import write_numbers, write_source
from tests.simulated import analyze, blocks, evidence

PEOPLE = [f"Person{letter}" for letter in "ABCDEFGH"]


def visits(sizes):
    labels = np.repeat(PEOPLE[: len(sizes)], sizes)
    return (
        blocks(len(labels), [4]).round(3).assign(who=labels, arm=np.resize(["Drug", "Placebo"], len(labels)))
    )


def written(results, folder):
    write_source(results, folder)
    write_numbers(results, folder)
    files = [*folder.glob("*.*"), *folder.glob("tables/*")]
    return "\n".join([results._repr_html_(), *(file.read_text(encoding="utf-8") for file in files)])


@pytest.mark.parametrize("option", ["group", "supplementary"])
def test_only_a_column_that_is_named_keeps_its_labels(tmp_path, option):
    results = analyze(visits([6] * 8), anonymous=True, **{option: "arm"})
    levels = {category.name: category.levels for category in results.analysis.table.categories}
    assert levels == {"arm": ("Drug", "Placebo"), "who": tuple(f"Masked {n}" for n in range(1, 9))}
    assert "Person" not in written(results, tmp_path)


def test_masks_go_by_size_and_not_by_name_or_place():
    frame = visits([6] * 7 + [9])
    scores = analyze(frame, anonymous=True, exclude="arm").scores
    masks = scores.groupby(frame["who"])["who"].first().tolist()
    assert masks[-1] == "Masked 1"
    assert masks[:-1] != sorted(masks[:-1])


@pytest.mark.parametrize(
    ("sizes", "expected"),
    [
        ([9, 5, 4, 1], {"PersonA": 9, "PersonB": 5, "Other": 5}),
        ([9, 5, 3, 1], {"PersonA": 9, "PersonB": 5}),
        ([4, 4, 4, 4], {}),
    ],
)
def test_rare_levels_are_pooled_or_left_out(sizes, expected):
    results = analyze(visits(sizes), anonymous=True, group="who", exclude="arm")
    assert dict(zip(results.analysis.levels, results.analysis.rows.group_sizes, strict=True)) == expected
    assert results.analysis.table.rows_used == sum(sizes)


def test_names_of_files_folders_and_sheets_are_not_published(tmp_path):
    frame = visits([6] * 8).drop(columns="arm")
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        for person, rows in frame.groupby("who"):
            (folder := tmp_path / "parts" / f"who={person}").mkdir(parents=True)
            rows.drop(columns="who").to_csv(folder / f"{person}.csv", index=False)
            rows.drop(columns="who").to_excel(book, sheet_name=person, index=False)
    for data in ("parts", "book.xlsx"):
        (out := tmp_path / f"{data}-report").mkdir()
        assert "Person" not in written(pcareport.analyze(tmp_path / data, anonymous=True), out)


def test_the_text_counts_rows_but_points_at_none(tmp_path):
    frame = blocks(60, [4]).round(3).assign(who=[f"Name{row}" for row in range(60)], note="Secret")
    frame.loc[5, "v2"], frame.loc[7, ["v0", "v1", "v2", "v3"]] = 25.5, np.nan
    frame = frame.astype({"v1": object}).set_index("who")
    frame.loc["Name0", ["v0", "v1"]] = 0.4321, "Secret"
    results = analyze(frame, anonymous=True, exclude=["note"])
    assert not re.search(r"Name\d|Secret|0\.4321\b", written(results, tmp_path))
    assert "PC3" not in (tmp_path / "tables" / "scores.csv").read_text()

    text = fragment(results, [], "", "figures").markdown
    assert evidence(results, "outliers_found")["count"] == 1
    assert "One row lies far from the bulk of the data." in text
    assert not re.search(r"(?i)\brows? \d|\| Row \|", text)
    assert "missing" not in results.display.figures
    defined = re.findall(r"\{#((?:fig|tbl|sec)-[\w-]+)", text)
    assert set(re.findall(r"@((?:fig|tbl|sec)-[\w-]+)", text)) <= set(defined)


def test_no_figure_holds_a_mark_or_a_number_for_each_row(quarto, tmp_path):
    frame = blocks(173, [4, 3]).assign(g=np.resize(["a", "b"], 173))
    frame.loc[5, "v2"] = 25.5
    report = pcareport.render(frame, tmp_path, anonymous=True, to=["html"])
    page = report.paths["html"].read_text(encoding="utf-8")
    assert not re.search(r"<title>Row \d|data-json=|\[-?[\d.]+(, ?-?[\d.]+){80,}\]", page)
    assert set(analyze(frame).display.figures) - set(report.results.display.figures) == {"outliers"}

    results = report.results
    private = np.concatenate(
        [results.scores[["PC1", "PC2", "PC3"]], frame.select_dtypes("number")], axis=None
    )
    for name in ("summary", "scores", "biplot", "pairs", "score_pairs", "boxplots"):
        plot = results.figure(name)
        panels = plot.draw().axes
        for data in (plot.data, *(layer.data for layer in getattr(plot, "built", plot).layers)):
            assert not {"row", "hover", "ring", "outliers"} & set(data)
            numbers = data.select_dtypes("float").drop(columns=["alpha", "size"], errors="ignore")
            # Bins and panels lie on round numbers, which a value of the table may be too.
            assert not np.isin(numbers, private[private != private.round(2)]).any()
            assert "rows" not in data or (data["rows"] >= 5).all()
        assert not any(isinstance(mark, PathCollection) for panel in panels for mark in panel.collections)
        assert max(abs(edge) for panel in panels for edge in (*panel.get_xlim(), *panel.get_ylim())) < 20


def test_a_flagged_row_moves_nothing_and_no_small_bin_is_drawn():
    frame = blocks(173, [4, 3]).assign(g=np.resize(["a", "b"], 173))
    frame.loc[5, "v2"] = 25.5
    results = analyze(frame, anonymous=True, group="g")
    plot, usual = results.figure("scores"), results.scores.query("not outlier")
    np.testing.assert_allclose(plot.data[["PC1", "PC2"]], usual.groupby("g")[["PC1", "PC2"]].mean())
    plot.draw()
    (cells,) = (
        layer.data for layer in getattr(plot, "built", plot).layers if isinstance(layer.geom, geom_tile)
    )
    held = [
        (usual["PC1"].between(cell.xmin, cell.xmax) & usual["PC2"].between(cell.ymin, cell.ymax)).sum()
        for cell in cells.itertuples()
    ]
    assert min(held) >= 5
    for choice in ({"label": 3}, {"label": [6]}, {"colour": "v0"}):
        with pytest.raises(pcareport.InputError, match="anonymous"):
            results.figure("scores", **choice)
