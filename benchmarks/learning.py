"""From typing the command to a policy that wins 90% of 1,000 matches against `goap`.

Each trainer saves a policy every two seconds. They are evaluated afterwards, so that judging takes
no time from training, and the first that passes counts at the time its file was written.
"""

import argparse
import math
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import RINKSIDE, measure, print_table, spread
from rinkside_envs.local_link import LocalLink
from rinkside_envs.polypuck import GAME
from rinkside_rl.evaluation.matches import evaluate
from rinkside_rl.rollout.controllers import PolicyController
from rinkside_rl.storage.policy_file import read_policy

GOAL = 0.9
STEPS = {"rinkside": 3e6, "sb3": 6e6}
STRIDE = 100_000  # steps; one policy of each is judged
SCREEN_MATCHES, SCREEN_RATE = 100, 0.8  # rules out most policies at a tenth of the cost


def win_rate(file: Path, matches: int) -> float:
    player = PolicyController(read_policy(file).changed(stochastic=False), GAME)
    return evaluate(GAME, LocalLink(GAME, matches), player, "goap", matches).win_rate


def steps_of(file: Path) -> int:
    return int(file.stem.removeprefix("step-"))


def first_good(trainer: str, *words: str) -> tuple[float, float]:
    """The seconds and the steps, which are infinite if no policy passed."""
    command = {
        "rinkside": (*RINKSIDE, "train", "checkpoint={seconds: 2, keep: 1000}", "exam.matches=0"),
        "sb3": (sys.executable, "-m", "benchmarks.peers.sb3"),
    }[trainer]
    with tempfile.TemporaryDirectory() as out:
        run = measure(*command, *words, "--out", out)
        files = {steps_of(file): file for file in Path(out).rglob("step-*.safetensors")}
        firsts = {steps // STRIDE: steps for steps in sorted(files, reverse=True)}
        for steps in sorted(firsts.values()):
            file = files[steps]
            if win_rate(file, SCREEN_MATCHES) >= SCREEN_RATE and win_rate(file, 1_000) >= GOAL:
                return file.stat().st_mtime - run.started, steps
    return math.inf, math.inf


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--trainers", default="rinkside,sb3")
    options = parser.parse_args()
    found: dict[str, list[tuple[float, float]]] = {name: [] for name in options.trainers.split(",")}
    for seed in range(1, options.seeds + 1):
        for name, runs in found.items():
            runs.append(
                first_good(name, f"stop.steps={STEPS[name]}", *options.overrides, f"seed={seed}")
            )
            print(f"{name}, seed {seed}: {runs[-1]}", file=sys.stderr)
    print_table(
        ("Trainer", "Seconds", "Steps, in millions"),
        (
            (name, spread([s for s, _ in runs]), spread([n / 1e6 for _, n in runs], ".1f"))
            for name, runs in found.items()
        ),
    )


if __name__ == "__main__":
    main()
