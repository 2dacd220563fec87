"""Examines and films policies in a process of its own, on CPU time that training leaves over."""

import os
from typing import NamedTuple

import ray
import torch

from rinkside_proto.errors import GameError
from rinkside_rl.distributed.placement import on_this_node
from rinkside_rl.distributed.start import restore_home
from rinkside_rl.evaluation import Outcome
from rinkside_rl.exam import Exam
from rinkside_rl.policy import Policy

NICENESS = 10


class Sitting(NamedTuple):
    policy: Policy
    outcome: Outcome
    clip: bytes | None


class _Room:
    def __init__(self) -> None:
        restore_home()
        os.nice(NICENESS)
        torch.set_num_threads(1)

    def sit(self, exam: Exam, policy: Policy) -> Sitting:
        graded, outcome = exam.sit(policy)
        return Sitting(graded, outcome, exam.film(graded))


class Examiner:
    """One exam at a time. A short run never asks, and so never pays for the process."""

    def __init__(self, exam: Exam) -> None:
        self._exam = exam
        self._room: ray.actor.ActorHandle | None = None
        self._answer: ray.ObjectRef | None = None

    def submit(self, policy: Policy) -> None:
        if not self._answer:
            # It launches games by this process's paths, and must not sit on a spot node.
            room = ray.remote(num_cpus=0, max_restarts=-1, **on_this_node())(_Room)
            self._room = self._room or room.remote()
            self._answer = self._room.sit.remote(self._exam, policy)

    def collect(self) -> Sitting | None:
        """Raises a GameError if the exam failed."""
        if not (self._answer and ray.wait([self._answer], timeout=0)[0]):
            return None
        answer, self._answer = self._answer, None
        try:
            sitting: Sitting = ray.get(answer)
        except ray.exceptions.RayError as error:
            raise GameError(str(getattr(error, "cause", error))) from error
        return sitting

    def close(self) -> None:
        if self._room:
            ray.kill(self._room)
        self._room = self._answer = None
