"""The finished report, through real Quarto and a real browser."""

import csv
import re
import shlex
import shutil
import subprocess
from itertools import pairwise
from zipfile import ZipFile

import pytest
from pypdf import PdfReader

import pcareport
from tests.simulated import blocks
from tests.tables import survey

AWKWARD = [
    "a|b",
    "$x_$",
    "<b>",
    "@fig-a",
    "{{< env HOME >}}",
    "*x* `y` \\z",
    "=1+1",
    "[l](u) #h",
    "1. a--b ::: c//d...e",
]
TITLE = '{{< env HOME >}} <i>$t$</i> "q" @tbl-b #x'
NOTE = """As @fig-scree shows, "two" are enough[^why] -- see [the scree]{.mark} and {{< meta lang >}}.
A second line with $x^2$, a [link](https://example.org) and two  spaces.

[^why]: Or *nearly* so.

::: {.callout-note}
## A note of our own
It has a body.
:::

> [!TIP]
> Read on.

| Left | Right |
|---|---|
| one two | three |

: Our own table {#tbl-own}

- See @tbl-own for more.
"""
UNFOLD = "document.querySelectorAll('details').forEach(one => one.open = true)"


def visible(text):
    return re.sub(r"[\s\u200b]+", "", text)


@pytest.fixture(scope="module")
def awkward(quarto, tmp_path_factory):
    folder = tmp_path_factory.mktemp("awkward")
    frame = blocks(60, [6, 3]).set_axis(AWKWARD, axis=1)
    frame["<g>"] = ["{{< env PATH >}}", "_u_|v", "@cmd"] * 20
    frame["id"] = [f"=<r{row}>&" for row in range(60)]
    frame.iloc[4, 4] = 40.5
    frame.to_csv(folder / "a[1] {b}.csv", index=False)
    (folder / "summary.md").write_text(NOTE, encoding="utf-8")
    options = {"title": TITLE, "author": "<u>Q & A</u>", "date": "Spring *26*", "columns": AWKWARD}
    options["notes"] = folder
    return pcareport.render(folder / "a[1] {b}.csv", out=folder / "out", accent="#aa2200", **options).folder


@pytest.fixture(scope="module")
def pdf_text(tool):
    def read(path):
        return subprocess.run([tool("pdftotext"), "-raw", path, "-"], capture_output=True, text=True).stdout

    return read


def test_users_text_comes_out_literally_in_both_formats(awkward, page, pdf_text):
    page.goto((awkward / "report.html").as_uri())
    page.evaluate(UNFOLD)
    for shown in (page.inner_text("body"), pdf_text(awkward / "report.pdf")):
        for text in (
            *AWKWARD,
            TITLE,
            "{{< env PATH >}}",
            "_u_|v",
            "<g>",
            "=<r4>&",
            "<u>Q & A</u> · Spring *26*",
        ):
            assert visible(text) in visible(shown)
        assert "?@" not in shown
        assert "&#" not in shown
    assert visible(page.title()) == visible(TITLE)
    assert page.locator("main b, main u, header i").count() == 0
    assert page.eval_on_selector("main h2", "h => getComputedStyle(h).color") == "rgb(170, 34, 0)"


def test_no_output_holds_a_path_of_this_machine(awkward, pdf_text, tmp_path_factory):
    texts = [file.read_text(errors="ignore") for file in awkward.rglob("*.*") if file.is_file()]
    for text in [*texts, pdf_text(awkward / "report.pdf")]:
        assert str(tmp_path_factory.getbasetemp()) not in text
        assert "/usr/bin:" not in text


def test_the_printed_command_gives_back_the_arguments(awkward, page):
    page.goto((awkward / "report.html").as_uri())
    words = shlex.split(page.text_content("main pre"))
    assert words[:3] == ["pcareport", "render", "a[1] {b}.csv"]
    assert [word for flag, word in pairwise(words) if flag == "--columns"] == AWKWARD


def test_csv_tables_hold_no_formula(awkward):
    cells = {
        cell
        for file in (awkward / "tables").iterdir()
        for row in csv.reader(file.read_text(encoding="utf-8").splitlines())
        for cell in row
    }
    assert {"'=1+1", "'=<r4>&", "'@cmd", "a|b"} <= cells
    assert not [cell for cell in cells if re.match(r"[=@+]|-(?!\d)", cell)]


@pytest.mark.parametrize("width", [390, 1280])
def test_the_page_is_whole_accessible_and_fits_the_screen(example_reports, tmp_path, new_page, axe, width):
    alone = shutil.copy(example_reports / "penguins" / "report.html", tmp_path)
    page = new_page(width=width)
    page.goto(f"file://{alone}")
    page.evaluate(UNFOLD)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert axe(page) == []
    assert page.locator("#TOC a").count() == page.locator("main h2").count() == 6
    targets = page.eval_on_selector_all("a[href^='#']", "links => links.map(a => a.hash.slice(1))")
    assert all(page.locator(f"[id='{target}']").count() == 1 for target in targets)
    drawings = page.locator(".quarto-float-fig svg[id], .quarto-float-fig > div > svg").all()
    assert len(drawings) >= 10
    assert all(len(drawing.get_attribute("aria-label") or "") > 30 for drawing in drawings)


def test_no_text_in_the_pdf_leaves_the_margins_or_overprints(awkward, example_reports, tool):
    for path in (awkward / "report.pdf", example_reports / "iris" / "report.pdf"):
        boxes = subprocess.run([tool("pdftotext"), "-bbox", path, "-"], capture_output=True, text=True).stdout
        pages = boxes.split("<page ")[1:]
        assert len(pages) == len(PdfReader(path).pages)
        for page in pages:
            words = [
                tuple(map(float, box))
                for box in re.findall(r'xMin="(.*?)" yMin="(.*?)" xMax="(.*?)" yMax="(.*?)"', page)
            ]
            assert all(left > 58 and right < 537 for left, _, right, _ in words)
            centres = [
                ((left + right) / 2, (top + bottom) / 2)
                for left, top, right, bottom in words
                if right - left > 8
            ]
            for x, y in centres:
                assert (
                    sum(left < x < right and top + 2 < y < bottom - 2 for left, top, right, bottom in words)
                    <= 1
                )


def test_plain_quarto_gives_the_same_report_with_an_edit(awkward, cli, tmp_path, page, pdf_text):
    folder = shutil.copytree(awkward, tmp_path / "edited")
    source = folder / "report.qmd"
    text = source.read_text(encoding="utf-8")
    source.write_text(text.replace("It has a body.", "It has a head."), encoding="utf-8")
    cli("quarto", "render", "report.qmd", cwd=folder)

    def contents(report):
        page.goto((report / "report.html").as_uri())
        blocks = page.eval_on_selector_all("main p, main li, caption", "all => all.map(one => one.innerHTML)")
        return re.sub(r'src="data:[^"]*"', "", "\n".join(blocks)), pdf_text(report / "report.pdf")

    for ours, plain in zip(contents(awkward), contents(folder), strict=True):
        assert "It has a head." in plain
        assert ours.replace("It has a body.", "It has a head.") == plain


@pytest.mark.parametrize("name", ["iris", "penguins"])
def test_the_appendix_starts_by_page_four(example_reports, pdf_text, name):
    pages = pdf_text(example_reports / name / "report.pdf").split("\f")
    assert any("Appendix" in page.splitlines() for page in pages[:4])


def test_the_references_resolve_in_every_format(example_reports, page, pdf_text):
    folder = example_reports / "iris"
    page.goto((folder / "report.html").as_uri())
    with ZipFile(folder / "report.docx") as archive:
        word = re.sub(r"<[^>]+>", "", archive.read("word/document.xml").decode())
    for shown in (page.inner_text("body"), pdf_text(folder / "report.pdf"), word):
        method, references = visible(shown).rsplit("References", 1)
        assert visible("(Horn 1965)") in method
        assert "Psychometrika" in references
        assert "Greenacre" not in references
        assert not re.search(r"@|[a-z]\d{4}\?", method + references)


def test_questions_stand_in_a_box_on_page_one_and_their_answers_in_the_appendix(
    quarto, tmp_path, page, pdf_text
):
    frame = survey(90)
    frame.loc[:1, "mass"] = 99_000
    report = pcareport.render(frame, tmp_path, to=["html", "pdf", "docx"])
    question, answer = report.results.questions[0].split(" If so, ")
    page.goto(report.paths["html"].as_uri())
    box = page.locator("#sec-summary ~ .questions:has(~ #sec-data)")
    assert visible(question) in visible(box.inner_text())
    assert box.evaluate("box => getComputedStyle(box).backgroundColor") != "rgba(0, 0, 0, 0)"
    assert visible(answer) not in visible(page.inner_text("main"))
    assert visible(answer) in visible("".join(page.locator("#sec-appendix ~ details").all_text_contents()))

    body, appendix = pdf_text(report.paths["pdf"]).split("Appendix\n", 1)
    assert visible(question) in visible(body.split("\f")[0])
    assert visible(answer) not in visible(body)
    assert visible(answer) in visible(appendix)

    with ZipFile(report.paths["docx"]) as archive:
        assert b'w:pStyle w:val="Questions"' in archive.read("word/document.xml")
