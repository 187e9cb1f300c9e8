"""A website over report folders: Quarto builds the listing, and the reports join it as they are."""

import json
import logging
import re
import shutil
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from string import Template
from typing import Any
from urllib.parse import quote

import yaml

from pcareport.document.escaping import escape, plain, yaml_text
from pcareport.errors import InputError
from pcareport.language import Language, load_language
from pcareport.publish.about import About
from pcareport.publish.folder import OutputFolder, check_writable
from pcareport.publish.page import (
    TABLES_ANCHOR,
    passages,
    tables_heading,
    with_fold_anchors,
    with_navigation,
    with_tables,
    without_links_to,
)
from pcareport.publish.report import PER_ROW_TABLES
from pcareport.publish.search import column_passages, search_record
from pcareport.publish.site_language import report_languages, shared_language
from pcareport.quarto.program import find_quarto
from pcareport.read.paths import BATCH_MODEL, REPORT_MANIFEST, natural_key
from pcareport.support.manifest import Manifest, held
from pcareport.support.progress import report_progress
from pcareport.support.resources import templates_dir
from pcareport.support.scratch import scratch_folder

logger = logging.getLogger(__name__)

_FORMATS = ("report.html", "report.pdf", "report.docx")
_DOWNLOADS = {"report.pdf": "PDF", "report.docx": "Word"}
_THUMBNAIL = "figures/summary.svg"
_COLUMNS = "tables/columns.csv"


@dataclass(frozen=True)
class _Entry:
    folder: Path
    """A copy of the files to publish."""
    place: str
    """Its folder inside the site."""
    about: About
    formats: list[str]
    tables: list[str]
    thumbnail: bool
    withheld: set[str]

    def href(self, name: str) -> str:
        return quote(f"{self.place}/{name}")

    @property
    def page(self) -> str:
        return self.href(self.formats[0])


def build_site(
    reports: Path,
    out: Path,
    *,
    title: str | None = None,
    config: Path | None = None,
    lang: str | None = None,
    templates: Path | None = None,
    row_tables: bool = False,
    force: bool = False,
) -> int:
    """Write the site into `out` and return how many reports it has. `templates` may hold catalogues."""
    chosen = load_language(lang, templates) if lang else None
    website = _website_settings(config) | ({"title": str(escape(title))} if title else {})
    check_writable(out)
    site = OutputFolder(out, ".pcareport-site.json")
    folders = sorted(path.parent for path in reports.rglob(REPORT_MANIFEST))
    # Once a site exists, removing its last report must empty it too.
    if not folders and not (reports.is_dir() and site.manifest().files):
        raise InputError(f"There is no report in {reports}. Make one first, with 'pcareport render DATA'.")
    if any(folder.resolve().is_relative_to(out.resolve()) for folder in folders):
        raise InputError(f"Publishing {out} would publish the report folders in it. Choose another with -o.")

    quarto = find_quarto()
    with scratch_folder() as scratch:
        entries, mixed, private = [], [], []
        for number, folder in enumerate(folders):
            name = folder.resolve().name if folder == reports else folder.relative_to(reports).as_posix()
            with held(folder / REPORT_MANIFEST) as manifest:
                entry = _copied(folder, manifest, f"reports/{name}", scratch / str(number), row_tables)
            entries += [entry] if entry else []
            mixed += [str(folder)] if manifest.mixed else []
            private += [f"reports/{name}/", "search.json"] if not entry or entry.about.anonymous else []
        entries.sort(key=lambda entry: (natural_key(entry.about.title), entry.place))
        project = scratch / "site"
        languages = report_languages({entry.about.lang for entry in entries}, templates)
        language = chosen or shared_language(languages.values(), templates)
        _write_project(project, website, entries, language)
        report_progress("Building the listing")
        quarto.render({project: []})
        built = project / "_site"
        index = []
        for number, entry in enumerate(entries):
            report_progress("Adding the reports", number, len(entries))
            own = languages[entry.about.lang]
            index += _publish(entry, built, _navigation_links(entries, number, own), own, language)
        (built / "search.json").write_text(json.dumps(index, ensure_ascii=False), encoding="utf-8")
        site.replace(
            built, {}, force=force, private=lambda old: [n for n in old.files if n.startswith((*private,))]
        )
    if mixed:  # Only now, as the site's copy of it may be the one that was to become anonymous.
        raise InputError(
            f"The site was written without {', '.join(mixed)}, which a killed run left half replaced. "
            "Render that again, then build the site."
        )
    return len(entries)


def _website_settings(config: Path | None) -> dict[str, Any]:
    if config is None:
        return {}
    try:
        settings = yaml.safe_load(config.read_bytes())
    except (OSError, yaml.YAMLError) as error:
        raise InputError(f"Cannot read {config}: {plain(error)}") from error
    if not isinstance(settings, dict) or not isinstance(settings.get("website"), dict):
        raise InputError(f"{config} has no 'website:' settings.")
    return dict(settings["website"])


def _copied(folder: Path, manifest: Manifest, place: str, copy: Path, row_tables: bool) -> _Entry | None:
    """Only files that a manifest lists are ever published, so nothing else in the folder can leak."""
    present = [name for name in manifest.files if (folder / name).is_file()]
    formats = [name for name in _FORMATS if name in present]
    if manifest.mixed or not formats or not (about := About.of(manifest)):
        return None
    if about.anonymous is None and not _recorded_as_not_anonymous(folder):
        logger.warning(
            "Left out %s: an anonymous report of an earlier version still shows every row. Render it again.",
            folder,
        )
        return None
    tables = [name for name in present if name.startswith("tables/")]
    if row_tables and not about.anonymous:
        tables += [name for name in ("results.json", "model.json", BATCH_MODEL) if name in present]
    else:
        tables = [name for name in tables if PurePosixPath(name).name not in PER_ROW_TABLES]
        if row_tables:
            logger.warning("%s is anonymous, so its row tables, results and model are not published.", folder)
    for name in {*formats, *tables, _THUMBNAIL} & {*present}:
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(folder / name, copy / name)
    withheld = manifest.files.keys() - {*formats, *tables}
    return _Entry(copy, place, about, formats, tables, _THUMBNAIL in present, withheld)


def _recorded_as_not_anonymous(folder: Path) -> bool:
    try:
        return json.loads((folder / "results.json").read_bytes())["options"]["anonymous"] is False
    except (OSError, ValueError, LookupError, TypeError):
        return False


def _write_project(project: Path, website: dict[str, Any], entries: list[_Entry], language: Language) -> None:
    # Plain copies, as the templates may be installed read-only.
    shutil.copytree(templates_dir() / "site" / "website", project, copy_function=shutil.copyfile)
    project.chmod(0o700)
    shutil.copytree(templates_dir() / "theme" / "fonts", project / "fonts", copy_function=shutil.copyfile)
    settings = yaml.safe_load((project / "_quarto.yml").read_bytes())
    settings["website"] |= _default_texts(language) | website
    settings["lang"] = language.code
    settings["title"] = settings["website"]["title"]
    settings["subtitle"] = settings["website"]["description"]
    (project / "_quarto.yml").write_text(yaml.safe_dump(settings))
    index = project / "index.qmd"
    if entries:
        rows, variables = yaml_text(language.gettext("Rows")), yaml_text(language.gettext("Variables"))
        text = Template(index.read_text("utf-8")).substitute(rows=rows, variables=variables)
    else:  # Quarto's listing fails in the browser when it is empty.
        text = escape(language.gettext("There are no reports.")) + "\n"
    index.write_text(text, "utf-8")
    items = [_listing_item(entry, language) for entry in entries]
    (project / "reports.yml").write_text(json.dumps(items, ensure_ascii=False), "utf-8")


def _default_texts(language: Language) -> dict[str, Any]:
    def markdown(text: str) -> str:
        # Quarto also copies these into attributes, where it would leave a character reference as typed.
        return text if re.fullmatch(r"[\w\s,’-]+\.?", text) else str(escape(text))

    return {
        "title": markdown(language.pgettext("a website’s title", "PCA reports")),
        "description": markdown(language.gettext("Principal component analyses, one for each dataset.")),
        "page-footer": {"left": markdown(language.gettext("Made with pcareport and Quarto."))},
    }


def _listing_item(entry: _Entry, language: Language) -> dict[str, Any]:
    def link(name: str, text: str) -> dict[str, str]:
        return {"href": entry.href(name), "text": escape(text)}

    rows, variables, whole = entry.about.rows, entry.about.variables, language.numerals.whole
    size = (
        language.ngettext("%(count)s row", "%(count)s rows", rows) % {"count": whole(rows)},
        language.ngettext("%(count)s variable", "%(count)s variables", variables)
        % {"count": whole(variables)},
    )
    formats = {"report.html": language.pgettext("a link that opens a report", "Read")} | _DOWNLOADS
    return {
        "title": escape(entry.about.title),
        "description": escape(entry.about.headline),
        "language": escape(entry.about.lang),
        "rows": rows,
        "variables": variables,
        "size": escape(" · ".join(size)),
        "tablesHeading": escape(tables_heading(language)),
        "page": entry.page,
        "thumbnail": entry.href("thumbnail.svg") if entry.thumbnail else "",
        "formats": [link(name, formats[name]) for name in entry.formats],
        "tables": [link(name, name.removeprefix("tables/")) for name in entry.tables],
    }


def _navigation_links(entries: list[_Entry], number: int, language: Language) -> dict[str, str]:
    entry = entries[number]
    root = "../" * len(PurePosixPath(entry.place).parts)
    links = {"← " + language.gettext("All reports"): f"{root}index.html"}
    links |= {_DOWNLOADS[name]: name for name in entry.formats if name in _DOWNLOADS}
    before = language.pgettext("a link to another report", "Previous")
    after = language.pgettext("a link to another report", "Next")
    for text, neighbour in ((before, number - 1), (after, number + 1)):
        if 0 <= neighbour < len(entries):
            links[text] = root + entries[neighbour].page
    return links


def _publish(
    entry: _Entry, site: Path, navigation: dict[str, str], own: Language, of_site: Language
) -> list[dict[str, str]]:
    """Move one report into the site, and return its records for Quarto's search index."""
    target = site / entry.place
    for name in (*entry.formats, *entry.tables):
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        (entry.folder / name).rename(target / name)
    if entry.thumbnail:
        # Its hover texts name rows, and an image has no use for them.
        figure = (entry.folder / _THUMBNAIL).read_bytes()
        (target / "thumbnail.svg").write_bytes(re.sub(rb"(?s)<title>.*?</title>", b"", figure))
    found = [("", "", entry.about.headline)]
    if "report.html" in entry.formats:
        page = without_links_to((target / "report.html").read_bytes().decode(), entry.withheld, own)
        page = with_fold_anchors(page)
        found += [passage for passage in passages(page) if passage[0]]
        page = with_navigation(with_tables(page, entry.tables, own), navigation, own)
        (target / "report.html").write_bytes(page.encode())
    if _COLUMNS in entry.tables:
        anchor = TABLES_ANCHOR if "report.html" in entry.formats else ""
        found += [(anchor, heading, text) for heading, text in column_passages(target / _COLUMNS, of_site)]
    return [
        search_record(entry.page + (f"#{anchor}" if anchor else ""), entry.about.title, heading, text)
        for anchor, heading, text in found
    ]
