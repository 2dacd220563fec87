"""What one set of defaults learns from a budget of steps, beside Stable-Baselines3.

It needs `pip install matplotlib mujoco imageio box2d-py`. Each run's result is kept in the folder,
so a second call does only what is missing. All trainers take about four hours on two cores.
"""

from pathlib import Path

import numpy as np

from benchmarks.in_process import EVAL_MATCHES, POINTS, keep, kept, learn, run_all
from benchmarks.measure import print_table, spread
from benchmarks.peers import sb3_gym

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


def run(folder: Path, name: str, trainer: str, seed: int) -> None:
    file, (steps, _) = folder / f"{name}.{trainer}.{seed}.json", GAMES[name]
    if trainer == "rinkside":
        keep(file, lambda: learn([f"game=gym:{name}"], steps, seed))
    elif trainer == "sb3" or name in sb3_gym.ZOO:
        tuning = sb3_gym.ZOO[name] if trainer == "zoo" else {}
        keep(file, lambda: sb3_gym.learn(name, steps, seed, tuning, EVAL_MATCHES))


def plot(folder: Path) -> None:
    """Each line is the mean return of all seeds' training matches that ended about then."""
    from matplotlib.figure import Figure

    figure = Figure((12, 5.5), layout="constrained")
    for axes, (name, (steps, target)) in zip(
        figure.subplots(2, 4).flat, GAMES.items(), strict=True
    ):
        for number, (trainer, label) in enumerate(TRAINERS.items()):
            if points := [p for each in kept(folder, name, trainer) for p in each["curve"]]:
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
    folder = run_all(run, GAMES, TRAINERS, 5, "runs/gym_learning", __doc__)
    rows = []
    for name, (steps, target) in GAMES.items():
        scores = [[each["return"] for each in kept(folder, name, t)] for t in TRAINERS]
        cells = [spread(each, ",.1f") if each else "" for each in scores]
        rows.append((f"`{name}`", f"{steps:,}", f"{target:,}", *cells))
    print_table(("Environment", "Steps", "Target", *TRAINERS.values()), rows)
    plot(folder)


if __name__ == "__main__":
    main()
