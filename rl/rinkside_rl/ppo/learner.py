"""One PPO update: the advantages, and the passes over a batch."""

import math
import time
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from rinkside_rl.model.batch import MOSTLY, Batch
from rinkside_rl.model.distribution import Distribution
from rinkside_rl.model.encoders import Groups
from rinkside_rl.model.network import Network
from rinkside_rl.model.policy import Policy, Tensors
from rinkside_rl.model.precision import uses_bf16
from rinkside_rl.ppo.hyperparameters import Hyperparameters
from rinkside_rl.ppo.imitation import Imitation
from rinkside_rl.ppo.loss import HEALTH, Targets, ppo_loss
from rinkside_rl.ppo.muon import muon_factor
from rinkside_rl.ppo.novelty import Novelty
from rinkside_rl.ppo.optimizer import Optimizer
from rinkside_rl.ppo.states import States

MAX_LAG_WEIGHT = 3.0  # so that no one step, which the workers' policy found unlikely, rules a batch
IMITATION_SHARE = 0.25  # recorded steps for each step of a minibatch
CPU_PIECE, GPU_PIECE = 2_048, 32_768  # steps
TINY = torch.finfo(torch.float64).tiny


class Update(NamedTuple):
    health: dict[str, float] | None  # None if it went infinite and was undone
    weights: Tensors
    optimizer: Tensors
    seconds: float


class Learner:
    """A network and its optimiser. A batch goes to the device once, and stays there."""

    def __init__(
        self,
        policy: Policy,
        optimizer: Tensors,
        precision: str,
        device: torch.device | str = "cpu",
        recorded: Sequence[Batch] = (),
    ) -> None:
        self.device = torch.device(device)
        bf16 = uses_bf16(precision, self.device)
        self.description = f"{self.device.type}, {'bf16' if bf16 else 'fp32'}"
        self.network = Network.of(policy, bf16).to(self.device)
        self.optimizer = Optimizer(self.network)
        self.optimizer.load(optimizer)
        self._novelty = Novelty(optimizer, self.device)
        self._imitation = Imitation(recorded, self.device) if recorded else None
        # All that an update changes.
        self._state = [*self.optimizer.tensors, *self._novelty.tensors, *self.network.buffers()]

    def update(self, batches: Sequence[Batch], settings: Hyperparameters, seed: int) -> Update:
        started, before = time.perf_counter(), [tensor.clone() for tensor in self._state]
        states, healths = States(batches, self.device), []
        prepared, targets, explained = self._prepare(states, settings)
        minibatches = _minibatches(states, settings, seed)
        muon_lr = settings.lr * muon_factor(len(minibatches))
        for minibatch in minibatches:
            wanted = Targets.of_table(targets.index_select(0, minibatch))
            loss, health = ppo_loss(self.network, _pick(prepared, minibatch), wanted, settings)
            if self._imitation and settings.imitation:
                size = math.ceil(IMITATION_SHARE * len(minibatch))
                loss = loss + settings.imitation * self._imitation.sampled_loss(self.network, size)
            self.optimizer.descend(loss, settings.lr, muon_lr, settings.max_gradient)
            healths.append(health)
        health, report = torch.stack(healths).mean(0), None
        if torch.cat([tensor.flatten() for tensor in (health, *self._state)]).isfinite().all():
            report = dict(zip(HEALTH, health.tolist(), strict=True))
            report |= {"explained_variance": explained.item(), "learning_rate": settings.lr}
            report |= {"exploration": settings.exploration, "epochs": settings.epochs}
            report |= {"discount": settings.discount}
            report |= {"imitation": settings.imitation} if self._imitation else {}
        else:
            for tensor, earlier in zip(self._state, before, strict=True):
                tensor.copy_(earlier)
        state = self.network.weights(), self.optimizer.state() | self._novelty.state()
        return Update(report, *state, time.perf_counter() - started)

    @torch.no_grad()
    def _prepare(self, states: States, settings: Hyperparameters) -> tuple[Groups, Tensor, Tensor]:
        """Every state's inputs and targets, and the explained variance."""
        network, prepared = self.network, self.network.prepare(states.observations)
        outputs = self._outputs(prepared, states)
        if settings.exploration and network.returns.batches > 0:  # once inputs have their scale
            bonus = self._novelty.bonus(network.summary(prepared), states.rewards, states.acting)
            states.add_rewards(settings.exploration * bonus)
        values = network.returns.denormalize(outputs[-1])
        advantages = states.advantages(values, settings.discount, settings.gae_lambda)
        returns = advantages + values
        spread, mean = torch.std_mean(advantages[states.steps].double(), correction=0)
        variance = returns[states.steps].double().var(correction=0)
        explained = 1 - spread**2 / variance.maximum(spread**2 / 1e6 + TINY)
        log_p = Distribution(outputs[:-1], network.log_std, network.spec).log_p(states.actions)
        weights = (log_p - states.log_p).exp_().clamp_(max=MAX_LAG_WEIGHT)
        advantages = ((advantages.double() - mean) * states.acting / (spread + TINY)).float()
        network.rescale(states.observations, states.rows, returns)
        wanted = network.returns.normalize(returns)
        targets = Targets(states.actions, log_p, weights * advantages, wanted, states.acting)
        return network.prepare(states.observations), targets.as_table(), explained

    def _outputs(self, prepared: Groups, states: States) -> Tensor:
        """A piece at a time: small ones stay in a CPU's cache, and large ones keep a GPU busy."""
        size = GPU_PIECE if self.device.type == "cuda" else CPU_PIECE
        if states.sequences is None and len(states.needed) > MOSTLY * len(states.rewards):
            pieces = zip(*(group.split(size) for group in prepared.values()), strict=True)
            groups = (dict(zip(prepared, piece, strict=True)) for piece in pieces)
            return torch.cat([self.network(each) for each in groups], 1)
        outputs = states.rewards.new_zeros(self.network.spec.outputs, len(states.rewards))
        units = states.needed[:, None] if states.sequences is None else states.sequences
        for piece in units.split(size // units.shape[1]):
            numbers = piece.T.flatten()
            outputs[:, numbers] = self.network(_pick(prepared, numbers))
        return outputs


def _pick(groups: Groups, numbers: Tensor) -> Groups:
    return {name: group.index_select(0, numbers) for name, group in groups.items()}


def _minibatches(states: States, settings: Hyperparameters, seed: int) -> list[Tensor]:
    """Shuffled states or sequences for every epoch, in equal parts. A few repeat to fill up."""
    units = states.rows[:, None] if states.sequences is None else states.sequences
    generator = torch.Generator(units.device).manual_seed(seed)
    count = min(max(round(units.numel() / settings.minibatch), 1), len(units))
    minibatches: list[Tensor] = []
    for _ in range(settings.epochs):
        order = units[torch.randperm(len(units), generator=generator, device=units.device)]
        order = torch.cat([order, order[: -len(units) % count]])
        minibatches += order.view(count, -1, units.shape[1]).mT.flatten(1).unbind()
    return minibatches
