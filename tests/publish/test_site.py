import json
import shutil
from urllib.parse import urljoin

import pandas as pd
import pytest
import yaml
from playwright.sync_api import expect

from pcareport.publish.folder import files_under
from pcareport.publish.report import PER_ROW_TABLES

AWKWARD = "a|b <b>$x_$</b> @fig-a {{< env HOME >}} R&D"
RENAMED = {2: "cost&freight", 3: "ash<i>dry"}
TITLES = [AWKWARD, "iris", "penguins"]


@pytest.fixture(scope="module")
def built(cli, example_reports, examples, tmp_path_factory):
    """A folder with reports/, which has a user's files in it too, and the site in public/under/here/."""
    folder = tmp_path_factory.mktemp("site")
    shutil.copytree(example_reports, folder / "reports")
    shutil.copytree(examples, folder / "reports" / "data")
    shutil.copy(examples / "iris.csv", folder / "reports" / "iris" / "tables" / "source.csv")
    flags = ["--title", AWKWARD, "--sections", "summary", "--to", "html"]
    wine = pd.read_csv(examples / "wine.csv")
    wine = wine.rename(columns={wine.columns[at]: name for at, name in RENAMED.items()})
    wine.to_csv(folder / "wine.csv", index=False)
    cli("render", "wine.csv", "-o", "reports/2024/w #1", *flags, cwd=folder)
    cli("site", "-o", "public/under/here", "--title", "Lab <notes>", cwd=folder)
    return folder


@pytest.fixture
def address(built, serve):
    return serve(built / "public") + "under/here/"


def titles(page):
    return [text.replace("\u2060", "") for text in page.locator(".listing-title").all_inner_texts()]


def test_the_listing_shows_each_report(page, address, built):
    page.goto(address)
    assert (page.locator("h1").inner_text(), titles(page)) == ("Lab <notes>", TITLES)
    iris = page.locator(".report").nth(1)
    about = json.loads((built / "reports" / "iris" / ".pcareport.json").read_text())["about"]
    assert iris.locator(".listing-description").inner_text() == about["headline"]
    assert iris.locator(".report-size").text_content() == "150 rows · 4 variables"
    assert iris.locator("img").evaluate("image => image.decode().then(() => image.naturalWidth)") > 0


def test_the_listing_sorts_and_filters(page, address):
    page.goto(address)
    page.get_by_label("Order By").select_option(label="Rows (High to Low)")
    assert titles(page) == ["penguins", AWKWARD, "iris"]
    page.get_by_placeholder("Filter").press_sequentially("peng")
    expect(page.locator(".listing-title")).to_have_text(["penguins"])


def test_search_finds_the_text_of_a_report(page, address):
    page.goto(address)
    page.locator("#quarto-search button").click()
    page.locator(".aa-Input").fill("flipper")
    expect(page.locator(".search-result-title").first).to_have_text("penguins")
    page.locator(".search-result-link").first.click()
    page.wait_for_url(f"{address}reports/penguins/report.html*")
    assert "flipper" in page.locator("body").inner_text()


def test_the_filter_finds_a_title_with_an_ampersand(page, address):
    page.goto(address)
    page.get_by_placeholder("Filter").press_sequentially("R&D")
    expect(page.locator(".listing-title")).to_have_count(1)
    assert titles(page) == [AWKWARD]


def test_search_finds_every_variable_and_a_title_with_an_ampersand(page, address, built):
    page.goto(address)
    page.locator("#quarto-search button").click()
    for text in ("R&D", *pd.read_csv(built / "wine.csv").columns):
        page.locator(".aa-Input").fill("zzzzzz")
        expect(page.locator(".search-result-title")).to_have_count(0)
        page.locator(".aa-Input").fill(text)
        expect(page.locator(".search-result-title", has_text="R&D").first).to_be_visible()
        assert page.locator(".search-result-text i").count() == 0


def test_a_report_links_to_its_published_tables_and_no_others(page, address, built):
    page.goto(address + "reports/iris/report.html")
    page.locator("#TOC").get_by_role("link", name="Tables").click()
    expect(page.get_by_role("heading", name="Tables")).to_be_in_viewport()
    assert page.locator("main a[href='#site-tables']").inner_text() == "tables"
    linked = page.locator(".site-tables a").all_inner_texts()
    assert sorted(linked) == sorted(path.name for path in built.glob("public/*/*/reports/iris/tables/*"))
    assert "variance.csv" in linked and not {*linked} & {*PER_ROW_TABLES}


def test_a_reader_moves_between_reports_and_back(page, address):
    page.goto(address)
    page.locator(".listing-title").first.click()
    page.get_by_role("link", name="Next", exact=True).click()
    page.wait_for_url(f"{address}reports/iris/report.html")
    page.get_by_role("link", name="All reports").click()
    page.wait_for_url(f"{address}index.html")
    assert titles(page) == TITLES


@pytest.mark.parametrize("path", ["", "reports/iris/report.html", "reports/2024/w%20%231/report.html"])
def test_every_link_leads_somewhere(page, address, path):
    page.goto(address + path)
    links = page.locator("a[href]").evaluate_all("links => links.map(link => link.getAttribute('href'))")
    targets = {urljoin(address + path, link).partition("#")[0] for link in links}
    local = [target for target in targets if target.startswith("http://127.0.0.1")]
    assert len(local) > 2 and all(target.startswith(address) for target in local)
    assert [target for target in local if not page.request.get(target).ok] == []


@pytest.mark.parametrize("path", ["", "reports/iris/report.html"])
@pytest.mark.parametrize("width", [360, 1280])
def test_pages_fit_the_screen_and_pass_axe(new_page, address, axe, path, width):
    page = new_page(width=width)
    page.goto(address + path)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert axe(page) == []


def test_the_listing_is_complete_with_scripts_off(new_page, address):
    page = new_page(java_script_enabled=False)
    page.goto(address)
    assert titles(page) == TITLES


def test_nothing_about_single_rows_is_published_unasked(built):
    site = built / "public" / "under" / "here"
    names = {name.rpartition("/")[2] for name in files_under(site)}
    assert any(name.endswith(".csv") for name in names)
    assert not names & {*PER_ROW_TABLES, "iris.csv", "source.csv", "results.json", "model.json", "report.qmd"}
    assert "<title>" not in (site / "reports" / "iris" / "thumbnail.svg").read_text()


def test_a_new_build_drops_a_removed_report_and_adds_row_tables_on_request(cli, built, tmp_path):
    folder = shutil.copytree(built, tmp_path / "copy")
    site = folder / "public" / "under" / "here"
    (site / "CNAME").write_text("example.org")
    shutil.rmtree(folder / "reports" / "penguins")
    cli("site", "-o", site, "--row-tables", cwd=folder)
    assert not (site / "reports" / "penguins").exists()
    assert "penguins" not in ((site / "index.html").read_text() + (site / "search.json").read_text()).lower()
    assert (site / "reports" / "iris" / "tables" / "scores.csv").exists() and (site / "CNAME").exists()
    assert 'href="tables/scores.csv"' in (site / "reports" / "iris" / "report.html").read_text("utf-8")
    assert not list(site.rglob("source.csv"))


def test_removing_the_last_report_empties_the_site(cli, built, tmp_path, serve, page):
    site = shutil.copytree(built / "public" / "under" / "here", tmp_path / "_site")
    (tmp_path / "reports").mkdir()
    cli("site", cwd=tmp_path)
    page.goto(serve(site))
    assert "There are no reports." in page.locator("main").inner_text()
    assert not (site / "reports").exists()


def test_the_site_cannot_be_a_folder_that_holds_the_reports(cli, built):
    assert "would publish the report folders" in cli("site", "-o", ".", cwd=built, code=2).stderr


def test_the_repositorys_quarto_project_builds_the_site_of_the_examples(cli, quarto, examples, tmp_path):
    config = examples.parent.parent / "_quarto.yml"
    shutil.copy(config, tmp_path)
    shutil.copytree(examples, tmp_path / "reports" / "data")
    (tmp_path / "pcareport.toml").write_text('[defaults]\nsections = ["summary"]\nto = ["html"]\n')
    cli("quarto", "render", cwd=tmp_path)
    assert (
        yaml.safe_load(config.read_text())["website"]["title"]
        in (tmp_path / "_site" / "index.html").read_text()
    )
    published = {path.parent.name for path in tmp_path.glob("_site/reports/*/report.html")}
    assert published == {path.stem for path in examples.glob("*.csv")}
