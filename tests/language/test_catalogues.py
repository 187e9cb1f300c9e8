"""The shipped catalogues are whole and current, and a user's own is checked."""

import re
import subprocess
import sys

import pytest

import pcareport
from pcareport.document.messages import terminal_lines
from pcareport.errors import InputError
from pcareport.language import load_language
from pcareport.language.places import misfit
from pcareport.presentation.moments import moment
from tests.pseudo import english, pseudo_catalogue, tool

FILES = sorted(tool["LOCALE"].glob("*.po"))


def sources(catalogue):
    return {(message.context, message.id) for message in catalogue if message.id}


def forms(text):
    return [text] if isinstance(text, str) else list(text)


def catalogue(folder, code, entries):
    (folder / "locale").mkdir(exist_ok=True)
    lines = (f'msgid "{source}"\nmsgstr "{own}"\n' for source, own in entries.items())
    (folder / "locale" / f"{code}.po").write_text("\n".join(lines), encoding="utf-8")
    return folder


@pytest.mark.parametrize("file", [*FILES, tool["LOCALE"] / "messages.pot"], ids=lambda file: file.name)
def test_no_message_is_missing_or_stale(file):
    assert sources(tool["read"](file)) ^ sources(english()) == set(), "run tools/messages.py"


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.name)
def test_every_message_is_translated_with_the_same_places_and_markup(file):
    faults = {}
    for message in list(tool["read"](file))[1:]:
        markup = {
            (text.count("**"), *sorted(re.findall("`[^`]*`", text)))
            for text in (*forms(message.id), *forms(message.string))
        }
        faults[message.id] = (
            ((message.fuzzy or not all(forms(message.string))) and "untranslated")
            or misfit(message.id, message.string)
            or (len(markup) > 1 and "other markup")
        )
    assert {source: fault for source, fault in faults.items() if fault} == {}


@pytest.mark.parametrize(
    ("source", "own", "fault"),
    [
        ("%(a)s of %(b)s", "%(b)s: %(a)s", None),
        ("%(a)s of %(b)s", "%(a)s", "lacks %(b)s"),
        ("{a}", "{a} {b}", "has {b}"),
        ("%(a)s at 5%%", "%(a)s bei 5 %", "lone %"),
        (("one row", "%(count)s rows"), ("%(count)s Zeile", "%(count)s Zeilen"), None),
        (("%(count)s row", "%(count)s rows"), ("eine Zeile", "Zeilen"), "lacks %(count)s"),
    ],
)
def test_places_are_compared(source, own, fault):
    found = misfit(source, own)
    assert fault in found if fault else found is None


@pytest.mark.parametrize(
    ("code", "written"),
    [
        ("en", "−1,234.50 | 12.5% | a, b and c | 3 March 2020 | March 2020"),
        ("de", "−1.234,50 | 12,5~% | a, b und c | 3. März 2020 | März 2020"),
        ("de-CH", "−1'234.50 | 12.5% | a, b und c | 3. März 2020 | März 2020"),
        ("fr", "−1~234,50 | 12,5~% | a, b et c | 3 mars 2020 | mars 2020"),
        ("es", "−1.234,50 | 12,5~% | a, b y c | 3 de marzo de 2020 | marzo de 2020"),
    ],
)
def test_numbers_lists_and_dates(code, written):
    language = load_language(code)
    parts = [
        language.numerals.fixed(-1234.5),
        language.numerals.percent(0.125),
        language.listed(["a", "b", "c"]),
    ]
    parts += [moment(language, "2020-03-03", "day"), moment(language, "2020-03", "month")]
    assert " | ".join(parts).replace("\u00a0", "~").replace("’", "'") == written


def test_a_language_is_one_file_and_english_stands_in_for_what_it_lacks(examples, tmp_path):
    source = "High values of %(high)s go with low values of %(low)s."
    folder = catalogue(
        tmp_path, "it", {source: "Valori bassi di %(low)s accompagnano quelli alti di %(high)s."}
    )
    summary = pcareport.analyze(examples / "iris.csv", lang="it", templates=folder).summary
    assert summary.startswith(
        "Valori bassi di Sepal.Width accompagnano quelli alti di Petal.Length, Petal.Width e "
    )
    assert "most closely (r = 0,99)" in summary


def test_a_users_catalogue_changes_only_its_own_messages(tmp_path):
    language = load_language("de", catalogue(tmp_path, "de", {"Summary": "Kurzum"}))
    assert (language.gettext("Summary"), language.gettext("Appendix")) == ("Kurzum", "Anhang")


def test_a_broken_catalogue_or_an_unknown_language_is_named(examples, tmp_path):
    folder = catalogue(tmp_path, "it", {"Not used: %(columns)s.": "Non usate: %(colonne)s."})
    with pytest.raises(InputError, match=r"it\.po, line 1, the translation has %\(colonne\)s"):
        pcareport.analyze(examples / "iris.csv", lang="it", templates=folder)
    for code in ("it", "../de", ""):
        with pytest.raises(InputError, match="--lang"):
            pcareport.analyze(examples / "iris.csv", lang=code)


def test_the_terminal_the_codes_and_the_tables_stay_english(examples):
    ours, theirs = (pcareport.analyze(examples / "penguins.csv", lang=lang) for lang in ("en", "de"))
    assert terminal_lines(ours) == terminal_lines(theirs)
    assert ours.plan == theirs.plan
    differing = {key for key, value in theirs.to_dict().items() if value != ours.to_dict()[key]}
    assert differing == {"options", "summary"}


def test_labels_that_the_program_makes_are_translated(examples, tmp_path):
    results = pcareport.analyze(examples / "iris.csv", anonymous=True, **pseudo_catalogue(tmp_path))
    assert [re.sub("[а-яА-Я]+", "", level) for level in results.analysis.levels] == [" 1", " 2", " 3"]


def test_english_does_not_load_babel(examples):
    script = "import sys, pcareport; pcareport.analyze(sys.argv[1]).to_json(); print('babel' in sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script, examples / "iris.csv"], capture_output=True, check=True
    )
    assert done.stdout.strip() == b"False"
