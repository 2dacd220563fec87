"""Generalised advantage estimation over [time, row] arrays."""

import numpy as np
from numpy.typing import NDArray

from rinkside_envs.game import Floats
from rinkside_proto import End


def estimate_advantages(
    rewards: Floats,
    values: Floats,
    ends: NDArray[np.int8],
    acting: NDArray[np.bool_],
    discount: float,
    gae_lambda: float,
    team_acting: NDArray[np.bool_] | None = None,
) -> Floats:
    """How much better each decision turned out than its value promised.

    The arrays are laid out as in a `Batch`, and `values` like `ends`. A match's final state has a
    value only if the match was cut. While the player waits, the reward goes to its last decision,
    and the result is only the error of that state's value, which already includes the discount.
    A teammate's decision discounts the future as its own does, so that dying gains it nothing.
    """
    values = np.where(ends == End.FINISHED.value, 0, values)
    ended = ends != End.RUNNING.value
    advantages = np.zeros_like(rewards)
    discounts = np.where(ended | (acting if team_acting is None else team_acting), discount, 1)
    ahead = discounts[-1] * values[-1]  # of the step before
    for t in reversed(range(len(rewards))):
        target = rewards[t] + ahead
        advantages[t] = target - values[t]
        ahead = np.where(acting[t], values[t] + gae_lambda * advantages[t], target)
        ahead = discounts[t] * np.where(ended[t], values[t], ahead)
    return advantages
