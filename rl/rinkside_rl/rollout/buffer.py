"""A worker's [time, row] arrays, allocated once and filled in place."""

import numpy as np
import torch

from rinkside_envs.env import Env
from rinkside_rl.model.batch import Batch, Observations
from rinkside_rl.model.inference import Inference
from rinkside_rl.model.precision import as_tensor
from rinkside_rl.model.spec import INPUTS


class RolloutBuffer:
    """Laid out as a `Batch`."""

    def __init__(self, horizon: int, rows: int, inference: Inference) -> None:
        self.horizon = horizon
        shape, spec = (horizon + 1, rows), inference.spec
        [group] = spec.groups  # a task gives one flat list
        # Inputs that the network takes as they are need no more bits than it computes with.
        halved = inference.network.dtype == torch.bfloat16 and group.encoder == "identity"
        self._inputs = np.zeros((*shape, *group.shape), np.int16 if halved else np.float32)
        self._seen = np.zeros(self._inputs.shape[1:], np.float32)
        self._tensors = as_tensor(self._inputs).unbind(), as_tensor(self._seen)
        self.outputs = np.zeros((spec.means.stop, *shape), np.float32)
        self.actions = np.zeros((*shape, len(spec.branches) + spec.amounts), np.float32)
        self.rewards = np.zeros(shape, np.float32)
        self._ends, self._acting = np.zeros(shape, np.int8), np.zeros(shape, bool)
        self._inference = inference

    def observe(self, t: int, env: Env) -> Observations:
        """Fill time t with the state."""
        env.observe(self._seen)
        self._ends[t], self._acting[t] = env.end, env.acting
        inputs, seen = self._tensors
        inputs[t].copy_(seen)
        return {INPUTS: self._inputs[t]}

    def batch(self, steps: int) -> Batch | None:
        """The first `steps` times, in part as views that the next fragment overwrites."""
        if not self._acting[:steps].any():
            return None
        actions, states = self.actions.reshape(self.rewards.size, -1), slice(steps + 1)
        log_p = self._inference.log_p(self.outputs.reshape(-1, len(actions)), actions)
        return Batch(
            {INPUTS: self._inputs[states]},
            self._ends[states],
            self._acting[states],
            self.actions[:steps],
            log_p.reshape(self.rewards.shape)[:steps],
            self.rewards[:steps],
        )
