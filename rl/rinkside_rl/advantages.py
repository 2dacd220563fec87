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
    earned in that step; `values` and `ends` have one more row, for the state after the last step.
    A row with an end shows a match's final state, whose value counts only if the match was cut.
    In a row where the player is not acting, the reward goes to its last decision, no time passes
    for the discount, and the result is only the error of that row's value.
    """
    values = np.where(ends == End.FINISHED.value, 0, values)
    advantages = np.zeros_like(rewards)
    ahead = values[-1]  # what the last decision has led to, before any discount of its own:
    earned = np.zeros_like(ahead)  # the rewards up to the next decision, and the rest
    for t in reversed(range(len(rewards))):
        earned = earned + rewards[t]
        advantages[t] = earned + discount * ahead - values[t]
        ended = ends[t] != End.RUNNING.value
        ahead = np.where(acting[t], values[t] + gae_lambda * advantages[t], ahead)
        ahead = np.where(ended, values[t], ahead)
        earned[acting[t] | ended] = 0
    return advantages
