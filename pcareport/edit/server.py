"""Starts the editor on a loopback port, and opens the browser."""

import logging
import socket
import threading
import webbrowser
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import uvicorn

from pcareport.edit.app import Editor
from pcareport.edit.guard import Guard
from pcareport.edit.sources import LARGEST_UPLOAD
from pcareport.errors import InputError
from pcareport.figures.export.files import warm_up
from pcareport.read.paths import data_files, is_stored

logger = logging.getLogger(__name__)


def serve(
    data: Path | None,
    folder: Path | None,
    given: Mapping[str, Any],
    port: int,
    browse: bool,
    tell: Callable[[str], None],
) -> None:
    """Runs until it is interrupted. `tell` gets the address."""
    if data is None and folder is not None:
        raise InputError("-o is the folder of one table's report. Name the table.")
    if data is not None and not (is_stored(data) and data_files(data)):
        raise InputError("The editor reads the table after each change, so it needs a file and not a pipe.")
    worker = ThreadPoolExecutor(1, "pcareport-editor")
    editor = Editor(worker, given, data, folder and folder.expanduser())
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise InputError(f"Cannot listen on port {port}: {error.strerror}. Leave out --port.") from None
    guard = Guard(editor.application(), listener.getsockname()[1], LARGEST_UPLOAD)
    worker.submit(warm_up)
    tell(f"http://127.0.0.1:{guard.port}/{guard.token}/")
    logger.info("The editor is at that address. Press Ctrl+C to stop it; your changes are kept.")
    if browse:  # A browser in the terminal would not return.
        address = f"http://127.0.0.1:{guard.port}/{guard.ticket}/"
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
    settings = uvicorn.Config(
        guard, log_level="error", lifespan="off", timeout_graceful_shutdown=1, proxy_headers=False
    )
    try:
        with listener, suppress(KeyboardInterrupt):
            uvicorn.Server(settings).run([listener])
    finally:
        worker.shutdown(cancel_futures=True)
