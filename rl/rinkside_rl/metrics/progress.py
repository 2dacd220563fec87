"""What `train` shows: a progress bar on a terminal, or a line now and then in a log."""

import contextlib
import json
import math
import shlex
import shutil
import sys
from collections.abc import Iterable, Mapping
from fnmatch import fnmatch
from pathlib import Path
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from rinkside_rl.config.settings import Stop
from rinkside_rl.metrics.reporter import Report

LINE_SECONDS = 10.0


def plain_console(stderr: bool = False) -> Console:
    """It prints users' text as it is."""
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, soft_wrap=True)


class Display:
    """Writes to standard error, which leaves standard output to the result."""

    def __init__(self, stop: Stop, first_steps: int, has_rivals: bool) -> None:
        self._stop = stop
        self._first_steps = first_steps
        self._has_rivals = has_rivals
        self._decided = False  # whether any match has been won or lost
        self._console = plain_console(stderr=True)
        columns = (
            BarColumn(bar_width=20),
            TaskProgressColumn(),
            TextColumn("{task.description}", markup=False),
            TimeElapsedColumn(),
        )
        self._bar = Progress(
            *columns,
            console=self._console,
            disable=not self._console.is_terminal,
            refresh_per_second=2,
        )
        self._task = self._bar.add_task("starting", total=1)
        self._latest: dict[str, float] = {}
        self._troubles: tuple[str, ...] = ()
        self._line_at = 0.0
        self._counted = first_steps, 0.0  # the steps and the seconds when the count last rose
        self._rate = 0.0

    def say(self, text: str) -> None:
        self._console.print(text)

    def show(self, report: Report) -> None:
        for trouble in report.troubles:
            if trouble not in self._troubles:
                self.say(f"{trouble}; trying again")
        self._troubles = report.troubles
        for message in report.messages:
            self.say(message)
        self._latest |= report.scalars
        self._decided |= self._latest.get("results/draw_rate", 1) < 1
        if report.steps > self._counted[0]:  # a slow game's batch takes several reports
            self._rate = (report.steps - self._counted[0]) / (report.seconds - self._counted[1])
            self._counted = report.steps, report.seconds
        self._draw(report, self._status(report.steps))

    def _draw(self, report: Report, status: str) -> None:
        self._bar.update(self._task, completed=self._share_done(report), description=status)
        if self._bar.disable and report.seconds > self._line_at:
            self._line_at += LINE_SECONDS
            self.say(f"{report.seconds:5.0f} s  {status}")

    def __enter__(self) -> Self:
        if not self._bar.disable:
            self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if not self._bar.disable:
            self._bar.stop()

    def _status(self, steps: int) -> str:
        pace = f"{as_rate(self._rate)}/s" if self._rate else "playing the first batch"
        parts = [f"{steps:,} steps", pace]
        latest = self._latest
        roles = {
            tag.split("/")[1]: v for tag, v in latest.items() if fnmatch(tag, "roles/*/return")
        }
        if self._has_rivals and self._decided:
            parts.append(f"wins {latest['results/win_rate']:.0%}")
        elif not roles and "results/return" in latest:
            parts.append(f"return {latest['results/return']:.4g}")
        parts += (f"{role} {value:.3g}" for role, value in roles.items())
        return "  ".join(parts)

    def _share_done(self, report: Report) -> float:
        shares = [0.0]
        if self._stop.steps:
            shares.append(
                (report.steps - self._first_steps) / max(self._stop.steps - self._first_steps, 1)
            )
        if self._stop.seconds:
            shares.append(report.seconds / self._stop.seconds)
        return min(max(shares), 1)


class StreamDisplay(Display):
    """One JSON object a line, for a program that shows the run, such as the Godot editor."""

    def say(self, text: str) -> None:
        self._send({"message": text})

    def _draw(self, report: Report, status: str) -> None:
        progress = {"steps": report.steps, "seconds": report.seconds, "status": status}
        charts = {tag: value for tag, value in report.scalars.items() if math.isfinite(value)}
        self._send(progress | {"done": self._share_done(report), "charts": charts})

    def _send(self, event: Mapping[str, object]) -> None:
        with contextlib.suppress(OSError):  # the reader is gone, and the run has yet to save
            print(json.dumps(event), file=self._console.file, flush=True)


def as_rate(per_second: float) -> str:
    return f"{per_second:,.0f}" if per_second >= 10 else f"{per_second:.2g}"


def print_next(commands: Iterable[str]) -> None:
    print("", "Next:", *(f"  {_program_folder()}{command}" for command in commands), sep="\n")


def _program_folder() -> str:
    """What to put before our commands when they are not on the PATH, as after `make train`."""
    return "" if shutil.which("rinkside") else shlex.quote(f"{Path(sys.executable).parent}/")
