"""A script that installs one conda package: `conda_installer.py SPEC PREFIX`, from PCAREPORT_CHANNEL."""

import asyncio
import os
import shutil
import sys
from pathlib import Path

from filelock import FileLock
from rattler import Client, Gateway, Subdir, VirtualPackage, install, solve
from rattler.exceptions import SolverError
from rattler.install import InstallerReporter

_MEGABYTE = 2**20


class _Reporter(InstallerReporter):
    """Prints a line for each megabyte, which the parent process shows as a bar."""

    def __init__(self, total: int) -> None:
        self.total = total
        self.received: list[int] = []
        self.printed = 0

    def on_download_start(self, cache_entry: int) -> int:
        self.received.append(0)
        return len(self.received) - 1

    def on_download_progress(self, download_idx: int, progress: int, total: int | None) -> None:
        self.received[download_idx] = progress
        if (done := sum(self.received)) >= self.printed + _MEGABYTE:
            self.printed = done
            os.write(sys.stdout.fileno(), f"progress {done} {self.total}\n".encode())


async def _fetch(spec: str, work: Path, prefix: Path) -> None:
    client = Client.default_client()
    records = await solve(
        [os.environ["PCAREPORT_CHANNEL"]],
        [spec],
        gateway=Gateway(cache_dir=work / "index", client=client),
        virtual_packages=VirtualPackage.detect(),
    )
    await install(
        records,
        work / "prefix",
        cache_dir=work / "packages",
        client=client,
        # The callbacks left out do nothing by default, which mypy takes for abstract.
        reporter=_Reporter(sum(record.size or 0 for record in records)),  # type: ignore[abstract]
        alternative_target_prefix=prefix,
    )


def main(spec: str, prefix: Path) -> None:
    work = prefix.with_name(f"{prefix.name}.partial")
    with FileLock(prefix.with_name(f"{prefix.name}.lock")):
        if prefix.is_dir():  # Another run installed it while this one waited.
            return
        shutil.rmtree(work, ignore_errors=True)  # What an interrupted run left.
        try:
            asyncio.run(_fetch(spec, work, prefix))
            (work / "prefix").rename(prefix)
        finally:
            shutil.rmtree(work, ignore_errors=True)


if __name__ == "__main__":
    try:
        main(sys.argv[1], Path(sys.argv[2]))
    except SolverError as error:
        sys.exit(f"no-build {Subdir.current()}: {' '.join(str(error).split())}")
    except Exception as error:
        sys.exit(" ".join(str(error).split()))
