"""The policy's network: an encoder for each group, perhaps memory, a trunk or two, and one head."""

import math
from typing import Any, Self

import torch
from torch import Tensor, nn

from rinkside_envs.game import Game
from rinkside_envs.spaces import MASK
from rinkside_rl.config.settings import Model
from rinkside_rl.model.distribution import FORBIDDEN
from rinkside_rl.model.encoders import ENCODERS, EntityEncoder, Groups
from rinkside_rl.model.memory import Memory
from rinkside_rl.model.policy import Metadata, Policy, Tensors
from rinkside_rl.model.running_mean_std import RunningMeanStd
from rinkside_rl.model.spec import DAMPING, ModelSpec
from rinkside_rl.model.trunk import Trunk

FIRST_BIAS = 0.2  # its deviation
RETURN_MEMORY = 50  # updates over which the scale of returns is averaged


class Network(nn.Module):
    """Outputs are [output, step], so that a softmax over a few logits runs along long rows."""

    def __init__(self, spec: ModelSpec, bf16: bool = False) -> None:
        super().__init__()
        self.spec = spec
        self.dtype = torch.bfloat16 if bf16 else torch.float32  # of the matrix products only
        self.encoders = {group.name: ENCODERS[group.encoder](group, spec) for group in spec.groups}
        for group in spec.groups:
            self.add_module(group.prefix, self.encoders[group.name])
        self.memory = Memory(spec.features, spec.memory) if spec.memory else None
        widths = (spec.features + spec.memory, *spec.hidden)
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
        if self.memory:
            for weight in (*self.memory.weight_ih.chunk(3), *self.memory.weight_hh.chunk(3)):
                nn.init.orthogonal_(weight, 1, generator)
            for bias in (self.memory.bias_ih, self.memory.bias_hh):
                nn.init.zeros_(bias)
        self.head.weight[-1] = 0
        for trunk in self.trunks:  # with no bias, a layer normalisation hides the inputs' size
            nn.init.normal_(trunk.layers[0].bias, 0, FIRST_BIAS, generator)

    def weights(self) -> Tensors:
        return {name: tensor.cpu().numpy().copy() for name, tensor in self.state_dict().items()}

    def load(self, weights: Tensors) -> None:
        """Before format 3, all the inputs shared one count of batches, which is broadcast."""
        for name, tensor in self.state_dict().items():
            if name in weights or name != DAMPING:  # which came with format 5
                tensor.copy_(torch.tensor(weights[name]))

    def prepare(self, observations: Groups) -> Groups:
        """The mask and the memory have no encoder, and stay as they are."""
        prepared = dict(observations)
        for name, encoder in self.encoders.items():
            prepared[name] = encoder.prepare(observations[name]).to(self.dtype)
        return prepared

    def forward(self, prepared: Groups) -> Tensor:
        features, _ = self._features(prepared)
        if not self.critic:
            return _masked(self._head(self.trunk, features, slice(None)), prepared)
        values = self._head(self.critic, features, slice(-1, None))
        return _masked(torch.cat([self._head(self.trunk, features, slice(-1)), values]), prepared)

    def preferences(self, prepared: Groups) -> tuple[Tensor, Tensor | None]:
        """All that playing needs: the outputs but for the value, and any next memory."""
        features, memory = self._features(prepared)
        return _masked(self._head(self.trunk, features, slice(-1)), prepared), memory

    def summary(self, prepared: Groups) -> Tensor:
        return _joined([each.summary(prepared[name]) for name, each in self.encoders.items()])

    def _features(self, prepared: Groups) -> tuple[Tensor, Tensor | None]:
        features = _joined([encoder.forward(prepared) for encoder in self.encoders.values()])
        if not self.memory:
            return features, None
        memory = self.memory.advance(features, prepared)
        return torch.cat([features, memory.to(self.dtype)], 1), memory

    def _head(self, trunk: Trunk, features: Tensor, outputs: slice) -> Tensor:
        weight, bias = self.head.weight[outputs], self.head.bias[outputs, None]
        return (weight.to(self.dtype) @ trunk.forward(features).T).float() + bias

    def _readers(self) -> list[tuple[Tensor, Tensor]]:
        """The weight and the bias of each layer whose inputs begin with the flat list."""
        layers = [trunk.layers[0] for trunk in self.trunks]
        entities = (each for each in self.encoders.values() if isinstance(each, EntityEncoder))
        layers += [encoder.context for encoder in entities if encoder.context]
        memory = [(self.memory.weight_ih, self.memory.bias_ih)] if self.memory else []
        return [*((layer.weight, layer.bias) for layer in layers), *memory]

    @torch.no_grad()
    def rescale(self, observations: Groups, rows: Tensor, returns: Tensor) -> None:
        """Follow the scale of these rows of the data, so that learning depends on no unit.

        For the flat list and the returns, weights are adjusted so that the outputs stay the same.
        """
        for name, encoder in self.encoders.items():
            if line := encoder.rescale(observations[name], rows):
                slope, offset = line
                for weight, bias in self._readers():
                    bias += weight[:, : len(slope)] @ offset
                    weight[:, : len(slope)] *= slope
        known = self.returns.batches > 0  # before that, the values mean nothing
        old_deviation, bias = self.returns.deviation.clone(), self.head.bias[-1:]
        old_bias = self.returns.denormalize(bias)
        self.returns.update(returns[rows, None])
        self.head.weight[-1] *= (old_deviation / self.returns.deviation).where(known, 1)
        bias.copy_(self.returns.normalize(old_bias).where(known, bias))


def _joined(parts: list[Tensor]) -> Tensor:
    return torch.cat(parts, 1) if parts[1:] else parts[0]


def _masked(outputs: Tensor, prepared: Groups) -> Tensor:
    if MASK not in prepared:
        return outputs
    allowed = prepared[MASK].T
    allowed = nn.functional.pad(allowed, (0, 0, 0, len(outputs) - len(allowed)), value=True)
    return outputs.where(allowed, FORBIDDEN)


def new_policy(game: Game, model: Model, seed: int, **design: Any) -> Policy:
    """It plays as it does in training, until an exam shows that the likeliest action is as good."""
    metadata = Metadata(
        game.info.name,
        game.info.rules_version,
        game.spaces,
        model.hidden,
        stochastic=True,
        layer_norm=True,
        own_critic=model.critic == "own",
        memory=model.memory,
        **design,
    )
    if game.roles:
        roles = {role: new_policy(own, model, seed, **design) for role, own in game.roles.items()}
        return Policy(metadata, {}).with_roles(roles)
    network = Network(metadata.spec)
    network.initialize(seed)
    return Policy(metadata, network.weights())
