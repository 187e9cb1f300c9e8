import time
from base64 import b64encode
from contextlib import nullcontext, suppress

import psutil
import pytest

from pcareport.errors import InputError, PcaReportError
from pcareport.quarto.program import Quarto, find_quarto
from pcareport.quarto.stand_ins import replace_stand_ins
from pcareport.quarto.typesetting import Manuscript, typesetting

PAGE = "---\nformat:\n  html:\n    theme: none\n    embed-resources: true\n---\n\n"
PLAIN = "---\nformat:\n  html:\n    theme: none\n---\n\nSome text.\n"


def typeset(quarto, folder, formats, draw=lambda: None, figures=()):
    with typesetting(quarto, [Manuscript(folder, formats, figures, draw)]):
        pass


def program(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path


@pytest.fixture
def nothing_installed(tmp_path, monkeypatch):
    monkeypatch.delenv("QUARTO_PATH", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("PCAREPORT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PCAREPORT_NO_INSTALL", "1")


@pytest.mark.parametrize("named", ["own/quarto", "own"])
def test_quarto_path_comes_first(nothing_installed, tmp_path, monkeypatch, named):
    program(tmp_path / "bin" / "quarto", "echo 1.9.1")
    own = program(tmp_path / "own" / "quarto", "echo 1.10.0")
    monkeypatch.setenv("QUARTO_PATH", str(tmp_path / named))
    assert find_quarto().executable == own


def test_a_wrong_quarto_path_is_an_error(nothing_installed, tmp_path, monkeypatch):
    monkeypatch.setenv("QUARTO_PATH", str(tmp_path / "absent"))
    with pytest.raises(InputError, match="QUARTO_PATH"):
        find_quarto()


@pytest.mark.parametrize(
    ("script", "said"), [("echo 1.4.557", "is Quarto 1.4.557"), ("exit 1", "does not answer")]
)
def test_an_old_or_broken_quarto_path_is_an_error(nothing_installed, tmp_path, monkeypatch, script, said):
    monkeypatch.setenv("QUARTO_PATH", str(program(tmp_path / "own" / "quarto", script)))
    with pytest.raises(InputError, match=f"{said}.*1.9 or later"):
        find_quarto()


def test_any_cached_release_of_the_series_will_do(nothing_installed, tmp_path):
    for name in ("quarto-1.9.partial", "quarto-1.90", "quarto-1.8.2"):
        program(tmp_path / "cache" / name / "bin" / "quarto", "")
    with pytest.raises(PcaReportError, match="is not installed"):
        find_quarto()
    cached = program(tmp_path / "cache" / "quarto-1.9.37" / "bin" / "quarto", "")
    assert find_quarto().executable == cached


def test_a_recent_quarto_on_the_path_is_used_without_running_it(nothing_installed, tmp_path):
    found = program(tmp_path / "bin" / "quarto", "exit 1")
    (tmp_path / "share").mkdir()
    (tmp_path / "share" / "version").write_text("1.10.2")
    assert find_quarto().executable == found


@pytest.mark.parametrize("script", ["echo 1.4.557", "exit 1"])
def test_an_old_or_broken_quarto_on_the_path_is_passed_over(nothing_installed, tmp_path, script):
    program(tmp_path / "bin" / "quarto", script)
    with pytest.raises(PcaReportError, match="is not installed"):
        find_quarto()


def test_the_time_limit_stops_quarto_and_its_children(tmp_path, monkeypatch):
    monkeypatch.setenv("PCAREPORT_TIMEOUT", "2")
    stuck = Quarto(program(tmp_path / "bin" / "quarto", "sleep 600 & echo $! > child; wait"))
    with pytest.raises(PcaReportError, match=r"within 2 seconds.*PCAREPORT_TIMEOUT"):
        stuck.render({tmp_path: []})
    child = int((tmp_path / "child").read_text())
    assert not [p for p in psutil.process_iter(["cmdline"]) if p.pid == child and p.info["cmdline"]]


@pytest.mark.parametrize("limit", ["soon", "0", "nan"])
def test_a_bad_time_limit_is_an_error(tmp_path, monkeypatch, limit):
    monkeypatch.setenv("PCAREPORT_TIMEOUT", limit)
    with pytest.raises(InputError, match="positive number"):
        Quarto(tmp_path / "quarto").render({tmp_path: []})


def test_a_failure_quotes_quarto_without_its_stack(quarto, tmp_path):
    (tmp_path / "report.qmd").write_text("```{=typst}\n#no-such-function()\n```\n")
    with pytest.raises(PcaReportError, match="unknown variable: no-such-function") as error:
        typeset(quarto, tmp_path, ["pdf"])
    assert "Stack trace" not in str(error.value)


def test_a_project_further_up_has_no_say(quarto, tmp_path, monkeypatch):
    (tmp_path / "_quarto.yml").write_text("project:\n  pre-render: touch ran\nauthor: Outer\n")
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    (tmp_path / "report").mkdir()
    (tmp_path / "report" / "report.qmd").write_text(PLAIN)
    typeset(quarto, tmp_path / "report", ["html"])
    assert "Outer" not in (tmp_path / "report" / "report.html").read_text()
    assert not (tmp_path / "ran").exists()


def waiting():
    children = psutil.Process().children(recursive=True)
    with suppress(psutil.Error):
        return [child for child in children if 'os.path.exists("drawn")' in " ".join(child.cmdline())]
    return []


@pytest.mark.parametrize("fails", [False, True])
def test_quarto_works_on_the_text_first_and_then_waits_for_the_figures(quarto, tmp_path, fails):
    page = "![](figures/late.svg)\n"
    (tmp_path / "report.qmd").write_text(page)
    (tmp_path / "figures").mkdir()
    figure, seen = b'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>', []

    def draw():
        deadline = time.monotonic() + 120
        while not seen and time.monotonic() < deadline:
            seen.extend(waiting())
            time.sleep(0.05)
        if fails:
            raise PcaReportError("No figure.")
        (tmp_path / "figures" / "late.svg").write_bytes(figure)

    with pytest.raises(PcaReportError, match="No figure") if fails else nullcontext():
        typeset(quarto, tmp_path, ["pdf"], draw)
    assert seen
    assert fails or (tmp_path / "report.pdf").exists()
    assert not waiting()


def test_a_page_gets_its_figures_however_it_places_them(quarto, tmp_path):
    inline = '![](figures/late.svg){.inline-svg fig-alt="a > b"}\n\n'
    (tmp_path / "report.qmd").write_text(PAGE + 2 * inline + "![](figures/late.svg)\n")
    (tmp_path / "figures").mkdir()
    figure = b'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><circle r="4"/></svg>\n'
    typeset(quarto, tmp_path, ["html"], lambda: (tmp_path / "figures/late.svg").write_bytes(figure), ["late"])
    page = (tmp_path / "report.html").read_bytes()
    assert b'viewBox="0 0 9 9"><circle r="4"/></svg>' in page
    assert b64encode(figure) in page
    assert b"stand-in" not in page


FIGURE = b'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><circle r="4"/></svg>\n'


@pytest.mark.parametrize(
    "html",
    [
        '<svg data-stand-in="late"/>',
        "<svg data-stand-in='late'></svg>",
        '<svg data-stand-in="late">\n</svg>',
        '<svg data-stand-in="late"></svg><svg\ndata-stand-in="late"></svg>',
        '<svg class="img"></svg>',
        '<img src="data:image/svg+xml,%3Csvg%20data-stand-in%3D%22late%22%3E">',
    ],
)
def test_a_figure_that_quarto_writes_in_another_form_is_an_error(tmp_path, html):
    (tmp_path / "late.svg").write_bytes(FIGURE)
    (tmp_path / "images.txt").write_text("figures/late.svg\n")
    (tmp_path / "report.html").write_text(html)
    with pytest.raises(PcaReportError, match=r"blank figures \(late\)"):
        replace_stand_ins(["late"], tmp_path, tmp_path / "report.html")


def test_only_the_figures_that_the_page_places_must_be_found_in_it(quarto, tmp_path):
    linked = (
        "::: {#fig-a}\n![](figures/linked.svg)\n\nCaption\n:::\n\n![Caption](figures/late.svg){#fig-b}\n\n"
    )
    hidden = '::: {.content-hidden when-format="html"}\n![](figures/hidden.svg)\n:::\n'
    (tmp_path / "report.qmd").write_text(PLAIN + "\n" + linked + hidden)
    (tmp_path / "figures").mkdir()
    stems = ["linked", "late", "hidden", "unplaced"]
    for stem in stems:
        (tmp_path / "figures" / f"{stem}.svg").write_bytes(FIGURE)
    with pytest.raises(PcaReportError, match=r"blank figures \(late, linked\)"):
        typeset(quarto, tmp_path, ["html"], figures=stems)
    assert not (tmp_path / "report.html").exists()


def test_arm_linux_is_told_to_bring_its_own_quarto(nothing_installed, monkeypatch):
    monkeypatch.delenv("PCAREPORT_CHANNEL", raising=False)
    monkeypatch.setattr("sys.platform", "linux")
    monkeypatch.setattr("platform.machine", lambda: "aarch64")
    with pytest.raises(PcaReportError, match=r"no Quarto for ARM Linux.*QUARTO_PATH") as error:
        find_quarto()
    assert "pcareport setup" not in str(error.value)


def test_tables_keep_their_cells_and_quarto_still_resolves_what_is_in_them(quarto, tmp_path):
    table = "| a | b |\n|---|---|\n| *x* | |\n| **y** | {} |\n\n"
    text = "## Far {#sec-far}\n\n" + "".join(map(table.format, ["plain", "@sec-far", "{{< version >}}"]))
    (tmp_path / "report.qmd").write_text(PAGE + text)
    typeset(quarto, tmp_path, ["html"])
    page = (tmp_path / "report.html").read_text()
    assert page.count("<td><em>x</em></td>") == 3
    for part in ("<td>plain</td>", 'href="#sec-far"', f"<p>{quarto.version()}</p>"):
        assert part in page
    assert "pca-rows" not in page
