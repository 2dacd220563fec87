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
) -> Floats:
    """How much better each decision turned out than its value promised.

    The arrays are laid out as in a `Batch`, and `values` like `ends`. A match's final state has a
    value only if the match was cut. While the player waits, the reward goes to its last decision,
    and the result is only the error of that state's value, which already includes the discount.
    """
    values = np.where(ends == End.FINISHED.value, 0, values)
    ended = ends != End.RUNNING.value
    advantages = np.zeros_like(rewards)
    ahead = np.where(acting[-1] | ended[-1], discount, 1) * values[-1]  # of the step before
    for t in reversed(range(len(rewards))):
        target = rewards[t] + ahead
        advantages[t] = target - values[t]
        ahead = np.where(acting[t], discount * (values[t] + gae_lambda * advantages[t]), target)
        ahead = np.where(ended[t], discount * values[t], ahead)
    return advantages
