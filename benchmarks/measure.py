"""Runs a command to its end, timing it and watching the memory of all its processes."""

import contextlib
import json
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import psutil

RINKSIDE = (sys.executable, "-m", "rinkside_rl")
MEMORY_SECONDS = 3.0  # between looks, each of which takes CPU time from the command


class Measurement(NamedTuple):
    output: str
    started: float  # by the calendar clock, which files and charts use too
    seconds: float
    memory: list[int]  # bytes at each look, with shared pages counted once

    @property
    def result(self) -> Any:
        return json.loads(self.output.splitlines()[-1])

    @property
    def peak_gigabytes(self) -> float:
        return max(self.memory, default=0) / 1e9


def measure(*command: object, status: int = 0) -> Measurement:
    memory = []
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        started = time.time()
        with subprocess.Popen([*map(str, command)], stdout=output, stderr=errors) as process:
            while process.returncode is None:
                try:
                    process.wait(MEMORY_SECONDS)
                except subprocess.TimeoutExpired:
                    memory.append(_memory(psutil.Process(process.pid)))
        seconds = time.time() - started
        output.seek(0)
        errors.seek(0)
        if process.returncode != status:
            sys.exit(f"{command} ended with status {process.returncode}:\n{errors.read()}")
        return Measurement(output.read(), started, seconds, memory)


def train(*words: object) -> Measurement:
    """`rinkside train`, into a folder that is thrown away."""
    with tempfile.TemporaryDirectory() as out:
        return measure(*RINKSIDE, "train", *words, "--out", out, "--json")


def train_once(folder: Path, *words: object) -> Path:
    """`rinkside train` into this folder, unless an earlier call has."""
    if not folder.exists():
        result = measure(*RINKSIDE, "train", *words, "--out", folder, "--json").result
        steps, seconds, rate = (result[key] for key in ("steps", "seconds", "steps_per_second"))
        print(
            f"{folder.name}: {steps:,} steps in {seconds:.0f} s, {rate:,.0f} a second", flush=True
        )
    return folder


def spread(values: Sequence[float], style: str = ",.0f") -> str:
    """The median, and the range if there is one."""
    median = f"{statistics.median(values):{style}}"
    return f"{median} ({min(values):{style}}–{max(values):{style}})" if values[1:] else median


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in (headings, ["---"] * len(headings)):
        print(f"| {' | '.join(row)} |")
    for cells in rows:
        print(f"| {' | '.join(map(str, cells))} |", flush=True)
    print()


def hardware() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    name = next((line.split(": ")[1] for line in lines if "model name" in line), platform.machine())
    bf16 = "with" if any("bf16" in line for line in lines) else "without"
    gigabytes = psutil.virtual_memory().total / 1e9
    return f"{psutil.cpu_count()} cores of {name}, {bf16} native bf16, {gigabytes:.0f} GB"


def _memory(root: psutil.Process) -> int:
    total = 0
    with contextlib.suppress(psutil.Error):
        for process in (root, *root.children(recursive=True)):
            with contextlib.suppress(psutil.Error):
                total += process.memory_full_info().pss
    return total
