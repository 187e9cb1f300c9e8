"""One command turns a table into a PCA report."""

import logging
from importlib import import_module
from typing import TYPE_CHECKING, Any

from pcareport.api import analyze, render, save_figure
from pcareport.errors import InputError, PcaReportError
from pcareport.options import Options
from pcareport.version import __version__

if TYPE_CHECKING:
    from pcareport.estimator import PCA as PCA
    from pcareport.model import Model, load_model
    from pcareport.results import Results

__all__ = [
    "InputError",
    "Model",
    "Options",
    "PcaReportError",
    "Results",
    "__version__",
    "analyze",
    "load_model",
    "render",
    "save_figure",
]

# Resolved on first use, so that `pcareport --help` loads no numeric library. PCA is not in `__all__`,
# since it needs scikit-learn.
_LAZY_MODULES = {"PCA": "estimator", "load_model": "model", "Model": "model", "Results": "results"}

logging.getLogger(__name__).addHandler(logging.NullHandler())


def __getattr__(name: str) -> Any:
    if name not in _LAZY_MODULES:
        raise AttributeError(f"module 'pcareport' has no attribute {name!r}")
    return getattr(import_module(f"pcareport.{_LAZY_MODULES[name]}"), name)
