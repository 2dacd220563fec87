"""How long each command takes, and how fast training is at sizes that nothing was tuned for.

python -m benchmarks.interfaces [commands] [sizes]
"""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from benchmarks.measure import RINKSIDE, measure, print_table, spread, train
from rinkside_rl.storage.run_folder import RunFolder

ROUNDS = 3
SIZES = {
    "The defaults": (),
    "1 match, horizon 64": ("matches_per_worker=1", "ppo.horizon=64", "ppo.batch=1024"),
    "16 matches, horizon 64": ("matches_per_worker=16", "ppo.horizon=64"),
    "256 matches, horizon 64": ("matches_per_worker=256", "ppo.horizon=64"),
    "4,096 matches, horizon 16": ("matches_per_worker=4096", "ppo.horizon=16"),
    "A 3 × 512 network": ("model.hidden=[512, 512, 512]",),
    "1,200-byte datagrams": ("link.datagram_bytes=1200",),
    "Self-play only": ("opponent=self", "league.snapshot_steps=1e5"),
    "`artillery`": ("artillery",),
    "`artillery workers=2`": ("artillery", "workers=2"),
    "`game=gym:CartPole-v1`": ("game=gym:CartPole-v1",),
}


def first_update(*words: object, folder: Path) -> float:
    """From the command's start to the first chart of PPO, in a run that stops there."""
    run = measure(*RINKSIDE, "train", *words, "exam.matches=0")
    return EventAccumulator(str(folder)).Reload().Scalars("ppo/kl")[-1].wall_time - run.started


def checkpoint_pause(path: Path) -> float:
    with RunFolder(path) as folder:
        checkpoint, started = folder.latest(), time.perf_counter()
        folder.save(checkpoint, keep=3)
        return time.perf_counter() - started


def time_commands(scratch: Path) -> dict[str, float]:
    def took(*words: object, status: int = 0) -> float:
        return measure(*RINKSIDE, *words, status=status).seconds

    run, replays = scratch / "run", scratch / "replays"
    return {
        "`--help`": took("--help"),
        "A mistake in the settings": took("train", "ppo.epocs=1", status=2),
        "`train`, to the first update": first_update("stop.steps=1", "--out", run, folder=run),
        "`train --resume`, likewise": first_update("stop.steps=2e4", "--resume", run, folder=run),
        "A checkpoint's pause": checkpoint_pause(run),
        "`eval`, 1,000 matches": took("eval", run),
        "`eval`, 1 match, recorded": took("eval", run, "--matches", 1, "--record", replays),
        "`watch`, a replay to a GIF": took("watch", *replays.iterdir(), "--gif", scratch / "a.gif"),
        "`export --onnx`": took("export", run, "--onnx", scratch / "a.onnx"),
    }


def commands() -> None:
    rounds = []
    for _ in range(ROUNDS):
        with tempfile.TemporaryDirectory() as scratch:
            rounds.append(time_commands(Path(scratch)))
    rows = ((name, spread([times[name] for times in rounds], ".3g")) for name in rounds[0])
    print_table(("Command", "Seconds"), rows)


def sizes() -> None:
    runs = ((name, train(*w, "stop.seconds=7", "exam.matches=0")) for name, w in SIZES.items())
    print_table(
        ("Training with", "Steps a second", "Peak memory, GB"),
        ((n, f"{r.result['steps_per_second']:,.0f}", f"{r.peak_gigabytes:.2f}") for n, r in runs),
    )


if __name__ == "__main__":
    parts: dict[str, Callable[[], None]] = {"commands": commands, "sizes": sizes}
    for part in sys.argv[1:] or parts:
        parts[part]()
