"""Finds and feeds a learner on another node. Batches go there straight from their workers."""

import contextlib
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import ray
import torch

from rinkside_proto.errors import UserError
from rinkside_rl.distributed.nodes import GPU
from rinkside_rl.model.batch import Batch
from rinkside_rl.ppo.hyperparameters import Hyperparameters
from rinkside_rl.ppo.learner import Update
from rinkside_rl.ppo.role_learners import RoleLearners
from rinkside_rl.train.backend import Lost


class RemoteBatch(NamedTuple):
    """Stands for a batch that lies in its worker's object store, with all that the loop reads."""

    steps: int
    size: int
    reference: ray.ObjectRef

    @classmethod
    def of(cls, batch: Batch) -> RemoteBatch:
        return cls(batch.steps, batch.size, ray.put(batch))


def update_remotely(
    learner: RoleLearners,
    references: Sequence[ray.ObjectRef],
    patience: float,
    settings: Hyperparameters,
    seed: int,
) -> Update | Lost:
    """Gives up on what is missing once nothing has arrived for `patience` seconds.

    Ray needs far longer to declare a node dead, and the other workers must not wait for that.
    """
    batches, missing = {}, list(references)
    while missing:
        arrived, missing = ray.wait(missing, timeout=patience)
        if not arrived:
            break
        with contextlib.suppress(ray.exceptions.ObjectLostError):
            batches[arrived[0]] = ray.get(arrived[0])
    if lost := [index for index, each in enumerate(references) if each not in batches]:
        return Lost(lost)
    return learner.update([batches[each] for each in references], settings, seed)


def find_node(needs: Mapping[str, float]) -> ray.ObjectRef:
    """Becomes the address of a node with these resources free. The autoscaler sees it wait."""
    custom = {name: amount for name, amount in needs.items() if name != GPU}
    task = ray.remote(num_cpus=0, num_gpus=needs.get(GPU, 0), resources=custom, max_retries=-1)
    return task(_node_address).remote(GPU in needs)


def _node_address(gpu: bool) -> str:
    address: str = ray.util.get_node_ip_address()
    if gpu and not torch.cuda.is_available():
        raise UserError(
            f"Ray lists a GPU on {address}, but torch {torch.__version__} there cannot use it; "
            "install its driver and a CUDA build of torch, or set learner.device=cpu"
        )
    return address
