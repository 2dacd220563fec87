"""A run's workers: how many there are, and on which nodes."""

import time
from collections import Counter

import ray
from ray.rllib.env.env_runner_group import EnvRunnerGroup

from rinkside_rl.config.settings import MAX_WORKERS
from rinkside_rl.distributed.nodes import CPU, survey
from rinkside_rl.distributed.placement import Placement, on_node, workers_that_fit

FIRST_WORKERS = 2  # of `workers: auto`, until the learner is known to have use for more
MAX_GROWTH = 4  # times, at one survey
SURVEY_SECONDS = 5.0
RESERVE_SECONDS = 2.0  # if another run is using those cores, they are taken when it lets go


class WorkerPool:
    """A worker without a core waits in Ray, where the autoscaler sees it. So does a lost one."""

    def __init__(self, group: EnvRunnerGroup, placement: Placement) -> None:
        self.usable = 0  # the workers that the learner keeps up with
        self._group = group
        self._placement = placement
        self._nodes: dict[int, str] = {}  # where each worker last answered from
        self._learner_node = ""
        self._reservation: ray.util.placement_group.PlacementGroup | None = None
        self._survey_at = time.monotonic() + SURVEY_SECONDS
        if placement.learner_node:  # or workers would take its cores as soon as it came up
            self.keep_off(placement.learner_node)
            group.add_workers(
                min(placement.workers, FIRST_WORKERS if placement.grows else MAX_WORKERS)
            )

    @property
    def size(self) -> int:
        return int(self._group.num_remote_workers())

    @property
    def down(self) -> int:
        return self.size - int(self._group.num_healthy_remote_workers())

    def at_work(self) -> dict[str, int]:
        """By node. RLlib also calls a worker healthy that has not started yet."""
        healthy = self._group.healthy_worker_ids()
        return dict(Counter(self._nodes[worker] for worker in healthy if worker in self._nodes))

    def heard_from(self, worker: int, node: str) -> None:
        self._nodes[worker] = node

    def keep_off(self, learner_node: str) -> None:
        """Reserve the cores that are the learner's, which sends workers elsewhere."""
        if learner_node == self._learner_node:
            return
        self._release()
        self._learner_node = learner_node
        if cores := self._placement.kept_cores:
            self._reservation = ray.util.placement_group([{CPU: cores, **on_node(learner_node)}])
            self._reservation.wait(RESERVE_SECONDS)

    def grow(self) -> None:
        """Add workers that the learner can use, as far as the machines have room."""
        placement, wanted = self._placement, min(self.usable, MAX_GROWTH * self.size)
        if placement.grows and self.size and time.monotonic() >= self._survey_at:
            self._survey_at = time.monotonic() + SURVEY_SECONDS
            room = placement.workers
            if not placement.on_laptop:
                room = max(room, workers_that_fit(placement, self._learner_node, survey()))
            self._group.add_workers(max(min(room, max(wanted, FIRST_WORKERS)) - self.size, 0))

    def dismiss(self) -> None:
        """RLlib would wait for dead runners for ever. A killed runner's game exits by itself."""
        self._group.reset([])
        self._release()

    def _release(self) -> None:
        if self._reservation:
            ray.util.remove_placement_group(self._reservation)
        self._reservation = None
