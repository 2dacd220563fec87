"""The loop's backend as an RLlib Algorithm, which carries its requests, fragments and updates."""

import contextlib
import logging
import shutil
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import replace
from typing import Any, Self, cast

import ray
from ray.rllib.algorithms.algorithm import Algorithm
from ray.rllib.core.learner.learner_group import LearnerGroup

from rinkside_proto.errors import UserError
from rinkside_rl.config.run_config import Resources
from rinkside_rl.distributed.code_upload import portable
from rinkside_rl.distributed.env_runner import Runner
from rinkside_rl.distributed.examiner import Examiner
from rinkside_rl.distributed.placement import Placement, place
from rinkside_rl.distributed.remote_learner import RemoteBatch, find_node, update_remotely
from rinkside_rl.distributed.rllib_config import rllib_config, with_remote_learner
from rinkside_rl.distributed.rllib_learner import RLlibLearner
from rinkside_rl.distributed.status import describe_parts
from rinkside_rl.distributed.worker_pool import WorkerPool
from rinkside_rl.evaluation.exam import Exam, ExamReport
from rinkside_rl.model.batch import Batch
from rinkside_rl.model.policy import Policy, Tensors
from rinkside_rl.ppo.hyperparameters import Hyperparameters
from rinkside_rl.ppo.learner import Update
from rinkside_rl.rollout.messages import Assignment, Fragment
from rinkside_rl.train.backend import Lost, Status

POLL_SECONDS = 0.005  # RLlib waits for every runner or for this long
REVIVE_SECONDS = 1.0  # between requests to a runner that has died
NODE_SECONDS = 0.5  # of waiting for the learner's node, in one step
FETCH_SECONDS = 2.0  # doubles for as long as it is too short for every batch
PATIENCE_DECAY = 0.95  # with each update, back to FETCH_SECONDS
MAX_LEARNERS_LOST = 5  # with no update between them


log = logging.getLogger(__name__)


class RLlibBackend(Algorithm):
    """A `Backend`. It waits for no node, and takes up each part once it is there."""

    learner_group: LearnerGroup
    _patience = FETCH_SECONDS
    _revive_at = 0.0
    _learners_lost = 0
    _examiner: ray.actor.ActorHandle | None = None

    @classmethod
    def launch(cls, placement: Placement, wanted: Resources) -> Self:
        algorithm = cls(rllib_config(cls, placement))
        shutil.rmtree(algorithm.logdir)  # Tune makes an empty one for every Trainable
        algorithm._assemble(placement, wanted)
        return algorithm

    @property
    def status(self) -> Status:
        return describe_parts(self.placement, self._device, self._learner_node, self._pool)

    @property
    def workers(self) -> int:
        return self._pool.size

    def allow_workers(self, usable: int) -> None:
        self._pool.usable = usable

    def begin(
        self, policy: Policy, optimizer: Tensors, precision: str, recorded: Sequence[Batch]
    ) -> None:
        self._state = policy, optimizer, precision, recorded
        self._requests = 0
        if self._finding_node is None:
            with self._surviving_the_learner():
                self._send_state()

    def assign(self, assignment: Assignment) -> None:
        if not self.placement.on_laptop:
            endpoints = (
                replace(at, command=portable(at.command)) for at in assignment.config.endpoints
            )
            assignment = replace(
                assignment, config=assignment.config._replace(endpoints=tuple(endpoints))
            )
        self._assignment = ray.put(assignment)

    def request(self, realtime: Collection[int], ahead: bool = False) -> None:
        """Only a lone worker's weights are as new in a queued request as they would be anyway."""
        group, now = self.env_runner_group, time.monotonic()
        lone = self._pool.size == 1 and not realtime
        if self._finding_node is not None or (lone and group.num_in_flight_async_reqs() > ahead):
            return
        reviving = now >= self._revive_at
        if reviving:
            self._revive_at = now + REVIVE_SECONDS
        kwargs: dict[str, Any] = {
            "assignment": self._assignment,
            "request": self._requests,
            "leave_batch": self.placement.learner_is_remote,
        }
        for tag in ("next", "spare") if lone else ("next",):  # RLlib allows one request a tag
            sent = group.foreach_env_runner_async(
                _sample, tag, kwargs=kwargs, healthy_only=not reviving
            )
            self._requests += sent
            if sent:
                break
        if realtime:  # a second request in the queue keeps them playing during updates
            ids = sorted(realtime)
            group.foreach_env_runner_async(_sample, "spare", kwargs=kwargs, remote_worker_ids=ids)

    def collect(self) -> Iterator[tuple[int, Fragment]]:
        group = self.env_runner_group
        if self._finding_node is not None:
            with self._surviving_the_learner():
                self._await_learner()
            return
        self._pool.grow()
        if not group.num_in_flight_async_reqs():
            time.sleep(POLL_SECONDS)
        arrived = group.fetch_ready_async_reqs(timeout_seconds=POLL_SECONDS, mark_healthy=True)
        for worker, (node, fragment) in arrived:
            self._pool.heard_from(worker, node)
            yield worker, fragment

    def update(
        self, batches: Sequence[Batch], settings: Hyperparameters, seed: int
    ) -> Update | Lost:
        answer: Update | Lost = Lost([])
        if self._finding_node is None:
            with self._surviving_the_learner():
                answer = self._update(batches, settings, seed)
        if isinstance(answer, Lost):
            self._patience *= 2 if len(answer.indices) == len(batches) else 1
        else:
            policy, _, precision, recorded = self._state
            policy = Policy(policy.metadata, answer.weights)
            self._state = policy, answer.optimizer, precision, recorded
            self._patience = max(self._patience * PATIENCE_DECAY, FETCH_SECONDS)
            self._learners_lost = 0
        return answer

    def start_exam(self, exam: Exam, policy: Policy) -> Future[ExamReport]:
        self._examiner = self._examiner or Examiner.start()
        return cast(Future[ExamReport], self._examiner.report.remote(exam, policy).future())

    def cancel_exam(self) -> None:
        if self._examiner:
            ray.kill(self._examiner)
        self._examiner = None

    def cleanup(self) -> None:
        self._pool.dismiss()
        if self._finding_node is not None:
            ray.cancel(self._finding_node)
        super().cleanup()

    def _assemble(self, placement: Placement, wanted: Resources) -> None:
        self.placement, self._wanted = placement, wanted
        self._pool = WorkerPool(self.env_runner_group, placement)
        self._finding_node = (
            find_node(placement.learner_needs) if placement.learner_is_remote else None
        )
        self._learner_node, self._device = placement.learner_node, ""

    def _update(
        self, batches: Sequence[Batch], settings: Hyperparameters, seed: int
    ) -> Update | Lost:
        if not self.placement.learner_is_remote:
            return self._ask_learner(lambda learner: learner.ppo.update(batches, settings, seed))
        references, patience = (
            [cast(RemoteBatch, each).reference for each in batches],
            self._patience,
        )
        return self._ask_learner(
            lambda learner: update_remotely(learner.ppo, references, patience, settings, seed)
        )

    @contextlib.contextmanager
    def _surviving_the_learner(self) -> Iterator[None]:
        """The next learner starts from the state after the last update, so nothing is lost."""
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
            self._device, self._finding_node = "", find_node(self.placement.learner_needs)

    def _await_learner(self) -> None:
        if not self.placement.learner_node:
            time.sleep(NODE_SECONDS)
            # This raises once the last machine has joined, and none will do.
            if not (placement := place(self._wanted, self.placement.runs)).learner_node:
                return
            self.placement, self._pool = placement, WorkerPool(self.env_runner_group, placement)
        if not ray.wait([self._finding_node], timeout=NODE_SECONDS)[0]:
            return
        try:
            self._learner_node, self._finding_node = ray.get(self._finding_node), None
        except UserError as error:
            raise cast(ray.exceptions.RayTaskError, error).cause from None
        self._pool.keep_off(self._learner_node)
        config = with_remote_learner(self.config, self.placement)
        self.learner_group.shutdown()
        self.learner_group = config.build_learner_group(spaces=self.spaces)
        self._send_state()

    def _send_state(self) -> None:
        state, threads = self._state, self.placement.learner_threads
        self._device, self._learner_node = self._ask_learner(
            lambda learner: (learner.begin(*state, threads), ray.util.get_node_ip_address())
        )

    def _ask_learner[Answer](self, question: Callable[[RLlibLearner], Answer]) -> Answer:
        [result] = self.learner_group.foreach_learner(question)
        if not result.ok:
            raise result.get()
        answer: Answer = result.get()
        return answer


def _sample(
    runner: Runner, assignment: Assignment, request: int, leave_batch: bool
) -> tuple[str, Fragment]:
    fragment = runner.sample(assignment=assignment, request=request)
    if leave_batch:
        fragment.batches = [cast(Batch, RemoteBatch.of(batch)) for batch in fragment.batches]
    return ray.util.get_node_ip_address(), fragment
