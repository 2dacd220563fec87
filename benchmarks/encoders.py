"""What grids, entities, memory and `train --from` are worth, with the default settings.

It needs `pip install minigrid popgym box2d-py sb3-contrib`. Each run's result is kept in the
folder, so a second call does only what is missing.
"""

import itertools
import math
import tempfile
from pathlib import Path

from benchmarks import games
from benchmarks.in_process import EVAL_MATCHES, Result, evaluation, keep, kept, learn, run_all
from benchmarks.measure import print_table, spread
from benchmarks.peers import sb3_gym
from rinkside_rl.train.preparation import prepare

OWN, MEMORY = f"game=gym:{games.__file__}", "model.memory=64"
REPEAT, POLE = (f"popgym:popgym-{x}Easy-v0" for x in ("RepeatPrevious", "PositionOnlyCartPole"))
FLARE = "arguments.flare=true"
CASES = {  # the steps, the target and the settings
    "DoorKey": (100_000, 0.9, ["game=gym:minigrid:MiniGrid-DoorKey-5x5-v0"]),
    "Catch": (200_000, 8, [f"{OWN}:Catch"]),
    "Coins as entities": (100_000, 5, [f"{OWN}:Coins"]),
    "Coins flattened": (300_000, 5, [f"{OWN}:Coins", "arguments.flat=true"]),
    "RepeatPreviousEasy": (300_000, 0.9, [f"game=gym:{REPEAT}", MEMORY]),
    "PositionOnlyCartPoleEasy": (300_000, 0.9, [f"game=gym:{POLE}", MEMORY]),
    "Lander afresh": (200_000, 340, [f"{OWN}:Lander", FLARE]),
    "Lander from yesterday": (40_000, 340, [FLARE]),
}
PEER_GAMES = {"RepeatPreviousEasy": REPEAT, "PositionOnlyCartPoleEasy": POLE}
TRAINERS = {"rinkside": "Rinkside", "recurrent": "RecurrentPPO"}
POINT_STEPS = 5_000


def from_yesterday(steps: int, words: list[str], seed: int) -> Result:
    """With the returns of yesterday's run, and of today's before it has learned."""
    with tempfile.TemporaryDirectory() as folder:
        old, start = Path(folder, "old"), Path(folder, "start")
        before = learn([f"{OWN}:Lander"], CASES["Lander afresh"][0], seed, out=old)["return"]
        with prepare(None, words, out=str(start), resume=None, source=str(old)):
            first = evaluation(start)["mean_return"]
        result = learn(words, steps, seed, source=old, points=steps // POINT_STEPS)
    return result | {"yesterday": before, "start": first}


def run(folder: Path, name: str, trainer: str, seed: int) -> None:
    file, (steps, _, words) = folder / f"{name}.{trainer}.{seed}.json", CASES[name]
    if trainer != "rinkside":
        if game := PEER_GAMES.get(name):
            keep(file, lambda: sb3_gym.learn(game, steps, seed, sb3_gym.LSTM, EVAL_MATCHES))
    elif words == [FLARE]:
        keep(file, lambda: from_yesterday(steps, words, seed))
    else:
        keep(file, lambda: learn(words, steps, seed, points=steps // POINT_STEPS))


def steps_to(result: Result, target: float) -> float:
    """Until the training matches that ended within `POINT_STEPS` average the target."""
    for point, own in itertools.groupby(result["curve"], lambda pair: pair[0] // POINT_STEPS):
        returns = [found for _, found in own]
        if sum(returns) >= target * len(returns):
            return (point + 1) * POINT_STEPS
    return math.inf


def main() -> None:
    folder = run_all(run, CASES, TRAINERS, 3, "runs/encoders", __doc__)
    rows = []
    for (name, (steps, target, _)), trainer in itertools.product(CASES.items(), TRAINERS):
        if runs := kept(folder, name, trainer):
            returns = spread([each["return"] for each in runs], ".3g")
            reached = spread([steps_to(each, target) for each in runs])
            rows.append(
                (name, TRAINERS[trainer], len(runs), f"{steps:,}", returns, target, reached)
            )
    print_table(("Game", "Trainer", "Seeds", "Steps", "Return", "Target", "Steps to it"), rows)
    for each in kept(folder, "Lander from yesterday", "rinkside"):
        print(
            f"Yesterday's return was {each['yesterday']:.0f}; today began at {each['start']:.0f}."
        )


if __name__ == "__main__":
    main()
