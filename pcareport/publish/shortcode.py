"""One call of the Quarto shortcode to Markdown, from a cache that all calls on a dataset share."""

import hashlib
import json
import logging
import re
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock

from pcareport.data.paths import fingerprint
from pcareport.errors import InputError, suggest
from pcareport.options import SECTIONS, SPECS, Options, by_name
from pcareport.publish.figure_use import ANONYMOUS, CACHE, record_use, remove_unused
from pcareport.publish.stamp import stamp

if TYPE_CHECKING:
    from pcareport.results import Results

NAMES = ["data", "section", "figure", "no-scale", *(name.replace("_", "-") for name in SPECS)]

logger = logging.getLogger(__name__)

_WHOLE = ""
_PREFIX = "pcaprefixgoeshere"
_TRUTH = {"true": True, "yes": True, "false": False, "no": False}
# The document decides these itself.
_NOT_OURS = ("to", "title", "author", "date", "logo", "accent")

Setting = tuple[str, str | list[str]]
Tell = Callable[["Results"], None]


@dataclass(frozen=True)
class Call:
    prefix: str
    """Different for every call in a document. It ends with "n" and the call's number."""
    word: bool
    """Whether the output is docx."""
    words: list[str]
    settings: list[Setting]
    metadata: list[Setting]
    """The document's pca-* values, without that prefix."""
    output: str | None = None
    """The file that Quarto is making."""


def expand(call: Call, tell: Tell) -> str:
    """The Markdown for `call`. `tell` is given the results whenever the data had to be analysed."""
    data, parts, options = understand(call)
    content = fingerprint(data)
    # The folder's name is published, and must not let a reader guess at an excluded id.
    slot = json.dumps([data, repr(options), call.word, options.anonymous and options.exclude and content])
    folder = CACHE / (ANONYMOUS * options.anonymous + hashlib.sha256(slot.encode()).hexdigest()[:12])
    current = stamp(Path(data).name, content, options)
    CACHE.mkdir(exist_ok=True)
    (CACHE / ".gitignore").write_text("*\n")
    store = folder / ".fragments.json"
    with FileLock(CACHE / ".lock"):
        folder.mkdir(exist_ok=True)
        cached = json.loads(store.read_bytes()) if store.is_file() else {}
        if cached.get("stamp") != current or not _can_answer(cached, parts, folder):
            cached = {"stamp": current} | _build(data, options, parts, folder, call.word, tell)
            store.with_suffix(".new").write_text(json.dumps(cached))
            store.with_suffix(".new").replace(store)
        pieces = [cached["fragments"][_key(part)] for part in parts]
        record_use(folder, "".join(pieces), word=call.word, first=call.prefix.endswith("n1"))
        if options.anonymous:
            remove_unused(call.output)
    if options.fail_on_drift and cached["drifted"]:
        raise InputError(f"{data} has drifted from the baseline.")
    return "\n\n".join(piece.replace(_PREFIX, f"{call.prefix}p{at}-") for at, piece in enumerate(pieces))


def understand(call: Call) -> tuple[str, list[str], Options]:
    """The data, the parts wanted and the options."""
    files = [word for word in call.words if not _is_switch(word)]
    own = _named([*((word, "true") for word in call.words if _is_switch(word)), *call.settings])
    if len(files) + ("data" in own) > 1:
        raise InputError(f"A call takes one table, then NAME=VALUE settings. This one has {files}.")
    own |= {"data": files[0]} if files else {}
    shared = _named(call.metadata)
    # The metadata describes one dataset, but a wish for anonymity covers the whole document.
    settings = {
        name: value for name, value in shared.items() if "data" not in own or name == "anonymous"
    } | own
    if not isinstance(data := settings.pop("data", None), str) or not data:
        raise InputError("Name one table in the call, or set pca-data in the document's metadata.")
    parts = _listed(settings.pop("sections", [])) + [
        f"fig-{name}" for name in _listed(settings.pop("figure", []))
    ]
    return (
        data,
        parts or [_WHOLE],
        Options.from_mapping({name: _typed(name, value) for name, value in settings.items()}),
    )


def _is_switch(word: str) -> bool:
    name = word.lstrip("-").replace("-", "_").removeprefix("no_")
    return word.startswith("--") or (name in SPECS and SPECS[name].kind == "flag")


def _named(settings: Sequence[Setting]) -> dict[str, Any]:
    named = []
    for key, value in settings:
        name = key.lstrip("-").replace("-", "_")
        if name.startswith("no_") and _is_switch(name) and name[3:] in SPECS:
            name, value = name[3:], {True: "false", False: "true"}.get(_typed(name[3:], value), value)
        name = "sections" if name == "section" else name
        if name in _NOT_OURS:
            raise InputError(f"Set {name!r} in the document's own front matter: the shortcode follows that.")
        if name not in SPECS and name not in ("data", "figure"):
            raise InputError(f"There is no option {key!r}. {suggest(key, NAMES)}")
        if key.startswith("--") and value == "true" and name in SPECS and SPECS[name].kind != "flag":
            raise InputError(f"Write {key} as {key[2:]}=VALUE in a shortcode.")
        named.append((name, value))
    return by_name(named)


def _typed(name: str, value: Any) -> Any:
    """Shortcodes and metadata hold only text. What does not convert is left for Options to refuse."""
    if not isinstance(value, str):
        return value
    match SPECS[name].kind:
        case "flag":
            return _TRUTH.get(value.lower(), value)
        case "integer" if value.removeprefix("-").isdecimal():
            return int(value)
        case "texts":
            return _listed(value)
    return value or None


def _listed(value: str | list[str]) -> list[str]:
    items = value.split(",") if isinstance(value, str) else value
    return list(dict.fromkeys(item.strip() for item in items if item.strip()))


def _key(part: str) -> str:
    is_figure = part not in (_WHOLE, *SECTIONS)
    return "fig-" + part.removeprefix("fig-").replace("-", "_") if is_figure else part


def _can_answer(cached: dict[str, Any], parts: list[str], folder: Path) -> bool:
    drawn = all((folder / f"{name}.svg").is_file() for name in cached["figures"])
    return drawn and all(_key(part) in cached["fragments"] for part in parts)


def _build(
    data: str, options: Options, parts: list[str], folder: Path, word: bool, tell: Tell
) -> dict[str, Any]:
    """Analyse once, and keep the Markdown of every part: unlike Results, text is safe to load again."""
    from pcareport.figures.export.process import DrawingProcess

    with DrawingProcess() as drawing:
        from pcareport import pipeline
        from pcareport.document.compose import fragment
        from pcareport.figures.export.fonts import copy_fonts, extra_fonts
        from pcareport.publish.report import image_formats

        results = pipeline.analyze(data, options)
        made = {}
        for part in (*parts, _WHOLE, *SECTIONS, *(f"fig-{name}" for name in results.display.figures)):
            try:
                if _key(part) not in made:
                    made[_key(part)] = fragment(results, [part] if part else [], _PREFIX, folder.as_posix())
            except InputError:
                if part in parts:  # The others are only in case a later call wants them.
                    raise
        tell(results)
        figures = sorted({name for piece in made.values() for name in piece.figures})
        shutil.rmtree(folder)
        folder.mkdir()
        fonts = extra_fonts(results.content.user_text())
        drawing.draw(results.content, figures, folder, image_formats(word), fonts)
    if fonts:
        copy_fonts(fonts, CACHE / "fonts")
        logger.warning(
            "To show this table's text, a PDF needs 'font-paths: [%s/fonts]' in its front matter.", CACHE
        )
    fragments = {part: piece.markdown for part, piece in made.items()}
    if word:  # Pandoc cannot put an SVG into a docx by itself.
        image = re.compile(rf"({re.escape(folder.as_posix())}/\w+)\.svg")
        fragments = {part: image.sub(r"\1.png", text) for part, text in fragments.items()}
    return {"fragments": fragments, "figures": figures, "drifted": results.drifted}
