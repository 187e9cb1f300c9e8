"""What the templates can use. docs/customising.md documents it."""

import re
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Protocol

from pcareport.document.environment import environment
from pcareport.document.escaping import Markdown, escape
from pcareport.document.markup import labels, listing, paragraph, wrappable
from pcareport.document.outline import Outline
from pcareport.document.overrides import OwnMacros
from pcareport.document.summary import Summary, summarise
from pcareport.document.tables import Tables
from pcareport.presentation.amounts import amounts
from pcareport.presentation.content import Content
from pcareport.support.finding import Finding

_POINTER = re.compile("\0([\\w-]+)\0")
_LONG_NAME = 30
_SENTENCES = ("claims.j2", "reading.j2", "verdicts.j2")


class Subject(Protocol):
    """The public Results. Templates get it as it is, and this package reads only its content."""

    @property
    def content(self) -> Content: ...


class Context:
    def __init__(
        self, results: Subject, prefix: str = "", figure_path: str = "{}", *, in_english: bool = False
    ) -> None:
        content, self._results = results.content, results
        self._content = content = (
            replace(content, in_english=True) if in_english and not content.language.is_english else content
        )
        self._language = language = content.language
        self._jinja = environment(content.analysis.options.templates, language)
        self._prefix, self._figure_path = prefix, figure_path
        self._anchors: set[str] = set()
        self._said: set[str] = set()
        self.figures: list[str] = []
        """Those that the rendered templates have placed."""
        self.details: dict[str, list[str]] | None = None
        """What the sections have left to the appendix, by title. None where no appendix follows them."""
        self.variables: dict[str, Any] = {
            "results": results,
            "analysis": content.analysis,
            "label": content.label,
            "C": content.analysis.solution.prefix,
            "reason": content.reason,
            "options": content.analysis.options,
            "table": content.analysis.table,
            "display": content.display,
            "rows": Tables(content),
            "outline": Outline(content),
            "found": content.finding,
            "all_found": self.all_found,
            "say": self.say,
            "say_once": self.say_once,
            "said": lambda finding: self.say(finding) in self._said,
            "advise": self.advise,
            "summary_paragraphs": self.summary_paragraphs,
            "rows_are": content.analysis.table.plan.table.rows_are
            or language.pgettext("rows_are, unless the plan has its own word", "rows"),
            "name": self.name,
            "variable": partial(self.name, transforms=("reverse",)),
            "as_written": partial(self.name, transforms=()),
            "valued": self.valued,
            "labels": partial(labels, language),
            "amounts": lambda contrast, span=False: amounts(
                language,
                contrast,
                content.unit(contrast.variable),
                content.times(contrast.variable),
                span=span,
            ),
            "names": self.names,
            "anchor": self.anchor,
            "ref": self.ref,
            "see": self.see,
            "image": self.image,
            "detail": self.detail,
        }
        self.macros("phrases.j2")

    def macros(self, template: str) -> Any:
        """A file of macros, which sees this context and the files loaded before it."""
        key = Path(template).stem
        if key not in self.variables:
            module: Any = self._jinja.get_template(template).make_module(self.variables)
            overrides = self._content.analysis.options.templates
            if overrides and (overrides / template).is_file():
                module = OwnMacros(module, overrides / template, partial(self._shipped, template))
            self.variables[key] = module
        return self.variables[key]

    def render(self, template: str, **more: Any) -> Markdown:
        return Markdown(self._jinja.get_template(template).render(self.variables | more))

    def resolved(self, markdown: str) -> str:
        """A pointer to something that the document leaves out is dropped."""
        text = _POINTER.sub(lambda to: f" ({self.ref(to[1])})" * (to[1] in self._anchors), markdown)
        return re.sub(r"\n{3,}", "\n\n", text).strip() + "\n"

    def all_found(self, *codes: str) -> list[Finding]:
        return [finding for finding in self._content.findings if finding.code in codes]

    def say(self, finding: Finding | str) -> Markdown:
        """A finding's sentences. For a code, those of the first such finding, or nothing."""
        chosen = self._content.finding(finding) if isinstance(finding, str) else finding
        if chosen is None:
            return Markdown()
        macros = next(self._with_sentences(chosen.code, _SENTENCES))
        return paragraph(getattr(macros, chosen.code)(chosen))

    def advise(self, finding: Finding | str) -> Markdown:
        """The same, followed by the options that would change it."""
        chosen = self._content.finding(finding) if isinstance(finding, str) else finding
        if chosen is None:
            return Markdown()
        remedies = (
            getattr(one, chosen.code)(chosen) for one in self._with_sentences(chosen.code, ["remedies.j2"])
        )
        return paragraph(f"{self.say(chosen)} {next(remedies, '')}")

    def _with_sentences(self, code: str, files: Iterable[str]) -> Iterator[Any]:
        """A user's own file need not have every finding's sentences."""
        for file in files:
            macros = self.macros(file)
            if isinstance(macros, OwnMacros) and code not in macros:
                macros = self._shipped(file)
            if isinstance(macros, OwnMacros) or hasattr(macros, code):
                yield macros

    @cached_property
    def summary(self) -> Summary:
        verdicts, is_batch = self.macros("verdicts.j2"), self._content.analysis.drift
        opening = (
            [paragraph(part()) for part in (verdicts.batch_rows, verdicts.batch_whole)] if is_batch else []
        )
        opening = list(filter(None, opening))
        if self._language.is_english:
            return summarise(self._content.findings, opening, self.say)
        # A wordier language still makes the same claims.
        return Context(self._results, in_english=True).summary.reworded(opening, self.say)

    def summary_paragraphs(self) -> list[Markdown]:
        """What they say counts as said."""
        self._said.update(map(self.say, self.summary.findings))
        return self.summary.paragraphs

    def say_once(self, finding: Finding | str) -> Markdown:
        """The same, unless the document has said it already."""
        text = self.say(finding)
        is_new = text not in self._said
        self._said.add(text)
        return text if is_new else Markdown()

    def _shipped(self, template: str) -> Any:
        return environment(None, self._language).get_template(template).make_module(self.variables)

    def name(self, column: str, transforms: Container[str] | None = None) -> Markdown:
        """A column as prose names it: by its label, in italics. A level's term has the level after that."""
        if term := self._content.level_terms.get(column):
            return Markdown(self.variables["phrases"].level(term.variable, [term.level]).strip())
        label = self._content.label(column, transforms)
        return Markdown(f"*{wrappable(label) if len(label) > _LONG_NAME else escape(label)}*")

    def valued(self, column: str, value: str) -> Markdown:
        return Markdown(
            self.variables["phrases"].level(column, [self._content.value_label(column, value)]).strip()
        )

    def names(self, columns: Iterable[str], most: int | None = None, total: int | None = None) -> Markdown:
        every = list(columns)
        named = every if most is None else every[: most + 1]
        return listing(self._language, map(self.name, named), most, total or len(every))

    def anchor(self, key: str) -> Markdown:
        self._anchors.add(key)
        return Markdown("#" + self._id(key))

    def ref(self, key: str) -> Markdown:
        return Markdown("@" + self._id(key))

    def see(self, key: str) -> Markdown:
        return Markdown(f"\0{key}\0")

    def image(self, figure: str) -> Markdown:
        self.figures.append(figure)
        return Markdown(self._figure_path.replace("{}", figure))

    def detail(self, title: str, caller: Callable[[], str]) -> Markdown:
        """The body of a call block goes to the appendix, or stays in its place if there is none."""
        text = caller()
        if self.details is None or not text.strip():
            return Markdown(text)
        self.details.setdefault(title, []).append(Markdown(text))
        return Markdown("\n\n")

    def _id(self, key: str) -> str:
        kind, _, rest = key.partition("-")
        return f"{kind}-{self._prefix}{rest}"
