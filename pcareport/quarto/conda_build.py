"""conda-forge's build of Quarto, run without activating its environment."""

import os
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

_WINDOWS = sys.platform == "win32"
_TOOLS = {"DENO": "deno", "PANDOC": "pandoc", "TYPST": "typst", "ESBUILD": "esbuild", "DART_SASS": "sass"}
# As Quarto 1.9's own launchers start Deno.
_DENO_ARGUMENTS = (
    *("run", "--unstable-ffi", "--unstable-kv", "--no-config", "--no-lock", "--cached-only"),
    *("--allow-all", "--no-check"),
    "--v8-flags=--enable-experimental-regexp-engine,--max-old-space-size=8192,--max-heap-size=8192",
)


@dataclass(frozen=True)
class CondaBuild:
    prefix: Path

    @classmethod
    def owning(cls, executable: Path) -> "CondaBuild | None":
        """None for any other Quarto, such as one that pip put into a conda environment."""
        folder = executable.resolve().parent
        build = cls(folder.parent.parent if _WINDOWS else folder.parent)
        recorded = any(build.prefix.glob("conda-meta/quarto-[0-9]*.json"))
        return build if recorded and folder == build.programs else None

    @property
    def programs(self) -> Path:
        return self.prefix / "Library" / "bin" if _WINDOWS else self.prefix / "bin"

    def variables(self) -> dict[str, str]:
        """What activation would set, and what the launcher would where `command` goes round it."""
        root = self.programs.parent
        found = {f"QUARTO_{name}": self._find(tool) for name, tool in _TOOLS.items()}
        found["QUARTO_SHARE_PATH"] = str(root / "share" / "quarto")
        found["QUARTO_DENO_DOM"] = next(map(str, root.glob("lib/deno_dom.*")), None)
        if _WINDOWS:
            found |= {
                "QUARTO_BIN_PATH": str(self.programs),
                "DENO_DOM_PLUGIN": found["QUARTO_DENO_DOM"],
                "DENO_TLS_CA_STORE": "system,mozilla",
                "DENO_NO_UPDATE_CHECK": "1",
                "NO_COLOR": "TRUE",
            }
        return {name: value for name, value in found.items() if value}

    def command(self, arguments: Sequence[str]) -> list[str] | None:
        """Deno itself on Windows, where quarto.cmd leaves Deno's path unquoted and so fails on a space."""
        if arguments and arguments[0] in ("--version", "-v", "--paths"):  # The launcher answers without Deno.
            return None
        script = self.programs / "quarto.js"
        if _WINDOWS and script.is_file() and (deno := self._find("deno")):
            return [deno, *_DENO_ARGUMENTS, str(script), *arguments]
        return None

    def _find(self, tool: str) -> str | None:
        folders = (self.programs, self.prefix / "bin", self.prefix)
        return shutil.which(tool, path=os.pathsep.join(map(str, folders)))
