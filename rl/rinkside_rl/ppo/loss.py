"""PPO's loss on one minibatch.

Workers play an update or two behind the learner. Clipping around their policy would count that lag
against each update, which then learns far less. So the clip is around the learner's policy
as the update begins, and each step is weighted by how much likelier that makes its action.
"""

from typing import NamedTuple, Self

import torch
from torch import Tensor

from rinkside_rl.model.distribution import Distribution
from rinkside_rl.model.encoders import Groups
from rinkside_rl.model.network import Network
from rinkside_rl.ppo.hyperparameters import Hyperparameters

# Unlike the entropy bonus, it brings back a choice that has become too unlikely to be tried.
BARRIER = 0.2
HEALTH = ("policy_loss", "value_loss", "entropy", "kl", "clip_fraction")


class Targets(NamedTuple):
    """What a minibatch is judged against."""

    actions: Tensor
    log_p: Tensor  # as the update begins
    advantages: Tensor
    values: Tensor
    acting: Tensor  # 1 for a decision, and 0 for a state that teaches only the value

    def as_table(self) -> Tensor:
        """One row for each step, so that a minibatch is picked out at once."""
        return torch.column_stack(self)

    @classmethod
    def of_table(cls, table: Tensor) -> Self:
        return cls(table[:, :-4], *table.T[-4:])


def ppo_loss(
    network: Network, prepared: Groups, targets: Targets, settings: Hyperparameters
) -> tuple[Tensor, Tensor]:
    """The loss, and the HEALTH figures."""
    preferences, values = network(prepared).split([network.spec.outputs - 1, 1])
    policy = Distribution(preferences, network.log_std, network.spec)
    log_ratio = policy.log_p(targets.actions) - targets.log_p
    ratio, advantages = log_ratio.exp(), targets.advantages
    clipped = ratio.detach().clamp(1 - settings.clip, 1 + settings.clip)
    # The smaller of the two gains. The clipped one is a constant, so it needs no gradient.
    gain = ratio.where(ratio.detach() * advantages <= clipped * advantages, clipped) * advantages
    errors = (values[0] - targets.values).square()
    entropy = policy.entropy() * targets.acting
    loss = (
        (-gain).add(errors, alpha=settings.value_loss).sub(entropy, alpha=settings.entropy).mean()
    )
    if settings.exploration:
        loss = (
            loss + BARRIER * settings.exploration * (policy.log_barrier() * targets.acting).mean()
        )
    with torch.no_grad():
        health = torch.stack([-gain, errors, entropy, ratio - 1 - log_ratio, ratio != clipped])
    return loss, health.mean(1)
