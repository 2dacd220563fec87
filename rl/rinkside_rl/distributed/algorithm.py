"""PPO as an RLlib Algorithm: workers sample the next fragments while the learner trains."""

import shutil
import time
from collections.abc import Callable
from typing import Any, TypeVar

import gymnasium
import numpy as np
import ray
from ray.rllib.algorithms.algorithm import Algorithm
from ray.rllib.algorithms.algorithm_config import AlgorithmConfig
from ray.rllib.core.rl_module.rl_module import RLModuleSpec

from rinkside_envs.game import Spaces
from rinkside_rl.coach import Coach
from rinkside_rl.distributed.learner import Learner, Module
from rinkside_rl.distributed.placement import Placement
from rinkside_rl.distributed.runner import Runner

POLL_SECONDS = 0.005  # RLlib waits for every runner or for this long
REVIVE_SECONDS = 1.0  # between requests to a runner that has died

Answer = TypeVar("Answer")


class LearnerLostError(Exception):
    """The learner's process or node is gone."""


class Config(AlgorithmConfig):
    def get_default_rl_module_spec(self) -> RLModuleSpec:
        return RLModuleSpec(Module)

    def get_default_learner_class(self) -> type[Learner]:
        return Learner


def rllib_config(spaces: Spaces, hidden: tuple[int, ...], placement: Placement) -> AlgorithmConfig:
    """All that RLlib needs to know. The rest of the settings travels with each request."""
    return (
        Config(StreamingPPO)
        .environment(
            observation_space=gymnasium.spaces.Box(-np.inf, np.inf, (len(spaces.observations),)),
            action_space=gymnasium.spaces.Box(-np.inf, np.inf, (spaces.action_width,)),
        )
        .env_runners(
            env_runner_cls=Runner,
            num_env_runners=0,  # added afterwards, or RLlib would wait for them
            num_cpus_per_env_runner=placement.worker_cpus,
            max_requests_in_flight_per_env_runner=1,
            merge_env_runner_states=False,
            broadcast_env_runner_states=False,
        )
        .fault_tolerance(
            restart_failed_env_runners=True,
            max_num_env_runner_restarts=-1,
            delay_between_env_runner_restarts_s=0,
        )
        .learners(
            num_learners=int(placement.learner_is_remote),
            num_gpus_per_learner=placement.learner_gpus,
        )
        .rl_module(model_config={"spaces": spaces, "hidden": hidden})
    )


class StreamingPPO(Algorithm):
    """Serves one coach after another. Call `training_step`; `train` adds 15 ms to each."""

    @classmethod
    def launch(
        cls, spaces: Spaces, hidden: tuple[int, ...], placement: Placement
    ) -> "StreamingPPO":
        algorithm = cls(rllib_config(spaces, hidden, placement))
        shutil.rmtree(algorithm.logdir)  # Tune makes an empty one for every Trainable
        algorithm.shape = (spaces, hidden, placement)
        algorithm.env_runner_group.add_workers(placement.workers)
        return algorithm

    def follow(self, coach: Coach) -> str:
        """Load the coach's policy and optimiser. Returns the learner's device and precision."""
        self._coach = coach
        self._requests = 0
        self._revive_at = 0.0
        self._publish()
        state = (coach.policy.weights, coach.moments, coach.settings.model.precision)
        threads = self.shape[2].learner_threads
        return self._ask_learner(lambda learner: learner.begin(*state, threads))

    @property
    def healthy_workers(self) -> int:
        return int(self.env_runner_group.num_healthy_remote_workers())

    def training_step(self) -> None:
        """Collect what is ready, and update if that is enough. Never waits for a worker."""
        coach, group = self._coach, self.env_runner_group
        self._request()
        if not group.num_in_flight_async_reqs():
            time.sleep(POLL_SECONDS)
        arrived = group.fetch_ready_async_reqs(timeout_seconds=POLL_SECONDS, mark_healthy=True)
        for worker, fragment in arrived:
            coach.receive(worker, fragment)
        if batches := coach.ready_batches():
            self._request()
            settings, steps = coach.settings.ppo, coach.steps
            coach.learned(
                self._ask_learner(lambda learner: learner.learn(batches, settings, steps))
            )
            self._publish()

    def cleanup(self) -> None:
        """RLlib would wait for dead runners for ever. A killed runner's game exits by itself."""
        self.env_runner_group.reset([])
        super().cleanup()

    def _publish(self) -> None:
        self._assignment = ray.put(self._coach.assignment())

    def _request(self) -> None:
        """Give each idle worker something to do. RLlib skips those that are busy."""
        group, now = self.env_runner_group, time.monotonic()
        reviving = now >= self._revive_at
        if reviving:
            self._revive_at = now + REVIVE_SECONDS
        kwargs: dict[str, Any] = {"assignment": self._assignment, "request": self._requests}
        self._requests += group.foreach_env_runner_async(
            "sample", "next", kwargs=kwargs, healthy_only=not reviving
        )
        if self._coach.realtime:  # a second request in the queue keeps them playing during updates
            ids = sorted(self._coach.realtime)
            group.foreach_env_runner_async("sample", "spare", kwargs=kwargs, remote_worker_ids=ids)

    def _ask_learner(self, question: Callable[[Learner], Answer]) -> Answer:
        answers = list(self.learner_group.foreach_learner(question))
        if answers and answers[0].ok:
            answer: Answer = answers[0].get()
            return answer
        error = answers[0].get() if answers else None
        if isinstance(error, ray.exceptions.RayTaskError):
            raise error
        raise LearnerLostError(str(error))
