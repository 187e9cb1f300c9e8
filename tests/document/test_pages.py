"""Where the PDF's pages break."""

import html
import re
import shutil
import subprocess

import pytest

TOP, FOOT = 54, 782  # Of the text on A4, in points.


@pytest.fixture
def edited(example_reports, cli, tool, tmp_path):
    """edited(text) is the source of penguins with that text above its summary, and each page's lines."""

    def typeset(text):
        folder = shutil.copytree(example_reports / "penguins", tmp_path / "penguins")
        source = (folder / "report.qmd").read_text(encoding="utf-8")
        (folder / "report.qmd").write_text(source.replace("## Summary", f"{text}\n\n## Summary"), "utf-8")
        done = cli("quarto", "render", "report.qmd", "--to", "typst", cwd=folder)
        assert "converge" not in done.stderr
        command = [tool("pdftotext"), "-bbox-layout", folder / "report.pdf", "-"]
        boxes = subprocess.run(command, capture_output=True, encoding="utf-8").stdout
        return html.unescape(source), [lines_of(page) for page in boxes.split("<page ")[1:]]

    return typeset


def lines_of(page):
    """The foot and the text of each, from the top."""
    found = re.findall(r'(?s)<line [^>]*yMax="([\d.]+)">(.*?)</line>', page)
    lines = [(float(foot), " ".join(re.findall(r">([^<>]+)</word>", words))) for foot, words in found]
    return sorted(line for line in lines if line[0] < FOOT + 6)


@pytest.mark.parametrize("paragraphs", [0, 7, 14])
def test_wherever_the_breaks_fall_no_page_is_a_third_empty_and_nothing_strays(edited, paragraphs):
    source, pages = edited("A line of my own.\n\n" * paragraphs)
    headings = re.findall(r"(?m)^#{2,3} (.*?) \{", source)
    for page in pages[:-1]:
        foot, text = page[-1]
        assert FOOT - foot < (FOOT - TOP) / 3
        assert text.lstrip("0123456789 ") not in headings
        assert not text.endswith(":")

    def outline(lines, figure):
        return [line if line in headings else "figure" for line in lines if line in headings or figure(line)]

    written = [re.sub(r"^#+ (.*?) \{.*", r"\1", line) for line in source.splitlines()]
    printed = [re.sub(r"^\d ", "", text) for page in pages for _, text in page]
    captions = [line for line in printed if re.match(r"Figure\s\d+\. [A-Z]", line)]
    assert [int(re.search(r"\d+", line)[0]) for line in captions] == list(range(1, len(captions) + 1))
    assert outline(printed, captions.__contains__) == outline(written, lambda line: line.startswith("!["))


def test_a_bold_lead_in_stays_with_its_list(edited):
    _, pages = edited(f"**These follow:**\n\n- {'One of many words. ' * 40}\n\n" * 12)
    assert not [page[-1] for page in pages if page[-1][1].endswith(":")]


@pytest.mark.parametrize("text", ["{{< pagebreak >}}", "```{=typst}\n#set page(columns: 1)\n```"])
def test_an_edited_report_may_break_its_own_pages(edited, text):
    _, pages = edited(f"First.\n\n{text}")
    assert pages[0][-1][1] == "First."
    assert pages[1][0][1] == "Summary"
