"""Runs the loop's workers and learner in this process, in turn, for tests and benchmarks."""

import copy
import itertools
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from rinkside_rl.evaluation.exam import Exam, ExamReport
from rinkside_rl.model.batch import Batch
from rinkside_rl.model.policy import Policy, Tensors
from rinkside_rl.ppo.hyperparameters import Hyperparameters
from rinkside_rl.ppo.learner import Update
from rinkside_rl.ppo.role_learners import RoleLearners
from rinkside_rl.rollout.messages import Assignment, Fragment
from rinkside_rl.rollout.sampler import Sampler
from rinkside_rl.train.backend import Status


class LocalBackend:
    """The games are still processes of their own, behind sockets."""

    def __init__(self, samplers: Sequence[Sampler], device: str = "cpu") -> None:
        self._samplers, self._device = samplers, device
        self._requests = itertools.count()

    @property
    def status(self) -> Status:
        device, workers = self.learner.first.description, len(self._samplers)
        return Status(f"Learner: {device}. Workers: {workers}.", device, "", {"": workers}, 0)

    @property
    def workers(self) -> int:
        return len(self._samplers)

    def allow_workers(self, usable: int) -> None:
        """It keeps the samplers that it was given."""

    def begin(
        self, policy: Policy, optimizer: Tensors, precision: str, recorded: Sequence[Batch]
    ) -> None:
        self.learner = RoleLearners(policy, optimizer, precision, self._device, recorded)

    def assign(self, assignment: Assignment) -> None:
        self._assignment = assignment

    def request(self, realtime: Collection[int], ahead: bool = False) -> None:
        """The workers play when they are collected from."""

    def collect(self) -> Iterator[tuple[int, Fragment]]:
        for worker, sampler in enumerate(self._samplers, 1):
            fragment = sampler.sample(self._assignment, next(self._requests))
            fragment.batches = copy.deepcopy(fragment.batches)  # its next overwrites the arrays
            yield worker, fragment

    def update(self, batches: Sequence[Batch], settings: Hyperparameters, seed: int) -> Update:
        return self.learner.update(batches, settings, seed)

    def start_exam(self, exam: Exam, policy: Policy) -> Future[ExamReport]:
        with ThreadPoolExecutor() as thread:
            return thread.submit(exam.report, policy)

    def cancel_exam(self) -> None:
        """An exam is over when `start_exam` returns."""

    def close(self) -> None:
        for sampler in self._samplers:
            sampler.close()
