"""The reward that teaches a bot never to fire: a run, its diagnosis and the sweep that mends it."""

import tempfile
from pathlib import Path

from benchmarks.measure import RINKSIDE, measure, print_table
from tests.support.cli import curves

EXPERIMENT = "artillery-never-fires"


def main() -> None:
    with tempfile.TemporaryDirectory() as out:
        print(measure(*RINKSIDE, "train", EXPERIMENT, "--out", out).output)
        hits = curves(Path(out))["results/win_rate"]
    print_table(("Steps", "Turns with a hit"), ((f"{n:,}", f"{rate:.0%}") for n, rate in hits))
    with tempfile.TemporaryDirectory() as out:
        trials = measure(*RINKSIDE, "sweep", EXPERIMENT, "--out", out, "--json").result["trials"]
    print_table(
        ("`rewards.shot`", "Turns with a hit"),
        ((trial["parameters"]["rewards.shot"], f"{trial['score']:.1%}") for trial in trials),
    )


if __name__ == "__main__":
    main()
