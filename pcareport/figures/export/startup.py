"""Gets the studio's process ready to draw, without the imports and searches that drawing does not need."""

import importlib.util
import json
import sys
from pathlib import Path

_FONT_LIST_VERSION = "3.11.0"


def load_libraries(scratch: Path) -> None:
    """`scratch` is Matplotlib's folder for this process."""
    _skip_font_search(scratch)
    _defer_scipy()
    # Matplotlib carries on without its 3D axes.
    sys.modules["mpl_toolkits.mplot3d"] = None  # type: ignore[assignment]
    # plotnine would import the last three when it first draws, and so in every child.
    for module in (
        "pcareport.figures.export.files",
        "matplotlib.backends.backend_agg",
        "matplotlib.pyplot",
        "plotnine._mpl.layout_manager",
    ):
        importlib.import_module(module)


def _skip_font_search(scratch: Path) -> None:
    """The figures bring their own fonts, so Matplotlib is given an empty list in place of making one."""
    fonts: dict[str, object] = {
        "__class__": "FontManager",
        "_version": _FONT_LIST_VERSION,
        "_FontManager__default_weight": "normal",
        "default_size": None,
        "defaultFamily": {"ttf": "DejaVu Sans", "afm": "Helvetica"},
        "afmlist": [],
        "ttflist": [],
    }
    (scratch / f"fontlist-v{_FONT_LIST_VERSION}.json").write_text(json.dumps(fonts))


def _defer_scipy() -> None:
    """The content' classes live in modules that import scipy.special, which no figure calls."""
    import scipy

    spec = importlib.util.find_spec("scipy.special")
    if spec and spec.loader and spec.name not in sys.modules:
        spec.loader = importlib.util.LazyLoader(spec.loader)
        scipy.special = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(scipy.special)
