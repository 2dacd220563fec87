"""What more workers cost in steps on a fast game, and what they save in time on a slow one."""

import math
import tempfile
import time
from typing import Any

import gymnasium
from gymnasium.envs.classic_control import AcrobotEnv
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from benchmarks.measure import RINKSIDE, measure, print_table

SLOW_GAME = "game=gym:benchmarks.workers:SlowAcrobot-v0"


class SlowAcrobot(AcrobotEnv):
    def step(self, action: Any) -> Any:
        time.sleep(0.001)
        return super().step(action)


gymnasium.register("SlowAcrobot-v0", SlowAcrobot, max_episode_steps=500)


def first_at(tag: str, target: float, *words: str) -> tuple[str, str]:
    """The steps, and the seconds of training, when this chart first reaches the target."""
    with tempfile.TemporaryDirectory() as out:
        measure(*RINKSIDE, "train", *words, "exam.matches=0", "--out", out)
        events = EventAccumulator(out, size_guidance={"scalars": 0}).Reload()
    first = events.Scalars("speed/workers")[0].wall_time
    reached = ((p.step, p.wall_time - first) for p in events.Scalars(tag) if p.value >= target)
    steps, seconds = next(reached, (math.inf, math.inf))
    return f"{steps:,}", f"{seconds:.0f}"


def main() -> None:
    cases = (
        ("PolyPuck, to 70% won", "results/win_rate", 0.7, ["stop.steps=1.5e6"], (1, 14)),
        ("Slow Acrobot, to −100", "results/return", -100, [SLOW_GAME, "stop.steps=6e4"], (1, 8)),
    )
    rows = (
        (name, count, *first_at(tag, target, *words, f"workers={count}"))
        for name, tag, target, words, counts in cases
        for count in counts
    )
    print_table(("Game", "Workers", "Steps", "Seconds"), rows)


if __name__ == "__main__":
    main()
