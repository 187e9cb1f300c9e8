"""Names that must not clash."""

from collections.abc import Container


def unused_name(name: str, taken: Container[str]) -> str:
    """A column's name, changed only if it is taken."""
    return unused_name(f"{name}_", taken) if name in taken else name
