"""The policy's network: an encoder for each group, a trunk or two, and one head."""

import math
from collections.abc import Mapping
from typing import Self

import torch
from torch import Tensor, nn

from rinkside_envs.game import Game
from rinkside_rl.config.settings import Model
from rinkside_rl.model.encoders import ENCODERS
from rinkside_rl.model.policy import Metadata, Policy, Tensors
from rinkside_rl.model.running_mean_std import RunningMeanStd
from rinkside_rl.model.spec import ModelSpec
from rinkside_rl.model.trunk import Trunk

FIRST_BIAS = 0.2  # its deviation
RETURN_MEMORY = 50  # updates over which the scale of returns is averaged

Groups = Mapping[str, Tensor]


class Network(nn.Module):
    """Outputs are [output, step], so that a softmax over a few logits runs along long rows."""

    def __init__(self, spec: ModelSpec, bf16: bool = False) -> None:
        super().__init__()
        self.spec = spec
        self.dtype = torch.bfloat16 if bf16 else torch.float32  # of the matrix products only
        self._encoders = {group.name: ENCODERS[group.encoder](group) for group in spec.groups}
        for name, encoder in self._encoders.items():
            self.add_module(name, encoder)
        widths = (sum(encoder.width for encoder in self._encoders.values()), *spec.hidden)
        self.trunk = Trunk(widths, spec.layer_norm)
        self.critic = Trunk(widths, spec.layer_norm) if spec.own_critic else None
        self.trunks = [self.trunk, self.critic] if self.critic else [self.trunk]
        self.head = nn.Linear(widths[-1], spec.outputs)
        self.log_std = nn.Parameter(torch.full((spec.amounts,), math.log(0.5)))
        self.returns = RunningMeanStd(1, RETURN_MEMORY)

    @classmethod
    def of(cls, policy: Policy, bf16: bool = False) -> Self:
        network = cls(policy.spec, bf16)
        network.load(policy.weights)
        return network

    @torch.no_grad()
    def initialize(self, seed: int) -> None:
        """Start with every action about equally likely, and every value 0, in any unit."""
        generator = torch.Generator().manual_seed(seed)
        for layer in self.modules():
            if isinstance(layer, nn.Linear):
                gain = 0.01 if layer is self.head else math.sqrt(2)
                nn.init.orthogonal_(layer.weight, gain, generator)
                nn.init.zeros_(layer.bias)
        self.head.weight[-1] = 0
        for trunk in self.trunks:  # with no bias, a layer normalisation hides the inputs' size
            nn.init.normal_(trunk.layers[0].bias, 0, FIRST_BIAS, generator)

    def weights(self) -> Tensors:
        return {name: tensor.cpu().numpy().copy() for name, tensor in self.state_dict().items()}

    def load(self, weights: Tensors) -> None:
        self.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})

    def prepare(self, observations: Groups) -> Groups:
        encoders = self._encoders.items()
        return {name: each.prepare(observations[name]).to(self.dtype) for name, each in encoders}

    def forward(self, prepared: Groups) -> Tensor:
        if not self.critic:
            return self._head(self.trunk, prepared, slice(None))
        values = self._head(self.critic, prepared, slice(-1, None))
        return torch.cat([self.preferences(prepared), values])

    def preferences(self, prepared: Groups) -> Tensor:
        """All outputs but the value, which is all that playing needs."""
        return self._head(self.trunk, prepared, slice(-1))

    def _head(self, trunk: Trunk, prepared: Groups, outputs: slice) -> Tensor:
        features = [each.forward(prepared[name]) for name, each in self._encoders.items()]
        hidden = trunk.forward(torch.cat(features, 1) if features[1:] else features[0])
        weight, bias = self.head.weight[outputs], self.head.bias[outputs, None]
        return (weight.to(self.dtype) @ hidden.T).float() + bias

    @torch.no_grad()
    def rescale(self, observations: Groups, rows: Tensor, returns: Tensor) -> None:
        """Follow the scale of these rows of the data, so that learning depends on no unit.

        The first layers and the value head are adjusted to match, so the outputs stay the same.
        """
        firsts = [trunk.layers[0] for trunk in self.trunks]
        weight, bias = torch.cat([f.weight for f in firsts]), torch.cat([f.bias for f in firsts])
        parts = weight.split([encoder.width for encoder in self._encoders.values()], 1)
        for (name, encoder), part in zip(self._encoders.items(), parts, strict=True):
            encoder.rescale(observations[name], rows, part, bias)
        for number, first in enumerate(firsts):
            first.weight.copy_(weight.chunk(len(firsts))[number])
            first.bias.copy_(bias.chunk(len(firsts))[number])
        known = self.returns.batches > 0  # before that, the values mean nothing
        old_deviation, bias = self.returns.deviation.clone(), self.head.bias[-1:]
        old_bias = self.returns.denormalize(bias)
        self.returns.update(returns[rows, None])
        self.head.weight[-1] *= (old_deviation / self.returns.deviation).where(known, 1)
        bias.copy_(self.returns.normalize(old_bias).where(known, bias))


def new_policy(game: Game, model: Model, seed: int) -> Policy:
    """It plays as it does in training, until an exam shows that the likeliest action is as good."""
    metadata = Metadata(
        game.info.name,
        game.info.rules_version,
        game.spaces,
        model.hidden,
        stochastic=True,
        layer_norm=True,
        own_critic=model.critic == "own",
    )
    network = Network(metadata.spec)
    network.initialize(seed)
    return Policy(metadata, network.weights())
