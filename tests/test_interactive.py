"""Figures, the score plot's controls and table sorting, in Chromium."""

import re
from html import escape

import numpy as np
import pandas as pd
import pytest

import pcareport
from pcareport.figures.export import explorer
from pcareport.figures.export.files import export
from pcareport.publish.page import passages, with_fold_anchors
from pcareport.stats.diagnostics import scoring
from pcareport.support.resources import templates_dir
from tests.conftest import EXAMPLES

HOSTILE = '<img src=x onerror="alert(1)">'
CELLS = {
    "Name": ["v10", "v2", "v1", "b", "a", "c", "e", "d", "f"],
    "Value": ["1,200", "−3.5", "–", "20", "−1,000", "0.5", "3 × 10⁻⁹", "1e4", "7"],
    "Share": ["12%", "<0.1%", "0.1%", "9.5%", "100%", "3%", "40%", "2%", "1%"],
}


def flock(rows):
    rng = np.random.default_rng(0)
    kind = np.arange(rows) % 3
    values = (rng.normal(size=(rows, 2)) + 3 * kind[:, None]) @ rng.normal(size=(2, 5))
    frame = pd.DataFrame(values + rng.normal(size=(rows, 5))).add_prefix("v")
    return frame.assign(kind=np.array(["a", "b", HOSTILE])[kind], id=[f"bird {at}" for at in range(rows)])


def table(rows):
    head = "".join(f"<th>{name}</th>" for name in CELLS)
    body = "".join(
        "<tr>" + "".join(f"<td>{escape(cells[row])}</td>" for cells in CELLS.values()) + "</tr>"
        for row in range(rows)
    )
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


@pytest.fixture
def show(page, tmp_path):
    """show(frame) opens a bare page with that table's score plot, which is all that the script needs."""

    def start(frame, **options):
        results = pcareport.analyze(
            frame, **({"group": "kind", "id": "id"} if "id" in frame else {}), **options
        )
        export(results.view("scores"), tmp_path, ["svg"])
        theme = templates_dir() / "theme"
        figure = f"<figure>{(tmp_path / 'scores.svg').read_text('utf-8')}<figcaption></figcaption></figure>"
        page.set_content(f"<main>{figure}{table(9)}{table(8)}</main>")
        page.add_style_tag(path=theme / "interactive.css")
        page.add_script_tag(path=theme / "interactive.js")
        return results

    return start


@pytest.fixture
def iris(example_reports):
    return (example_reports / "iris" / "report.html").as_uri()


@pytest.fixture(scope="module")
def survey(quarto, cli, tmp_path_factory):
    """A rotated report with twelve groups, and so with long tables that end in totals."""
    folder, frame = tmp_path_factory.mktemp("survey"), pd.read_csv(EXAMPLES / "survey.csv")
    frame.assign(team=[f"team {at % 12}" for at in frame.index]).to_csv(folder / "survey.csv", index=False)
    cli("render", "survey.csv", "--rotate", "oblimin", "--group", "team", "--to", "html", cwd=folder)
    return (folder / "reports" / "survey" / "report.html").as_uri()


def unfolded(page, address):
    page.goto(address)
    page.locator("details.reference").evaluate_all("parts => parts.forEach(part => part.open = true)")
    return page


def drawn_titles(page):
    return page.locator(".pca-points title").all_text_contents()


def centre(element):
    box = element.bounding_box()
    return np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])


def point(page, title, layer=".pca-drawing use"):
    return page.locator(f"svg:has(.pca-marks) {layer}").filter(has=page.get_by_text(title, exact=True))


def ring(page):
    return page.locator(".pca-marks circle").first


def test_a_link_into_the_appendix_unfolds_its_part(page, iris):
    page.goto(iris)
    page.evaluate("""document.querySelector("main").insertAdjacentHTML(
        "afterbegin", "<p><a id='mine' href='#fig-scores'>My own link</a></p>")""")
    assert not page.locator("#fig-scores").is_visible()
    page.locator("#mine").click()
    assert page.locator("#fig-scores").is_visible()


def test_a_real_report_marks_a_row_where_its_point_is(page, iris):
    page.goto(iris)
    page.get_by_text("The rows in the new coordinates").click()
    page.get_by_label("Find a row by number").fill("42")
    assert page.locator(".pca-status").inner_text() == "Row 42 · setosa: PC1 = −1.85, PC2 = −2.33."
    np.testing.assert_allclose(centre(ring(page)), centre(point(page, "Row 42 · setosa")), atol=1)


def test_with_scripts_off_there_are_no_controls_and_points_are_named_on_hover(new_page, iris):
    page = new_page(java_script_enabled=False)
    page.goto(iris)
    assert page.locator(".pca-controls, .pca-sort").count() == 0
    page.locator("details:has(#fig-scores) > summary").click()
    row = page.locator("#fig-scores use", has_text="Row 42 ·")
    row.hover()
    assert page.locator("use:hover > title").text_content() == "Row 42 · setosa"


def test_the_controls_suit_a_phone_and_a_keyboard(new_page, iris, axe):
    page = unfolded(new_page(width=360), iris)
    page.get_by_label("Find a row").focus()
    page.keyboard.type("7")
    for key in ("Tab", "Tab", "ArrowDown", "Tab", "Space"):
        page.keyboard.press(key)
    status = page.locator(".pca-status").inner_text()
    assert "Its group is hidden. Now showing PC1 across and PC3 up." in status
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert axe(page) == []


def test_finding_by_id(page, show):
    frame = flock(60)
    frame.loc[3, "id"] = HOSTILE
    frame.loc[4, "id"] = "heron " * 30
    show(frame)
    finder, status = page.get_by_label("Find a row by id"), page.get_by_role("status")
    for text, said in (
        ("BIRD 1", "bird 1 · b: PC1 ="),
        ("rd 5", "11 rows match. bird 5 · "),
        ("heron " * 30, "heron heron"),
        ("row 1", "bird 0 · a"),
        ("owl", "No row in the analysis matches “owl”."),
        (HOSTILE, f"{HOSTILE} · a"),
    ):
        finder.fill(text)
        assert status.inner_text().startswith(said)
    assert page.locator("img").count() == 0
    finder.fill("")
    assert page.locator(".pca-marks circle").count() == 0


def test_a_row_beyond_the_axis_is_marked_at_its_edge(page, show):
    frame = flock(90)
    frame.loc[6, ["v0", "v1"]] = 1e4
    show(frame)
    page.get_by_label("Find a row").fill("bird 6")
    np.testing.assert_allclose(centre(ring(page)), centre(point(page, "bird 6 · a")), atol=1)


def test_without_ids_a_row_is_found_by_its_number(page, show):
    show(flock(60).select_dtypes("number"))
    page.get_by_label("Find a row by number").fill("4")
    assert page.get_by_role("status").inner_text().startswith("Row 4: PC1")


def test_on_a_phone_a_tap_enlarges_a_figure_and_names_a_point(new_page, iris, axe):
    page = unfolded(new_page(width=390, has_touch=True), iris)
    assert page.get_by_role("button", name="Enlarge").count() == page.locator(".pca-drawing").count()
    point(page, "Row 42 · setosa").tap(force=True)
    large = page.get_by_role("dialog")
    picture = large.get_by_role("img")
    assert 7.5 * picture.bounding_box()["width"] / 468 > 13  # The smallest text, in pixels.
    assert large.locator(".pca-tip").inner_text() == "Row 42 · setosa"
    box = large.locator(".pca-tip").bounding_box()
    assert 0 <= box["x"] < box["x"] + box["width"] <= 390
    point(page, "Row 16 · setosa").tap(force=True)
    assert large.locator(".pca-tip").inner_text() == "Row 16 · setosa"
    assert axe(page) == []
    page.get_by_role("button", name="Close").tap()
    assert page.locator("#fig-scores .pca-drawing").is_visible()
    page.get_by_role("button", name="Enlarge").first.press("Enter")
    page.keyboard.press("Escape")
    assert page.locator("dialog").count() == 0
    assert page.locator(":focus").inner_text() == "Enlarge"


def test_the_arrow_keys_name_the_points_of_a_figure_without_controls(page, iris, examples):
    page.goto(iris)
    figure, order = (
        page.locator("#fig-summary"),
        pcareport.analyze(examples / "iris.csv").scores["PC1"].argsort(),
    )
    for key, place in (("ArrowRight", 0), ("ArrowRight", 1), ("ArrowLeft", 0)):
        figure.get_by_role("img").press(key)
        assert figure.locator(".pca-tip").inner_text() == f"Row {order.iloc[place] + 1} · setosa"
    page.keyboard.press("Escape")
    assert figure.locator(".pca-tip").inner_text() == ""


def test_the_caption_follows_the_plot_in_print_too(page, survey):
    caption = unfolded(page, survey).locator("#fig-scores figcaption")
    printed = caption.inner_text()
    assert "RC1 against RC2" in printed and "ellipse" in printed
    page.get_by_role("combobox", name="Up").select_option("RC3")
    page.get_by_label("team 3", exact=True).uncheck()
    assert page.get_by_role("status").inner_text() == "Now showing RC1 across and RC3 up."
    page.emulate_media(media="print")
    text = caption.inner_text()
    assert text.startswith(printed.partition(":")[0])
    assert "RC1 against RC3. Colours mark the groups of team." in text
    assert "ellipse" not in text and text.endswith("Hidden: team 3.")
    assert page.locator(".pca-legend s").inner_text() == "team 3"
    page.emulate_media(media="screen")
    page.get_by_role("combobox", name="Up").select_option("RC2")
    page.get_by_role("button", name="All", exact=True).click()
    assert caption.inner_text() == printed


def test_after_back_the_controls_agree_with_the_plot(page, iris, survey):
    unfolded(page, iris).get_by_role("combobox", name="Up").select_option("PC3")
    page.get_by_label("setosa", exact=True).uncheck()
    page.goto(survey)
    page.go_back()
    page.locator("details.reference").evaluate_all("parts => parts.forEach(part => part.open = true)")
    up = int(page.get_by_role("combobox", name="Up").input_value()) + 1
    caption = page.locator("#fig-scores figcaption").inner_text()
    assert f"PC1 against PC{up}" in caption
    assert page.get_by_label("setosa", exact=True).is_checked() == ("Hidden" not in caption)


def test_one_outlier_does_not_squeeze_a_switched_view(page, show):
    frame = flock(90)
    frame.loc[6, ["v0", "v1"]] = 1e4
    show(frame, scale=False)
    page.get_by_role("combobox", name="Up").select_option("PC3")
    at = page.locator(".pca-points path").evaluate_all(
        "all => all.map(one => [one.getBBox().x, one.getBBox().y])"
    )
    assert (np.ptp(np.quantile(at, [0.1, 0.9], axis=0), axis=0) > 500).all()
    np.testing.assert_allclose(
        centre(page.locator(".pca-points rect")),
        centre(point(page, "bird 6 · a", ".pca-points path")),
        atol=1,
    )
    assert "A square marks a row beyond the axis" in page.locator("figcaption").inner_text()


def test_in_a_crowd_every_row_is_found_and_the_points_are_a_fair_sample(page, show):
    frame = flock(20_000)
    frame["kind"] = [f"k{int(12 * lot)}" for lot in np.random.default_rng(0).random(len(frame))]
    scores = show(frame).scores["PC1"].set_axis(frame["id"])
    for number in range(19_990, 20_000):
        page.get_by_label("Find a row").fill(f"bird {number}")
        said = page.get_by_role("status").inner_text().replace("−", "-")
        assert float(said.split("PC1 = ")[1].split(",")[0]) == pytest.approx(scores.iloc[number], abs=0.01)

    def assert_fair(titles):
        for kind in ("k0", "k2"):
            drawn = scores[[title.split(" · ")[0] for title in titles if title.endswith(kind)]]
            true = scores[(frame["kind"] == kind).to_numpy()]
            assert drawn.mean() == pytest.approx(true.mean(), abs=0.25 * true.std())
            assert drawn.std() == pytest.approx(true.std(), rel=0.22)

    assert_fair(page.locator(".pca-drawing title").all_text_contents())
    page.get_by_label("k1", exact=True).uncheck()
    assert page.locator(".pca-drawing").is_hidden()  # Its shading is of all the groups.
    assert_fair(titles := drawn_titles(page))
    assert not any(title.endswith("k1") for title in titles)
    assert "a random sample of 4,000 rows" in page.locator("figcaption").inner_text()


def test_beyond_its_limit_the_page_says_when_it_lacks_a_row(page, show):
    show(flock(explorer.MOST_ROWS + 1))
    finder, said = page.get_by_label("Find a row"), []
    for number in range(7000, 7010):
        finder.fill(f"bird {number}")
        said.append(page.get_by_role("status").inner_text())
    assert any("is not among the" in text and "of 50,001" in text for text in said)
    assert any("PC1 =" in text for text in said)


def test_colouring_by_a_supplementary_category_or_number(page, show):
    frame = flock(60).assign(site=["north", HOSTILE] * 30, age=[np.nan, *range(1, 60)])
    show(frame, supplementary=["site", "age"])
    chooser = page.get_by_label("Colour by")
    chooser.select_option("site")
    fills = [
        point(page, title, ".pca-points path").get_attribute("fill")
        for title in ("bird 0 · north", "bird 2 · north", f"bird 1 · {HOSTILE}")
    ]
    assert fills[0] == fills[1] != fills[2]
    assert page.locator("img").count() == 0
    chooser.select_option("age")
    assert {"bird 0 · Missing", "bird 1 · 1 to 10", "bird 59 · 50 to 59"} <= set(drawn_titles(page))
    assert page.locator("figcaption").inner_text().startswith("PC1 against PC2. The colour follows age.")
    chooser.select_option("kind")
    assert point(page, "bird 0 · a").is_visible()


def test_only_the_group_and_named_columns_are_on_the_page(page, show):
    frame = flock(60).assign(site=["north", "south"] * 30, result=["positive"] * 30 + ["negative"] * 30)
    results = show(frame, supplementary=["site"])
    assert "result" in [category.name for category in results.analysis.table.categories]
    assert page.get_by_label("Colour by").locator("option").all_text_contents() == ["kind", "site"]
    assert "positive" not in page.content()


def test_all_or_none_of_the_groups_and_a_hidden_ones_key_is_dimmed(page, survey):
    figure = unfolded(page, survey).locator("#fig-scores")
    page.get_by_role("button", name="None").click()
    assert figure.locator("use:has(title):visible").count() == 0
    page.get_by_label("team 7", exact=True).check()
    (shown,) = {text.split(" · ")[1] for text in figure.locator("use:has(title):visible").all_text_contents()}
    assert shown == "team 7"
    bright = figure.locator("[class^=pca-key-]:not(.pca-dim) [fill^='#']").first
    assert bright.get_attribute("fill") == figure.locator("g:has(> use > title):visible").get_attribute(
        "fill"
    )
    assert figure.locator(".pca-dim").first.evaluate("key => getComputedStyle(key).opacity") == "0.25"
    page.get_by_role("button", name="All", exact=True).click()
    assert figure.locator(".pca-dim, .pca-off").count() == 0


def test_sorting_leaves_totals_and_triangles_alone(page, survey):
    unfolded(page, survey)
    for name, totals in (("paper", 3), ("group-means", 1)):
        names = page.locator(f"#tbl-{name} td:first-child")
        before = names.all_inner_texts()
        page.locator(f"#tbl-{name} .pca-sort").nth(2).dblclick()
        after = names.all_inner_texts()
        assert after != before and after[-totals:] == before[-totals:]
    for name in ("correlation", "worked"):
        assert page.locator(f"#tbl-{name} table").first.locator("tbody tr").count() > 7
        assert page.locator(f"#tbl-{name} .pca-sort").count() == 0


def test_hiding_a_group_hides_it_on_every_pair(page, show):
    show(flock(60))
    page.get_by_label(HOSTILE).uncheck()
    assert point(page, f"bird 2 · {HOSTILE}").is_hidden()
    assert point(page, "bird 0 · a").is_visible()
    page.get_by_role("combobox", name="Up").select_option("PC3")
    assert point(page, f"bird 2 · {HOSTILE}", ".pca-points path").is_hidden()
    page.get_by_label(HOSTILE).check()
    assert point(page, f"bird 2 · {HOSTILE}", ".pca-points path").is_visible()


def test_switching_components_redraws_points_ticks_and_titles_truthfully(page, show):
    results = show(flock(60))
    across, up = page.get_by_label("Across"), page.get_by_role("combobox", name="Up")
    across.select_option("PC2")
    assert up.input_value() == "0"
    up.select_option("PC4")
    assert point(page, "bird 0 · a").is_hidden()
    titles = page.locator(".pca-redrawn text:not(.pca-tick)").all_text_contents()
    shares = results.variance["proportion"]
    assert titles == [f"{name} ({shares[name]:.1%} of the variance)" for name in ("PC2", "PC4")]

    for axis, (kind, name) in enumerate((("across", "PC2"), ("up", "PC4"))):
        ticks = page.locator(f".pca-tick.pca-{kind}").all()
        values = [float(tick.text_content().replace("−", "-")) for tick in ticks]
        slope, origin = np.polyfit(values, [centre(tick)[axis] for tick in ticks], 1)
        for row in (0, 30, 57):
            drawn = centre(point(page, f"bird {row} · a", ".pca-points path"))[axis]
            assert drawn == pytest.approx(origin + slope * results.scores[name].iloc[row], abs=2)

    across.select_option("PC1")
    up.select_option("PC2")
    assert point(page, "bird 0 · a").is_visible()
    assert page.locator(".pca-redrawn *").count() == 0


def test_long_tables_sort_by_value_and_go_back(page, show):
    show(flock(30))
    long, short = page.locator("table").all()
    assert short.get_by_role("button").count() == 0

    def after_sorting(name):
        long.get_by_role("button", name=name).press("Enter")
        return long.locator(f"td:nth-child({list(CELLS).index(name) + 1})").all_inner_texts()

    rising = ["−1,000", "−3.5", "3 × 10⁻⁹", "0.5", "7", "20", "1,200", "1e4"]
    assert after_sorting("Value") == [*rising, "–"]
    assert after_sorting("Value") == [*rising[::-1], "–"]
    assert long.locator("th[aria-sort=descending]").inner_text() == "Value"
    assert after_sorting("Value") == CELLS["Value"]
    assert after_sorting("Share") == ["<0.1%", "0.1%", "1%", "2%", "3%", "9.5%", "12%", "40%", "100%"]
    assert after_sorting("Name")[-3:] == ["v1", "v2", "v10"]


@pytest.mark.parametrize("kept", [200_000, 0])
def test_every_row_that_a_large_report_names_can_be_found(page, show, monkeypatch, kept):
    monkeypatch.setattr(scoring, "MOST_ROWS_KEPT", kept)
    frame = flock(54_000).assign(site=["north", "south"] * 27_000)
    results = show(frame, supplementary=["site"])
    side, scores = results.analysis.rows, results.model.project(frame).set_index("id")
    finder, status = page.get_by_label("Find a row"), page.get_by_role("status")
    for name in [*side.head.names(), *side.scored.ends["id"]]:
        finder.fill(name)
        group, first = re.match(rf"{name} · (.*): PC1 = ([−\d.]+\d)", status.inner_text()).groups()
        assert group == frame["kind"][int(name.split()[1])]
        assert float(first.replace("−", "-")) == pytest.approx(scores["PC1"][name], abs=0.006)
    page.get_by_label("Colour by").select_option("site")
    assert "PC1 =" in status.inner_text()
    finder.fill("owl")
    assert ("scores.csv has every row" if kept else "pcareport project") in status.inner_text()


def test_rows_that_share_a_name_are_told_apart(page, show):
    frame = flock(60)
    frame.loc[[3, 7], "id"] = "twin"
    show(frame)
    finder, status = page.get_by_label("Find a row"), page.get_by_role("status")
    finder.fill("twin")
    assert re.match(r"2 rows match\. twin \(row 4\) · a: .* twin \(row 8\) · b: ", status.inner_text())
    finder.fill("twin (row 8)")
    np.testing.assert_allclose(centre(ring(page)), centre(point(page, "twin (row 8) · b")), atol=1)


def test_a_search_hit_in_the_appendix_opens_its_fold(page, example_reports, tmp_path):
    text = with_fold_anchors((example_reports / "iris" / "report.html").read_text("utf-8"))
    (tmp_path / "report.html").write_text(text, "utf-8")
    (anchor,) = (anchor for anchor, _, prose in passages(text) if "A score is computed as" in prose)
    page.goto(f"{(tmp_path / 'report.html').as_uri()}?q=computed#{anchor}")
    assert page.get_by_text("A score is computed as").is_visible()
