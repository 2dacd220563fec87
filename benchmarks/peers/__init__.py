"""Other trainers on PolyPuck, in process, with Rinkside's task and the settings that suit them.

Each is a program that takes `rinkside train`'s key=value words, and prints one JSON object.
"""

import argparse
import json
import time

from rinkside_envs.registry import load_game
from rinkside_rl.config.experiment import load_settings
from rinkside_rl.config.resolution import resolve
from rinkside_rl.config.settings import Settings

ENV_ID = "rinkside_envs:rinkside/polypuck-v0"
WARM_UP_UPDATES = 2
SIZES = (
    "matches_per_worker=1024",
    "ppo={horizon: 16, batch: 16384, minibatch: 2048, epochs: 2}",
)
TUNED = (
    *SIZES,
    "ppo.value_loss=0.5",
    "ppo={lr: 5e-3, discount: 0.95, gae_lambda: 0.8, entropy: 2e-3, decay_steps: 12e6}",
)


def parse(parser: argparse.ArgumentParser) -> tuple[argparse.Namespace, Settings]:
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE")
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    settings = load_settings(None, [*TUNED, *options.overrides])
    return options, resolve(settings, load_game("polypuck"))


class Meter:
    """Times whole updates, after the first few."""

    def __init__(self, seconds: float | None) -> None:
        self._seconds = seconds or float("inf")
        self._marks: list[tuple[float, int]] = []

    def mark(self, steps: int) -> bool:
        """Call after each update. Returns whether there is time for more."""
        self._marks.append((time.monotonic(), steps))
        timed = self._marks[WARM_UP_UPDATES - 1 :]
        return len(timed) < 2 or timed[-1][0] - timed[0][0] < self._seconds

    def print(self) -> None:
        (start, first), (end, last) = self._marks[WARM_UP_UPDATES - 1], self._marks[-1]
        print(json.dumps({"steps": last, "steps_per_second": (last - first) / (end - start)}))
