"""Examines and films policies in a process of its own, on CPU time that training leaves over."""

import os

import ray
import torch

from rinkside_rl.distributed.placement import on_this_node
from rinkside_rl.distributed.ray_session import restore_home
from rinkside_rl.evaluation.exam import Exam, ExamReport
from rinkside_rl.model.policy import Policy

NICENESS = 10


class Examiner:
    """A Ray actor. A short run never asks, and so never pays for the process."""

    def __init__(self) -> None:
        restore_home()
        os.nice(NICENESS)
        torch.set_num_threads(1)

    @classmethod
    def start(cls) -> ray.actor.ActorHandle:
        """It launches games by this process's paths, and must not be on a spot node."""
        return ray.remote(num_cpus=0, max_restarts=-1, **on_this_node())(cls).remote()

    def report(self, exam: Exam, policy: Policy) -> ExamReport:
        return exam.report(policy)
