"""A worker's [time, match] columns, allocated once and filled in place."""

import numpy as np
from torch import Tensor

from rinkside_envs.env import Env
from rinkside_envs.game import Spaces
from rinkside_proto import End
from rinkside_rl.actor import Actor
from rinkside_rl.advantages import estimate_advantages
from rinkside_rl.batch import Batch
from rinkside_rl.network import as_tensor
from rinkside_rl.settings import PPO


class Rollout:
    """Row t is the state before step t, the action taken there and the reward that followed."""

    def __init__(self, horizon: int, matches: int, spaces: Spaces, actor: Actor) -> None:
        shape = (horizon + 1, matches)
        # Inputs that the network takes as they are need no more bits than it computes with.
        bits = np.int16 if actor.network.bf16 and not spaces.normalize else np.float32
        self.observations = np.zeros((*shape, len(spaces.observations)), bits)
        self._seen = np.zeros(self.observations.shape[1:], np.float32)
        self._row_tensors = as_tensor(self.observations).unbind()
        self._seen_tensor = as_tensor(self._seen)
        self.outputs = np.zeros((actor.network.head.out_features, *shape), np.float32)
        self.actions = np.zeros((*shape, spaces.action_width), np.float32)
        self.rewards = np.zeros(shape, np.float32)
        self.ends = np.zeros(shape, np.int8)
        self.acting = np.zeros(shape, bool)
        self._actor = actor

    def observe(self, t: int, env: Env) -> Tensor:
        """Fill row t with the state. Returns its observations."""
        env.observe(self._seen)
        self.ends[t], self.acting[t] = env.end, env.acting
        return self._row_tensors[t].copy_(self._seen_tensor)

    def batch(self, steps: int, settings: PPO) -> Batch | None:
        """The first `steps` rows, in part as views that the next fragment overwrites."""
        acting = self.acting[:steps]
        if not acting.any():
            return None
        actions = self.actions.reshape(self.acting.size, -1)
        log_p, values = self._actor.appraise(self.outputs.reshape(-1, len(actions)), actions)
        advantages = estimate_advantages(
            self.rewards[:steps],
            values.reshape(self.acting.shape)[: steps + 1],
            self.ends[: steps + 1],
            self.acting[: steps + 1],
            settings.discount,
            settings.gae_lambda,
        ).ravel()
        # A fragment that ends while a seat waits for its turn relies on that state's value. So
        # the next one, which starts there, must teach it.
        valued = acting.copy()
        valued[0] = self.ends[0] == End.RUNNING.value
        rows = acting.size
        return Batch(
            self.observations[:steps].reshape(rows, -1),
            actions[:rows],
            log_p[:rows],
            advantages,
            advantages + values[:rows],
            acting.ravel(),
            valued.ravel(),
        )
