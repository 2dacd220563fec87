"""How well the defaults for external games learn two of Gymnasium's environments."""

import math
import tempfile
from pathlib import Path

from benchmarks.measure import RINKSIDE, measure, print_table, spread
from tests.support.cli import curves

TARGETS = {"CartPole-v1": 475, "Pendulum-v1": -200}
SEEDS = (1, 2, 3)
STOP = "stop.steps=6e5"


def learn(name: str, seed: int) -> tuple[float, float, float]:
    """The return in 300 matches, the steps until training passed the target, and the seconds."""
    with tempfile.TemporaryDirectory() as out:
        words = (f"game=gym:{name}", f"seed={seed}", STOP, "--out", out, "--json")
        seconds = measure(*RINKSIDE, "train", *words).result["seconds"]
        played = measure(*RINKSIDE, "eval", out, "--matches", 300, "--json").result
        returns = curves(Path(out))["results/return"]
    passed = min((step for step, value in returns if value >= TARGETS[name]), default=math.inf)
    return played["mean_return"], passed, seconds


def row(name: str) -> list[object]:
    columns = zip(*(learn(name, seed) for seed in SEEDS), strict=True)
    return [f"`{name}`", TARGETS[name], *map(spread, columns)]


if __name__ == "__main__":
    headings = ("Environment", "Target", "Mean return", "Steps to the target", "Seconds in all")
    print_table(headings, map(row, TARGETS))
