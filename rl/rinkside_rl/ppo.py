"""Proximal policy optimisation: the loss, the schedule and one update. Imports no Ray.

Workers play an update or two behind the learner. Clipping around their policy would count that lag
against each update, which then learns far less. So the clip is around the learner's policy
as the update begins, and each step is weighted by how much likelier that makes its action.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from rinkside_rl.batch import Batch
from rinkside_rl.distribution import Distribution
from rinkside_rl.network import Network, as_tensor
from rinkside_rl.optimizer import Adam
from rinkside_rl.settings import PPO
from rinkside_rl.tensorfile import Tensors

HEALTH = ("policy_loss", "value_loss", "entropy", "kl", "clip_fraction")
MAX_LAG_WEIGHT = 3.0  # so that no one step, which the workers' policy found unlikely, rules a batch
GPU_PIECE = 32_768  # steps


class Targets(NamedTuple):
    """What a minibatch is judged against, with the step as the last index."""

    actions: Tensor
    log_p: Tensor  # as the update begins
    advantages: Tensor
    values: Tensor
    acting: Tensor  # 1 for a decision, and 0 for a row that teaches only the value

    def as_rows(self) -> Tensor:
        """One row for each step, so that a minibatch is picked out at once."""
        return torch.column_stack([self.actions.T, *self[1:]])

    @classmethod
    def of_rows(cls, rows: Tensor) -> Targets:
        return cls(rows.T[:-4], *rows.T[-4:])


def decay(steps: int, settings: PPO) -> float:
    """The share of the learning rate and the entropy bonus that is left after so many steps."""
    return 1 - (1 - settings.decay_floor) * min(steps / settings.decay_steps, 1)


def differentiate(
    network: Network, inputs: Tensor, targets: Targets, settings: PPO, bonus: float
) -> Tensor:
    """Fill each parameter's `grad` with the gradient of the loss. Returns the HEALTH figures.

    The loss is policy_loss + settings.value_loss × value_loss − bonus × entropy.
    """
    activations = network.activations(inputs)
    outputs = network.outputs(activations)
    policy = Distribution(outputs, targets.actions, network)
    log_ratio = policy.log_p - targets.log_p
    ratio = log_ratio.exp()
    clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)
    gains = ratio * targets.advantages
    objective = gains.minimum(clipped * targets.advantages)
    errors = outputs[-1] - targets.values

    share, gradient = 1 / len(inputs), torch.empty_like(outputs)
    pull = gains.where(gains == objective, 0)  # none once pushed far enough the right way
    entropy = policy.differentiate(pull.mul_(-share), targets.acting * (bonus * -share), gradient)
    entropy = entropy * targets.acting
    torch.mul(errors, 2 * settings.value_loss * share, out=gradient[-1])
    network.backpropagate(activations, gradient)

    kl = ratio - 1 - log_ratio
    return torch.stack([-objective, errors * errors, entropy, kl, ratio != clipped]).mean(1)


class Trainer:
    """A network and its optimiser. A batch goes to the device once and stays there."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self.device = network.head.weight.device
        self._optimizer = Adam(network)
        self._state = [*self._optimizer.tensors, *network.buffers()]  # all that an update changes

    def moments(self) -> Tensors:
        return self._optimizer.state()

    def load(self, weights: Tensors, moments: Tensors) -> None:
        self.network.load(weights)
        self._optimizer.load(moments)

    @torch.inference_mode()
    def update(
        self, batches: Sequence[Batch], settings: PPO, steps: int
    ) -> dict[str, float] | None:
        """Learn from these steps. Returns None, with nothing changed, if a number went infinite."""
        before = [tensor.clone() for tensor in self._state]
        share = decay(steps, settings)
        lr, bonus = share * settings.lr, share * settings.entropy
        inputs, targets, rows, explained = self._prepare(batches, settings)
        healths = []
        for minibatch in self._minibatches(rows, settings, seed=steps):
            seen, wanted = inputs.index_select(0, minibatch), targets.index_select(0, minibatch)
            healths.append(
                differentiate(self.network, seen, Targets.of_rows(wanted), settings, bonus)
            )
            self._optimizer.descend(lr, settings.max_gradient)
        health = torch.stack(healths).mean(0)
        if not torch.cat([tensor.flatten() for tensor in (health, *self._state)]).isfinite().all():
            for tensor, earlier in zip(self._state, before, strict=True):
                tensor.copy_(earlier)
            return None
        report = dict(zip(HEALTH, health.tolist(), strict=True))
        return report | {"explained_variance": explained.item(), "learning_rate": lr}

    def _prepare(
        self, batches: Sequence[Batch], settings: PPO
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The inputs, the targets as rows, the rows that count, and the explained variance."""
        observations, actions, sampled_log_p, advantages, returns, acting, valued = (
            _join([as_tensor(array).to(self.device) for array in column])
            for column in zip(*batches, strict=True)
        )
        steps, rows = acting.nonzero()[:, 0], valued.nonzero()[:, 0]
        network, tiny = self.network, torch.finfo(torch.float64).tiny
        spread, mean = torch.std_mean(advantages[steps].double(), correction=0)
        explained = 1 - spread**2 / returns[steps].double().var(correction=0).maximum(
            spread**2 / 1e6 + tiny
        )
        log_p = self._log_p(inputs := network.prepare(observations), actions, settings)
        network.rescale(observations[rows] if network.inputs else observations, returns[rows])
        inputs = network.prepare(observations) if network.inputs else inputs
        weights = (log_p - sampled_log_p).exp_().clamp_(max=MAX_LAG_WEIGHT)
        advantages = weights * ((advantages.double() - mean) * acting / (spread + tiny)).float()
        targets = Targets(actions.T, log_p, advantages, network.returns(returns), acting.float())
        return inputs, targets.as_rows(), rows, explained

    def _log_p(self, inputs: Tensor, actions: Tensor, settings: PPO) -> Tensor:
        """A piece at a time: small ones stay in a CPU's cache, and large ones keep a GPU busy."""
        network = self.network
        pieces = inputs.split(GPU_PIECE if inputs.is_cuda else settings.minibatch)
        outputs = torch.cat([network.outputs(network.activations(piece)) for piece in pieces], 1)
        return Distribution(outputs, actions.T, network).log_p

    def _minibatches(self, rows: Tensor, settings: PPO, seed: int) -> list[Tensor]:
        """Shuffled rows for every epoch. A few repeat, so that all minibatches are of one size."""
        generator = torch.Generator(self.device).manual_seed(seed)
        size = min(settings.minibatch, len(rows))
        padding = -len(rows) % size
        minibatches: list[Tensor] = []
        for _ in range(settings.epochs):
            order = rows[torch.randperm(len(rows), generator=generator, device=self.device)]
            minibatches += torch.cat([order, order[:padding]]).split(size)
        return minibatches


def _join(parts: list[Tensor]) -> Tensor:
    return torch.cat(parts) if len(parts) > 1 else parts[0]
