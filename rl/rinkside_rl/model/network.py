"""The policy's network: an encoder for each group, a ReLU trunk, and one head."""

import itertools
import math
from collections.abc import Mapping
from typing import Self

import torch
from torch import Tensor, nn

from rinkside_envs.game import Game
from rinkside_rl.model.encoders import ENCODERS
from rinkside_rl.model.policy import Metadata, Policy, Tensors
from rinkside_rl.model.running_mean_std import RunningMeanStd
from rinkside_rl.model.spec import ModelSpec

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
        self._layers = [nn.Linear(*pair) for pair in itertools.pairwise(widths)]
        self.trunk = nn.ModuleList(self._layers)  # registers them; the list is quicker to read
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

    def weights(self) -> Tensors:
        return {name: tensor.cpu().numpy().copy() for name, tensor in self.state_dict().items()}

    def load(self, weights: Tensors) -> None:
        self.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})

    def prepare(self, observations: Groups) -> Groups:
        encoders = self._encoders.items()
        return {name: each.prepare(observations[name]).to(self.dtype) for name, each in encoders}

    def forward(self, prepared: Groups) -> Tensor:
        features = [each.forward(prepared[name]) for name, each in self._encoders.items()]
        values, dtype = torch.cat(features, 1) if features[1:] else features[0], self.dtype
        for layer in self._layers:
            values = nn.functional.linear(
                values, layer.weight.to(dtype), layer.bias.to(dtype)
            ).relu_()
        return (self.head.weight.to(dtype) @ values.T).float() + self.head.bias[:, None]

    @torch.no_grad()
    def rescale(self, observations: Groups, rows: Tensor, returns: Tensor) -> None:
        """Follow the scale of these rows of the data, so that learning depends on no unit.

        The first layer and the value head are adjusted to match, so the outputs stay the same.
        """
        first, widths = self._layers[0], [encoder.width for encoder in self._encoders.values()]
        for (name, encoder), weight in zip(
            self._encoders.items(), first.weight.split(widths, 1), strict=True
        ):
            encoder.rescale(observations[name], rows, weight, first.bias)
        known = self.returns.batches > 0  # before that, the values mean nothing
        old_deviation, bias = self.returns.deviation.clone(), self.head.bias[-1:]
        old_bias = self.returns.denormalize(bias)
        self.returns.update(returns[rows, None])
        self.head.weight[-1] *= (old_deviation / self.returns.deviation).where(known, 1)
        bias.copy_(self.returns.normalize(old_bias).where(known, bias))


def new_policy(game: Game, hidden: tuple[int, ...], seed: int) -> Policy:
    """It plays as it does in training, until an exam shows that the likeliest action is as good."""
    metadata = Metadata(
        game.info.name, game.info.rules_version, game.spaces, hidden, stochastic=True
    )
    network = Network(ModelSpec.of(game.spaces, hidden))
    network.initialize(seed)
    return Policy(metadata, network.weights())
