"""The numbers that one update works with, and how they fall as a run goes on."""

import math
from typing import NamedTuple, Self

from rinkside_rl.config.settings import PPO

EXPLORING = 0.6  # the share of a run after which exploration has faded out


class Hyperparameters(NamedTuple):
    """As the settings of the same names, with nothing left to decide."""

    epochs: int
    minibatch: int
    lr: float
    entropy: float
    exploration: float
    discount: float
    gae_lambda: float
    clip: float
    value_loss: float
    max_gradient: float
    imitation: float = 0  # the weight of the loss on recorded matches

    @classmethod
    def of(
        cls,
        ppo: PPO,
        epochs: int,
        minibatch: int,
        progress: float = 0,
        sparsity: float = 0,
        time_limit: float = math.inf,
    ) -> Self:
        """`progress` runs from 0 to 1 over the schedule, and `sparsity` is 1 if nothing pays."""
        left = 1 - (1 - ppo.decay_floor) * min(progress, 1)
        fade = max(1 - progress / EXPLORING, 0)
        falling = left * ppo.lr, left * ppo.entropy, ppo.exploration * sparsity * fade
        fixed = (
            ppo.discount_for(time_limit),
            ppo.gae_lambda,
            ppo.clip,
            ppo.value_loss,
            ppo.max_gradient,
        )
        return cls(epochs, minibatch, *falling, *fixed)
