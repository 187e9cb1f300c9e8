"""Which pages of a Quarto project use which cached figures, so that an anonymous page leaves none behind.

Quarto copies the figures into a website, and does not take them out when it renders one page again.
"""

import os
import pkgutil
import re
import shutil
from contextlib import suppress
from pathlib import Path

from pcareport import figures

# Beside the document, since Quarto publishes only figures that are inside the project.
CACHE = Path("pcareport-cache")
ANONYMOUS = "anonymous-"

_SLOT = re.compile(rf"({ANONYMOUS})?[0-9a-f]{{12}}")
_KINDS = {"svg": "html", "png": "docx", "pdf": "latex"}


def record_use(slot: Path, markdown: str, page: str, image: str, *, first: bool) -> None:
    """A page's first call starts its record afresh."""
    used = [slot.name, *re.findall(rf"{slot.name}/\w+\.\w+", markdown), ""]
    with (CACHE / f".{page}.{_KINDS[image]}.uses").open("w" if first else "a") as record:
        record.write("\n".join(used))


def remove_unused(output: str | None) -> None:
    """Delete what no page uses, from the cache and from the website. `output` is this page's file there."""
    used, recorded = "", set()
    for record in CACHE.glob(".*.uses"):
        page, kind, _ = record.name[1:].rsplit(".", 2)
        if Path(page).exists() and Path(page).stat().st_mtime_ns <= record.stat().st_mtime_ns:
            used += record.read_text()
            recorded |= {f"{Path(page).stem}.html"} if kind == "html" else set()
    copies = _copies(output)
    # A page that was edited since, or rendered without this cache, speaks for itself.
    for folder in {Path.cwd(), *(copy.parent for copy in copies)}:
        for html in folder.glob("*.html"):
            if html.name not in recorded and html.name != Path(output or "").name:
                used += html.read_text("utf-8", "ignore")

    for slot in _slots(CACHE):
        if slot.name not in used and not slot.name.startswith(ANONYMOUS):
            shutil.rmtree(slot)
    ours = {module.name for module in pkgutil.iter_modules(figures.__path__)}  # One file per figure.
    for slot in (slot for copy in copies for slot in _slots(copy)):
        for file in [file for image in _KINDS for file in slot.glob(f"*.{image}")]:
            if file.stem.partition("__")[0] in ours and f"{slot.name}/{file.name}" not in used:
                file.unlink()
        with suppress(OSError):
            slot.rmdir()


def _slots(cache: Path) -> list[Path]:
    return [slot for slot in cache.glob("*/") if _SLOT.fullmatch(slot.name) and not slot.is_symlink()]


def _copies(output: str | None) -> set[Path]:
    """The cache's copies in this render's output folder and in the project's others, such as a profile's."""
    here, project = Path.cwd(), Path(os.environ.get("QUARTO_PROJECT_DIR", "")).resolve()
    inside = here.relative_to(project) if here.is_relative_to(project) else Path()
    mirrors = [folder / inside for folder in project.glob("*/")] + ([Path(output).parent] if output else [])
    # Only a real cache, which belongs to the pages beside it, has a .gitignore.
    copies = {mirror / CACHE for mirror in mirrors}
    return {copy for copy in copies if os.path.isdir(copy) and not (copy / ".gitignore").exists()}  # noqa: PTH112
