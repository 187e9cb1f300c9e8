"""Fixtures for the real tools. Without a tool its tests skip, except under CI, where they fail."""

import gc
import os
import shutil
import subprocess
import sys
import threading
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from filelock import FileLock

from pcareport.errors import PcaReportError
from pcareport.quarto.program import find_quarto

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "docs" / "examples"

# Otherwise each of hundreds of processes would compile the package again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def pytest_collection_finish():
    # The collector would otherwise take a seventh of the time, mostly on the libraries' objects.
    gc.freeze()
    gc.set_threshold(50_000)


def _unavailable(reason):
    if os.environ.get("CI"):
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


@pytest.fixture(scope="session")
def examples():
    """The folder with iris.csv, penguins.csv and wine.csv."""
    return ROOT / "reports" / "data"


@pytest.fixture(scope="session")
def tool():
    """tool("a", "b") is the path of the first of those programs that is installed."""

    def find(*names):
        return next(filter(None, map(shutil.which, names)), None) or _unavailable(f"Needs {names[0]}.")

    return find


@pytest.fixture(scope="session")
def quarto():
    try:
        return find_quarto()
    except PcaReportError as error:
        _unavailable(str(error))


@pytest.fixture(scope="session")
def cli():
    """cli("render", path, cwd=folder) runs the command and asserts its exit code, unless `code` is None."""

    def run(*arguments, code=0, env=None, **settings):
        done = subprocess.run(
            [sys.executable, "-m", "pcareport", *map(str, arguments)],
            env=os.environ | {name: str(value) for name, value in (env or {}).items()},
            capture_output=True,
            encoding="utf-8",
            timeout=600,
            **settings,
        )
        assert code in (None, done.returncode), f"exit code {done.returncode}\n{done.stderr}"
        return done

    return run


@pytest.fixture(scope="session")
def example_reports(quarto, cli, examples, tmp_path_factory):
    """A folder with iris/ in all three formats, and penguins/ in HTML and PDF. Shared: only read it."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "examples"
    folder.mkdir(exist_ok=True)
    fixed = {"SOURCE_DATE_EPOCH": "1700000000", "TZ": "Asia/Tokyo"}
    with FileLock(folder / "lock"):  # The first worker renders them for all.
        for name, formats in (("iris", "html,pdf,docx"), ("penguins", "html,pdf")):
            if not (folder / "reports" / name).exists():
                cli("render", examples / f"{name}.csv", "--to", formats, cwd=folder, env=fixed)
    return folder / "reports"


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture
def serve():
    """serve(folder) serves it on loopback and returns its address, ending in a slash."""
    with ExitStack() as stack:

        def start(folder, handler=_QuietHandler):
            server = ThreadingHTTPServer(("127.0.0.1", 0), partial(handler, directory=str(folder)))
            stack.enter_context(server)
            threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
            stack.callback(server.shutdown)
            return f"http://127.0.0.1:{server.server_port}/"

        yield start


# Not for the whole session: Playwright keeps an event loop running, which other tests would trip on.
@pytest.fixture(scope="module")
def browser(tool):
    from playwright.sync_api import sync_playwright

    # The headless shell opens a page in half the time.
    path = os.environ.get("CHROMIUM_PATH") or shutil.which("chromium-headless-shell")
    path = path or tool("chromium", "chromium-browser", "google-chrome")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=path, args=["--disable-gpu"]) as chromium,
    ):
        yield chromium


@dataclass
class Problems:
    errors: list[str] = field(default_factory=list)
    """Console errors, failed loads among them, and uncaught exceptions."""
    outside: list[str] = field(default_factory=list)
    """Requests that tried to leave this machine. They are blocked."""


@pytest.fixture
def problems():
    """What went wrong in this test's pages. Unless the test clears them, they fail it at the end."""
    found = Problems()
    yield found
    assert found == Problems()


@pytest.fixture
def new_page(browser, problems):
    """new_page(width=390, java_script_enabled=False) is a page whose problems are recorded."""

    def screen(route):
        url = urlsplit(route.request.url)
        if url.scheme == "file" or url.hostname == "127.0.0.1":
            route.continue_()
        else:
            problems.outside.append(route.request.url)
            route.abort()

    def note(message):
        if message.type == "error":
            problems.errors.append(f"{message.text} at {message.location['url'][:200]}")

    with ExitStack() as stack:

        def start(width=1280, height=900, **settings):
            context = browser.new_context(viewport={"width": width, "height": height}, **settings)
            stack.enter_context(context).route("**/*", screen)
            page = context.new_page()
            page.on("console", note)
            page.on("pageerror", lambda error: problems.errors.append(str(error)))
            return page

        yield start


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture(scope="session")
def axe():
    """axe(page) lists axe-core's serious and critical findings, each with its first elements."""
    from axe_playwright_python.sync_playwright import Axe

    def check(page):
        return [
            (found["id"], [node["html"][:200] for node in found["nodes"][:3]])
            for found in Axe().run(page).response["violations"]
            if found["impact"] in ("serious", "critical")
        ]

    return check
