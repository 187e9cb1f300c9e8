import subprocess
import sys

import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTFont
from pypdf import PdfReader

import pcareport
from pcareport.figures.export import fonts
from pcareport.figures.export.fonts import extra_fonts
from pcareport.support.resources import templates_dir


@pytest.fixture
def system_fonts(tmp_path, monkeypatch):
    """The list of this machine's fonts, empty at first, with nothing in the cache."""
    found = []
    monkeypatch.setattr("matplotlib.font_manager.findSystemFonts", lambda: found)
    monkeypatch.setenv("PCAREPORT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PCAREPORT_NO_INSTALL", "1")
    return found


def make_font(path, characters, variable=False):
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0)), pen.lineTo((0, 500)), pen.lineTo((500, 0)), pen.closePath()
    builder = FontBuilder(1000)
    builder.setupGlyphOrder([".notdef", "mark"])
    builder.setupCharacterMap(dict.fromkeys(map(ord, characters), "mark"))
    builder.setupGlyf(dict.fromkeys([".notdef", "mark"], pen.glyph()))
    builder.setupHorizontalMetrics(dict.fromkeys([".notdef", "mark"], (600, 0)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": path.stem, "styleName": "Regular", "psName": path.stem})
    builder.setupOS2(usWeightClass=100 if variable else 400)
    builder.setupPost()
    if variable:
        builder.setupFvar([("wght", 100, 100, 900, "Weight")], [])
    path.parent.mkdir(parents=True, exist_ok=True)
    builder.save(path)
    return path


def test_ordinary_text_opens_no_font():
    code = (
        "import sys; from pcareport.figures.export.fonts import extra_fonts;"
        "print(extra_fonts('Größe (µm) – 5 €\\n'), {'matplotlib', 'fontTools'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[] set()"


def test_the_shipped_font_has_all_that_counts_as_ordinary():
    shipped = TTFont(templates_dir() / "theme" / "fonts" / "source-sans-pro-regular.ttf").getBestCmap()
    assert [code for code in range(0x3000) if fonts._ORDINARY.match(chr(code)) and code not in shipped] == []


def test_typst_is_handed_the_font_that_figures_fall_back_on(system_fonts):
    assert [font.name for font in extra_fonts("שלום")] == ["DejaVuSans.ttf"]


def test_one_system_font_that_has_everything_beats_two(system_fonts, tmp_path, caplog):
    both = make_font(tmp_path / "Both.ttf", "花瓣")
    system_fonts += [make_font(tmp_path / "A.ttf", "花"), make_font(tmp_path / "Both-Bold.ttf", "花瓣"), both]
    assert extra_fonts("花瓣 length") == [both]
    assert not caplog.records


def test_the_cached_noto_font_is_used_at_regular_weight(system_fonts, tmp_path):
    noto = tmp_path / "cache" / "font-ttf-noto-cjk-2.004" / "fonts"
    make_font(noto / "NotoSansCJKjp-VF.ttf", "花びら", variable=True)
    (font,) = map(TTFont, extra_fonts("花びら"))
    assert ("fvar" in font, font["OS/2"].usWeightClass) == (False, 400)
    assert set(font.getBestCmap()) == set(map(ord, "花びら"))


def test_missing_glyphs_are_named(system_fonts, caplog):
    assert extra_fonts("花\ufe0f\u200d") == []
    assert "PCAREPORT_NO_INSTALL forbids" in caplog.text
    assert "No font on this machine has 花 (U+82B1), so the PDF" in caplog.text


def test_the_fonts_of_names_and_notes_reach_the_pdf(quarto, examples, tmp_path, monkeypatch):
    named, noted = "\U000f0001", "\U000f0002"
    made = [make_font(tmp_path / "Named.ttf", named), make_font(tmp_path / "Noted.ttf", noted)]
    monkeypatch.setattr("matplotlib.font_manager.findSystemFonts", lambda: made)
    (tmp_path / "summary.md").write_text(noted, encoding="utf-8")
    options = {"title": named, "notes": tmp_path, "sections": "summary", "to": "pdf"}
    report = pcareport.render(examples / "iris.csv", tmp_path / "report", **options)
    used = PdfReader(report.paths["pdf"]).pages[0]["/Resources"]["/Font"].values()
    assert {"Named", "Noted"} <= {font.get_object()["/BaseFont"].partition("+")[2] for font in used}
