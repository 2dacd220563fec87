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

import psutil
import torch

from benchmarks.measure import print_table
from rinkside_rl.network import Network, uses_bf16
from rinkside_rl.ppo import Trainer
from rinkside_rl.sampler import Sampler
from tests.support.cli import Background, curves, wait_for
from tests.support.learning import coach_for

WINDOW_SECONDS = 6
ROLES = {"rinkside_rl": "driver", "Runner": "workers", "rinkside_envs.host": "games"}


def arithmetic(network: Network, rows: int) -> float:
    """The seconds that the matrix products of one forward pass take, and nothing else."""
    kind = torch.bfloat16 if network.bf16 else torch.float32
    weights = [layer.weight.detach().to(kind) for layer in (*network.trunk, network.head)]
    pairs = [(torch.ones(rows, weight.shape[1], dtype=kind), weight.T) for weight in weights]
    return min(timeit.repeat(lambda: [a @ b for a, b in pairs], number=1, repeat=50))


def parts() -> None:
    """One core at a time, with no Ray."""
    torch.set_num_threads(1)
    coach = coach_for()
    settings, network = coach.settings, Network.of(coach.policy)
    network.bf16 = uses_bf16(settings.model.precision, torch.device("cpu"))
    with contextlib.closing(Sampler(0)) as sampler:
        fragments = [sampler.sample(coach.assignment(), request) for request in range(40)][10:]
    batch, trainer = fragments[-1].batch, Trainer(network)
    rows, minibatch = len(batch.acting), settings.ppo.minibatch
    update = timeit.repeat(lambda: trainer.update([batch], settings.ppo, 0), number=1, repeat=30)
    forward = arithmetic(network, minibatch) * rows / minibatch
    first_layer = network.trunk[0].weight.numel() / sum(p.numel() for p in network.parameters())
    seconds = {
        "Game, link and reward terms": [f.sums["seconds_game"] for f in fragments],
        "Observations, commands and advantages": [f.sums["seconds_task"] for f in fragments],
        "Inference and sampling": [f.sums["seconds_policy"] for f in fragments],
        "…of which matrix products": [forward],
        "Update": update,
        # Going back costs twice as much as going forward, but the inputs need no gradient.
        "…of which matrix products, estimated": [settings.ppo.epochs * (3 - first_layer) * forward],
    }
    costs = ((name, f"{statistics.median(s) / rows * 1e6:.2f}") for name, s in seconds.items())
    print_table(("Part", "µs a step"), costs)
    print(f"A step is {sum(column.nbytes for column in batch) / rows:.0f} bytes of a fragment.\n")


def cpu_seconds(run: Background) -> Counter[str]:
    used: Counter[str] = Counter()
    for process in run.family():
        command = " ".join(process.info["cmdline"])
        role = next((role for word, role in ROLES.items() if word in command), "ray")
        with contextlib.suppress(psutil.NoSuchProcess):
            used[role] += sum(process.cpu_times()[:2])
    return used


def with_workers(workers: int) -> list[object]:
    with (
        tempfile.TemporaryDirectory() as out,
        Background("train", f"workers={workers}", "exam.matches=0", "--out", out, "--json") as run,
    ):
        wait_for(lambda: sum(n == workers for _, n in curves(out).get("speed/workers", ())) > 1)
        before, first = cpu_seconds(run), len(curves(out)["speed/steps_per_second"])
        time.sleep(WINDOW_SECONDS)
        used = cpu_seconds(run) - before
        rate = statistics.mean(r for _, r in curves(out)["speed/steps_per_second"][first:])
        run.terminate()
        run.communicate()
    costs = (used[role] / (rate * WINDOW_SECONDS) * 1e6 for role in (*ROLES.values(), "ray"))
    return [workers, f"{rate:,.0f}", *(f"{cost:.2f}" for cost in costs)]


if __name__ == "__main__":
    parts()
    print_table(
        ("Workers", "Steps a second", "Driver and learner", "Workers", "Games", "The rest of Ray"),
        map(with_workers, map(int, sys.argv[1:] or (1, 2, 4, 8, 16))),
    )
