"""Where a step's CPU time goes, and what more workers cost the learner's node.

python -m benchmarks.scale [WORKERS ...]
"""

import contextlib
import statistics
import sys
import tempfile
import time
import timeit
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import psutil
import torch

from benchmarks.measure import print_table
from benchmarks.peers import SIZES
from rinkside_rl.distributed.launch import open_backend
from rinkside_rl.evaluation.clips import clip
from rinkside_rl.metrics.event_writer import EventWriter
from rinkside_rl.model.network import Network
from rinkside_rl.model.spec import INPUTS
from rinkside_rl.ppo.learner import Learner
from rinkside_rl.rollout.action_statistics import ActionStatistics
from rinkside_rl.rollout.sampler import Sampler
from rinkside_rl.train.preparation import prepare
from rinkside_rl.train.run import Run
from tests.support.learning import hyperparameters, loop_for, sampled_batch

WINDOW_SECONDS = 10
ROLES = {"Runner": "worker", "rinkside_envs.host": "game"}
PARTS = ("driver", "learner", "worker", "game", "ray")


def arithmetic(network: Network, rows: int) -> float:
    """The seconds that the matrix products of one forward pass take, and nothing else."""
    kind = network.dtype
    weights = [layer.weight.detach().to(kind) for layer in (*network.trunk, network.head)]
    pairs = [(torch.ones(rows, weight.shape[1], dtype=kind), weight.T) for weight in weights]
    return min(timeit.repeat(lambda: [a @ b for a, b in pairs], number=1, repeat=50))


def parts() -> None:
    """One core at a time, with no Ray."""
    torch.set_num_threads(1)
    loop = loop_for(*SIZES)
    settings, learner = loop.config.settings, loop.backend.learner
    network = learner.network
    with contextlib.closing(Sampler(0)) as sampler:
        fragments = [sampler.sample(loop.assignment(), request) for request in range(40)][10:]
    batch = fragments[-1].batches[0]
    rows, minibatch = batch.size, settings.ppo.minibatch
    usual = hyperparameters(settings.ppo.epochs, minibatch)
    update = timeit.repeat(lambda: learner.update([batch], usual, 0), number=1, repeat=30)
    forward = arithmetic(network, minibatch) * rows / minibatch
    first_layer = network.trunk[0].weight.numel() / sum(p.numel() for p in network.parameters())
    seconds = {
        "Game, link and reward terms": [f.totals["seconds_game"] for f in fragments],
        "Observations and commands": [f.totals["seconds_task"] for f in fragments],
        "Inference and sampling": [f.totals["seconds_policy"] for f in fragments],
        "…of which matrix products": [forward],
        "Update": update,
        # Going back costs twice as much as going forward, but the inputs need no gradient.
        # One more pass forward allows for the lag.
        "…of which matrix products, estimated": [
            (settings.ppo.epochs * (3 - first_layer) + 1) * forward
        ],
    }
    costs = ((name, f"{statistics.median(s) / rows * 1e6:.2f}") for name, s in seconds.items())
    print_table(("Part", "µs a step"), costs)
    arrays = (batch.observations[INPUTS], *batch[1:])
    print(f"A step is {sum(array.nbytes for array in arrays) / rows:.0f} bytes of a fragment.")
    tiny = hyperparameters(epochs=1, minibatch=1)
    few = sampled_batch(loop.policy, 100)
    calls = min(timeit.repeat(lambda: learner.update([few], tiny, 0), number=1, repeat=5)) / 100
    print(f"A minibatch of one step, which is all overhead, takes {calls * 1e3:.2f} ms.\n")


def watching() -> None:
    """What clips and the diagnosis take of the CPU."""
    loop = loop_for()
    game, random = loop.config.game, np.random.default_rng(0)
    with contextlib.closing(Sampler(0)) as sampler:
        batch = [sampler.sample(loop.assignment(), request) for request in range(2)][-1].batches[0]
    places = ActionStatistics.of(batch, game, random).places
    with tempfile.TemporaryDirectory() as out:
        charts = EventWriter(Path(out), 0)
        jobs = {
            "Counting a fragment's actions": lambda: ActionStatistics.of(batch, game, random),
            "A heat map": lambda: charts.heat_map("map", places, 0),
            "A clip": lambda: clip(game, loop.policy, "goap"),
        }
        for name, job in jobs.items():
            seconds = timeit.repeat(job, timer=time.process_time, number=1, repeat=5)
            print(f"{name}: {statistics.median(seconds) * 1e3:.3g} ms")


def cpu_seconds() -> Counter[str]:
    used = Counter(driver=time.process_time())
    for process in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.NoSuchProcess):
            command = " ".join(process.cmdline())
            role = next((role for word, role in ROLES.items() if word in command), "ray")
            used[role] += sum(process.cpu_times()[:2])
    return used


def with_workers(workers: int) -> list[object]:
    """The learner shares the driver's process here, so its updates are timed apart."""
    update, learning = Learner.update, []

    def timed_update(*arguments):
        started, health = time.process_time(), update(*arguments)
        learning.append(time.process_time() - started)
        return health

    Learner.update = timed_update
    words = (*SIZES, f"workers={workers}", "exam.matches=0", "stop.seconds=999")
    with (
        tempfile.TemporaryDirectory() as out,
        prepare(None, words, out=out, resume=None) as prepared,
        open_backend(prepared.config, Path(out, "log")) as backend,
    ):
        settings, run = prepared.config.settings, Run(prepared.config, backend, prepared.folder)
        with contextlib.closing(run):
            while sum(backend.status.workers.values()) < workers or len(learning) < 3:
                run.advance()
            learning.clear()
            before, first, started = cpu_seconds(), run.loop.steps, time.monotonic()
            while time.monotonic() < started + WINDOW_SECONDS:
                run.advance()
            used, steps = cpu_seconds() - before, run.loop.steps - first
            rate = steps / (time.monotonic() - started)
    used["learner"] = sum(learning)
    used["driver"] -= used["learner"]
    fragments = steps / (settings.matches_per_worker * settings.ppo.horizon)
    return [workers, f"{rate:,.0f}", *(f"{used[p] / fragments * 1e3:.1f}" for p in PARTS)]


if __name__ == "__main__":
    parts()
    watching()
    print("\nCPU milliseconds for each fragment trained on:\n")
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh:
        rows = fresh.map(with_workers, map(int, sys.argv[1:] or (1, 2, 4, 8, 16)))
        print_table(("Workers", "Steps a second", *PARTS), rows)
