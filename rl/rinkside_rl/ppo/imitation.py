"""Behaviour cloning: learning to take the actions of recorded matches."""

import itertools
import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from rinkside_rl.model.batch import Batch
from rinkside_rl.model.distribution import FORBIDDEN, Distribution
from rinkside_rl.model.network import Network
from rinkside_rl.model.policy import Policy
from rinkside_rl.ppo.optimizer import Optimizer
from rinkside_rl.ppo.states import States

MINIBATCH = 256
EPOCHS, MIN_UPDATES, MAX_UPDATES = 8, 300, 2_000
LR, MUON_LR, MAX_GRADIENT = 2e-3, 1e-2, 1.0
VALUE_LOSS = 0.1  # a few matches say little of the value, and are soon learned by heart
MIN_DEVIATION = 0.2  # of an amount, so that rewards can still find something better


class Imitation:
    """Recorded matches on the learner's device."""

    def __init__(self, batches: Sequence[Batch], device: torch.device) -> None:
        self.states = states = States(batches, device)
        self._units = states.steps[:, None] if states.sequences is None else states.sequences
        self._generator = torch.Generator(device).manual_seed(0)

    def sample(self, size: int) -> Tensor:
        """The numbers of about so many states."""
        units, count = self._units, math.ceil(size / self._units.shape[1])
        drawn = torch.randint(len(units), (count,), generator=self._generator, device=units.device)
        return units[drawn].T.flatten()

    def outputs(self, network: Network, numbers: Tensor) -> Tensor:
        groups = self.states.observations
        return network(network.prepare({name: own[numbers] for name, own in groups.items()}))

    def loss(self, network: Network, outputs: Tensor, numbers: Tensor) -> Tensor:
        """It leaves the amounts' deviations alone, and ignores a choice that the mask forbade."""
        policy = Distribution(outputs[:-1], network.log_std.detach(), network.spec)
        log_p = policy.log_p(self.states.actions[numbers])
        return -(log_p.where(log_p > FORBIDDEN / 2, 0) * self.states.acting[numbers]).mean()

    def sampled_loss(self, network: Network, size: int) -> Tensor:
        numbers = self.sample(size)
        return self.loss(network, self.outputs(network, numbers), numbers)


def imitate(policy: Policy, batches: Sequence[Batch], discount: float) -> Policy:
    """One role's policy after it has learned the recorded actions, and what they earned."""
    network, imitation = Network.of(policy), Imitation(batches, torch.device("cpu"))
    optimizer, states = Optimizer(network), imitation.states
    returns = torch.from_numpy(np.concatenate([_returns(batch, discount) for batch in batches]))
    network.rescale(states.observations, states.steps, returns)
    values = network.returns.normalize(returns)
    updates = min(max(EPOCHS * len(states.steps) // MINIBATCH, MIN_UPDATES), MAX_UPDATES)
    for left in np.linspace(1, 0, updates, endpoint=False).tolist():
        outputs = imitation.outputs(network, numbers := imitation.sample(MINIBATCH))
        errors = (outputs[-1] - values[numbers]).square() * states.acting[numbers]
        loss = imitation.loss(network, outputs, numbers) + VALUE_LOSS * errors.mean()
        optimizer.descend(loss, left * LR, left * MUON_LR, MAX_GRADIENT)
    _fit_deviations(network, imitation)
    return Policy(policy.metadata, network.weights())


@torch.no_grad()
def _fit_deviations(network: Network, imitation: Imitation) -> None:
    numbers, spec = imitation.sample(8 * MINIBATCH), network.spec
    amounts = imitation.states.actions[numbers].T[len(spec.branches) :]
    misses = (imitation.outputs(network, numbers)[spec.means] - amounts).square()
    acting = imitation.states.acting[numbers]
    deviations = (misses @ acting / acting.sum().clamp(min=1)).sqrt().clamp(min=MIN_DEVIATION)
    network.log_std.copy_(deviations.log().minimum(network.log_std))


def _returns(batch: Batch, discount: float) -> np.ndarray:
    """Of each state of a batch with one row, in which only a match's last state is not acting."""
    steps = zip(batch.rewards[::-1, 0].tolist(), batch.acting[-2::-1, 0].tolist(), strict=True)
    backwards = itertools.accumulate(
        steps, lambda later, step: (step[0] + discount * later) * step[1], initial=0.0
    )
    return np.fromiter(backwards, np.float32)[::-1]
