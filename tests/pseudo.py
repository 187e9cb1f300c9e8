"""A made-up language in Cyrillic letters, in which any Latin word has bypassed the catalogue."""

import re
import runpy
import string
from functools import cache
from pathlib import Path

tool = runpy.run_path(str(Path(__file__).parents[1] / "tools" / "messages.py"))
english = cache(tool["english"])

_CYRILLIC = "абцдефгхийклмнопщрстувшжыз"
_LETTERS = str.maketrans(string.ascii_letters, _CYRILLIC + _CYRILLIC.upper())
_KEPT = re.compile(r"(%\(\w+\)s|\{[^{}]*\}|`[^`]*`|<[^<>]*>|&\w+;)")


def disguised(text):
    """With every vowel doubled, which makes it about as long as German."""
    pieces = _KEPT.split(text)
    pieces[::2] = [re.sub("[aeiou]", r"\g<0>\g<0>", piece).translate(_LETTERS) for piece in pieces[::2]]
    return "".join(pieces)


def pseudo_catalogue(folder):
    """Returns the options that choose it. It passes for Swedish, which has a decimal comma."""
    catalogue = tool["Catalog"](locale="sv", fuzzy=False)
    for message in list(english())[1:]:
        words = tuple(map(disguised, message.id)) if message.pluralizable else disguised(message.id)
        catalogue.add(message.id, words, context=message.context)
    (folder / "locale").mkdir(parents=True, exist_ok=True)
    tool["write"](catalogue, folder / "locale" / "sv.po")
    return {"lang": "sv", "templates": folder}
