"""Gives a report's copy of interactive.js its language: the marks in numbers, and its messages."""

import json
import re
from pathlib import Path
from typing import Any

from pcareport.language import Language

_LITERAL = r'"(?:[^"\\]|\\.)*"'
_CALL = re.compile(rf"\b([np]?)gettext\(\s*({_LITERAL})(?:,\s*({_LITERAL}))?")
# Plural rules treat any larger number as they do 100 plus its last two digits.
_COUNTS = range(200)


def add_language(script: Path, language: Language) -> None:
    """In the script's own file, so that the page needs no other and Quarto alone can render it again."""
    if language.is_english:
        return
    source = script.read_text("utf-8")
    settings = {
        "code": language.code,
        "decimal": language.numerals.decimal,
        "group": language.numerals.group,
        "messages": script_messages(source, language),
    }
    data = json.dumps(settings, ensure_ascii=False).replace("<", "\\u003c")
    script.write_text(f"window.pcaLanguage = {data};\n{source}", "utf-8", newline="\n")


def script_messages(source: str, language: Language) -> dict[str, Any]:
    """By gettext's own keys. A plural has its forms, and the place of each count's form among them."""
    messages: dict[str, Any] = {}
    for kind, *literals in _CALL.findall(source):
        first, second = (json.loads(literal or '""') for literal in literals)
        if kind == "n":
            each = [language.ngettext(first, second, count) for count in _COUNTS]
            forms = list(dict.fromkeys(each))
            messages[first] = {"forms": forms, "choices": "".join(str(forms.index(one)) for one in each)}
        elif kind == "p":
            messages[f"{first}\x04{second}"] = language.pgettext(first, second)
        else:
            messages[first] = language.gettext(first)
    return messages
