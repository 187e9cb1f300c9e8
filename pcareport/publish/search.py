"""Records for Quarto's search, which matches and shows a record's text as HTML, but its headings as text."""

import csv
import html
import re
from pathlib import Path

from pcareport.document.escaping import plain
from pcareport.language import Language

_NAMES_IN_A_RECORD = 200


def search_record(href: str, title: str, heading: str, text: str) -> dict[str, str]:
    return {"objectID": href, "href": href, "title": plain(title), "section": heading, "text": _markup(text)}


def column_passages(table: Path, language: Language) -> list[tuple[str, str]]:
    """Headings and texts that name every column in a report's columns.csv. Its prose names only a few."""
    with table.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        cells = [line[0] for line in csv.reader(file) if line][1:]
    names = [plain(re.sub(r"^'(?=\s*[=+\-@＝＋－＠])", "", cell)) for cell in cells]
    starts = range(0, len(names), _NAMES_IN_A_RECORD)
    heading, text = language.gettext("Columns"), language.gettext("A column of the table.")
    listed = [(heading, ", ".join(names[start : start + _NAMES_IN_A_RECORD])) for start in starts]
    # A name that has to be escaped in a text matches only as a heading.
    return listed + [(name, text) for name in names if _markup(name) != name]


def _markup(text: str) -> str:
    """Escapes no more than HTML needs, since a search for R&D does not match R&amp;D."""
    return re.sub(
        r"&[#\w]*;?", lambda run: run[0] if html.unescape(run[0]) == run[0] else f"&amp;{run[0][1:]}", text
    ).replace("<", "&lt;")
