"""What one set of defaults learns from a budget of steps, beside Stable-Baselines3.

It needs `pip install matplotlib mujoco imageio box2d-py`. Each run's result is kept in the folder,
so a second call does only what is missing. All trainers take about four hours on two cores.
"""

import argparse
import contextlib
import itertools
import json
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import torch

from benchmarks.measure import RINKSIDE, measure, print_table, spread
from benchmarks.peers import sb3_gym
from rinkside_rl.evaluation.exam import Exam
from rinkside_rl.rollout.messages import Assignment
from rinkside_rl.rollout.sampler import Sampler
from rinkside_rl.storage.run_folder import RunFolder
from rinkside_rl.train.local_backend import LocalBackend
from rinkside_rl.train.loop import Loop
from tests.support.learning import config_for

GAMES = {  # the steps, and the return to reach
    "CartPole-v1": (30_000, 475),
    "Acrobot-v1": (50_000, -100),
    "Pendulum-v1": (60_000, -200),
    "LunarLander-v3": (100_000, 200),
    "MountainCarContinuous-v0": (100_000, 85),
    "MountainCar-v0": (500_000, -120),
    "Taxi-v3": (500_000, 7),
    "Hopper-v5": (500_000, 2_400),
}
TRAINERS = {"rinkside": "Rinkside", "sb3": "SB3, defaults", "zoo": "SB3, zoo"}
EXAM_MATCHES, EVAL_MATCHES = 32, 100
POINTS = 15  # of a plotted curve

Curve = list[tuple[int, float]]


class Lagging(LocalBackend):
    """Its workers play one update behind, as they do beside a learner that is busy."""

    _newest: Assignment | None = None

    def assign(self, assignment: Assignment) -> None:
        super().assign(self._newest or assignment)
        self._newest = assignment


def ours(name: str, steps: int, seed: int) -> tuple[float, Curve]:
    """The loop without Ray, an exam, and then `rinkside eval`."""
    words = (f"game=gym:{name}", f"stop.steps={steps}", f"seed={seed}")
    config, curve = config_for(*words, f"exam.matches={EXAM_MATCHES}"), []
    with (
        tempfile.TemporaryDirectory() as out,
        RunFolder.create(Path(out), config.settings) as folder,
    ):
        loop = Loop(config, backend := Lagging([Sampler(0)]), folder.path)
        with contextlib.closing(backend):
            for point in range(1, POINTS + 1):
                while loop.steps < steps * point / POINTS:
                    loop.step()
                if (found := loop.report().scalars.get("results/return")) is not None:
                    curve.append((round(steps * (point - 0.5) / POINTS), found))
        assert config.exam
        loop.policy, _ = Exam(config.exam, config.game).run(loop.policy)
        folder.save(loop.checkpoint(), keep=1)
        played = measure(*RINKSIDE, "eval", out, "--matches", EVAL_MATCHES, "--json").result
    return played["mean_return"], curve


def run(folder: Path, name: str, trainer: str, seed: int) -> None:
    file, (steps, _) = folder / f"{name}.{trainer}.{seed}.json", GAMES[name]
    if file.exists() or (trainer == "zoo" and name not in sb3_gym.ZOO):
        return
    torch.set_num_threads(1)
    if trainer == "rinkside":
        score, curve = ours(name, steps, seed)
    else:
        score, curve = sb3_gym.learn(name, steps, seed, trainer == "zoo", EVAL_MATCHES)
    file.write_text(json.dumps({"return": score, "curve": curve}))


def results(folder: Path, name: str, trainer: str) -> list[Any]:
    return [json.loads(file.read_text()) for file in folder.glob(f"{name}.{trainer}.*.json")]


def plot(folder: Path) -> None:
    """Each line is the mean return of all seeds' training matches that ended about then."""
    from matplotlib.figure import Figure

    figure = Figure((12, 5.5), layout="constrained")
    for axes, (name, (steps, target)) in zip(
        figure.subplots(2, 4).flat, GAMES.items(), strict=True
    ):
        for number, (trainer, label) in enumerate(TRAINERS.items()):
            if points := [p for each in results(folder, name, trainer) for p in each["curve"]]:
                at, returns = np.array(points).T
                counts, edges = np.histogram(at, POINTS, (0, steps))
                sums, some = np.histogram(at, edges, weights=returns)[0], counts > 0
                means = sums[some] / counts[some]
                axes.plot(edges[1:][some] / 1e3, means, f"C{number}", label=label)
        axes.axhline(target, color="grey", linestyle=":", label="Target")
        axes.set(title=name, xlabel="Thousands of steps")
    figure.axes[0].legend()
    figure.supylabel("Return in training")
    figure.savefig(folder / "gym_learning.png", dpi=80)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=Path("runs/gym_learning"))
    parser.add_argument("--games", nargs="+", choices=GAMES, default=GAMES)
    parser.add_argument("--trainers", nargs="+", choices=TRAINERS, default=TRAINERS)
    parser.add_argument("--seeds", type=int, default=5)
    options = parser.parse_args()
    (folder := options.folder).mkdir(parents=True, exist_ok=True)
    jobs = itertools.product(range(1, options.seeds + 1), options.games, options.trainers)
    with ProcessPoolExecutor() as pool:
        for done in [pool.submit(run, folder, name, trainer, seed) for seed, name, trainer in jobs]:
            done.result()
    rows = []
    for name, (steps, target) in GAMES.items():
        scores = [[each["return"] for each in results(folder, name, t)] for t in TRAINERS]
        cells = [spread(each, ",.1f") if each else "" for each in scores]
        rows.append((f"`{name}`", f"{steps:,}", f"{target:,}", *cells))
    print_table(("Environment", "Steps", "Target", *TRAINERS.values()), rows)
    plot(folder)


if __name__ == "__main__":
    main()
