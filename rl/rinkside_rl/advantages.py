"""Generalised advantage estimation over [time, match] columns."""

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

    Row t of `values`, `ends` and `acting` describes the state before step t, and rewards[t] is
    earned in that step; those three have one more row, for the state after the last step.
    A row with an end shows a match's final state, whose value counts only if the match was cut.
    In a row where the player is waiting, the reward goes to its last decision, and the result is
    only the error of that row's value. That value already includes the next decision's discount.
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
