"""Where the shipped templates and the user's cache are."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def templates_dir() -> Path:
    """Inside the package when installed from a wheel, beside it in a checkout."""
    package = Path(__file__).parents[1]
    installed = package / "_templates"
    return installed if installed.is_dir() else package.parent / "templates"


def cache_dir() -> Path:
    return Path(os.environ.get("PCAREPORT_CACHE") or user_cache_path("pcareport", appauthor=False)).absolute()
