"""Steps trained a second on PolyPuck against `goap`, beside Stable-Baselines3 and stock RLlib."""

import argparse
import statistics
import sys
from collections.abc import Sequence

import torch

from benchmarks.measure import Measurement, measure, print_table, spread, train
from benchmarks.peers import SIZES
from rinkside_rl.model.precision import uses_bf16

# Each peer's ways to use the machine. A short trial picks the best, which is then measured.
SB3 = [("sb3", "--threads", threads) for threads in "12"]
RLLIB = [("rllib", "--runners", runners, "--threads", "2") for runners in "012"]
TRIAL_SECONDS = 4


def peer(name: str, *words: object) -> Measurement:
    return measure(sys.executable, "-m", f"benchmarks.peers.{name}", *words)


def best(ways: Sequence[Sequence[str]]) -> Sequence[str]:
    rates = {way: peer(*way, f"stop.seconds={TRIAL_SECONDS}").result for way in ways}
    return max(rates, key=lambda way: rates[way]["steps_per_second"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help="for every trainer")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=12)
    options = parser.parse_args()
    words = (*SIZES, *options.overrides, f"stop.seconds={options.seconds}", "exam.matches=0")
    sb3, rllib = best(SB3), best(RLLIB)
    entrants = {
        "Rinkside, over UDP, bf16": lambda: train(*words, "model.precision=bf16"),
        "Rinkside, over UDP, fp32": lambda: train(*words, "model.precision=fp32"),
        "Stable-Baselines3, bf16 autocast": lambda: peer(*sb3, *words, "model.precision=bf16"),
        "Stable-Baselines3, fp32": lambda: peer(*sb3, *words),
        "Stock RLlib, fp32": lambda: peer(*rllib, *words),
    }
    if not uses_bf16("auto", torch.device("cpu")):  # it would only be emulated
        entrants = {name: run for name, run in entrants.items() if "bf16" not in name}
    rounds = [{name: run() for name, run in entrants.items()} for _ in range(options.rounds)]
    rates = {name: [r[name].result["steps_per_second"] for r in rounds] for name in entrants}
    medians = {name: statistics.median(rates[name]) for name in entrants}
    baselines = list(medians.values())[-2:]
    print_table(
        ("Trainer", "Steps a second", "× SB3 in fp32", "× RLlib in fp32", "Peak memory, GB"),
        (
            (
                name,
                spread(rates[name]),
                *(f"{medians[name] / baseline:.2f}" for baseline in baselines),
                f"{max(r[name].peak_gigabytes for r in rounds):.1f}",
            )
            for name in entrants
        ),
    )
    print(f"The peers' best: `{' '.join(sb3)}` and `{' '.join(rllib)}`.")


if __name__ == "__main__":
    main()
