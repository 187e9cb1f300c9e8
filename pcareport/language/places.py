"""The named places of a message: %(name)s, or {name} among the words of a TOML file."""

import re
from collections.abc import Sequence

PLACE = re.compile(r"%\((\w+)\)s|%%")
_ANY_PLACE = re.compile(r"%\(\w+\)s|\{\w+(?::[^{}]*)?\}")
_COUNT = "%(count)s"


def misfit(english: str | Sequence[str], translation: str | Sequence[str]) -> str | None:
    """How a translation's places differ from the English ones. Any plural form may have the count."""
    sources = [english] if isinstance(english, str) else english
    each = [set(_ANY_PLACE.findall(source)) for source in sources]
    allowed, needed = set.union(*each), set.intersection(*each)
    if len(sources) > 1:
        allowed, needed = allowed | {_COUNT}, needed - {_COUNT}
    forms = list(filter(None, [translation] if isinstance(translation, str) else translation))
    for form in forms:
        found = set(_ANY_PLACE.findall(form))
        for place in sorted(found - allowed):
            return f"has {place}, which the English lacks"
        for place in sorted(needed - found):
            return f"lacks {place}"
        if any(map(PLACE.search, sources)) and "%" in PLACE.sub("", form):
            return "has a lone %, which must be written %%"
    if len(forms) >= len(sources):
        for place in sorted(set.union(*each) - set(_ANY_PLACE.findall(" ".join(forms)))):
            return f"lacks {place}"
    return None
