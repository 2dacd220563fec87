"""What a check found, for people and for programs."""

import json
import shutil
import textwrap
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

MARGIN = 23  # columns for the level and the check's name


class Level(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAULT = "fault"


class Finding(NamedTuple):
    check: str
    level: Level
    message: str


@dataclass
class CheckReport:
    findings: list[Finding] = field(default_factory=list)
    steps_per_second: float | None = None
    ranges: dict[str, tuple[float, float]] = field(default_factory=dict)  # of each observation

    @property
    def faults(self) -> list[str]:
        return self._checks_at(Level.FAULT)

    @property
    def warnings(self) -> list[str]:
        return self._checks_at(Level.WARNING)

    def add(self, check: str, level: Level, message: str) -> None:
        self.findings.append(Finding(check, level, message))

    def as_json(self) -> str:
        summary = {"ok": not self.faults, "faults": self.faults, "warnings": self.warnings}
        findings = [finding._asdict() for finding in self.findings]
        return json.dumps(summary | vars(self) | {"findings": findings})

    def as_text(self) -> str:
        width = max(min(shutil.get_terminal_size().columns, 120) - MARGIN, 40)
        lines = []
        for check, level, message in self.findings:
            sentence, *quoted = message.split("\n")  # the game's own lines stay as they are
            label = f"{level.upper() if level is Level.FAULT else level:9}{check}"
            for line in (*textwrap.wrap(sentence, width, break_on_hyphens=False), *quoted):
                lines.append(f"{label:{MARGIN}}{line}".rstrip())
                label = ""
        if self.faults:
            return "\n".join([*lines, "", f"Fix before training: {', '.join(self.faults)}."])
        return "\n".join([*lines, "", "No faults found."])

    def _checks_at(self, level: Level) -> list[str]:
        return list(dict.fromkeys(each.check for each in self.findings if each.level is level))


def counted(number: int, noun: str) -> str:
    plural = "es" if noun.endswith("ch") else "s"
    return f"{number:,} {noun}{plural * (number != 1)}"
