"""A worker's [time, row] arrays, allocated once and filled in place."""

import numpy as np
import torch

from rinkside_envs.env import Env
from rinkside_envs.game import Floats
from rinkside_proto import End
from rinkside_rl.model.batch import Batch
from rinkside_rl.model.inference import Inference
from rinkside_rl.model.precision import as_tensor
from rinkside_rl.model.spec import INPUTS, MEMORY


class RolloutBuffer:
    """One role's, laid out as a `Batch`. `state[row]` and `sliders[row]` outlast it."""

    def __init__(
        self,
        horizon: int,
        env: Env,
        role: str,
        inference: Inference,
        state: Floats,
        sliders: Floats,
    ) -> None:
        self.horizon, self.state, self.sliders = horizon, state, sliders
        self._memory, self._limits_state = np.hsplit(state, [inference.spec.memory])
        self._env, self._role, self._rows = env, role, env.roles[role].rows
        shape, spec = (horizon + 1, len(state)), inference.spec
        # Inputs that the network takes as they are need no more bits than it computes with.
        halved = inference.network.dtype == torch.bfloat16 and spec.groups[0].encoder == "identity"
        inputs = np.zeros((*shape, spec.inputs), np.int16 if halved else np.float32)
        self._seen = np.zeros((len(state), len(env.roles[role].spaces.observations)), np.float32)
        self._inputs = as_tensor(inputs).unbind()
        self._groups = env.roles[role].spaces.allocate(*shape)
        own = {INPUTS: inputs, MEMORY: np.zeros((*shape, spec.memory), np.float32)}
        self._observations = {name: each for name, each in own.items() if each.size} | self._groups
        self._outputs = np.zeros((spec.means.stop, *shape), np.float32)
        self._actions = np.zeros((*shape, len(spec.branches) + spec.amounts), np.float32)
        self._rewards = np.zeros(shape, np.float32)
        self._ends, self._acting = np.zeros(shape, np.int8), np.zeros(shape, bool)
        alone = len(env.game.info.team_seats) == env.game.info.seats
        self._team_acting = None if alone and not inference.limiter else np.zeros(shape, bool)
        self.inference = inference

    def observe(self, t: int) -> None:
        """Fill time t with the state. A player who has to hold its action makes no decision."""
        env, rows, inference = self._env, self._rows, self.inference
        env.observe(self._seen, self._role)
        inputs = inference.inputs(self._seen, self.sliders, self._limits_state)
        self._inputs[t].copy_(torch.from_numpy(inputs))
        self._ends[t], self._acting[t] = env.end[rows], env.acting[rows]
        if inference.limiter:
            self._acting[t] &= inference.limiter.is_free(self._limits_state)
        if self._team_acting is not None:
            self._team_acting[t] = env.team_acting[rows]
        if self._groups:
            env.observe_groups({name: array[t] for name, array in self._groups.items()}, self._role)
        if self._memory.size:
            self._observations[MEMORY][t] = self._memory

    def choose(self, t: int, noise: Floats) -> Floats:
        """The actions. Memory advances with a decision, and is cleared once a match has ended."""
        inference, acting = self.inference, self._acting[t]
        observations = {name: array[t] for name, array in self._observations.items()}
        self._outputs[:, t] = outputs = inference.outputs_for(acting, observations, self._memory)
        if self._memory.size:
            np.copyto(self._memory, observations[MEMORY], where=~acting[:, None])
        self._actions[t] = actions = inference.choose(outputs + noise)
        actions = inference.playable(actions)
        if limiter := inference.limiter:
            actions = limiter.advance(self._limits_state, actions, self._env.acting[self._rows])
        if self.state.size:
            self.state[self._ends[t] != End.RUNNING.value] = 0
        return actions

    def reward(self, t: int, rewards: Floats) -> None:
        """`rewards` are those of all the environment's rows."""
        self._rewards[t] = rewards[self._rows]

    def batch(self, steps: int) -> Batch | None:
        """The first `steps` times, in part as views that the next fragment overwrites."""
        if not self._acting[:steps].any():
            return None
        actions, states = self._actions.reshape(self._rewards.size, -1), slice(steps + 1)
        log_p = self.inference.log_p(self._outputs.reshape(-1, len(actions)), actions)
        return Batch(
            {name: array[states] for name, array in self._observations.items()},
            self._ends[states],
            self._acting[states],
            self._actions[:steps],
            log_p.reshape(self._rewards.shape)[:steps],
            self._rewards[:steps],
            self._role,
            None if self._team_acting is None else self._team_acting[states],
        )
