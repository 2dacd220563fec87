"""What the loop needs of whatever holds its workers and its learner."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from concurrent.futures import Future
from typing import NamedTuple, Protocol

from rinkside_rl.evaluation.exam import Exam, ExamReport
from rinkside_rl.model.batch import Batch
from rinkside_rl.model.policy import Policy, Tensors
from rinkside_rl.ppo.hyperparameters import Hyperparameters
from rinkside_rl.ppo.learner import Update
from rinkside_rl.rollout.messages import Assignment, Fragment


class Lost(NamedTuple):
    """The answer in place of an update, if the learner or some of its batches were out of reach."""

    indices: list[int]  # of the batches that are gone for good


class Status(NamedTuple):
    text: str  # where the parts are, for the user
    device: str  # and precision; empty while there is no learner
    learner_node: str
    workers: Mapping[str, int]  # those at work, by their node's address
    down: int  # workers that have died or failed to start


class Backend(Protocol):
    """It serves one run after another. No call but `update` waits for long."""

    @property
    def status(self) -> Status: ...

    @property
    def workers(self) -> int:
        """How many share a batch."""

    def allow_workers(self, usable: int) -> None:
        """`workers: auto` may grow to this many."""

    def begin(
        self, policy: Policy, optimizer: Tensors, precision: str, recorded: Sequence[Batch]
    ) -> None:
        """Learn from this state from now on, and stay close to any recorded matches."""

    def assign(self, assignment: Assignment) -> None:
        """What later requests ask for."""

    def request(self, realtime: Collection[int], ahead: bool = False) -> None:
        """Give each idle worker a request, and a spare one to each whose game is in `realtime`.

        With `ahead`, a lone worker's next request is queued too, so that it never idles.
        """

    def collect(self) -> Iterable[tuple[int, Fragment]]:
        """The answers that have arrived, each with its worker's number, from 1."""

    def update(
        self, batches: Sequence[Batch], settings: Hyperparameters, seed: int
    ) -> Update | Lost: ...

    def start_exam(self, exam: Exam, policy: Policy) -> Future[ExamReport]: ...

    def cancel_exam(self) -> None: ...
