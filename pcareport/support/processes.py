"""Child processes that never outlive the block that started them, and the cores that they may use."""

import os
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def supervised(command: Sequence[str], **settings: Any) -> Iterator["subprocess.Popen[bytes]"]:
    """Start a process, and kill it with its descendants if it is still running when the block ends.

    It stays in our process group, so that a scheduler that signals the group reaches it too.
    """
    settings = {"stdin": subprocess.DEVNULL, "stderr": subprocess.STDOUT} | settings
    with subprocess.Popen(command, **settings) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                _kill_tree(process.pid)


def _kill_tree(pid: int) -> None:
    import psutil

    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        process.suspend()  # So that it starts no child between the listing and the kill.
        for child in process.children():
            _kill_tree(child.pid)
        process.kill()
