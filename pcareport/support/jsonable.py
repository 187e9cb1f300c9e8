"""Records and arrays as the values of strict JSON."""

import math
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np


def jsonable(value: Any) -> Any:
    """Whatever is undefined becomes None, since JSON has no NaN.

    A field may name its own `key`, and is left out while it is None if it is `optional`.
    One that is `derived` from other fields is always left out.
    """
    if value is None or type(value) in (str, int, bool):
        return value
    if isinstance(value, np.ndarray | np.generic):
        finite = value.dtype.kind != "f" or np.isfinite(value).all()
        return value.tolist() if finite else jsonable(value.tolist())
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, dict):
        return {key: jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [jsonable(item) for item in value]
    if is_dataclass(value):
        stored = (f for f in fields(value) if not f.metadata.get("derived"))
        kept = [f for f in stored if not f.metadata.get("optional") or getattr(value, f.name) is not None]
        return {f.metadata.get("key", f.name): jsonable(getattr(value, f.name)) for f in kept}
    return value
