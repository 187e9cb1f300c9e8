"""The findings of reading, gathered in order and kept short."""

from dataclasses import dataclass
from typing import Any

from pcareport.support.finding import Finding, Level

SHOWN = 20
"""How many examples a finding holds."""


@dataclass
class Decisions:
    names: list[str]
    anonymous: bool
    findings: list[Finding]

    def add(self, code: str, level: Level, **evidence: Any) -> None:
        self.findings.append(Finding(code, level, evidence))

    def about_columns(self, code: str, level: Level, columns: list[int], **evidence: Any) -> None:
        if columns:
            shown = [self.names[at] for at in columns[:SHOWN]]
            self.add(code, level, columns=shown, count=len(columns), **evidence)

    def quoted(self, texts: list[Any]) -> list[Any]:
        """Examples of ids, rows or cell text, which an anonymous run leaves out."""
        return [] if self.anonymous else texts[:SHOWN]
