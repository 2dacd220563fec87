"""Proximal policy optimisation: the loss, the schedule and one update. Imports no Ray."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from rinkside_rl.batch import Batch
from rinkside_rl.network import Network, Prediction, as_tensor
from rinkside_rl.optimizer import Adam
from rinkside_rl.settings import PPO
from rinkside_rl.tensorfile import Tensors


class Targets(NamedTuple):
    """What a minibatch is judged against, with the step as the last index."""

    actions: Tensor
    log_p: Tensor  # under the policy that sampled
    advantages: Tensor
    values: Tensor


class Health(NamedTuple):
    policy_loss: Tensor
    value_loss: Tensor
    entropy: Tensor
    kl: Tensor
    clip_fraction: Tensor


def decay(steps: int, settings: PPO) -> float:
    """The share of the learning rate and the entropy bonus that is left after so many steps."""
    return 1 - (1 - settings.decay_floor) * min(steps / settings.decay_steps, 1)


def loss(
    prediction: Prediction, targets: Targets, settings: PPO, entropy_bonus: float
) -> tuple[Tensor, Health]:
    log_p, entropies = prediction.judge(targets.actions)
    log_ratio = log_p - targets.log_p
    ratio = log_ratio.exp()
    with torch.no_grad():
        clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)
        held = (ratio - clipped) * targets.advantages > 0  # pushed far enough the right way
        kl = (ratio - 1 - log_ratio).mean()
        clip_fraction = (ratio != clipped).float().mean()
    policy_loss = -(clipped.where(held, ratio) * targets.advantages).mean()
    value_loss = nn.functional.mse_loss(prediction.values, targets.values)
    entropy = entropies.mean()
    total = policy_loss + settings.value_loss * value_loss - entropy_bonus * entropy
    return total, Health(policy_loss, value_loss, entropy, kl, clip_fraction)


class Trainer:
    """A network and its optimiser. A batch goes to the device once and stays there."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self.device = network.head.weight.device
        self._optimizer = Adam(network)

    def moments(self) -> Tensors:
        return self._optimizer.state()

    def load(self, weights: Tensors, moments: Tensors) -> None:
        self.network.load(weights)
        self._optimizer.load(moments)

    def update(
        self, batches: Sequence[Batch], settings: PPO, steps: int
    ) -> dict[str, float] | None:
        """Learn from these steps. Returns None, with nothing changed, if a number went infinite."""
        before = self.network.weights(), self.moments()
        share = decay(steps, settings)
        lr = share * settings.lr
        inputs, targets, rows, explained = self._prepare(batches)
        healths = []
        for minibatch in self._minibatches(rows, settings, seed=steps):
            chosen = targets.index_select(1, minibatch)
            prediction = self.network.predict(inputs.index_select(0, minibatch))
            total, health = loss(
                prediction, Targets(chosen[:-3], *chosen[-3:]), settings, share * settings.entropy
            )
            self._optimizer.descend(total, lr, settings.max_gradient)
            healths.append(torch.stack(health).detach())
        report = dict(zip(Health._fields, torch.stack(healths).mean(0).tolist(), strict=True))
        if not (self._is_finite() and all(map(math.isfinite, report.values()))):
            self.load(*before)
            return None
        return report | {"explained_variance": explained.item(), "learning_rate": lr}

    def _prepare(self, batches: Sequence[Batch]) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The inputs, the Targets stacked, the rows that count, and the explained variance."""
        observations, actions, log_p, advantages, returns, acting = (
            _join([as_tensor(array).to(self.device) for array in column])
            for column in zip(*batches, strict=True)
        )
        rows = acting.nonzero()[:, 0]
        spread, mean = torch.std_mean(advantages[rows], correction=0)
        explained = 1 - spread**2 / returns[rows].var(correction=0).clamp(min=1e-12)
        self.network.rescale(
            observations[rows] if self.network.inputs else observations, returns[rows]
        )
        columns = (log_p, (advantages - mean) / (spread + 1e-8), self.network.returns(returns))
        targets = torch.cat([actions.T, torch.stack(columns)])
        return self.network.prepare(observations), targets, rows, explained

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

    def _is_finite(self) -> bool:
        weights = torch.cat([tensor.flatten() for tensor in self.network.state_dict().values()])
        return bool(weights.isfinite().all()) and self._optimizer.is_finite()


def _join(parts: list[Tensor]) -> Tensor:
    return torch.cat(parts) if len(parts) > 1 else parts[0]
