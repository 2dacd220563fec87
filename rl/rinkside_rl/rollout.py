"""A worker's [time, match] columns, allocated once and filled in place."""

import numpy as np

from rinkside_envs.game import Spaces
from rinkside_rl.advantages import estimate_advantages
from rinkside_rl.batch import Batch
from rinkside_rl.settings import PPO


class Rollout:
    """Row t is the state before step t, the action taken there and the reward that followed."""

    def __init__(self, horizon: int, matches: int, spaces: Spaces) -> None:
        shape = (horizon + 1, matches)
        self.observations = np.zeros((*shape, len(spaces.observations)), np.float32)
        self.actions = np.zeros((*shape, spaces.action_width), np.float32)
        self.log_p = np.zeros(shape, np.float32)
        self.values = np.zeros(shape, np.float32)
        self.rewards = np.zeros(shape, np.float32)
        self.ends = np.zeros(shape, np.int8)
        self.acting = np.zeros(shape, bool)

    def batch(self, steps: int, settings: PPO) -> Batch | None:
        """The first `steps` rows, as views that the next fragment overwrites."""
        acting = self.acting[:steps]
        if not acting.any():
            return None
        advantages = estimate_advantages(
            self.rewards[:steps],
            self.values[: steps + 1],
            self.ends[: steps + 1],
            acting,
            settings.discount,
            settings.gae_lambda,
        )
        returns = advantages + self.values[:steps]
        columns = (self.observations, self.actions, self.log_p, advantages, returns, acting)
        return Batch(
            *(column[:steps].reshape(acting.size, *column.shape[2:]) for column in columns)
        )
