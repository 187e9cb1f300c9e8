"""What scripts, the site and the shortcode add to a report follows its language."""

import html
import json
import re
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pcareport
from pcareport.language import ENGLISH, load_language
from pcareport.publish.report import Report
from pcareport.publish.script import add_language, script_messages
from pcareport.publish.shortcode import Call, understand
from pcareport.publish.site_language import report_languages, shared_language
from pcareport.support.resources import templates_dir
from tests.pseudo import disguised, english, pseudo_catalogue

SCRIPT = templates_dir() / "theme" / "interactive.js"
# Hidden text counts too. Code, files' names and the references are the same in any language.
WORDS = """root => {
    const copy = root.cloneNode(true);
    const same = "script, style, code, math, #refs, .citation, [download]";
    copy.querySelectorAll(same).forEach(one => one.remove());
    const walker = document.createTreeWalker(copy, NodeFilter.SHOW_TEXT), texts = [];
    while (walker.nextNode()) texts.push(walker.currentNode.data);
    for (const name of ["aria-label", "aria-description", "title", "placeholder", "alt"]) {
        texts.push(...[...copy.querySelectorAll(`[${name}]`)].map(one => one.getAttribute(name)));
    }
    return texts.join(" ");
}"""
NAMES = {"PC", "cos", "PDF", "Word", "och"}  # The last joins a Swedish list.
QUARTO = {"Figur", "Tabell"}
QUARTO_SITE = {
    *("Sök", "Inget", "resultat", "Rensa", "Avbryt", "Verkställ", "Kopiera", "länk", "för", "att", "söka"),
    *("Filter", "Sorterat", "efter", "Standard", "Titel", "Högt", "högt", "till", "Lågt", "lågt"),
}


def latin(text):
    return set(re.findall(r"[A-Za-zåäöÅÄÖ]{2,}", text)) - NAMES


def bypassing(page):
    return latin(page.locator("body").evaluate(WORDS)) - QUARTO


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """With the catalogue in words/, and a table in Greek."""
    folder, rng = tmp_path_factory.mktemp("language"), np.random.default_rng(0)
    pseudo_catalogue(folder / "words")
    kind = np.arange(60) % 3
    values = (rng.normal(size=(60, 2)) + 3 * kind[:, None]) @ rng.normal(size=(2, 5))
    frame = pd.DataFrame(values + rng.normal(size=(60, 5)), columns=list("αβγδε")).round(3)
    ids = [f"πουλί {at}" for at in range(58)] + ["δίδυμο"] * 2
    frame = frame.assign(είδος=np.array(["ένα", "δύο", "τρία"])[kind], όνομα=ids, ηλικία=rng.random(60))
    frame.to_csv(folder / "σμήνος.csv", index=False)
    return folder


@pytest.fixture(scope="module")
def site(folder, quarto, cli):
    """Of a report that Quarto alone has rendered again, and a copy as an earlier release described it."""
    (folder / "pcareport.toml").write_text('[defaults]\nlang = "sv"\ntemplates = "words"\n')
    roles = ("--group", "είδος", "--id", "όνομα", "--supplementary", "ηλικία")
    sections = ("--sections", "summary,scores,appendix")
    cli("render", "σμήνος.csv", *roles, *sections, "--to", "html", "-o", "reports/new", cwd=folder)
    cli("quarto", "render", "report.qmd", "--to", "html", cwd=folder / "reports" / "new")
    (manifest,) = shutil.copytree(folder / "reports" / "new", folder / "reports" / "old").glob(".*.json")
    manifest.write_text(re.sub(r',\s*"lang": "sv"', "", manifest.read_text("utf-8")), "utf-8")
    cli("site", cwd=folder)
    return folder / "_site"


def test_no_control_of_a_published_page_bypasses_the_catalogue(site, new_page):
    page = new_page()
    page.set_viewport_size({"width": 400, "height": 800})
    page.goto((site / "reports" / "new" / "report.html").as_uri())
    page.locator("details").evaluate_all("parts => parts.forEach(part => part.open = true)")
    assert page.locator("main a[href='#site-tables'] code").count() == 1
    found, caption = bypassing(page), page.locator("#fig-scores figcaption")
    numbering, status = caption.inner_text().partition(":")[0], page.locator(".pca-status")
    page.locator(".pca-controls select").nth(1).select_option("2")
    for group in range(3):
        page.locator(".pca-groups input").nth(group).uncheck()
        found |= bypassing(page)
    page.locator(".pca-controls select").nth(2).select_option("1")
    for text in ("πουλί", "δίδυμο", "ωω", disguised("row %(number)s") % {"number": 8}):
        page.locator(".pca-controls input[type=search]").fill(text)
        found |= bypassing(page)
    assert re.match(r"πουλί 7 · .*: PC1 = −?\d+,\d+; PC3 = ", status.inner_text())
    assert caption.inner_text().startswith(f"{numbering}:") and "PC3" in caption.inner_text()
    page.locator("#fig-scores .pca-enlarge").click()
    assert page.locator("dialog").is_visible()
    assert not found | bypassing(page)


def test_the_site_has_its_language_and_each_page_its_own(site, serve, page):
    page.goto(serve(site))
    assert page.locator("html").get_attribute("lang") == "sv"
    order = page.locator(".quarto-listing-sort").text_content()
    assert disguised("Rows") in order and "Sorterat efter" in order
    page.locator("#quarto-search button").click()
    page.keyboard.type("ωωωωω")
    page.get_by_text("Inget resultat").locator("visible=true").wait_for()
    assert not bypassing(page) - QUARTO_SITE
    records = json.loads((site / "search.json").read_bytes())
    assert not latin(" ".join(record["section"] for record in records))
    assert "← All reports" in (site / "reports" / "old" / "report.html").read_text("utf-8")


def test_a_site_takes_the_language_that_its_reports_share(folder):
    def chosen(*codes, templates=folder / "words"):
        return shared_language(report_languages({*codes}, templates).values(), templates).code

    assert [chosen("sv-FI"), chosen("sv", "sv-FI"), chosen("sv", "en"), chosen()] == [
        "sv-FI",
        "sv",
        "en",
        "en",
    ]
    assert chosen("sv", templates=None) == "en"


def test_tables_sort_by_the_numbers_of_their_language(page, tmp_path):
    (tmp_path / "locale").mkdir()
    (tmp_path / "locale" / "de.po").write_text(
        'msgid "Sort by this column"\nmsgstr "</script><b>\\"Sort\\""\n\n'
        'msgctxt "a range"\nmsgid "%(low)s to %(high)s"\nmsgstr "von %(low)s bis %(high)s"\n'
    )
    shutil.copy(tmp_path / "locale" / "de.po", tmp_path / "locale" / "fr.po")
    for code in ("de", "fr"):
        language, script = load_language(code, tmp_path), tmp_path / "interactive.js"
        shutil.copyfile(SCRIPT, script)
        add_language(script, language)
        values, numerals = [-1234.5, -3.25, 3e-9, 0.125, 0.5, 1.2, 1.25, 999, 1234.5, 2e6], language.numerals
        columns = [
            [numerals.number(value, 5) for value in values],
            [numerals.percent(value) for value in (1e-5, 0.001, 0.012, 0.019, 0.09, 0.1, 0.12, 0.5, 1, 12)],
            [language.span(numerals.fixed(value, 3), "3,4") for value in values],
        ]
        rows = [*zip(*columns, strict=True)][::-1]
        body = "".join("<tr>" + "".join(f"<td>{html.escape(cell)}" for cell in row) for row in rows)
        table = f"<table><thead><tr><th>a<th>b<th>c<tbody>{body}</table>"
        page.set_content(f"{table}<script>{script.read_text('utf-8')}</script>")
        for at, column in enumerate(columns):
            page.get_by_title('</script><b>"Sort"').nth(at).click()
            assert page.locator(f"td:nth-child({at + 1})").all_text_contents() == column


def test_the_script_is_given_every_message_that_translators_are():
    ours = (one for one in english() if any(file.endswith("interactive.js") for file, _ in one.locations))
    keys = {
        "\x04".join(filter(None, [one.context, one.id[0] if one.pluralizable else one.id])) for one in ours
    }
    assert keys == set(script_messages(SCRIPT.read_text("utf-8"), ENGLISH))


@pytest.mark.parametrize(
    ("document", "given", "expected"),
    [
        ("sv-FI", {}, "sv-FI"),
        ("sv-x-own", {}, "sv"),
        ("sv-JP", {}, "sv"),
        ("sv", {"lang": "en"}, "en"),
        ("en-GB", {}, "en"),
        ("ja", {}, "en"),
    ],
)
def test_a_call_has_the_nearest_language_to_its_document(folder, document, given, expected):
    settings = [("templates", str(folder / "words")), *given.items()]
    assert understand(Call("one", False, ["a.csv"], settings, [], lang=document))[2].lang == expected


def test_a_shortcode_follows_its_document(folder, quarto, cli, serve, page):
    cli("init", folder)
    call = "{{< pca σμήνος.csv group=είδος id=όνομα templates=words section=components,biplot >}}"
    for name, code in (("first", "ja"), ("second", "sv")):
        (folder / f"{name}.qmd").write_text(f"---\ntitle: α\nlang: {code}\n---\n\n{call}\n", "utf-8")
        cli("quarto", "render", f"{name}.qmd", "--to", "html", cwd=folder)
    assert "Eigenvalue" in (folder / "first.html").read_text("utf-8")
    page.goto(f"{serve(folder)}second.html")
    page.locator("svg.pca-figure").first.wait_for()
    assert bypassing(page) <= {"Anchor"}  # Quarto's name for the link beside a heading.
    cli("quarto", "render", "second.qmd", "--to", "pptx", cwd=folder)
    with zipfile.ZipFile(folder / "second.pptx") as talk:
        assert any("Tabell 1" in talk.read(name).decode() for name in talk.namelist() if "slides/s" in name)


def test_the_notebook_views_follow_the_language(folder):
    results = pcareport.analyze(folder / "σμήνος.csv", group="είδος", lang="sv", templates=folder / "words")
    report = Report(Path(), {}, results)
    text = html.unescape(re.sub(r"<[^>]*>", " ", results._repr_html_() + report._repr_html_()))
    assert not latin(text) and not re.search(r"\d\.\d", text)
