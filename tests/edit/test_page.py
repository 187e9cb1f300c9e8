"""The editor, as a user meets it in a browser."""

import io
import json
import re
import shlex
import shutil
import tomllib
import zipfile

import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread
from playwright.sync_api import expect

expect.set_options(timeout=120_000)
MARKUP = "<img src=x onerror=alert(1)> *b* [c](d)"


def settled(page, status="Up to date"):
    expect(page.locator(".status")).to_contain_text(status)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def summary(page):
    return page.locator(".summary:not(.stale)")


@pytest.fixture
def iris(examples, tmp_path):
    return shutil.copy(examples / "iris.csv", tmp_path)


@pytest.fixture
def opened(editor, page):
    def start(*arguments, status="Up to date"):
        running = editor(*arguments)
        page.set_default_timeout(120_000)
        page.goto(running.address)
        settled(page, status)
        return running

    return start


def samples(rows=90):
    random = np.random.default_rng(5)
    size = random.normal(size=rows)
    table = pd.DataFrame({"sample": [f"tube {letter}{at}" for letter in "abc" for at in range(rows // 3)]})
    for name in ("length", "width", "mass", "volume", "density"):
        table[name] = (50 + 6 * size + random.normal(0, 3, rows)).round(2)
    table["latitude"] = random.uniform(40, 55, rows).round(3)
    table["longitude"] = random.uniform(-5, 15, rows).round(3)
    table.loc[::9, "density"] = 99
    return table


def test_from_a_workbook_to_a_word_file_that_the_printed_command_repeats(
    quarto, editor, page, cli, axe, tmp_path
):
    (source := tmp_path / "elsewhere").mkdir()
    samples().to_excel(source / "lab.xlsx", index=False)
    page.set_default_timeout(120_000)
    page.goto(editor().address)
    expect(page.get_by_role("heading", name="Choose a table")).to_be_visible()
    assert axe(page) == []
    page.get_by_label("Your file").set_input_files(source / "lab.xlsx")
    settled(page)
    assert axe(page) == []
    assert page.locator(".scrolls").evaluate("list => list.scrollWidth <= list.clientWidth")

    question = page.get_by_role("group").filter(has_text="99")
    question.get_by_role("button", name="Yes").click()
    expect(question).to_have_count(0)
    page.get_by_label("Role of width", exact=True).select_option("supplementary")
    page.get_by_label("Role of volume", exact=True).select_option("ignored")
    page.get_by_label("Transform of mass", exact=True).select_option("log")
    expect(summary(page).locator("li", has_text="logarithm")).to_contain_text("mass")
    settled(page)

    plot = page.locator("[data-rows]").first
    plot.scroll_into_view_if_needed()
    across, down, row = max(json.loads(plot.get_attribute("data-rows")))
    box = plot.locator("svg").bounding_box()
    page.mouse.click(box["x"] + across * box["width"], box["y"] + down * box["height"])
    expect(page.locator("#picked strong")).to_have_text(row)
    press(page, "Leave this row out")
    expect(page.locator("#rows-title")).to_contain_text("89 are")
    expect(page.locator("[data-id=sample] .gaps")).to_be_empty()

    page.get_by_label("Name of PC1").fill("Smallness")
    expect(summary(page)).to_contain_text("Smallness")
    press(page, "Reverse PC1")
    expect(page.locator(".component").first).to_contain_text("Falls with")
    press(page, "Write the report")
    with page.expect_download() as download:
        page.get_by_role("link", name="Word").click()
    assert "Smallness" in zipfile.ZipFile(download.value.path()).read("word/document.xml").decode()
    assert axe(page) == []

    folder = tmp_path / "reports/lab"
    plan, scores = (
        tomllib.loads((folder / "plan.toml").read_text()),
        pd.read_csv(folder / "tables/scores.csv"),
    )
    assert plan["drop_row"] == [row]
    assert plan["column"] == {
        "density": {"gaps": [99]},
        "width": {"role": "supplementary"},
        "volume": {"role": "ignored"},
        "mass": {"transform": "log"},
    }
    kept = samples().query("sample != @row")
    assert np.corrcoef(scores["PC1"], kept["length"])[0, 1] < -0.8
    words = shlex.split(page.locator("#command").inner_text())
    cli(*words[1 : words.index("-o")], "-o", "again", "--to", "html", cwd=tmp_path)
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "again/tables/scores.csv"), scores)


def test_a_picked_row_is_the_one_that_is_drawn_there(opened, page, tmp_path):
    table = samples().drop(columns=["latitude", "longitude", "density"])
    table.loc[40, ["length", "width", "mass", "volume"]] = 74, 75, 76, 77
    table.to_csv(tmp_path / "lab.csv", index=False)
    opened("lab.csv")
    plot = page.locator("[data-rows]").first
    plot.scroll_into_view_if_needed()
    red, _, blue = np.moveaxis(imread(io.BytesIO(plot.screenshot()))[..., :3], 2, 0)
    x, y = max(zip(*np.nonzero((blue - red > 0.3).T), strict=True))
    plot.click(position={"x": int(x), "y": int(y)})
    expect(page.locator("#picked strong")).to_have_text(table.loc[40, "sample"])


def test_the_newest_change_is_shown_and_each_can_be_undone_by_keyboard(opened, page, iris):
    opened(iris)
    first = summary(page).inner_text()
    for name in ("Petal.Length", "Petal.Width"):
        page.get_by_label(f"Role of {name}", exact=True).press("i")
    expect(page.locator("#columns-title")).to_contain_text("2 of 5")
    settled(page)
    assert "Petal" not in page.locator(".component").first.inner_text()
    expect(page.get_by_label("Role of Petal.Width", exact=True)).to_be_focused()
    page.keyboard.press("Control+z")
    page.keyboard.press("Control+z")
    expect(summary(page)).to_have_text(first, use_inner_text=True)
    page.keyboard.press("Control+Shift+z")
    expect(page.locator("#columns-title")).to_contain_text("3 of 5")


def test_an_edit_outlives_an_error_a_reload_and_the_server(opened, page, iris, problems):
    running = opened(iris)
    page.get_by_label("Label of Petal.Length").fill("length of the petal")
    expect(summary(page)).to_contain_text("length of the petal")
    page.get_by_label("Divide Sepal.Width by").fill("Species")
    page.keyboard.press("Enter")
    expect(page.locator("#controls .problem")).to_contain_text("Species")
    page.reload()
    field = page.locator("#controls .problem").get_by_label("Divide Sepal.Width by")
    expect(field).to_have_value("Species")
    field.fill("")
    field.press("Enter")
    settled(page)
    running.kill()
    expect(page.locator("#stopped")).to_be_visible()
    problems.errors.clear()
    opened(iris)
    expect(summary(page)).to_contain_text("length of the petal")


def test_a_file_that_cannot_be_read_gets_the_control_that_settles_it(opened, page, tmp_path):
    with pd.ExcelWriter(tmp_path / "lab.xlsx") as book:
        pd.DataFrame({"Notes": ["Measured in May"]}).to_excel(book, sheet_name="Notes", index=False)
        samples().to_excel(book, sheet_name="Tubes", index=False)
    opened("lab.xlsx", status="a")
    page.get_by_label("Sheet").first.select_option("Notes")
    page.locator("#controls .problem").get_by_label("Sheet").select_option("Tubes")
    settled(page)
    expect(page.locator("#rows-title")).to_contain_text("90 are")


def test_many_columns_are_found_and_changed_together(opened, page, tmp_path):
    random = np.random.default_rng(1)
    values = random.normal(size=(30, 1)) + random.normal(size=(30, 5000))
    pd.DataFrame(values.round(3)).add_prefix("probe_").to_csv(tmp_path / "wide.csv", index=False)
    opened("wide.csv")
    assert page.locator("tbody tr").count() <= 50
    page.get_by_label("Find columns").fill("probe_4")
    expect(page.locator(".pages")).to_contain_text("of 1,111")
    page.get_by_label("Select all the columns found").click()
    page.get_by_label("Role of the selected columns").select_option("ignored")
    expect(page.locator("#columns-title")).to_contain_text("3,889 of 5,000")


def test_the_users_text_stays_text(opened, page, examples, tmp_path):
    table = pd.read_csv(examples / "iris.csv").rename(columns={"Petal.Length": MARKUP})
    table.replace({"setosa": f"1 {MARKUP}"}).to_csv(tmp_path / "iris.csv", index=False)
    opened("iris.csv")
    page.get_by_label("Name of PC1").fill(f"2 {MARKUP}")
    for text in (MARKUP, f"1 {MARKUP}", f"2 {MARKUP}"):
        expect(summary(page)).to_contain_text(text)
    settled(page)
    assert page.locator("img").count() == 0
    links = page.locator("a").evaluate_all("links => links.map(link => link.getAttribute('href'))")
    assert [link for link in links if not re.fullmatch(r"figure/\d/\w+\.\w+", link or "")] == []


def test_a_plan_that_was_edited_elsewhere_is_not_replaced(opened, page, iris, tmp_path):
    opened(iris)
    page.get_by_label("Title").fill("Flowers")
    settled(page, "not yet saved")
    (plan := tmp_path / "reports/iris/plan.toml").parent.mkdir(parents=True)
    plan.write_text('title = "Mine"\n')
    press(page, "Save the plan")
    settled(page)
    expect(page.locator(".status")).to_have_text("Up to date")
    assert tomllib.loads(plan.read_text())["title"] == "Flowers"
    assert [one.read_text() for one in plan.parent.glob("*.bak")] == ['title = "Mine"\n']


def test_the_projects_settings_hold_in_the_editor(quarto, opened, page, tmp_path):
    samples().to_csv(tmp_path / "lab.csv", index=False)
    (tmp_path / "pcareport.toml").write_text(
        'out = "public"\n[defaults]\nanonymous = true\nsections = "summary"\n'
    )
    opened("lab.csv")
    expect(page.locator(".note")).to_contain_text("anonymous")
    press(page, "Write the report")
    expect(page.locator("#command")).to_be_visible()
    assert "tube " not in (tmp_path / "public/lab/report.html").read_text()


def test_a_previewed_figure_is_downloaded_at_a_columns_width(opened, page, iris):
    opened(iris)
    page.get_by_text("Download", exact=True).first.click()
    with page.expect_download() as download:
        page.get_by_role("link", name="PNG figure, 3.5 inches wide").first.click()
    assert download.value.suggested_filename == "summary-column.png"
    assert imread(io.BytesIO(download.value.path().read_bytes())).shape[1] == 2100
