"""What passes between the loop and its workers."""

from collections import Counter
from dataclasses import dataclass, field

from rinkside_envs.game import Game
from rinkside_rl.config.run_config import Conditions, RolloutConfig
from rinkside_rl.model.batch import Batch
from rinkside_rl.model.policy import Policy
from rinkside_rl.rollout.action_statistics import ActionStatistics
from rinkside_rl.rollout.results import Result, Totals


@dataclass(frozen=True, eq=False)
class Assignment:
    """A request for one fragment. It is complete, so a restarted worker needs nothing else."""

    run: int  # changes when the workers are handed to another run
    game: Game
    config: RolloutConfig
    policy: Policy
    version: int  # the updates that made this policy
    stage: int
    conditions: Conditions  # with policies from the pool in the place of `self`
    rivals: dict[str, Policy]  # those opponents that are policies
    steps: int  # this worker's share of a batch
    exploring: float  # from 1 at the start of a run to 0


@dataclass(eq=False)
class Fragment:
    """A worker's answer. A failure is data too, since RLlib would only log an exception."""

    run: int
    version: int
    batches: list[Batch] = field(default_factory=list)  # one for each role that took a step
    actions: list[ActionStatistics] = field(default_factory=list)  # of each batch
    totals: Totals = field(default_factory=Totals)
    results: Counter[Result] = field(default_factory=Counter)
    realtime: bool = False
    matches: int = 0  # that the worker plays at once
    players: int = 0  # in those
    rate: float = 0.0  # times and rows a second while it played, or 0 if it was only starting
    longest: int = 0  # steps, of the matches that ended
    output: str = ""  # what the task printed, and the game's warnings
    crashed: bool = False  # the worker's last process died, and `trouble` says how
    trouble: str = ""  # why there are fewer steps than asked for; the run goes on
    failure: Exception | None = None  # ends the run
