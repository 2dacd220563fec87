"""Chooses actions with a policy's network, for many players at once."""

import itertools
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from rinkside_envs.game import Floats
from rinkside_rl.distribution import Distribution
from rinkside_rl.network import Network, as_tensor
from rinkside_rl.policy import Policy


class Actor:
    """An action is the best of each branch's logits, then the amounts' means, after adding noise.

    With no noise that is the likeliest action. With `noise` it is a sample from the policy.
    """

    def __init__(self, policy: Policy, bf16: bool = False) -> None:
        self.network = Network.of(policy).eval()
        self.network.bf16 = bf16
        if bf16:  # rounded once for each load, not at every step
            self.network.trunk.bfloat16()
            self.network.head.weight.data = self.network.head.weight.bfloat16()
        edges = [0, *itertools.accumulate(self.network.sizes)]
        self._branches = [slice(*pair) for pair in itertools.pairwise(edges)]
        self._logits, self._means = self.network.logits, self.network.means
        self._width = policy.about.spaces.action_width

    def outputs(self, observations: NDArray[Any]) -> Floats:
        """[output, player] for observations[player, input]."""
        return self.network.forward(as_tensor(observations)).numpy()

    def noise(self, random: np.random.Generator, *shape: int) -> Floats:
        """[output, *shape]: Gumbel noise for the logits, and normal noise for the means."""
        noise = np.zeros((self.network.head.out_features, *shape), np.float32)
        gumbel = random.random(dtype=np.float32, out=noise[self._logits])
        with np.errstate(divide="ignore"):  # a draw of 0 only rules its choice out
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
            amounts.clip(-1, 1, out=amounts)
        return actions

    def likeliest(self, observations: Floats) -> Floats:
        return self.playable(self.choose(self.outputs(observations)))

    def appraise(self, outputs: Floats, actions: Floats) -> tuple[Floats, Floats]:
        """The log-probability of actions[step], and the value, under outputs[output, step]."""
        network, said = self.network, torch.from_numpy(outputs)
        log_p = Distribution(said, torch.from_numpy(actions).T, network).log_p
        return log_p.numpy(), network.as_returns(said[-1]).numpy()
