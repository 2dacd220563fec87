"""What more workers cost in steps on a fast game, and what they save in time on a slow one.

Both games have a budget in which one worker reaches the target, and policies are judged afterwards.
"""

import tempfile
import time
from typing import Any

import gymnasium
from gymnasium.envs.box2d import LunarLander

from benchmarks.measure import RINKSIDE, measure, print_table

SLOW_GAME = "game=gym:benchmarks.workers:SlowLander-v0"


class SlowLander(LunarLander):
    def step(self, action: Any) -> Any:
        time.sleep(0.001)
        return super().step(action)


gymnasium.register("SlowLander-v0", SlowLander, max_episode_steps=1_000)


def slow_game(workers: int) -> tuple[object, ...]:
    with tempfile.TemporaryDirectory() as out:
        words = SLOW_GAME, "stop.steps=1e5", f"workers={workers}", "exam.matches=0"
        run = measure(*RINKSIDE, "train", *words, "--out", out, "--json")
        found = measure(*RINKSIDE, "eval", out, "--matches", 40, "--json").result["mean_return"]
    return workers, f"{run.seconds:.0f}", f"{run.result['seconds']:.0f}", f"{found:.0f}"


def main() -> None:
    from benchmarks.learning import first_good  # the game's host imports this module

    headings = "Workers", "Seconds from the command", "Seconds of training", "Return"
    print_table(headings, map(slow_game, (8, 1)))
    rows = (
        (workers, f"{first_good('rinkside', 'stop.steps=1.5e6', f'workers={workers}')[1]:,}")
        for workers in (14, 1)
    )
    print_table(("Workers", "Steps to 90% on PolyPuck"), rows)


if __name__ == "__main__":
    main()
