"""The figures show the numbers in the results."""

from dataclasses import replace

import numpy as np
import plotnine as p9
import pytest
from matplotlib.path import Path

import pcareport
from pcareport.figures.layers.points import geom_hover_point
from pcareport.figures.layers.shapes import geom_arrow, geom_group_polygon, geom_plain_boxplot
from pcareport.figures.theme import GREY
from pcareport.language import ENGLISH
from tests.conftest import EXAMPLES


@pytest.fixture
def points(layers):
    def with_hover(plot):
        (hover,) = (one.geom.params["hover"] for one in plot.layers if type(one.geom) is geom_hover_point)
        data = layers(plot, geom_hover_point)[0]
        return data.assign(hover=hover(data["row"].to_numpy()) if hover else "")

    return with_hover


@pytest.fixture
def looks(points):
    """Each group's colour and shape, as drawn."""
    return lambda plot: [
        (own["color"].iloc[0], own["shape"].iloc[0]) for _, own in points(plot).groupby("group")
    ]


def test_a_group_keeps_its_colour_and_shape_in_every_figure(case, looks):
    for name in ("summary", "pairs", "scores", "score_pairs", "biplot", "outliers"):
        assert looks(case("iris").figure(name)) == [("#e69f00", "o"), ("#56b4e9", "^"), ("#009e73", "s")]


def test_fifty_groups_all_look_different_and_rows_without_one_are_grey(case, looks):
    assert len(set(looks(case("50 groups").figure("biplot")))) == 50
    plot = case("awkward").figure("scores")
    assert (plot.data["$kind_$"] == "No group").sum() == 3
    assert looks(plot)[-1][0] == GREY


@pytest.mark.parametrize("name", ["summary", "scores", "biplot"])
def test_every_row_is_drawn_at_its_scores(name, case, points):
    results = case("unscaled")
    plot = results.figure(name)
    assert {"species", "island", "sex"} <= set(plot.data)
    np.testing.assert_allclose(plot.data[["PC1", "PC2"]], results.scores[["PC1", "PC2"]])
    np.testing.assert_allclose(points(plot)[["x", "y"]], results.scores[results.view(name).component_names])
    assert points(plot)["hover"].iloc[0] == "Row 1 · Adelie"


def test_a_tiny_group_gets_a_hull_through_its_own_rows(case, layers):
    plot = case("awkward").figure("scores")
    (outlines,) = layers(plot, geom_group_polygon)
    hull, own = outlines[outlines["member"] == 0], plot.data[plot.data[".member"] == 0]
    assert (len(own), set(hull["linetype"])) == (4, {"dashed"})
    assert set(hull["x"]) <= set(own["RC1"])


def test_a_gross_outlier_keeps_its_scores_and_is_drawn_at_the_edge(case, read):
    results = case("gross outlier")
    plot = results.figure("scores")
    np.testing.assert_allclose(plot.data["PC2"], results.scores["PC2"])
    page = read(plot)
    assert np.ptp(plot.data.query("row != 8")["PC2"]) > 0.5 * np.ptp(plot.axs[0].get_ylim())
    first, second = map(ENGLISH.numerals.number, results.scores.loc[7, ["PC1", "PC2"]])
    assert f"Row 8 ({first}, {second})" in page.texts
    assert page.document().count("<title>") == 120


def test_a_crowd_is_shaded_and_outlined_and_leaves_no_row_out(case, layers, points):
    results = case("crowded")
    plot = results.figure("scores")
    data, dots, (shades, ellipses) = plot.data, points(plot), layers(plot, geom_group_polygon)
    assert len(data) == 30_000
    assert len(dots) < 1000
    assert set(data.loc[data["outlier"] | (data["kind"] == "rare"), "row"]) <= set(dots["row"])

    def inside(outline, rows):
        return Path(outline[["x", "y"]]).contains_points(rows[["PC1", "PC2"]])

    drawn, first = data[data[".drawn"]], data[data[".member"] == 0]
    shaded = np.any([inside(own, drawn) for _, own in shades.groupby("group")], axis=0)
    # Outlines are interpolated, so a row on the very rim may fall a hair outside.
    assert (shaded | drawn["row"].isin(dots["row"])).mean() > 0.997
    held = [inside(own, first).mean() for _, own in shades[shades["member"] == 0].groupby("group")]
    assert held == pytest.approx([0.4, 0.7, 0.9, 0.99], abs=0.04)
    assert inside(ellipses[ellipses["member"] == 0], first).mean() == pytest.approx(0.95, abs=0.015)


def test_of_thousands_of_flagged_rows_the_worst_are_ringed_and_a_note_says_so(case):
    results = case("crowded")
    rows = results.analysis.rows
    flagged = rows.scored.points.assign(outlier=True, orthogonal_distance=lambda own: 1e3 + own["row"])
    rows = replace(rows, scored=replace(rows.scored, points=flagged, outlier_count=30_000))
    content = replace(results.content, analysis=replace(results.analysis, row_side=rows))
    plot = replace(results, content=content).figure("scores")
    assert plot.data.loc[plot.data[".ring"], "row"].tolist() == flagged["row"].tolist()[-100:]
    assert "Flagged as an outlier: the 100 most extreme of 30,000" in plot.labels.caption


def test_small_tables_with_ids_name_their_rows(case, read):
    named = read(case("awkward").figure("scores"))
    assert sum("& co" in text for text in named.texts) > 25
    assert "&amp; co" in named.document()


def test_the_summary_says_what_rises_along_each_axis(case):
    results = case("wine")
    _, rising, falling = results.figure("summary").labels.x.split("\n")
    assert falling.startswith(f"← higher {results.correlations['PC1'].idxmin()}")
    assert rising.startswith(f"higher {results.correlations['PC1'].idxmax()}")
    unread = replace(results, content=replace(results.content, findings=()))
    assert "higher" not in unread.figure("summary").labels.x


@pytest.mark.parametrize(("name", "stand_in"), [("noise", "scree"), ("drifted", "changes")])
def test_the_summary_gives_way_when_there_is_other_news(name, stand_in, case):
    assert case(name).figure("summary").data.equals(case(name).figure(stand_in).data)


def test_pairs_print_the_overall_and_group_correlations(case, read):
    texts = read(case("iris").figure("pairs")).texts
    overall = [text for text in texts if text.startswith("r = ")]
    assert overall == [f"r = {value}" for value in ("−0.12", "0.87", "0.82", "−0.43", "−0.37", "0.96")]
    first = texts.index("r = −0.12")
    assert texts[first + 1 : first + 7] == ["setosa", "0.74", "versicolor", "0.53", "virginica", "0.46"]


def test_pairs_hold_every_observed_pair_and_jitter_only_the_points(case, points):
    results = case("survey")
    plot, seen = results.figure("pairs"), results.analysis.rows.scored.points.filter(regex=r"^x\d").notna()
    assert len(plot.data) == np.triu(seen.T.astype(int) @ seen, k=1).sum()
    assert set(plot.data["x_value"]) == {-2, -1, 0, 1, 2}
    assert points(plot)["x"].nunique() > 1000


def test_labels_and_units_replace_column_names(relabelled, read):
    names = {"Sepal.Width": "Width", "Sepal.Length": "Width", "Species": "Kind"}
    texts = read(relabelled(names, {"Petal.Width": "cm"}).figure("pairs")).texts
    assert {"Width (1)", "Width (2)", "Kind", "Petal.Width (cm)"} <= set(texts)


def test_scree_bars_are_the_shares_and_the_line_is_the_noise_limit(case, layers):
    results = case("wine")
    (bars,), (limit,) = (layers(results.figure("scree"), kind) for kind in (p9.geom_col, p9.geom_line))
    np.testing.assert_allclose(bars["ymax"], results.variance["proportion"])
    assert (bars["fill"] == bars["fill"].iloc[0]).sum() == results.retained
    np.testing.assert_allclose(limit["y"][1:-1], results.variance["noise_limit"])


def test_bars_are_the_correlations_and_pale_when_the_interval_includes_zero(case, layers):
    results = case("wine")
    plot = results.figure("loadings")
    (bars,), data = layers(plot, p9.geom_tile), plot.data
    expected = [results.correlations.loc[bar.variable, bar.component] for bar in data.itertuples()]
    np.testing.assert_allclose(bars[["xmin", "xmax"]], np.sort([[0, one] for one in expected]), atol=1e-12)
    assert (bars["alpha"] < 1).tolist() == (data["low"] * data["high"] <= 0).tolist()


@pytest.mark.parametrize(("table", "name", "count"), [("wine", "loadings", 13), ("survey", "rotation", 30)])
def test_bars_are_sorted_by_the_component_they_follow_and_by_strength(table, name, count, case):
    data = case(table).figure(name).data.pivot(index="variable", columns="component", values="correlation")
    strength = data.abs().to_numpy()[::-1]
    keys = list(zip(strength.argmax(axis=1), -strength.max(axis=1), strict=True))
    assert (len(keys), keys) == (count, sorted(keys))


def test_ordered_variables_get_curves(case, read, layers):
    results = case("spectra")
    assert {"1200", "1400", "Wavelength (nm)"} <= set(read(results.figure("loadings")).texts)
    (curves,) = layers(results.figure("loadings"), p9.geom_line)
    np.testing.assert_allclose(curves.query("PANEL == 2")["y"], results.correlations["PC1"])


def test_supplementary_arrows_are_dashed(case, layers):
    results = case("awkward")
    (arrows,) = layers(results.figure("circle"), geom_arrow)
    dashed = arrows.loc[arrows["linetype"] == "dashed", ["xend", "yend"]]
    np.testing.assert_allclose(dashed, [results.analysis.associations[1].strength[:2]])
    assert len(arrows) == 9


@pytest.mark.parametrize("name", ["iris", "tiny units", "collinear", "gross outlier"])
def test_biplot_arrows_are_scaled_correlations_inside_a_frame_of_equal_aspect(name, case, layers, read):
    results = case(name)
    plot = results.figure("biplot")
    tips = layers(plot, geom_arrow)[0][["xend", "yend"]].to_numpy()
    expected = results.correlations[["PC1", "PC2"]] * results.display.arrow_scale
    np.testing.assert_allclose(np.sort(tips, axis=0), np.sort(expected, axis=0))
    read(plot)
    (panel,) = plot.axs
    assert all(panel.bbox.contains(*tip) for tip in panel.transData.transform(tips))
    assert panel.bbox.width / np.ptp(panel.get_xlim()) == pytest.approx(
        panel.bbox.height / np.ptp(panel.get_ylim())
    )


def test_boxes_mark_the_medians_and_tiny_groups_are_points(case, layers, points):
    results = case("iris")
    (boxes,) = layers(results.figure("boxplots"), geom_plain_boxplot)
    np.testing.assert_allclose(boxes["middle"][:3], results.scores.groupby("Species")["PC1"].median())
    awkward = case("awkward")
    assert points(awkward.figure("boxplots"))["hover"].str.endswith("alone").sum() == len(
        awkward.display.components
    )


def test_only_the_rows_past_the_whiskers_are_points(case, layers, points):
    plot = case("iris").figure("boxplots")
    (boxes,) = layers(plot, geom_plain_boxplot)
    both = points(plot).merge(boxes[["PANEL", "x", "ymin", "ymax"]], on=["PANEL", "x"])
    assert len(both) and not both["y"].between(both["ymin"], both["ymax"]).any()


def test_pale_bars_need_no_legend(case, read):
    assert not [name for name, _ in read(case("iris").figure("loadings")).tags.values() if "key" in name]


def test_the_axes_titles_are_part_of_the_panel_that_the_page_hides(case, read):
    names = [name for name, _ in read(case("iris").figure("scores")).tags.values()]
    assert names.count("pca-panel") >= 3


def test_hover_text_quotes_a_number_only_if_the_user_named_it(case, points):
    unasked = case("treated spectra")
    (response,) = unasked.analysis.table.numbers
    assert not points(unasked.figure("scores"))["hover"].str.contains("·").any()
    options = {"transform": ["snv", "deriv1"], "scale": False, "supplementary": [response]}
    named = pcareport.analyze(EXAMPLES / "spectra.csv", **options)
    assert points(named.figure("scores"))["hover"].str.contains("·").all()


def test_associations_print_their_strength_and_star_the_real_ones(case, read):
    results = case("awkward")
    texts = read(results.figure("associations")).texts
    for found in results.analysis.associations:
        for at in results.display.components:
            assert ENGLISH.numerals.fixed(found.strength[at]) + "*" * (at in found.real) in texts


def test_the_heat_map_puts_related_variables_together(case):
    results = case("wine")
    matrix = results.figure("heatmap").data.pivot(
        index="y_variable", columns="x_variable", values="correlation"
    )
    original = results.analysis.structure.moments.correlation
    order = [results.variables.index(name) for name in matrix.columns]
    np.testing.assert_allclose(matrix[::-1], original[np.ix_(order, order)])
    assert np.abs(np.diag(matrix[::-1], 1)).mean() > 1.3 * np.abs(np.diag(original, 1)).mean()


def test_gaps_are_counted_by_pattern_and_by_variable(case, read):
    plot = case("awkward").figure("missing")
    gaps = plot.data[plot.data["value"] == "Missing"]
    assert gaps.groupby("variable")["rows"].apply(list).tolist() == [[3, 2], [6, 2]]
    assert "<b>: 8 (14.3%)" in read(plot).texts
    assert "Any of 20 more" in set(case("survey").figure("missing").data["variable"])


@pytest.mark.parametrize("name", ["unscaled", "wide", "spectra"])
def test_scaling_matches_signs_and_keeps_the_widest_variable(name, case):
    results = case(name)
    data = results.figure("scaling").data
    assert results.statistics["sd"].idxmax() in set(data["variable"])
    both = data[data["component"] == "PC1"].pivot(index="variable", columns="panel", values="weight")
    main = both.iloc[:, 0 if results.axes.scaled else 1]
    np.testing.assert_allclose(main, results.eigenvectors.loc[both.index, "PC1"])
    assert both.iloc[:, 0] @ both.iloc[:, 1] > 0


@pytest.mark.parametrize("name", ["wine", "gross outlier"])
def test_the_rows_past_a_limit_on_the_outlier_map_are_the_flagged_ones(name, case, layers, points):
    plot = case(name).figure("outliers")
    dots, (upright,), (level,) = points(plot), layers(plot, p9.geom_vline), layers(plot, p9.geom_hline)
    past = (dots["x"] > upright["xintercept"].iloc[0]) | (dots["y"] > level["yintercept"].iloc[0])
    assert past.tolist() == case(name).scores["outlier"].tolist() == dots["ring"].tolist()


def test_clusters_are_those_of_the_results(case, layers):
    results = case("clusters")
    assert results.figure("clusters").data["cluster"].tolist() == [
        f"Cluster {n}" for n in results.scores["cluster"]
    ]
    (bars,) = layers(case("clusters on a line").figure("clusters"), p9.geom_histogram)
    assert bars.groupby("fill")["count"].sum().tolist() == [150, 150]


def test_drift_shows_the_responsible_variable_first_and_rows_on_the_old_axes(case):
    results = case("drifted")
    changes = results.figure("changes").data
    assert (changes["variable"][0], changes["variable"].nunique()) == ("v21", 20)
    assert changes["new"][0] == pytest.approx(2, abs=0.4)
    plane = ["PC1", "PC2"]
    np.testing.assert_allclose(results.figure("drift").data[plane], results.analysis.drift.points[plane])


def test_changes_are_drawn_when_nothing_drifted(case, read):
    assert "Too small or uncertain" in read(case("steady").figure("summary")).texts
