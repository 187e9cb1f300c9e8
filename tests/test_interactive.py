"""The score plot's controls and table sorting, in Chromium."""

from html import escape

import numpy as np
import pandas as pd
import pytest

import pcareport
from pcareport.figures.export.files import export
from pcareport.support.resources import templates_dir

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

    def start(frame):
        results = pcareport.analyze(frame, **({"group": "kind", "id": "id"} if "id" in frame else {}))
        export(results.view("scores"), tmp_path, ["svg"])
        theme = templates_dir() / "theme"
        page.set_content(f"<main>{(tmp_path / 'scores.svg').read_text('utf-8')}{table(9)}{table(8)}</main>")
        page.add_style_tag(path=theme / "interactive.css")
        page.add_script_tag(path=theme / "interactive.js")
        return results

    return start


@pytest.fixture
def iris(example_reports):
    return (example_reports / "iris" / "report.html").as_uri()


def centre(element):
    box = element.bounding_box()
    return np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])


def point(page, title, layer=".pca-drawing use"):
    return page.locator(f"svg:has(.pca-marks) {layer}").filter(has=page.get_by_text(title, exact=True))


def ring(page):
    return page.locator(".pca-marks circle").first


def test_a_real_report_marks_a_row_where_its_point_is(page, iris):
    page.goto(iris)
    page.locator("main > p a[href='#fig-scores']").click()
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
    page = new_page(width=360)
    page.goto(iris)
    page.locator("details.reference").evaluate_all("parts => parts.forEach(part => part.open = true)")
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
        ("rd 5", "11 rows match."),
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


def test_a_crowded_figure_says_when_it_lacks_a_row(page, show):
    show(flock(8000))
    finder, said = page.get_by_label("Find a row"), []
    for number in range(7000, 7010):
        finder.fill(f"bird {number}")
        said.append(page.get_by_role("status").inner_text())
    assert any("is not among the" in text and "of 8,000" in text for text in said)
    assert any("PC1 =" in text for text in said)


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
