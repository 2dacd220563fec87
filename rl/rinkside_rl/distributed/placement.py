"""Decides how many workers a run gets, and where its learner goes.

The learner stays in the run's own process if that node suits it, which saves every copy. On a
cluster each worker takes one core of another node. Workers join the learner only if no other node
is up, or if more were asked for than the others can hold.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import ray

from rinkside_proto.errors import UserError
from rinkside_proto.udp import is_loopback, resolve, split_address
from rinkside_rl.config.run_config import Resources
from rinkside_rl.config.settings import MAX_WORKERS
from rinkside_rl.distributed.nodes import CPU, GPU, MEMORY, Cluster, Node, survey

CORES_PER_WORKER = 3  # a learner on CPUs needs about two to keep up with each worker
GPU_LEARNER_CORES = 2  # one to feed the GPU, and one for Ray and the exams
MAX_LEARNER_THREADS = 8
RUNS_PER_GPU = 4
GIB = 2**30
WORKER_BYTES = GIB // 2  # with its game
AUTO_MEMORY_SHARE = 0.5  # of a laptop's, which has other things to do
CRUMB = 0.001  # of a node's own resource: enough to pin something there


@dataclass(frozen=True)
class Placement:
    workers: int
    learner_threads: int
    learner_needs: Mapping[str, float]  # Ray resources; only a remote learner takes them
    learner_node: str  # its address, if that node is up
    learner_is_remote: bool = False
    on_laptop: bool = False
    worker_needs: Mapping[str, float] = field(default_factory=dict)
    beside_learner: int = 0  # of the workers
    kept_cores: float = 0  # of the learner's node, which workers stay off
    grows: bool = False  # whether they are added as they can be used; `workers` is then the room
    runs: int = 1  # that share the machines
    absent: tuple[str, ...] = field(default=(), compare=False)  # machines that may yet join


def place(wanted: Resources, runs: int = 1, cluster: Cluster | None = None) -> Placement:
    """The share of one of `runs` equal runs. Refuses what the machines can never provide."""
    cluster = cluster or survey()
    needs, home = _learner_home(wanted, cluster)
    share_out = _laptop_workers if cluster.laptop else _cluster_workers
    workers, beside = share_out(wanted, cluster, home, _room_beside(home, needs, runs), runs)
    spare_cores = max(home.cores / runs - beside, 0)
    threads = 1 if GPU in needs else min(max(int(spare_cores), 1), MAX_LEARNER_THREADS)
    shares = {name: _share(amount, runs, home.resources[name]) for name, amount in needs.items()}
    if cluster.laptop:
        return Placement(
            workers,
            threads,
            shares,
            home.address,
            on_laptop=True,
            grows=not wanted.workers,
            runs=runs,
        )
    pinned = _has_loopback_hosts(wanted)
    return Placement(
        workers,
        threads,
        shares,
        home.address,
        learner_is_remote=home is not cluster.here,
        worker_needs=on_node(cluster.here.address) if pinned else {CPU: 1},
        beside_learner=beside,
        # With no worker beside the learners, each run asks for the whole node, and one gets it.
        kept_cores=math.floor(spare_cores) if beside else home.cores,
        grows=not wanted.workers,
        runs=runs,
        absent=cluster.absent,
    )


def runs_at_once(wanted: Resources, cluster: Cluster | None = None) -> int:
    """How many runs of a sweep the machines carry side by side."""
    cluster = cluster or survey()
    needs, home = _learner_home(wanted, cluster)
    workers = wanted.workers or 1
    learner_cores = 1 if GPU in needs else CORES_PER_WORKER - 1
    cores = sum(node.cores for node in cluster.nodes)
    limits = [cores // (workers + learner_cores), home.cores // learner_cores]
    if GPU in needs:
        limits.append(RUNS_PER_GPU * home.gpus)
    if cluster.laptop:  # a run's own process weighs as much as two workers
        limits.append(_workers_in_memory(home, AUTO_MEMORY_SHARE) // (workers + 2))
    return max(min(limits), 1)


def workers_that_fit(placement: Placement, learner_node: str, cluster: Cluster) -> int:
    """What `workers: auto` comes to on the machines as they are now."""
    cores = sum(node.cores for node in cluster.nodes if node.address != learner_node)
    return min(cores // placement.runs + placement.beside_learner, MAX_WORKERS)


def on_node(address: str) -> dict[str, float]:
    return {f"node:{address}": CRUMB}


def on_this_node() -> dict[str, Any]:
    """Options for an actor that uses the same files as this process."""
    return {"resources": on_node(ray.util.get_node_ip_address())}


def listed(resources: Mapping[str, float]) -> str:
    return " and ".join(f"{amount:g} {name}" for name, amount in resources.items())


def _learner_home(wanted: Resources, cluster: Cluster) -> tuple[dict[str, float], Node]:
    """What the learner needs, and the first node that has it."""
    device, custom = wanted.learner.device, wanted.learner.resources
    if reserved := custom.keys() & {CPU, GPU, MEMORY}:
        raise UserError(
            f"learner.resources names {min(reserved)}, but takes only custom resources; "
            "learner.device chooses a GPU"
        )
    wishes = [{GPU: 1.0, **custom}] * (device != "cpu") + [dict(custom)] * (device != "cuda")
    for needs in wishes:
        if home := next((node for node in cluster.nodes if node.has(needs)), None):
            return needs, home
    if cluster.absent:
        return needs, Node("", needs)
    if cluster.laptop and not custom:
        raise UserError("learner.device is cuda, but torch finds no GPU")
    most = {name: max(node.resources.get(name, 0) for node in cluster.nodes) for name in needs}
    raise UserError(
        f"the learner needs a node with {listed(needs)}, but no node has more than {listed(most)} "
        f"({_count_nodes(cluster)})"
    )


def _room_beside(home: Node, needs: Mapping[str, float], runs: int) -> int:
    """How many of one run's workers fit its learner's node."""
    if GPU in needs:
        return max((home.cores - GPU_LEARNER_CORES + 1) // runs - 1, 1)
    return max(home.cores // runs // CORES_PER_WORKER, 1)


def _laptop_workers(
    wanted: Resources, _cluster: Cluster, home: Node, room: int, runs: int
) -> tuple[int, int]:
    """More workers than cores take turns, but each needs its memory."""
    fitting = max(min(room, _workers_in_memory(home, AUTO_MEMORY_SHARE) // runs), 1)
    workers = wanted.workers or fitting
    if workers * runs > max(_workers_in_memory(home), 1):
        raise UserError(
            f"{_count_workers(workers, runs)} need about {workers * runs * WORKER_BYTES / GIB:.0f} "
            f"GiB of memory, but this machine has {home.resources[MEMORY] / GIB:.0f} GiB"
        )
    return workers, workers


def _cluster_workers(
    wanted: Resources, cluster: Cluster, home: Node, room: int, runs: int
) -> tuple[int, int]:
    """All of one run's workers, and those of them that go beside its learner."""
    asked = wanted.workers
    if _has_loopback_hosts(wanted):
        return asked, 0
    others = list(cluster.nodes)
    if home in others:
        others.remove(home)
    away, at_home = sum(node.cores for node in others) // runs, home.cores // runs
    beside = 0 if any(node.address and node.cores for node in others) else min(room, at_home)
    workers = asked or min(max(away + beside, 1), MAX_WORKERS)
    cores = sum(node.cores for node in cluster.nodes)
    if workers * runs > cores and not cluster.absent:
        raise UserError(
            f"{_count_workers(workers, runs)} need {workers * runs} cores, but the cluster has "
            f"{cores} ({_count_nodes(cluster)})"
        )
    if not cluster.absent:
        beside = max(beside, workers - away)
    return workers, min(beside, workers)


def _has_loopback_hosts(wanted: Resources) -> bool:
    return any(is_loopback(resolve(*split_address(host))) for host in wanted.hosts)


def _workers_in_memory(node: Node, share: float = 1.0) -> int:
    return int(share * node.resources[MEMORY] // WORKER_BYTES)


def _share(amount: float, runs: int, on_offer: float) -> float:
    """Of a resource, such that `runs` learners fit a node that has `on_offer` of it."""
    sharers = math.ceil(runs / max(on_offer // amount, 1))
    share = amount / sharers
    return math.floor(share) if share > 1 else max(math.floor(share * 1_000) / 1_000, CRUMB)


def _count_workers(workers: int, runs: int) -> str:
    return f"{workers} workers" + f" in each of {runs} runs" * (runs > 1)


def _count_nodes(cluster: Cluster) -> str:
    up = sum(bool(node.address) for node in cluster.nodes)
    more = len(cluster.nodes) - up
    return f"{up} node{'s' * (up > 1)} up" + f", and {more} that the autoscaler may add" * bool(
        more
    )
