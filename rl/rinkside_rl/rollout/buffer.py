"""A worker's [time, row] arrays, allocated once and filled in place."""

import numpy as np
import torch

from rinkside_envs.env import Env
from rinkside_envs.game import Floats
from rinkside_proto import End
from rinkside_rl.model.batch import Batch, Observations
from rinkside_rl.model.inference import Inference
from rinkside_rl.model.precision import as_tensor
from rinkside_rl.model.spec import INPUTS, MEMORY


class RolloutBuffer:
    """Laid out as a `Batch`. `memory[row]` is each player's state now, which outlasts a buffer."""

    def __init__(self, horizon: int, env: Env, inference: Inference, memory: Floats) -> None:
        self.horizon, self._env, self.memory = horizon, env, memory
        shape, spec = (horizon + 1, env.size), inference.spec
        # Inputs that the network takes as they are need no more bits than it computes with.
        halved = inference.network.dtype == torch.bfloat16 and spec.groups[0].encoder == "identity"
        inputs = np.zeros((*shape, spec.inputs), np.int16 if halved else np.float32)
        self._seen = np.zeros(inputs.shape[1:], np.float32)
        self._tensors = as_tensor(inputs).unbind(), as_tensor(self._seen)
        self._groups = env.spaces.allocate(*shape)
        own = {INPUTS: inputs, MEMORY: np.zeros((*shape, spec.memory), np.float32)}
        self._observations = {name: each for name, each in own.items() if each.size} | self._groups
        self.outputs = np.zeros((spec.means.stop, *shape), np.float32)
        self.actions = np.zeros((*shape, len(spec.branches) + spec.amounts), np.float32)
        self.rewards = np.zeros(shape, np.float32)
        self._ends, self._acting = np.zeros(shape, np.int8), np.zeros(shape, bool)
        self._inference = inference

    def observe(self, t: int) -> Observations:
        """Fill time t with the state."""
        env, (inputs, seen) = self._env, self._tensors
        env.observe(self._seen)
        inputs[t].copy_(seen)
        self._ends[t], self._acting[t] = env.end, env.acting
        observations = {name: array[t] for name, array in self._observations.items()}
        if self._groups:
            env.observe_groups({name: observations[name] for name in self._groups})
        if self.memory.size:
            observations[MEMORY][:] = self.memory
        return observations

    def evaluate(self, t: int, observations: Observations) -> Floats:
        """The outputs. Memory advances with a decision, and is cleared once a match has ended."""
        self.outputs[:, t] = outputs = self._inference.outputs(observations, self.memory)
        if self.memory.size:
            np.copyto(self.memory, observations[MEMORY], where=~self._acting[t, :, None])
            self.memory[self._ends[t] != End.RUNNING.value] = 0
        return outputs

    def batch(self, steps: int) -> Batch | None:
        """The first `steps` times, in part as views that the next fragment overwrites."""
        if not self._acting[:steps].any():
            return None
        actions, states = self.actions.reshape(self.rewards.size, -1), slice(steps + 1)
        log_p = self._inference.log_p(self.outputs.reshape(-1, len(actions)), actions)
        return Batch(
            {name: array[states] for name, array in self._observations.items()},
            self._ends[states],
            self._acting[states],
            self.actions[:steps],
            log_p.reshape(self.rewards.shape)[:steps],
            self.rewards[:steps],
        )
