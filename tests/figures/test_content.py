"""The figures show the numbers in the results."""

from dataclasses import replace

import numpy as np
import pytest
from matplotlib.path import Path

from pcareport.figures.kit.artists import Dots, Mark
from pcareport.figures.kit.geoms import geom_arrows, geom_dots, geom_shapes
from pcareport.figures.kit.rows import bar_colour
from pcareport.figures.theme import GREY
from pcareport.presentation.labels import Labels


def pieces(shapes, keep):
    """The vertices of each piece whose pen passes."""
    return [own for _, own in shapes.groupby("piece") if keep(own["pen"].iloc[0])]


def looks(plot):
    """Each group's colour and shape, as drawn."""
    plot.draw()
    (dots,) = (artist.columns for artist in plot.axs[0].artists if isinstance(artist, Dots))
    return sorted(set(zip(dots["member"].tolist(), dots["color"], dots["shape"], strict=True)))


def test_a_group_keeps_its_colour_and_shape_in_every_figure(case):
    expected = [(0, "#e69f00", "o"), (1, "#56b4e9", "^"), (2, "#009e73", "s")]
    for name in ("summary", "pairs", "scores", "score_pairs", "biplot", "outliers"):
        assert looks(case("iris").figure(name)) == expected


def test_fifty_groups_all_look_different_and_black_is_the_last_colour(case):
    found = looks(case("50 groups").figure("scores"))
    assert len({look[1:] for look in found}) == 50
    assert found[7][1] == "#000000"


def test_rows_without_a_group_are_grey(case):
    plot = case("awkward").figure("scores")
    assert (plot.data["group"] == "No group").sum() == 3
    assert looks(plot)[-1][1] == GREY


@pytest.mark.parametrize("name", ["summary", "scores", "biplot"])
def test_every_row_is_drawn_at_its_scores(name, case):
    results = case("wine")
    plot = results.figure(name)
    np.testing.assert_allclose(plot.data[["x", "y"]], results.scores[["PC1", "PC2"]])
    assert plot.data["hover"].iloc[0] == f"Row 1 · {results.scores.iloc[0, 0]}"


def test_ellipses_hold_95_percent_of_a_normal_group(case, layer):
    results = case("crowded")
    points = results.analysis.rows.scored.points
    outline = next(
        own
        for own in pieces(layer(results.figure("scores"), geom_shapes), lambda pen: pen.repels)
        if own["member"].iloc[0] == 0
    )
    inside = Path(outline[["x", "y"]]).contains_points(points.loc[points["group"] == 0, ["PC1", "PC2"]])
    assert inside.mean() == pytest.approx(0.95, abs=0.015)


def test_a_tiny_group_gets_a_hull_through_its_own_rows(case, layer):
    plot = case("awkward").figure("scores")
    (hull,) = pieces(layer(plot, geom_shapes), lambda pen: pen.dashed)
    own = plot.data[plot.data["member"] == hull["member"].iloc[0]]
    assert len(own) == 4
    assert set(hull["x"]) <= set(own["x"])


def test_a_gross_outlier_is_drawn_at_the_edge_with_its_scores(case, read):
    results = case("gross outlier")
    plot = results.figure("scores")
    assert len(plot.data) == 120
    assert plot.data.loc[plot.data["mark"] == Mark.PINNED, "row"].tolist() == [8]
    others = plot.data[plot.data["row"] != 8]
    assert np.ptp(others["y"]) > 0.5 * np.ptp(plot.coordinates.limits.y)
    first, second = results.scores.loc[8, ["PC1", "PC2"]]
    assert f"Row 8 ({first:.3g}, {second:.3g})".replace("-", "−") in read(plot).texts


def test_a_crowd_is_shaded_and_leaves_no_row_out(case, layer):
    results = case("crowded")
    plot, points = results.figure("scores"), results.analysis.rows.scored.points
    drawn = points[points["drawn"]]
    assert len(plot.data) < 1000
    rare = results.analysis.levels.index("rare")
    assert set(points.loc[points["outlier"] | (points["group"] == rare), "row"]) <= set(plot.data["row"])

    shades = pieces(layer(plot, geom_shapes), lambda pen: pen.fill)
    at = drawn[["PC1", "PC2"]].to_numpy()
    shaded = np.any([Path(own[["x", "y"]], own["step"]).contains_points(at) for own in shades], axis=0)
    # Outlines are interpolated, so a row on the very rim may fall a hair outside.
    assert (shaded | drawn["row"].isin(plot.data["row"])).mean() > 0.997
    core = [own for own in shades if own["member"].iloc[0] == 0][-1]
    held = Path(core[["x", "y"]], core["step"]).contains_points(at[drawn["group"] == 0])
    assert held.mean() == pytest.approx(0.4, abs=0.04)


def test_of_thousands_of_flagged_rows_the_worst_are_ringed_and_the_key_says_so(case, read):
    results = case("crowded")
    points = results.analysis.rows.scored.points.assign(
        outlier=True, orthogonal_distance=lambda rows: 1e3 + rows["row"]
    )
    results = replace(
        results, scored=replace(results.analysis.rows.scored, points=points, outlier_count=30_000)
    )
    plot = results.figure("scores")
    ringed = plot.data.loc[plot.data["mark"] == Mark.FLAGGED, "row"]
    assert ringed.tolist() == points.loc[points["drawn"], "row"].tolist()[-100:]
    assert "Flagged as an outlier: the 100 most extreme of 30,000" in read(plot).texts


def test_small_tables_with_ids_name_their_rows(case, read):
    named = read(case("awkward").figure("scores"))
    assert sum("& co" in text for text in named.texts) > 25
    assert "&amp; co" in named.document()


def test_the_summary_says_what_rises_along_each_axis(case, read):
    texts = read(case("iris").figure("summary")).texts
    assert "PC1 (73.0% of the variance)" in texts
    assert {"higher Petal.Length, Petal.Width, Sepal.Length →", "higher Sepal.Width →"} <= set(texts)


def test_the_summary_puts_each_side_of_a_contrast_on_its_own_end(case):
    results = case("wine")
    falling, rising = results.figure("summary").labels.x.split("\n")[1].split("    ", 1)
    correlations = results.correlations["PC1"]
    assert falling.startswith(f"← higher {correlations.idxmin()}")
    assert rising.strip().startswith(f"higher {correlations.idxmax()}")


def test_the_summary_reads_no_axis_that_the_findings_do_not(case, read):
    results = replace(case("iris"), findings=())
    assert not any("higher" in text for text in read(results.figure("summary")).texts)


@pytest.mark.parametrize(("name", "stand_in"), [("noise", "scree"), ("drifted", "changes")])
def test_the_summary_gives_way_when_there_is_other_news(name, stand_in, case, read):
    results = case(name)
    assert read(results.figure("summary")).document() == read(results.figure(stand_in)).document()


def test_pairs_print_the_overall_and_group_correlations(case, read):
    texts = read(case("iris").figure("pairs")).texts
    overall = [text for text in texts if text.startswith("r = ")]
    assert overall == [f"r = {value}" for value in ("−0.12", "0.87", "−0.43", "0.82", "−0.37", "0.96")]
    first = texts.index("r = −0.12")
    assert texts[first + 1 : first + 7] == ["setosa", "0.74", "versicolor", "0.53", "virginica", "0.46"]


def test_pairs_draw_every_observed_pair(case, layer):
    results = case("awkward")
    seen = results.analysis.rows.scored.points.filter(regex=r"^x\d").notna().to_numpy(dtype=int)
    assert len(layer(results.figure("pairs"), geom_dots)) == np.triu(seen.T @ seen, k=1).sum()


def test_labels_and_units_replace_column_names(case, read):
    labels = Labels(
        {"Sepal.Width": "Width", "Sepal.Length": "Width", "Species": "Kind"}, {"Petal.Width": "cm"}
    )
    texts = read(replace(case("iris"), labels=labels).figure("pairs")).texts
    assert {"Width (1)", "Width (2)", "Kind", "Petal.Width (cm)"} <= set(texts)


def test_scree_bars_are_the_shares_and_the_line_is_the_noise_limit(case, layer):
    results = case("wine")
    shapes = layer(results.figure("scree"), geom_shapes)
    (kept,) = pieces(shapes, lambda pen: pen.fill == bar_colour(1))
    np.testing.assert_allclose(kept["y"][2::5], results.variance["proportion"][: results.retained])
    (limit,) = pieces(shapes, lambda pen: pen.dashed)
    np.testing.assert_allclose(limit["y"][1:-1], results.variance["noise_limit"])


def test_bars_are_the_correlations_and_pale_when_the_interval_includes_zero(case, layer):
    results = case("wine")
    shapes, count = layer(results.figure("loadings"), geom_shapes), results.display.panels
    low, high = np.moveaxis(results.analysis.structure.stability.correlation_intervals[:, :count], 2, 0)
    correlations, sure = results.correlations.to_numpy()[:, :count], (low > 0) | (high < 0)
    lengths = {}
    for certain in (True, False):
        fills = {bar_colour(1, certain), bar_colour(-1, certain)}
        bars = np.vstack(
            [
                own["x"].to_numpy().reshape(-1, 5)
                for own in pieces(shapes, lambda pen, fills=fills: pen.fill in fills)
            ]
        )
        lengths[certain] = np.sort(bars[:, 1] - bars[:, 0])
    scale = lengths[True][-1] / correlations.max()
    np.testing.assert_allclose(lengths[True] / scale, np.sort(correlations[sure]))
    np.testing.assert_allclose(lengths[False] / scale, np.sort(correlations[~sure]))


def test_ordered_variables_get_curves(case, read):
    texts = read(case("spectra").figure("loadings")).texts
    assert {"1100 nm", "1550 nm", "PC1: correlations"} <= set(texts)


def test_rotated_variables_are_sorted_by_the_axis_they_follow(case):
    data = case("survey").figure("rotation").data
    home = data.abs().to_numpy().argmax(axis=1)
    assert len(data) == 30
    assert (np.diff(home) >= 0).all()
    assert len(set(home)) == data.shape[1] <= 8


def test_the_circle_is_round_and_supplementary_arrows_are_dashed(case, layer, read):
    results = case("awkward")
    plot = results.figure("circle")
    arrows = layer(plot, geom_arrows)
    expected = [
        *results.correlations[["PC1", "PC2"]].to_numpy(),
        results.analysis.rows.associations[1].strength[:2],
    ]
    np.testing.assert_allclose(arrows[["x", "y"]], expected)
    assert [pen.dashed for pen in arrows["pen"]] == [False] * 8 + [True]
    read(plot)
    assert np.ptp(np.diff(plot.axs[0].transData.transform([[0, 0], [1, 1]]), axis=0)) < 0.01


@pytest.mark.parametrize("name", ["iris", "unscaled", "tiny units", "collinear", "gross outlier"])
def test_biplot_arrows_are_scaled_correlations_inside_a_frame_of_equal_aspect(name, case, layer, read):
    results = case(name)
    plot = results.figure("biplot")
    tips = layer(plot, geom_arrows)[["x", "y"]].to_numpy()
    np.testing.assert_allclose(tips, results.correlations[["PC1", "PC2"]] * results.display.arrow_scale)
    read(plot)
    panel = plot.axs[0]
    assert all(panel.bbox.contains(*tip) for tip in panel.transData.transform(tips))
    assert panel.bbox.width / np.ptp(panel.get_xlim()) == pytest.approx(
        panel.bbox.height / np.ptp(panel.get_ylim())
    )


def test_boxes_mark_the_medians_and_tiny_groups_are_points(case, layer):
    results = case("iris")
    medians = pieces(layer(results.figure("boxplots"), geom_shapes), lambda pen: pen.width == 1.1)
    expected = results.scores.groupby("Species")["PC1"].median()
    assert np.corrcoef([own["x"].iloc[0] for own in medians[:3]], expected)[0, 1] == pytest.approx(1)
    awkward = case("awkward")
    dots = layer(awkward.figure("boxplots"), geom_dots)
    assert (dots["group"] == "alone").sum() == awkward.display.panels


def test_associations_print_their_strength_and_star_the_real_ones(case, read):
    results = case("awkward")
    texts = read(results.figure("associations")).texts
    for found in results.analysis.rows.associations:
        for at in range(results.display.panels):
            assert f"{found.strength[at]:z.2f}".replace("-", "−") + "*" * (at in found.real) in texts


def test_the_heat_map_prints_the_correlations_in_file_order(case, read):
    results = case("wine")
    texts = read(results.figure("heatmap")).texts
    assert tuple(texts[:26:2]) == results.variables
    assert texts[26:38] == [
        f"{value:z.2f}".replace("-", "−") for value in results.analysis.structure.moments.correlation[0, 1:]
    ]


def test_gaps_are_counted_by_pattern_and_by_variable(case, read):
    plot = case("awkward").figure("missing")
    assert plot.data.columns[0] == "<b>"
    assert plot.data.reset_index().to_numpy().tolist() == [
        [6, True, False],
        [3, False, True],
        [2, True, True],
    ]
    assert {"8 (14.3%)", "5 (8.9%)"} <= set(read(plot).texts)
    assert "Any of 20 more" in read(case("survey").figure("missing")).texts


def test_scaling_matches_signs_and_keeps_the_widest_variable(case):
    for name in ("unscaled", "wide", "spectra"):
        results = case(name)
        data = results.figure("scaling").data
        assert results.statistics["sd"].idxmax() in data.index
        main = "Standardised" if results.axes.scaled else "Unscaled"
        np.testing.assert_allclose(data[f"{main} PC1"], results.eigenvectors.loc[data.index, "PC1"])
        assert all(data[f"Standardised {axis}"] @ data[f"Unscaled {axis}"] > 0 for axis in ("PC1", "PC2"))


@pytest.mark.parametrize("name", ["wine", "gross outlier"])
def test_the_rows_past_a_limit_on_the_outlier_map_are_the_flagged_ones(name, case, layer):
    results = case(name)
    plot = results.figure("outliers")
    upright, level = pieces(layer(plot, geom_shapes), lambda pen: pen.dashed)
    past = (plot.data["x"] > upright["x"].iloc[0]) | (plot.data["y"] > level["y"].iloc[0])
    assert past.tolist() == results.scores["outlier"].tolist() == (plot.data["mark"] == Mark.FLAGGED).tolist()


def test_clusters_are_those_of_the_results(case):
    results = case("clusters")
    assert (results.figure("clusters").data["member"] + 1).tolist() == results.scores["cluster"].tolist()
    counts = case("clusters on a line").figure("clusters").data.groupby("group")["y"].sum()
    assert counts.tolist() == [150, 150]


def test_drift_shows_the_responsible_variable_first_and_rows_on_the_old_axes(case):
    results = case("drifted")
    changes = results.figure("changes").data
    assert (changes.index[0], len(changes)) == ("v21", 20)
    assert changes["shift"].iloc[0] == pytest.approx(2, abs=0.4)
    np.testing.assert_allclose(
        results.figure("drift").data[["x", "y"]], results.analysis.rows.drift.points[["PC1", "PC2"]]
    )
