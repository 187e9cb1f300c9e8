"""An assistant's reply to the keys of a plan. It may choose and name, and nothing else."""

import re
import tomllib
from typing import Any

from pcareport.errors import InputError
from pcareport.options import PLANNED, Options, by_name
from pcareport.plan.file import plan_from

_FENCED = re.compile(r"^[ \t]*(`{3,}|~{3,})[ \t]*(\w*)[^\n]*\n(.*?)^[ \t]*\1", re.MULTILINE | re.DOTALL)
_OF_VALUES = ("where", "drop_row", "na")
_ALLOWED = (
    "title",
    "components",
    "correlation",
    "rotate",
    "scale",
    "missing",
    "transform",
    "top_variable",
    "transpose",
)
_ALLOWED_OF_LAYOUT = ("names_from", "values_from")
"""Any other option could open another sheet, publish a column, or switch off anonymity or an alarm."""
_MOST_WORDS = {
    "about": 60,
    "limits": 45,
    "where_reason": 40,
    "rows_are": 4,
    "name": 8,
    "label": 10,
    "reason": 40,
}


def plan_in(reply: str, *, anonymous: bool) -> dict[str, Any]:
    """The last fenced block is taken, since a reply that corrects itself ends with the correction."""
    blocks = [(match[2].lower() == "toml", match[3]) for match in _FENCED.finditer(reply)]
    text = max(reversed(blocks), key=lambda block: block[0])[1] if blocks else reply
    try:
        content = by_name(tomllib.loads(text).items())
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"The reply is not a plan in TOML: {error}.") from None
    content.pop("assisted", None)
    if not content:
        raise InputError("The reply holds no key of a plan.")
    plan = plan_from(content)
    allowed = (*_ALLOWED, *_ALLOWED_OF_LAYOUT, *(() if anonymous else _OF_VALUES))
    for key in (key for key in PLANNED if key in content and key not in allowed):
        raise InputError(f"The reply may not set {key!r}. Give each column its role under [column.NAME].")
    Options(**plan.options)
    for name, entry in plan.components.items():
        if entry.name and not (entry.high or entry.low):
            raise InputError(
                f"[component.{name}] needs high or low beside its name, so that it can be checked."
            )
    for table in (content, *content.get("column", {}).values(), *content.get("component", {}).values()):
        for key, most in _MOST_WORDS.items():
            if len(table.get(key, "").split()) > most:
                raise InputError(f"{key} may have at most {most} words, and one has more.")
    return content
