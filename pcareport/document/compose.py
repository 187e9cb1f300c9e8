"""Results to a Quarto document, or to a piece of the user's own."""

import json
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version
from itertools import pairwise
from pathlib import Path
from typing import Any
from urllib.parse import quote
from zipfile import ZipFile, ZipInfo

from pcareport.document.attachments import copy_image, read_notes
from pcareport.document.brand import Brand, read_brand
from pcareport.document.brand_theme import branded_word_styles, copy_logo, write_brand
from pcareport.document.context import Context, Subject
from pcareport.document.environment import search_path
from pcareport.document.escaping import Markdown, yaml_text
from pcareport.document.messages import headline, question_text
from pcareport.document.overrides import explained_template_errors
from pcareport.errors import InputError, suggest
from pcareport.findings.customs import TransformSuggested
from pcareport.options import DEFAULTS, SECTIONS, SPECS, Options, flag
from pcareport.presentation.choices import choose_view
from pcareport.presentation.content import Content
from pcareport.presentation.results_json import versions
from pcareport.presentation.view import View

_OF_A_SMALL_BATCH = ("summary", "changes", "data")
_OF_THE_APPENDIX = ("relationships", "scores", "scaling", "checks", "method")
_HEADING = re.compile(r"## (.*) \{#([^ }]+).*")
_DEFAULT_ACCENT = "#1f4e79"


@dataclass(frozen=True)
class Fragment:
    markdown: str
    views: list[View]
    """Of the figures that it places."""


def write_document(results: Subject, folder: Path) -> list[str]:
    """Write report.qmd and its theme. Returns the figures to draw."""
    content = results.content
    options = content.analysis.options
    brand = read_brand(options.brand) if options.brand else Brand()
    with explained_template_errors(options.templates):
        context = _context(results, "", "figures/{}")
        accent = Markdown(
            (options.accent or brand.colours.get("primary") or _DEFAULT_ACCENT).removeprefix("#")
        )
        sections = _sections(context, options.sections or SECTIONS, read_notes(options.notes, folder))
        if not sections:
            raise InputError(f"This analysis has nothing for --sections {','.join(options.sections)}.")
        text = context.render(
            "report.qmd.j2",
            sections=sections,
            description=headline(results),
            parameters=_parameters(content),
            accent=accent,
            logo=_write_theme(options, brand, folder / "theme"),
        )
        if options.accent:
            brand = brand.without_accents()
        if options.brand:
            write_brand(brand, folder / "theme")
        if not (reference := folder / "theme" / "reference.docx").exists():  # Unless the user brought one.
            # Pandoc takes the docx's styles and page from it. A bare ZipInfo keeps the bytes repeatable.
            with ZipFile(reference, "w") as archive:
                styles = context.render("word-styles.xml.j2", accent=accent)
                archive.writestr(ZipInfo("word/styles.xml"), branded_word_styles(styles, brand))
                archive.writestr(ZipInfo("word/document.xml"), context.render("word-page.xml.j2"))
    (folder / "report.qmd").write_text(context.resolved(text), encoding="utf-8", newline="\n")
    return list(dict.fromkeys(["summary", *context.figures]))


def fragment(
    results: Subject,
    parts: Sequence[str],
    prefix: str,
    figure_dir: str,
    choices: dict[str, Any] | None = None,
    image: str = "svg",
    data: str | None = None,
) -> Fragment:
    """Sections or single figures, with `prefix` in every id. No parts means the whole report.

    `choices` are those of `Results.figure`, and apply to each of the parts. `data` is the table's path from
    the document.
    """
    options, figures = results.content.analysis.options, results.content.display.figures
    with explained_template_errors(options.templates):
        context = _context(results, prefix, quote(figure_dir) + "/{}." + image, standalone=False)
        for key in ("command", "suggested_command"):
            if data and context.variables[key]:
                context.variables[key] = _with_folders(context.variables[key], data, options)
        pieces: list[str] = []
        chosen = {}
        if not parts and not choices:
            pieces += _sections(
                context, options.sections or SECTIONS, read_notes(options.notes, None)
            ).values()
        for part in parts or SECTIONS * bool(choices):
            figure = part.removeprefix("fig-").replace("-", "_")
            if part in SECTIONS and choices:
                raise InputError(
                    f"A choice of {', '.join(choices)} is for a figure. Name one with figure=NAME."
                )
            if part in SECTIONS:
                piece = _sections(context, [part], read_notes(options.notes, None)).get(part, "")
            elif figure in figures and choices:
                view = choose_view(results.content, figure, **choices)
                piece, chosen[view.stem] = context.macros("figures.j2").chosen_figure(view), view
            elif figure in figures:
                piece = context.macros("figures.j2").figure(figure)
            else:
                raise InputError(
                    f"There is no section or figure {part!r} here. {suggest(part, SECTIONS + figures)}"
                )
            if not piece:
                raise InputError(f"This analysis has nothing for the section {part!r}.")
            pieces.append(piece)
    views = [
        chosen.get(stem) or choose_view(results.content, stem) for stem in dict.fromkeys(context.figures)
    ]
    return Fragment(context.resolved("\n\n".join(pieces)), views)


def _context(results: Subject, prefix: str, figure_path: str, standalone: bool = True) -> Context:
    context = Context(results, prefix, figure_path)
    context.variables |= {
        "standalone": standalone,
        "has_appendix": False,
        "ask": partial(
            question_text,
            templates=results.content.analysis.options.templates,
            language=results.content.language,
        ),
        "short_sha256": results.content.analysis.table.sha256[:16],
        "versions": versions() | {"plotnine": version("plotnine")},
        "command": _command(results.content, results.content.analysis.options),
        "suggested_command": _suggested_command(results.content),
    }
    for macros in ("layout.j2", "figures.j2"):
        context.macros(macros)
    return context


def _sections(context: Context, wanted: Sequence[str], notes: dict[str, str]) -> dict[str, Markdown]:
    ordered = [name for name in SECTIONS if name in wanted]
    context.details = {} if ordered[-1] == "appendix" else None
    if context.variables["outline"].is_small_batch:
        ordered, context.details = [name for name in ordered if name in _OF_A_SMALL_BATCH], None
    context.variables["has_appendix"] = context.details is not None
    written, anchors = {}, dict[str, Markdown]()
    for name in ordered:
        text = context.render(f"sections/{name}.qmd.j2").strip()
        if name == "appendix" and context.details:
            text += "\n\n" + context.render("details.qmd.j2", details=context.details, anchors=anchors)
        text = f"{text}\n\n{notes.get(name, '')}" if text else ""
        if context.details is not None and name in _OF_THE_APPENDIX and (heading := _HEADING.match(text)):
            context.details[Markdown(heading[1])] = [Markdown(text[heading.end() :])]
            anchors[heading[1]] = Markdown(heading[2])
        elif text:
            written[name] = Markdown(text)
    return written


def _write_theme(options: Options, brand: Brand, folder: Path) -> str | None:
    """Returns the logo's name there."""
    for templates in reversed(search_path(options.templates)):
        for file in (templates / "theme").rglob("*"):
            if file.is_file():
                copy = folder / file.relative_to(templates / "theme")
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, copy)
    target = folder / "logo"
    logo = copy_image(options.logo, target, "--logo") if options.logo else copy_logo(brand, target)
    return Markdown(logo) if logo else None


def _suggested_command(content: Content) -> list[str] | None:
    if (found := content.find(TransformSuggested)) is None:
        return None
    options = content.analysis.options
    return _command(
        content,
        replace(options, transform=tuple(found.transforms), scale=options.scale and not found.unscaled),
    )


def _command(content: Content, options: Options) -> list[str]:
    data = content.analysis.table.file or "DATA"
    return [
        "pcareport",
        "render",
        f"./{data}" if data.startswith("-") and data != "-" else data,
        *options.arguments(),
    ]


def _with_folders(command: list[str], data: str, options: Options) -> list[str]:
    """The command as it runs from the document's folder. A path from the root keeps only its name."""
    given = {flag(name): getattr(options, name) for name, spec in SPECS.items() if spec.kind == "path"}
    paths = {name: Path(path) for name, path in (given | {"render": data}).items() if path}
    near = {name: path.as_posix() for name, path in paths.items() if not path.expanduser().anchor}
    near = {name: f"./{path}" if path.startswith("-") else path for name, path in near.items()}
    # Each is taken once, since a later value may happen to be the word "render".
    return [command[0], *(near.pop(before, word) for before, word in pairwise(command))]


def _parameters(content: Content) -> dict[str, Markdown]:
    """The analysis options, and any other that was given, as YAML values."""
    always = ("scale", "components", "missing", "transform", "rotate", "seed")
    options, table = content.analysis.options, content.analysis.table
    given = {
        name: value
        for name, value in options.to_dict().items()
        if name in always or getattr(options, name) != DEFAULTS[name]
    }
    chosen = {"data": table.file or table.name, **given, "group": table.group, "id": table.recipe.id}
    return {Markdown(name): _yaml(value) for name, value in chosen.items()}


def _yaml(value: Any) -> Markdown:
    if isinstance(value, list):
        return Markdown(f"[{', '.join(map(_yaml, value))}]")
    return yaml_text(value) if isinstance(value, str) else Markdown(json.dumps(value))
