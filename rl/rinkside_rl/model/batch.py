"""Played steps, as the network and the learner take them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rinkside_envs.game import Floats

MOSTLY = 0.75  # with a larger share of the rows in use, picking them out saves no time

Observations = dict[str, NDArray[Any]]
"""By group: float32, bytes, flags, or the bits of bf16, which NumPy lacks, as int16."""


class Batch(NamedTuple):
    """Arrays of [time, row], where a row is a player.

    Time t is the state before step t, the action taken there and the reward that followed. The
    first three arrays have one more time, for the state after the last step.
    """

    observations: Observations
    ends: NDArray[np.int8]  # an `End`; a state that has one is its match's last
    acting: NDArray[np.bool_]  # whether the action counts, which makes it a step
    actions: Floats
    log_p: Floats  # under the policy that played
    rewards: Floats
    role: str = ""  # of all its players
    team_acting: NDArray[np.bool_] | None = None  # like `acting`, for anyone on a team of several

    @property
    def steps(self) -> int:
        return int(np.count_nonzero(self.acting[:-1]))

    @property
    def size(self) -> int:
        """Its steps, and the times at which a player waited."""
        return self.rewards.size
