"""The editor in a made-up language. The table is in Greek, so a Latin word has bypassed the catalogue."""

import re
import shlex
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.pseudo import disguised, pseudo_catalogue

expect.set_options(timeout=120_000)
NAMES = {"pcareport", "toml", "csv", "PC", "HTML", "PDF", "Word", "SVG", "PNG", "TIFF"}
FROM_BABEL = {"och"}
# Hidden parts count too, since they are shown later. A plan's keys and an example's name are not messages.
TEXTS = """() => {
  const found = [], walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  const exempt = "script, style, code, metadata, [lang=en], [data-do=example]";
  while (walker.nextNode()) {
    if (!walker.currentNode.parentElement.closest(exempt)) found.push(walker.currentNode.data);
  }
  for (const name of ["aria-label", "title", "placeholder", "alt"]) {
    for (const one of document.body.querySelectorAll(`[${name}]`)) found.push(one.getAttribute(name));
  }
  return found;
}"""
MISFITS = """() => {
  const pen = document.createElement("canvas").getContext("2d");
  const shown = (query) => [...document.querySelectorAll(query)].filter((one) => one.checkVisibility());
  const isCut = (one, text, edge) => {
    pen.font = getComputedStyle(one).font;
    return pen.measureText(text).width > one.clientWidth - edge;
  };
  const spills = (one) => one.scrollWidth > one.clientWidth + 1;
  // On a phone, a long hint in a field of the full width ends in an ellipsis.
  const hints = shown(innerWidth < 640 ? "[placeholder]:not(.wide *)" : "[placeholder]");
  return [
    ...shown("select").filter((one) => [...one.options].some(({ text }) => isCut(one, text, 20))),
    ...hints.filter((one) => isCut(one, one.placeholder, 14)),
    ...shown("html, .bar, #controls, #result, button, th, td, .fields label").filter(spills),
  ].map((one) => one.outerHTML.slice(0, 160));
}"""


def bypassing(page):
    words = {word for text in page.evaluate(TEXTS) for word in re.findall("[A-Za-z]{2,}", text)}
    return words - NAMES - FROM_BABEL


def settled(page):
    expect(page.locator("body")).to_have_attribute("data-state", "ready")


def press(page, english):
    page.get_by_role("button", name=disguised(english), exact=True).click()


def catalogue(folder, code, messages):
    (folder / "locale").mkdir(parents=True, exist_ok=True)
    entries = [f'msgid "{key}"\nmsgstr "{text}"\n' for key, text in messages.items()]
    (folder / "locale" / f"{code}.po").write_text("\n".join(entries), "utf-8")


@pytest.fixture
def table(tmp_path):
    random = np.random.default_rng(5)
    size = random.normal(size=90)
    table = pd.DataFrame({"δείγμα": [f"σωλήνας {letter}{at}" for letter in "αβγ" for at in range(30)]})
    for name in ("μήκος", "πλάτος", "μάζα", "πυκνότητα"):
        table[name] = (50 + 6 * size + random.normal(0, 3, 90)).round(2)
    table["όγκος"] = np.exp(2 * size + random.normal(0, 0.5, 90)).round(4)
    table["είδος"] = ["άλφα", "βήτα", "γάμμα"] * 30
    table.loc[::9, "πυκνότητα"] = 99
    table.to_csv(tmp_path / "πίνακας.csv", index=False)
    return tmp_path / "πίνακας.csv"


def test_every_word_comes_from_the_catalogue_and_fits(quarto, editor, page, table, tmp_path):
    flags = ["--lang", "sv", "--templates", str(pseudo_catalogue(tmp_path / "own")["templates"])]
    (tmp_path / "pcareport.toml").write_text('[defaults]\nsections = "summary"\n')
    page.set_default_timeout(120_000)
    page.goto(editor(*flags).address)
    expect(page.locator("html")).to_have_attribute("lang", "sv")
    expect(page.locator("#start")).to_be_visible()
    page.locator("#upload").set_input_files(table)
    settled(page)
    expect(page.locator(".questions")).to_be_visible()
    expect(page.locator(".downloads").first).to_contain_text("3,5")
    assert bypassing(page) == set()

    page.locator("[data-do=filter] [name=column]").fill("είδος")
    page.locator("[data-do=filter] [name=sign]").select_option("!=")
    page.locator("[data-do=filter] [name=value]").fill("άλφα")
    press(page, "Add the filter")
    page.locator("form[data-do=drop] input").fill("σωλήνας α1")
    press(page, "Leave it out")
    expect(page.locator("#rows-title")).to_contain_text("59")
    settled(page)
    press(page, "Write the report")
    outcome = page.locator("#preview > [role=status] > div").inner_text()
    assert disguised("The report is written.") in outcome, outcome
    words = shlex.split(page.locator("#command").inner_text())
    assert words[-4:] == flags
    assert 'lang="sv"' in (tmp_path / words[words.index("-o") + 1] / "report.html").read_text("utf-8")
    settled(page)
    for width in (390, 1280):
        page.set_viewport_size({"width": width, "height": 900})
        assert page.evaluate(MISFITS) == []

    page.locator("[data-key=per][data-name=μάζα]").fill("είδος")
    page.keyboard.press("Enter")
    expect(page.locator("#controls .problem")).to_be_visible()
    page.locator("[data-key=header]").fill("ω")
    page.keyboard.press("Enter")
    expect(page.locator("#toolbar .problem")).to_contain_text("ω")
    assert bypassing(page) == set()


def test_a_table_brings_its_own_language_and_a_translation_stays_text(editor, page, table, tmp_path):
    odd = """l'un "deux" <b>100%</b> &amp;"""
    catalogue(tmp_path / "own", "it", {"Find columns": odd.replace('"', r"\""), "Save the plan": "<b>"})
    catalogue(tmp_path / "own", "nl", {"Your file": "Uw bestand"})
    (tmp_path / "pcareport.toml").write_text(
        '[defaults]\nlang = "nl"\ntemplates = "own"\n'
        f'[[datasets]]\ndata = "data/{table.name}"\nlang = "it"\n',
        "utf-8",
    )
    page.goto(editor().address)
    expect(page.locator("#start")).to_be_visible()
    page.get_by_label("Uw bestand").set_input_files(table)
    expect(page.locator("html")).to_have_attribute("lang", "it")
    expect(page.locator("[type=search]")).to_have_attribute("aria-label", odd)
    expect(page.locator("[data-do=save]")).to_have_text("<b>")


@pytest.mark.parametrize("with_table", [False, True])
def test_an_unknown_language_is_refused_before_the_server_starts(table, with_table):
    command = [sys.executable, "-m", "pcareport", "edit", "--no-browser", "--lang", "xx"]
    done = subprocess.run(
        command + [table.name] * with_table, cwd=table.parent, capture_output=True, text=True, timeout=120
    )
    assert (done.returncode, done.stdout) == (2, "")
    assert "--lang takes one of" in done.stderr
