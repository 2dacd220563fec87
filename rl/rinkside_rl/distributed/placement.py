"""Decides how many workers a run gets, and where its learner goes."""

from dataclasses import dataclass

import ray
import torch

from rinkside_proto.errors import UserError
from rinkside_rl.settings import AUTO, Settings

CORES_PER_WORKER = 3  # a learner on CPUs needs about two to keep up with each worker
MAX_LEARNER_THREADS = 8


@dataclass(frozen=True)
class Placement:
    workers: int
    worker_cpus: float  # reserved by each, for itself and its game, which take turns
    learner_threads: int
    learner_gpus: float
    learner_is_remote: bool = False


def place(settings: Settings) -> Placement:
    cores = int(ray.cluster_resources()["CPU"])
    if settings.learner.device == "cuda" and not torch.cuda.is_available():
        raise UserError("learner.device is cuda, but torch finds no GPU")
    gpu = settings.learner.device != "cpu" and torch.cuda.is_available()
    fitting = max(cores - 1 if gpu else cores // CORES_PER_WORKER, 1)
    workers = len(settings.hosts) or (
        fitting if settings.workers == AUTO else int(settings.workers)
    )
    threads = 1 if gpu else min(max(cores - workers, 1), MAX_LEARNER_THREADS)
    return Placement(workers, worker_cpus=0, learner_threads=threads, learner_gpus=int(gpu))
