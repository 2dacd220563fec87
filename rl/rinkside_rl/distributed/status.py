"""Where the parts of a run are, in words and as data."""

from rinkside_rl.distributed.placement import Placement, listed
from rinkside_rl.distributed.worker_pool import WorkerPool
from rinkside_rl.storage.run_folder import LOG
from rinkside_rl.train.backend import Status


def describe_parts(
    placement: Placement, device: str, learner_node: str, pool: WorkerPool
) -> Status:
    """`device` is empty while there is no learner."""
    at_work = pool.at_work()
    parts = [f"{count} on {node}" for node, count in sorted(at_work.items())]
    if pool.down:
        parts.append(f"{pool.down} down (see {LOG})")
    if awaited := pool.size - pool.down - sum(at_work.values()):
        parts.append(f"{awaited} starting or waiting for a free core")
    text = f"Learner: {device} on {learner_node}. Workers: {', '.join(parts)}."
    if placement.on_laptop:
        text = f"Learner: {device}. Workers: {pool.size}."
    elif not device:
        text = f"Learner: waiting for a node with {listed(placement.learner_needs)} free."
    return Status(text, device, learner_node, at_work, pool.down)
