"""One PPO update: the advantages, and the passes over a batch."""

import time
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from rinkside_envs.game import Floats
from rinkside_proto import End
from rinkside_rl.config.settings import PPO
from rinkside_rl.model.batch import Batch
from rinkside_rl.model.distribution import Distribution
from rinkside_rl.model.network import Groups, Network
from rinkside_rl.model.policy import Policy, Tensors
from rinkside_rl.model.precision import as_tensor, uses_bf16
from rinkside_rl.ppo.advantages import estimate_advantages
from rinkside_rl.ppo.loss import HEALTH, Targets, ppo_loss
from rinkside_rl.ppo.lr_schedule import decay
from rinkside_rl.ppo.optimizer import Adam

MAX_LAG_WEIGHT = 3.0  # so that no one step, which the workers' policy found unlikely, rules a batch
GPU_PIECE = 32_768  # steps
TINY = torch.finfo(torch.float64).tiny


class Update(NamedTuple):
    health: dict[str, float] | None  # None if it went infinite and was undone
    weights: Tensors
    optimizer: Tensors
    seconds: float


class Learner:
    """A network and its optimiser. A batch goes to the device once, and stays there."""

    def __init__(
        self, policy: Policy, optimizer: Tensors, precision: str, device: torch.device | str = "cpu"
    ) -> None:
        self.device = torch.device(device)
        bf16 = uses_bf16(precision, self.device)
        self.description = f"{self.device.type}, {'bf16' if bf16 else 'fp32'}"
        self.network = Network.of(policy, bf16).to(self.device)
        self.optimizer = Adam(self.network)
        self.optimizer.load(optimizer)
        self._state = [
            *self.optimizer.tensors,
            *self.network.buffers(),
        ]  # all that an update changes

    def update(self, batches: Sequence[Batch], settings: PPO, steps: int) -> Update:
        started, before = time.perf_counter(), [tensor.clone() for tensor in self._state]
        share, healths = decay(steps, settings), []
        prepared, targets, rows, explained = self._prepare(batches, settings)
        for minibatch in self._minibatches(rows, settings, seed=steps):
            seen = {name: group.index_select(0, minibatch) for name, group in prepared.items()}
            wanted = Targets.of_table(targets.index_select(0, minibatch))
            loss, health = ppo_loss(self.network, seen, wanted, settings, share * settings.entropy)
            self.optimizer.descend(loss, share * settings.lr, settings.max_gradient)
            healths.append(health)
        health, report = torch.stack(healths).mean(0), None
        if torch.cat([tensor.flatten() for tensor in (health, *self._state)]).isfinite().all():
            report = dict(zip(HEALTH, health.tolist(), strict=True))
            report |= {"explained_variance": explained.item(), "learning_rate": share * settings.lr}
        else:
            for tensor, earlier in zip(self._state, before, strict=True):
                tensor.copy_(earlier)
        state = self.network.weights(), self.optimizer.state()
        return Update(report, *state, time.perf_counter() - started)

    @torch.no_grad()
    def _prepare(
        self, batches: Sequence[Batch], settings: PPO
    ) -> tuple[Groups, Tensor, Tensor, Tensor]:
        """Every state's inputs and targets, the states that count, and the explained variance."""
        network = self.network
        observations = {
            name: self._flat([batch.observations[name] for batch in batches])
            for name in batches[0].observations
        }
        policy = Distribution(self._outputs(observations, settings), network.log_std, network.spec)
        values = network.returns.denormalize(policy.values)
        edges = np.cumsum([batch.acting.size for batch in batches[:-1]], dtype=int)
        own_values = np.split(values.cpu().numpy(), edges)
        columns = (_columns(*pair, settings) for pair in zip(batches, own_values, strict=True))
        actions, sampled_log_p, advantages, acting, valued = map(
            self._flat, zip(*columns, strict=True)
        )
        steps, rows, returns = acting.nonzero()[:, 0], valued.nonzero()[:, 0], advantages + values
        spread, mean = torch.std_mean(advantages[steps].double(), correction=0)
        variance = returns[steps].double().var(correction=0)
        explained = 1 - spread**2 / variance.maximum(spread**2 / 1e6 + TINY)
        log_p = policy.log_p(actions)
        weights = (log_p - sampled_log_p).exp_().clamp_(max=MAX_LAG_WEIGHT)
        advantages = weights * ((advantages.double() - mean) * acting / (spread + TINY)).float()
        network.rescale(observations, rows, returns)
        targets = Targets(
            actions, log_p, advantages, network.returns.normalize(returns), acting.float()
        )
        return network.prepare(observations), targets.as_table(), rows, explained

    def _flat(self, arrays: Sequence[NDArray[Any]]) -> Tensor:
        """[time, row] arrays end to end, as [state], on the device."""
        parts = [as_tensor(array).to(self.device).flatten(0, 1) for array in arrays]
        return torch.cat(parts) if parts[1:] else parts[0]

    def _outputs(self, observations: Groups, settings: PPO) -> Tensor:
        """A piece at a time: small ones stay in a CPU's cache, and large ones keep a GPU busy."""
        size = GPU_PIECE if self.device.type == "cuda" else settings.minibatch
        pieces = zip(*(group.split(size) for group in observations.values()), strict=True)
        groups = (dict(zip(observations, piece, strict=True)) for piece in pieces)
        return torch.cat([self.network(self.network.prepare(each)) for each in groups], 1)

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


def _columns(batch: Batch, values: Floats, settings: PPO) -> list[NDArray[Any]]:
    """The actions, their log_p, the advantages, the steps, and the states whose value is taught."""
    values, acting = values.reshape(batch.acting.shape), batch.acting[:-1]
    advantages = estimate_advantages(
        batch.rewards, values, batch.ends, batch.acting, settings.discount, settings.gae_lambda
    )
    # A batch that ends while a player waits for its turn relies on that state's value. So the next
    # one, which starts there, must teach it.
    valued = acting.copy()
    valued[0] = batch.ends[0] == End.RUNNING.value
    columns = (batch.actions, batch.log_p, advantages, acting, valued)
    return [np.concatenate([each, np.zeros_like(each[:1])]) for each in columns]  # the last state
