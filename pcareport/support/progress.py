"""Progress is reported as log records, so the library never writes to the terminal."""

import logging

logger = logging.getLogger(__name__)


def report_progress(step: str, done: float = 0, total: float | None = None) -> None:
    """Say that `step` is under way. A handler finds `(step, done, total)` in `record.progress`."""
    logger.debug("%s: %s of %s", step, done, total, extra={"progress": (step, done, total)})
