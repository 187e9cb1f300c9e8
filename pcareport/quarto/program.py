"""Finding Quarto and running it."""

import logging
import math
import os
import platform
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from pcareport.errors import InputError, PcaReportError
from pcareport.quarto.conda_build import CondaBuild
from pcareport.support.conda import ensure_installed
from pcareport.support.processes import supervised
from pcareport.support.resources import cache_dir
from pcareport.support.scratch import scratch_folder

# A series and not one release, since conda-forge does not build every release for every platform.
SERIES = "1.9"
OLDEST = (1, 9)
TIME_LIMIT = 300.0

logger = logging.getLogger(__name__)

# An outer Quarto, running us as a script or a shortcode, exports these for its own project.
_INHERITED = re.compile(r"QUARTO_(PROJECT|DOCUMENT|PROFILE|FILTER|EXECUTE|LOG|USE_FILE)")


@dataclass(frozen=True)
class Quarto:
    executable: Path

    def environment(self) -> dict[str, str]:
        """This process's environment, plus the paths that conda's Quarto needs to run without activation."""
        conda = CondaBuild.owning(self.executable)
        return os.environ | (conda.variables() if conda else {})

    def command(self, *arguments: str) -> list[str]:
        conda = CondaBuild.owning(self.executable)
        return (conda and conda.command(arguments)) or [str(self.executable), *arguments]

    def version(self) -> str:
        """Read from Quarto's own files where they are in their usual place, which saves a process."""
        share = self.executable.resolve().parent.parent / "share"
        for file in (share / "version", share / "quarto" / "version"):
            if file.is_file():
                return file.read_text().strip()
        try:
            answer = subprocess.run(
                self.command("--version"), stdin=subprocess.DEVNULL, capture_output=True, timeout=60
            )
        except (OSError, subprocess.TimeoutExpired):
            return ""
        return answer.stdout.decode(errors="replace").strip()

    def run(self, arguments: Sequence[str]) -> int:
        """Run a user's own command, on their terminal and with no time limit."""
        # The shortcode and project scripts call pcareport back, whether or not it is on the PATH.
        path = os.pathsep.join([*os.get_exec_path(), str(Path(sys.executable).parent)])
        environment = self.environment() | {"PCAREPORT_PYTHON": sys.executable, "PATH": path}
        command = self.command(*arguments)
        with supervised(command, env=environment, stdin=None, stderr=None) as process:
            return process.wait()

    def render(self, jobs: Mapping[Path, Sequence[str]]) -> None:
        """Run `quarto render ARGUMENTS` in each folder, all at once."""
        with self.rendering(jobs):
            pass

    @contextmanager
    def rendering(self, jobs: Mapping[Path, Sequence[str]]) -> Iterator[None]:
        """As `render`, which the end of the block waits for. The block is not on the clock."""
        limit = _time_limit()
        with scratch_folder() as scratch, ExitStack() as stack:
            environment = self._isolated_environment(scratch)
            running = {}
            for number, (folder, arguments) in enumerate(jobs.items()):
                log = Path(scratch, f"{number}.log")
                command = self.command("render", *arguments)
                output = stack.enter_context(log.open("wb"))
                running[log] = stack.enter_context(
                    supervised(command, cwd=folder, env=environment, stdout=output)
                )
            yield
            deadline = time.monotonic() + limit
            for log, process in running.items():
                try:
                    _check_exit(process.wait(deadline - time.monotonic()), log)
                except subprocess.TimeoutExpired:
                    raise PcaReportError(
                        f"Quarto did not finish within {limit:g} seconds and was stopped. "
                        "Set PCAREPORT_TIMEOUT to allow more."
                    ) from None

    def _isolated_environment(self, scratch: Path) -> dict[str, str]:
        """An environment in which Quarto writes only to the scratch folder and, if it can, our cache."""
        # A lasting cache keeps Deno's compiled code between runs.
        state = cache_dir() / "state"
        with suppress(OSError):
            state.mkdir(parents=True, exist_ok=True)
        deno = state if os.access(state, os.W_OK) and state.is_dir() else scratch
        own = {name: value for name, value in self.environment().items() if not _INHERITED.match(name)}
        temporary = ("TMPDIR", "TEMP", "TMP", "XDG_DATA_HOME", "XDG_RUNTIME_DIR", "XDG_CACHE_HOME")
        if not os.access(own.get("HOME", ""), os.W_OK):
            own["HOME"] = str(scratch)
        return own | dict.fromkeys(temporary, str(scratch)) | {"DENO_DIR": str(deno), "NO_COLOR": "1"}


def find_quarto() -> Quarto:
    """QUARTO_PATH, else a recent enough one on the PATH, else our own, installed if need be."""
    if chosen := os.environ.get("QUARTO_PATH"):
        found = shutil.which(chosen) or shutil.which("quarto", path=chosen)
        if not found:
            raise InputError(f"QUARTO_PATH is {chosen!r}, where there is no Quarto. Correct it or unset it.")
        quarto = Quarto(Path(found).absolute())
        if not _is_recent(version := quarto.version()):
            what = f"is Quarto {version}" if version[:1].isdigit() else "does not answer --version as Quarto"
            raise InputError(
                f"QUARTO_PATH is {chosen!r}, which {what}. "
                f"Set it to Quarto {OLDEST[0]}.{OLDEST[1]} or later, or unset it."
            )
        return quarto
    if found := shutil.which("quarto"):
        quarto = Quarto(Path(found).absolute())
        if _is_recent(quarto.version()):
            return quarto
        logger.debug("Passing over %s, which is older than %d.%d.", found, *OLDEST)
    prefix = _own_installation()
    if not (found := shutil.which("quarto", path=CondaBuild(prefix).programs)):
        raise PcaReportError(f"The Quarto in {prefix} is damaged. Delete that folder and run this again.")
    return Quarto(Path(found))


def _own_installation() -> Path:
    oldest = ".".join(map(str, OLDEST))
    instead = f"install Quarto {oldest} or later from quarto.org, and put it on the PATH or set QUARTO_PATH"
    try:
        return ensure_installed("quarto", SERIES, what=f"Quarto {SERIES}", instead=instead)
    except PcaReportError as error:
        # Tried all the same, since a build may appear. Until then, no other remedy would help.
        is_arm_linux = sys.platform == "linux" and platform.machine().startswith(("aarch64", "arm"))
        if is_arm_linux and not os.environ.get("PCAREPORT_CHANNEL"):
            logger.debug("%s", error)
            raise PcaReportError(f"conda-forge has no Quarto for ARM Linux. Instead, {instead}.") from error
        raise


def _is_recent(version: str) -> bool:
    found = re.match(r"(\d+)\.(\d+)", version)
    return found is not None and tuple(map(int, found.groups())) >= OLDEST


def _time_limit() -> float:
    text = os.environ.get("PCAREPORT_TIMEOUT") or str(TIME_LIMIT)
    with suppress(ValueError):
        if 0 < float(text) < math.inf:
            return float(text)
    raise InputError(f"PCAREPORT_TIMEOUT takes a positive number of seconds, not {text!r}.")


def _check_exit(code: int, log: Path) -> None:
    output = log.read_text(encoding="utf-8", errors="replace").strip()
    logger.debug("Quarto said:\n%s", output)
    if code != 0:
        said = output.partition("Stack trace:")[0]
        start = re.search(r"^\s*error\b", said, re.IGNORECASE | re.MULTILINE)
        lines = said[start.start() :].strip().splitlines()[:12] if start else said.splitlines()[-12:]
        raise PcaReportError("\n".join([f"Quarto failed with exit code {code}.", *lines]))
