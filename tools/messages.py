"""Collect the English messages into messages.pot, and bring each catalogue up to date with them.

uv run python tools/messages.py
"""

import io
import tomllib
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.extract import extract_from_file
from babel.messages.pofile import read_po, write_po

ROOT = Path(__file__).parents[1]
LOCALE = ROOT / "templates" / "locale"
WORD_FILES = ("figure-labels.toml", "reasons.toml", "scales.toml")
KEYWORDS = {
    "_": None,
    "gettext": None,
    "ngettext": (1, 2),
    "pgettext": ((1, "c"), 2),
    "npgettext": ((1, "c"), 2, 3),
}
JINJA = {"extensions": "jinja2.ext.do", "newstyle_gettext": "true", "trimmed": "true", "silent": "false"}
DELIMITERS = {
    "variable_start_string": "<<",
    "variable_end_string": ">>",
    "block_start_string": "<%",
    "block_end_string": "%>",
    "comment_start_string": "<#",
    "comment_end_string": "#>",
}
SOURCES = (
    ("templates/**/*.j2", "jinja2", JINJA | DELIMITERS),
    ("templates/editor/*.html", "jinja2", JINJA),
    ("templates/theme/*.js", "javascript", {}),
    ("pcareport/**/*.py", "python", {}),
)
HEADER = """\
# The messages of pcareport's reports. docs/customising.md says how to add a language.
#
# Keep each place, such as %(share)s or {name}, and move it wherever the sentence needs it. Beside places
# of the first kind, write a per cent sign as %%. Text between backticks stays as it is.
# A place for a column, a label, a unit or `rows_are` holds the user's own word, whose gender and case are
# unknown: let no article or adjective agree with it. PC1 and RC1 keep their names."""


def english() -> Catalog:
    catalogue = Catalog(project="pcareport", header_comment=HEADER, fuzzy=False)
    for pattern, method, options in SOURCES:
        for file in sorted(ROOT.glob(pattern)):
            found = extract_from_file(
                method, file, KEYWORDS, ["Translators:"], options, strip_comment_tags=True
            )
            for line, message, comments, context in found:
                place = (file.relative_to(ROOT).as_posix(), line)
                catalogue.add(message, None, [place], auto_comments=comments, context=context)
    for name in WORD_FILES:
        for key, text in tomllib.loads((ROOT / "templates" / name).read_text("utf-8")).items():
            catalogue.add(text, None, [(f"templates/{name}", 0)], context=f"{name}: {key}")
    return catalogue


def read(file: Path) -> Catalog:
    with file.open(encoding="utf-8") as text:
        return read_po(text, abort_invalid=True)


def write(catalogue: Catalog, file: Path, *, with_places: bool = False) -> None:
    """Without dates or line numbers, so that a file changes only when its messages do."""
    written = io.BytesIO()
    write_po(
        written, catalogue, width=0, no_location=not with_places, include_lineno=False, ignore_obsolete=True
    )
    unused = (
        '"POT-Creation',
        '"PO-Revision',
        '"Generated-By',
        '"Last-Trans',
        '"Language-Team',
        '"Report-Msgid',
    )
    lines = [line for line in written.getvalue().decode().splitlines() if not line.startswith(unused)]
    file.write_text(
        "\n".join(lines).replace("pcareport VERSION", "pcareport").strip() + "\n", "utf-8", newline="\n"
    )


if __name__ == "__main__":
    write(source := english(), LOCALE / "messages.pot", with_places=True)
    for file in sorted(LOCALE.glob("*.po")):
        (own := read(file)).update(source, no_fuzzy_matching=True)
        write(own, file)
        missing = [one for one in own if not all(one.string if one.pluralizable else [one.string])]
        print(f"{file.name} lacks {len(missing)} messages")
