"""Options and a figure's choices from text, which is all that a shortcode or a command line holds."""

import re
from typing import Any

from pcareport.errors import InputError
from pcareport.options import SPECS

FOR_FIGURES = ("axes", "colour", "label", "palette", "ellipses")

_TRUTH = {"true": True, "yes": True, "false": False, "no": False}
# A group's name may hold commas and equals signs, and a colour holds neither.
_NAMED_COLOUR = re.compile(r"\s*(.+?)\s*=([^=,]+)(?:,|$)")


def take_choices(settings: dict[str, Any]) -> dict[str, Any]:
    """Removes the settings that are for figures. One number as `components` is the option of that name."""
    if "," in str(settings.get("components")):
        if "axes" in settings:
            raise InputError("The axes are given twice, as axes and as components.")
        settings["axes"] = settings.pop("components")
    axes, colour, label, palette, ellipses = (settings.pop(name, None) for name in FOR_FIGURES)
    if axes is not None:
        axes = [int(one) if one.isdecimal() else one for one in listed(axes)]
    if isinstance(label, str) and label not in ("all", "none"):
        label = int(label) if label.isdecimal() else listed(label)
    if isinstance(palette, str):
        palette = _palette(palette)
    if isinstance(ellipses, str):
        ellipses = _TRUTH.get(ellipses.lower(), ellipses)
    choices = {"components": axes, "colour": colour, "label": label, "palette": palette, "ellipses": ellipses}
    return {name: value for name, value in choices.items() if value is not None}


def _palette(text: str) -> list[str] | dict[str, str]:
    if "=" not in text:
        return [colour.strip() for colour in text.split(",")]
    if _NAMED_COLOUR.sub("", text).strip():
        raise InputError(f"A palette is COLOUR,COLOUR or GROUP=COLOUR,GROUP=COLOUR, not {text!r}.")
    return dict(_NAMED_COLOUR.findall(text))


def typed(name: str, value: Any) -> Any:
    """What does not convert is left for Options to refuse."""
    if not isinstance(value, str):
        return value
    match SPECS[name].kind:
        case "flag":
            return _TRUTH.get(value.lower(), value)
        case "integer" if value.removeprefix("-").isdecimal():
            return int(value)
        case "texts":
            return listed(value)
    return value or None


def listed(value: str | list[str]) -> list[str]:
    items = value.split(",") if isinstance(value, str) else value
    return list(dict.fromkeys(item.strip() for item in items if item.strip()))
