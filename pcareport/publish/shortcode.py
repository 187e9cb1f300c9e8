"""One call of the Quarto shortcode to Markdown, from a cache that all calls on a dataset share."""

import hashlib
import json
import logging
import os
import re
import shutil
from collections.abc import Callable, Sequence
from contextlib import chdir, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock

from pcareport.errors import InputError, suggest
from pcareport.language import has_language, load_language
from pcareport.options import SECTIONS, SPECS, Options, by_name
from pcareport.publish.figure_use import ANONYMOUS, CACHE, record_use, remove_unused
from pcareport.publish.reuse import analyze_once
from pcareport.publish.stamp import stamp
from pcareport.publish.typed_text import FOR_FIGURES, listed, take_choices, typed
from pcareport.read.paths import fingerprint

if TYPE_CHECKING:
    from pcareport.results import Results

NAMES = ["data", "section", "figure", "no-scale", *(name.replace("_", "-") for name in SPECS)]

logger = logging.getLogger(__name__)

_WHOLE = ""
_PREFIX = "pcaprefixgoeshere"
# The document decides these itself.
_NOT_OURS = ("to", "title", "author", "date", "logo", "accent", "brand")
_OWN_LABEL = "fig-label"

Setting = tuple[str, str | list[str]]
Tell = Callable[["Results"], None]


@dataclass(frozen=True)
class Call:
    prefix: str
    """Different for every call in a document. It ends with "n" and the call's number."""
    word: bool
    """Whether the output is for an office program."""
    words: list[str]
    settings: list[Setting]
    metadata: list[Setting]
    """The document's pca-* values, without that prefix."""
    output: str | None = None
    """The file that Quarto is making."""
    latex: bool = False
    page: str | None = None
    """The file with the call. It is in another folder when a book is made as one document."""
    lang: str | None = None
    """The document's."""

    @property
    def image(self) -> str:
        """Without rsvg-convert, Pandoc can put an SVG neither into an office file nor into LaTeX."""
        return "png" if self.word else "pdf" if self.latex else "svg"


def expand(call: Call, tell: Tell) -> str:
    """The Markdown for `call`. `tell` is given the results when the data is first analysed."""
    page = Path(call.page or os.environ.get("QUARTO_DOCUMENT_FILE", ""))
    with chdir(page.parent):
        return _expand(call, page, tell)


def _expand(call: Call, page: Path, tell: Tell) -> str:
    call, label = _take_label(call)
    data, parts, options, choices = understand(call)
    if label and (len(parts) > 1 or parts[0] in (_WHOLE, *SECTIONS)):
        raise InputError(f"{_OWN_LABEL} is for a call with one figure. Name it with figure=NAME.")
    keys = [_key(part, choices) for part in parts]
    content = fingerprint(data)
    # The folder's name is published, and must not let a reader guess at an excluded id.
    slot = json.dumps(
        [
            data,
            repr(options),
            call.image,
            options.anonymous and (options.exclude or options.withheld) and content,
        ]
    )
    folder = CACHE / (ANONYMOUS * options.anonymous + hashlib.sha256(slot.encode()).hexdigest()[:12])
    current = stamp(Path(data).name, content, options)
    CACHE.mkdir(exist_ok=True)
    (CACHE / ".gitignore").write_text("*\n")
    store = folder / ".fragments.json"
    with FileLock(CACHE / ".lock"):
        folder.mkdir(exist_ok=True)
        cached = json.loads(store.read_bytes()) if store.is_file() else {}
        if cached.get("stamp") != current or not _is_drawn(cached["figures"], folder, call.image):
            cached = {"stamp": current, "fragments": {}, "figures": []}
        if not set(keys) <= set(cached["fragments"]):
            cached |= _build(data, options, parts, choices, cached, folder, call.image, page, tell)
            store.with_suffix(".new").write_text(json.dumps(cached))
            store.with_suffix(".new").replace(store)
        pieces = [cached["fragments"][key] for key in keys]
        record_use(folder, "".join(pieces), page.name, call.image, first=call.prefix.endswith("n1"))
        if options.anonymous:
            remove_unused(call.output)
    if cached["alarm"]:
        raise InputError(f"{data} {cached['alarm']}.")
    if label:
        pieces = [re.sub(rf"#fig-{_PREFIX}[\w-]+", f"#{label}", piece) for piece in pieces]
    return "\n\n".join(piece.replace(_PREFIX, f"{call.prefix}p{at}-") for at, piece in enumerate(pieces))


def _take_label(call: Call) -> tuple[Call, str | None]:
    """The call without the label by which the author cites its figure, and that label."""
    others = [one for one in call.settings if one[0].replace("_", "-") != _OWN_LABEL]
    label = next((str(one[1]) for one in call.settings if one not in others), None)
    if label is not None and not re.fullmatch(r"fig(-\w+)+", label):
        raise InputError(
            f"{_OWN_LABEL} takes a label such as fig-biplot, of letters, digits and hyphens, not {label!r}."
        )
    return replace(call, settings=others), label


def understand(call: Call) -> tuple[str, list[str], Options, dict[str, Any]]:
    """The data, the parts wanted, the options, and the choices for `Results.figure`."""
    files = [word for word in call.words if not _is_switch(word)]
    own = _named([*((word, "true") for word in call.words if _is_switch(word)), *call.settings])
    if len(files) + ("data" in own) > 1:
        raise InputError(f"A call takes one table, then NAME=VALUE settings. This one has {files}.")
    own |= {"data": files[0]} if files else {}
    choices, shared = take_choices(own), _named(call.metadata)
    if misplaced := take_choices(shared):
        raise InputError(f"Choose a figure's {next(iter(misplaced))} in its own call, not in the metadata.")
    # The metadata describes one dataset, but its language and a wish for anonymity cover the document.
    settings = {
        name: value for name, value in shared.items() if "data" not in own or name in ("anonymous", "lang")
    } | own
    if not isinstance(data := settings.pop("data", None), str) or not data:
        raise InputError("Name one table in the call, or set pca-data in the document's metadata.")
    parts = listed(settings.pop("sections", [])) + [
        f"fig-{name}" for name in listed(settings.pop("figure", []))
    ]
    options = Options.from_mapping({name: typed(name, value) for name, value in settings.items()})
    if call.lang and "lang" not in settings:
        options = replace(options, lang=_nearest_language(call.lang, options.templates))
    return data, parts or [_WHOLE], options, choices


def _nearest_language(code: str, templates: Path | None) -> str:
    """A document may have any language, and any region."""
    for near in (code, re.split("[-_]", code)[0]):
        if has_language(near, templates):
            try:
                return "en" if load_language(near, templates).is_english else near
            except InputError:
                if near.isalpha():  # Then the fault is the catalogue's, and not an unknown region.
                    raise
    return "en"


def _is_switch(word: str) -> bool:
    name = word.lstrip("-").replace("-", "_").removeprefix("no_")
    return word.startswith("--") or (name in SPECS and SPECS[name].kind == "flag")


def _named(settings: Sequence[Setting]) -> dict[str, Any]:
    named = []
    for key, value in settings:
        name = key.lstrip("-").replace("-", "_")
        if name.startswith("no_") and _is_switch(name) and name[3:] in SPECS:
            name, value = name[3:], {True: "false", False: "true"}.get(typed(name[3:], value), value)
        name = {"section": "sections", "color": "colour"}.get(name, name)
        if name in _NOT_OURS:
            raise InputError(f"Set {name!r} in the document's own front matter: the shortcode follows that.")
        if name not in SPECS and name not in ("data", "figure", *FOR_FIGURES):
            raise InputError(
                f"There is no option {key!r}. {suggest(key, [*NAMES, *FOR_FIGURES, _OWN_LABEL])}"
            )
        if key.startswith("--") and value == "true" and name in SPECS and SPECS[name].kind != "flag":
            raise InputError(f"Write {key} as {key[2:]}=VALUE in a shortcode.")
        named.append((name, value))
    return by_name(named)


def _key(part: str, choices: dict[str, Any]) -> str:
    is_figure = part not in (_WHOLE, *SECTIONS)
    name = "fig-" + part.removeprefix("fig-").replace("-", "_") if is_figure else part
    return f"{name} {json.dumps(choices)}"


def _is_drawn(stems: list[str], folder: Path, image: str) -> bool:
    return all((folder / f"{stem}.{image}").is_file() for stem in stems)


def _likely_parts(page: Path, figures: Sequence[str]) -> list[str]:
    """Those that the page's other calls seem to ask for. A wrong guess only costs time."""
    source = Path(page.name)
    calls = re.findall(r"\{\{<\s*pca\b.*", source.read_text("utf-8", "ignore") if source.is_file() else "")
    if not calls:  # They are in files that it includes.
        return [_WHOLE, *SECTIONS, *(f"fig-{name}" for name in figures)]
    words = {word.removeprefix("fig_") for word in re.findall(r"\w+", " ".join(calls).replace("-", "_"))}
    named = [
        *(name for name in SECTIONS if name in words),
        *(f"fig-{one}" for one in figures if one in words),
    ]
    return named if len(calls) > 1 else []


def _build(
    data: str,
    options: Options,
    parts: list[str],
    choices: dict[str, Any],
    cached: dict[str, Any],
    folder: Path,
    image: str,
    page: Path,
    tell: Tell,
) -> dict[str, Any]:
    """Add each part's Markdown and figures to the cache, which later calls read without loading pandas."""
    from pcareport.figures.export.process import DrawingProcess

    with DrawingProcess() as drawing:
        drawing.warm_up()
        from pcareport.document.compose import fragment
        from pcareport.figures.export.fonts import copy_fonts, extra_fonts

        results = analyze_once(data, options, folder)
        piece = partial(
            fragment, results, prefix=_PREFIX, figure_dir=folder.as_posix(), image=image, data=data
        )
        made = {_key(part, choices): piece([part] if part else [], choices=choices) for part in parts}
        for part in _likely_parts(page, results.display.figures):
            if _key(part, {}) not in cached["fragments"] | made:
                with suppress(InputError):
                    made[_key(part, {})] = piece([part] if part else [])
        if not cached["fragments"]:
            tell(results)
            shutil.rmtree(folder)
            folder.mkdir()
        views = {view.stem: view for one in made.values() for view in one.views}
        fonts = extra_fonts(results.view("summary").own_text())
        drawing.draw(list(views.values()), folder, [image], fonts)
    if fonts and image == "svg":
        copy_fonts(fonts, CACHE / "fonts")
        logger.warning(
            "To show this table's text, a PDF needs 'font-paths: [%s/fonts]' in its front matter.",
            (page.parent / CACHE).as_posix(),
        )
    fragments = {part: one.markdown for part, one in made.items()}
    figures = sorted({*cached["figures"], *views})
    return {
        "fragments": cached["fragments"] | fragments,
        "figures": figures,
        "alarm": options.alarm(results.drifted, results.has_outliers),
    }
