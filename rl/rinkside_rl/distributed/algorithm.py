"""PPO as an RLlib Algorithm: workers sample the next fragments while the learner trains."""

import contextlib
import logging
import shutil
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, cast

import gymnasium
import numpy as np
import ray
from ray.rllib.algorithms.algorithm import Algorithm
from ray.rllib.algorithms.algorithm_config import AlgorithmConfig
from ray.rllib.core.learner.learner_group import LearnerGroup
from ray.rllib.core.rl_module.rl_module import RLModuleSpec

from rinkside_envs.game import Spaces
from rinkside_proto.errors import UserError
from rinkside_rl.batch import Assignment, Batch, Fragment
from rinkside_rl.coach import Coach
from rinkside_rl.distributed.crew import Crew
from rinkside_rl.distributed.learner import Learner, Module
from rinkside_rl.distributed.nodes import CPU, GPU
from rinkside_rl.distributed.placement import Placement, place
from rinkside_rl.distributed.remote import Lost, Parked, learn_parked, scout
from rinkside_rl.distributed.runner import Runner
from rinkside_rl.distributed.shipping import portable
from rinkside_rl.distributed.whereabouts import Whereabouts

POLL_SECONDS = 0.005  # RLlib waits for every runner or for this long
REVIVE_SECONDS = 1.0  # between requests to a runner that has died
SCOUT_SECONDS = 0.5  # of waiting for the learner's node, in one step
FETCH_SECONDS = 2.0  # doubles for as long as it is too short for every batch
PATIENCE_DECAY = 0.95  # with each update, back to FETCH_SECONDS
MAX_LEARNERS_LOST = 5  # with no update between them


log = logging.getLogger(__name__)


class Config(AlgorithmConfig):
    def get_default_rl_module_spec(self) -> RLModuleSpec:
        return RLModuleSpec(Module)

    def get_default_learner_class(self) -> type[Learner]:
        return Learner


def rllib_config(spaces: Spaces, hidden: tuple[int, ...], placement: Placement) -> AlgorithmConfig:
    """All that RLlib needs to know. The rest of the settings travels with each request."""
    worker_needs = dict(placement.worker_needs)
    return (
        Config(StreamingPPO)
        .environment(
            observation_space=gymnasium.spaces.Box(-np.inf, np.inf, (len(spaces.observations),)),
            action_space=gymnasium.spaces.Box(-np.inf, np.inf, (spaces.action_width,)),
        )
        .env_runners(
            env_runner_cls=Runner,
            num_env_runners=0,  # added afterwards, or RLlib would wait for them
            num_cpus_per_env_runner=worker_needs.pop(CPU, 0),
            custom_resources_per_env_runner=worker_needs,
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
            num_learners=0,  # a remote one takes its place afterwards, for the same reason
            num_gpus_per_learner=int(
                GPU in placement.learner_needs and not placement.learner_is_remote
            ),
        )
        .rl_module(model_config={"spaces": spaces, "hidden": hidden})
    )


def with_remote_learner(config: AlgorithmConfig, placement: Placement) -> AlgorithmConfig:
    needs = dict(placement.learner_needs)
    return config.copy(copy_frozen=False).learners(
        num_learners=1,
        num_cpus_per_learner=0,  # the crew keeps its node's cores free
        num_gpus_per_learner=needs.pop(GPU, 0),
        custom_resources_per_learner=needs,
    )


class StreamingPPO(Algorithm):
    """Serves one coach after another. Call `training_step`; `train` adds 15 ms to each."""

    learner_group: LearnerGroup

    @classmethod
    def launch(cls, spaces: Spaces, hidden: tuple[int, ...], placement: Placement) -> StreamingPPO:
        """Waits for no node. `training_step` takes up each part once it is there."""
        algorithm = cls(rllib_config(spaces, hidden, placement))
        shutil.rmtree(algorithm.logdir)  # Tune makes an empty one for every Trainable
        algorithm.shape = (spaces, spaces.normalize, hidden, placement)
        algorithm._assemble(placement)
        return algorithm

    def follow(self, coach: Coach) -> None:
        """Train this coach's policy from now on."""
        self._coach = coach
        self._requests = 0
        self._revive_at = 0.0
        self._publish()
        if self._scout is None:
            with self._surviving_the_learner():
                self._brief_learner()

    @property
    def whereabouts(self) -> Whereabouts:
        crew = self._crew
        return Whereabouts(
            self._placement, self._device, self._learner_node, crew.at_work(), crew.size, crew.down
        )

    @property
    def healthy_workers(self) -> int:
        return sum(self._crew.at_work().values())

    def training_step(self) -> None:
        """Collect what is ready, and update if that is enough. Never waits long for anything."""
        with self._surviving_the_learner():
            if self._scout is not None:
                self._await_learner()
                return
            self._crew.grow()
            self._request()
            self._collect()
            if self._crew.down:  # or a worker that cannot start would keep the run waiting for ever
                self._coach.start_clock()
            if batches := self._coach.ready_batches():
                self._request()
                self._learn(batches)
                self._request(ahead=True)

    def cleanup(self) -> None:
        self._crew.dismiss()
        if self._scout is not None:
            ray.cancel(self._scout)
        super().cleanup()

    def _assemble(self, placement: Placement) -> None:
        self._placement = placement
        self._crew = Crew(self.env_runner_group, placement)
        self._scout = scout(placement.learner_needs) if placement.learner_is_remote else None
        self._learner_node = placement.learner_node
        self._device = ""
        self._patience = FETCH_SECONDS
        self._learners_lost = 0

    def _publish(self) -> None:
        assignment = self._coach.assignment()
        if not self._placement.on_laptop:
            places = [replace(at, command=portable(at.command)) for at in assignment.places]
            assignment = replace(assignment, places=tuple(places))
        self._assignment = ray.put(assignment)

    def _request(self, ahead: bool = False) -> None:
        """Give each idle worker something to do. RLlib skips those that are busy.

        With `ahead`, a lone worker's next request is queued, so that it never idles. The weights
        are those that it would get anyway; with several workers they would be older.
        """
        group, now = self.env_runner_group, time.monotonic()
        lone = self._crew.size == 1 and not self._coach.realtime
        if lone and group.num_in_flight_async_reqs() > ahead:
            return
        reviving = now >= self._revive_at
        if reviving:
            self._revive_at = now + REVIVE_SECONDS
        kwargs: dict[str, Any] = {
            "assignment": self._assignment,
            "request": self._requests,
            "park": self._placement.learner_is_remote,
        }
        for tag in ("next", "spare") if lone else ("next",):  # RLlib allows one request a tag
            sent = group.foreach_env_runner_async(
                _sample, tag, kwargs=kwargs, healthy_only=not reviving
            )
            self._requests += sent
            if sent:
                break
        if self._coach.realtime:  # a second request in the queue keeps them playing during updates
            ids = sorted(self._coach.realtime)
            group.foreach_env_runner_async(_sample, "spare", kwargs=kwargs, remote_worker_ids=ids)

    def _collect(self) -> None:
        group = self.env_runner_group
        if not group.num_in_flight_async_reqs():
            time.sleep(POLL_SECONDS)
        arrived = group.fetch_ready_async_reqs(timeout_seconds=POLL_SECONDS, mark_healthy=True)
        for worker, (node, fragment) in arrived:
            self._crew.heard_from(worker, node)
            self._coach.receive(worker, fragment)

    def _learn(self, batches: list[Batch]) -> None:
        coach = self._coach
        settings, steps, patience = coach.settings.ppo, coach.steps, self._patience
        if self._placement.learner_is_remote:
            references = [cast(Parked, batch).reference for batch in batches]
            answer = self._ask_learner(
                lambda learner: learn_parked(learner, references, patience, settings, steps)
            )
        else:
            answer = self._ask_learner(lambda learner: learner.learn(batches, settings, steps))
        if isinstance(answer, Lost):
            self._patience *= 2 if len(answer.indices) == len(batches) else 1
            coach.lose([batches[index] for index in answer.indices])
        else:
            self._patience = max(self._patience * PATIENCE_DECAY, FETCH_SECONDS)
            self._learners_lost = 0
            coach.learned(answer)
            self._publish()

    @contextlib.contextmanager
    def _surviving_the_learner(self) -> Iterator[None]:
        """The coach holds the state after the last update, so nothing is lost with the learner."""
        try:
            yield
        except ray.exceptions.RayActorError as error:
            self._learners_lost += 1
            if self._learners_lost >= MAX_LEARNERS_LOST:
                raise OSError(
                    f"the learner died {MAX_LEARNERS_LOST} times in a row: {error}"
                ) from error
            log.warning("the learner was lost, and is started again: %s", error)
            self.learner_group.shutdown()
            self._device = ""
            self._scout = scout(self._placement.learner_needs)

    def _await_learner(self) -> None:
        if not self._placement.learner_node:
            time.sleep(SCOUT_SECONDS)
            self._place_again()
        if not (self._placement.learner_node and ray.wait([self._scout], timeout=SCOUT_SECONDS)[0]):
            return
        try:
            self._learner_node = ray.get(self._scout)
        except UserError as error:
            raise cast(ray.exceptions.RayTaskError, error).cause from None
        self._scout = None
        self._crew.keep_off(self._learner_node)
        config = with_remote_learner(self.config, self._placement)
        self.learner_group.shutdown()
        self.learner_group = config.build_learner_group(spaces=self.spaces)
        self._brief_learner()

    def _place_again(self) -> None:
        """The learner's node was not up. Raises once the last machine has joined and won't do."""
        placement = place(self._coach.settings, self._placement.runs)
        if placement.learner_node:
            self._placement = placement
            self._crew = Crew(self.env_runner_group, placement)

    def _brief_learner(self) -> None:
        coach, threads = self._coach, self._placement.learner_threads
        state = (coach.policy.weights, coach.moments, coach.settings.model.precision)
        self._device, self._learner_node = self._ask_learner(
            lambda learner: (learner.begin(*state, threads), ray.util.get_node_ip_address())
        )

    def _ask_learner[Answer](self, question: Callable[[Learner], Answer]) -> Answer:
        [result] = self.learner_group.foreach_learner(question)
        if not result.ok:
            raise result.get()
        answer: Answer = result.get()
        return answer


def _sample(
    runner: Runner, assignment: Assignment, request: int, park: bool
) -> tuple[str, Fragment]:
    fragment = runner.sample(assignment=assignment, request=request)
    if park and fragment.batch is not None:
        fragment.batch = cast(Batch, Parked.of(fragment.batch))
    return ray.util.get_node_ip_address(), fragment
