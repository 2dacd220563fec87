"""What passes between the learner and its workers."""

import math
from collections import Counter
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rinkside_envs.game import Floats, Game
from rinkside_envs.venue import Where
from rinkside_rl.policy import Policy
from rinkside_rl.settings import Settings

if TYPE_CHECKING:
    from rinkside_rl.habits import Habits


class Batch(NamedTuple):
    """Whole columns, one row for each step of each match."""

    observations: NDArray[Any]  # float32, or the bits of bf16, which NumPy lacks, as int16
    actions: Floats
    log_p: Floats
    advantages: Floats
    returns: Floats
    acting: NDArray[np.bool_]  # the rows that are steps, from which the policy learns
    valued: NDArray[np.bool_]  # those and a few more, from which the value estimate learns


@dataclass(frozen=True, eq=False)
class Assignment:
    """A request for one fragment. It is complete, so a restarted worker needs nothing else."""

    run: int  # changes when the workers are handed to another run
    game: Game
    settings: Settings  # as the curriculum's stage has them
    stage: int
    places: tuple[Where, ...]  # one for each worker, or one for all
    policy: Policy
    version: int  # the updates that made this policy
    opponents: dict[str, float]  # each one's share of new matches
    rivals: dict[str, Policy]  # those opponents that are policies
    max_seconds: float = math.inf  # after which a slow game's fragment ends early


class Sums(dict[str, float]):
    """Named totals, which add up over fragments and workers."""

    def __missing__(self, name: str) -> float:
        return 0.0

    def add(self, other: Sums) -> None:
        for name, total in other.items():
            self[name] += total


class Result(NamedTuple):
    opponent: str
    stage: int  # in which the match began
    outcome: int  # 1 won, 0 drawn, -1 lost


@dataclass(eq=False)
class Fragment:
    """A worker's answer. A failure is data too, since RLlib would only log an exception."""

    run: int
    version: int
    batch: Batch | None = None
    habits: Habits | None = None
    sums: Sums = field(default_factory=Sums)
    results: Counter[Result] = field(default_factory=Counter)
    realtime: bool = False
    longest: int = 0  # steps, of the matches that ended
    output: str = ""  # what the task printed, and the game's warnings
    crashed: bool = False  # the worker's last process died, and `trouble` says how
    trouble: str = ""  # why there are fewer steps than asked for; the run goes on
    failure: Exception | None = None  # ends the run
