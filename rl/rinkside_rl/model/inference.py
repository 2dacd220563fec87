"""Chooses actions with a policy's network, for many players at once."""

import numpy as np
import torch
from numpy.typing import NDArray

from rinkside_envs.game import Floats
from rinkside_rl.model.batch import MOSTLY, Observations
from rinkside_rl.model.distribution import Distribution
from rinkside_rl.model.limits import Limiter
from rinkside_rl.model.network import Network
from rinkside_rl.model.policy import Policy
from rinkside_rl.model.precision import as_tensor
from rinkside_rl.model.sliders import as_inputs
from rinkside_rl.model.spec import SMALLEST_DRAW


class Inference:
    """An action is the best of each branch's logits, then the amounts' means, after adding noise.

    With no noise that is the likeliest action. With `noise` it is a sample from the policy.
    """

    def __init__(self, policy: Policy, bf16: bool = False) -> None:
        self.network = Network.of(policy, bf16).requires_grad_(False)
        self.network.trunk.to(self.network.dtype)  # rounded once for each load, not at every step
        self.spec = spec = policy.spec
        self._branches, self._means = spec.logits, spec.means
        self._logits = slice(spec.means.start)
        self._width = policy.metadata.spaces.action_width
        self._limits = policy.metadata.spaces.amount_limits
        metadata = policy.metadata
        self.limiter = Limiter(metadata.limits, metadata.spaces) if metadata.limits else None

    def inputs(self, seen: Floats, sliders: Floats, limits_state: Floats) -> Floats:
        """The network's flat list, of which the task's is the first part. All are by player."""
        own = [as_inputs(sliders)] * bool(sliders.size)
        own += [self.limiter.inputs(limits_state)] if self.limiter else []
        return np.concatenate([seen, *own], axis=1, dtype=np.float32) if own else seen

    def outputs(self, observations: Observations, memory: Floats | None = None) -> Floats:
        """[output, player] for observations[player], without the value.

        `memory` is filled with each player's state after this step.
        """
        groups = {name: as_tensor(array) for name, array in observations.items()}
        outputs, after = self.network.preferences(self.network.prepare(groups))
        if memory is not None and after is not None:
            memory[:] = after.numpy()
        return outputs.numpy()

    def outputs_for(
        self, acting: NDArray[np.bool_], observations: Observations, memory: Floats
    ) -> Floats:
        """The same, but only those of the acting players mean anything."""
        if np.count_nonzero(acting) > MOSTLY * len(acting):
            return self.outputs(observations, memory)
        outputs = np.zeros((self._means.stop, len(acting)), np.float32)
        if len(rows := acting.nonzero()[0]):
            after = memory[rows]
            outputs[:, rows] = self.outputs({k: v[rows] for k, v in observations.items()}, after)
            memory[rows] = after
        return outputs

    def noise(self, random: np.random.Generator, *shape: int) -> Floats:
        """[output, *shape]: Gumbel noise for the logits, and normal noise for the means."""
        noise = np.zeros((self._means.stop, *shape), np.float32)
        gumbel = random.random(dtype=np.float32, out=noise[self._logits])
        gumbel += SMALLEST_DRAW
        for _ in range(2):
            np.negative(np.log(gumbel, out=gumbel), out=gumbel)
        means = random.standard_normal(dtype=np.float32, out=noise[self._means])
        np.multiply(means.T, self.network.log_std.exp().numpy(), out=means.T)
        return noise

    def choose(self, outputs: Floats) -> Floats:
        """actions[player, action], with amounts that may lie beyond -1 and 1."""
        actions = np.empty((outputs.shape[1], self._width), np.float32)
        for column, branch in enumerate(self._branches):
            actions[:, column] = outputs[branch].argmax(0)
        actions[:, len(self._branches) :] = outputs[self._means].T
        return actions

    def playable(self, actions: Floats) -> Floats:
        """Clip the amounts, in place, to what a task takes."""
        if (amounts := actions[:, len(self._branches) :]).size:
            amounts.clip(-self._limits, self._limits, out=amounts)
        return actions

    def likeliest(self, observations: Observations, memory: Floats | None = None) -> Floats:
        return self.playable(self.choose(self.outputs(observations, memory)))

    def log_p(self, outputs: Floats, actions: Floats) -> Floats:
        """Of actions[step] under outputs[output, step]."""
        distribution = Distribution(torch.from_numpy(outputs), self.network.log_std, self.spec)
        return distribution.log_p(torch.from_numpy(actions)).numpy()
