"""Turns each group of observations into features for the network's trunk."""

import math
from collections.abc import Mapping

import torch
from torch import Tensor, nn

from rinkside_proto.table import FLOAT_MAX
from rinkside_rl.model.running_mean_std import RunningMeanStd
from rinkside_rl.model.spec import (
    ENTITY_WIDTH,
    INPUTS,
    MAX_CELL_DEVIATIONS,
    MAX_DEVIATIONS,
    Group,
    ModelSpec,
)
from rinkside_rl.model.trunk import linear

MAX_GROWTH = 4.0  # of an input's deviation in one update, for which its weights make up
MIN_VARIANCE = 1e-6  # of a normalised input in one batch; less is only rounding
MIN_REDUNDANT = 4  # so many inputs may say the same without being scaled down
MAX_REDUNDANT = 1_024  # a longer list's correlations would take too long to find
REDUNDANCY_SAMPLE = 512  # steps
SAMPLE_VALUES = 2**19  # of a batch's grids or entities, from which their scale is taken

Groups = Mapping[str, Tensor]


class Encoder(nn.Module):
    """Passes a vector on as it is. Other encoders extend it."""

    def __init__(self, group: Group, spec: ModelSpec) -> None:
        super().__init__()
        self.name = group.name

    def prepare(self, observations: Tensor) -> Tensor:
        """The part that is not learned, which a learner does once a batch."""
        return observations

    def forward(self, prepared: Groups) -> Tensor:
        """features[step, width]"""
        return prepared[self.name]

    def summary(self, prepared: Tensor) -> Tensor:
        """A vector for each step, which tells states apart and does not change with learning."""
        return prepared.flatten(1)

    def rescale(self, observations: Tensor, rows: Tensor) -> tuple[Tensor, Tensor] | None:
        """Follow these rows' scale. May return a slope and an offset that give the old features."""


class NormalizedVector(Encoder, RunningMeanStd):
    """Inputs that say much the same, such as a hundred rays, are scaled down together.

    They would otherwise drown the few that stand alone.
    """

    damping: Tensor  # a further divisor of each input

    def __init__(self, group: Group, spec: ModelSpec) -> None:
        RunningMeanStd.__init__(self, group.width)
        self.name = group.name
        self.register_buffer("damping", torch.ones(group.width))

    def normalize(self, values: Tensor) -> Tensor:
        return (values - self.mean) / (self.deviation * self.damping)

    def prepare(self, observations: Tensor) -> Tensor:
        return self.normalize(observations).clamp_(-MAX_DEVIATIONS, MAX_DEVIATIONS)

    def rescale(self, observations: Tensor, rows: Tensor) -> tuple[Tensor, Tensor]:
        """The line is fitted so that the outputs stay the same: exactly, but for clipping.

        It is not for the first batch, or for an input that leaves its known scale, since the
        weights have learned nothing about such values.
        """
        known, old_mean, old_deviation = self.batches > 0, self.mean.clone(), self.deviation.clone()
        old = self.prepare(observations := observations[rows])
        self.update(observations)
        if MIN_REDUNDANT < len(self.mean) <= MAX_REDUNDANT:
            self._update_damping(observations[:: math.ceil(len(rows) / REDUNDANCY_SAMPLE)])
        new = self.prepare(observations)
        fitted = known & (self.deviation <= MAX_GROWTH * old_deviation)
        centred = new - new.mean(0)
        variance = centred.square().mean(0)
        slope = (((old - old.mean(0)) * centred).mean(0) / variance).where(
            fitted & (variance > MIN_VARIANCE), 1
        )
        offset = (old.mean(0) - slope * new.mean(0)).where(fitted, -self.normalize(old_mean))
        return slope, offset.where(known, 0)

    def _update_damping(self, observations: Tensor) -> None:
        """An input's redundancy is the sum of its squared correlations with all the inputs."""
        values = self.prepare(observations)
        units = nn.functional.normalize(values - values.mean(0), dim=0)
        chance = len(self.mean) / len(values)  # what unrelated inputs come to in a sample
        redundancy = (units.T @ units).square().sum(0) - chance
        wanted = (redundancy / MIN_REDUNDANT).clamp(min=1)
        self.damping.lerp_(wanted, 1 / self.batches.clamp(min=1))


class GridEncoder(Encoder):
    """Convolutions with no pooling, so that where a thing is stays known."""

    def __init__(self, group: Group, spec: ModelSpec) -> None:
        super().__init__(group, spec)
        self.scale = RunningMeanStd(group.shape[-1])
        self._convolutions = group.convolutions
        # Each is a matrix over a patch's [row, column, layer], as Muon and the exports take it.
        self.layers = nn.ModuleList(
            nn.Linear(each.kernel**2 * each.before[-1], each.filters) for each in self._convolutions
        )

    def prepare(self, observations: Tensor) -> Tensor:
        """Along whole rows of cells, since a loop over a few layers is several times slower."""
        mean, deviation = (
            each.repeat(observations.shape[2]) for each in (self.scale.mean, self.scale.deviation)
        )
        values = observations.flatten(2).to(torch.float32, copy=True).sub_(mean).div_(deviation)
        return values.clamp_(-MAX_CELL_DEVIATIONS, MAX_CELL_DEVIATIONS).view(observations.shape)

    def forward(self, prepared: Groups) -> Tensor:
        values = prepared[self.name].permute(0, 3, 1, 2)
        for layer, (kernel, stride, padding, *_) in zip(
            self.layers, self._convolutions, strict=True
        ):
            weight, bias = (each.to(values.dtype) for each in layer.parameters())
            weight = weight.view(len(weight), kernel, kernel, -1).permute(0, 3, 1, 2)
            values = nn.functional.conv2d(values, weight, bias, stride, padding).relu_()
        return values.permute(0, 2, 3, 1).flatten(1)

    def rescale(self, observations: Tensor, rows: Tensor) -> None:
        self.scale.update(_sample(observations, rows).flatten(0, 2).float())


class EntityEncoder(Encoder):
    """The same two layers for each entity, and then each unit's maximum and its mean.

    The first layer also reads the flat list, so it can tell where an entity is from the player.
    """

    def __init__(self, group: Group, spec: ModelSpec) -> None:
        super().__init__(group, spec)
        self.scale = RunningMeanStd(group.shape[-1])
        self.first = nn.Linear(group.shape[-1], ENTITY_WIDTH)
        self.context = nn.Linear(spec.inputs, ENTITY_WIDTH) if spec.inputs else None
        self.second = nn.Linear(ENTITY_WIDTH, ENTITY_WIDTH)

    def prepare(self, observations: Tensor) -> Tensor:
        """Rows past the last entity of any step are dropped, and absent ones become 0."""
        present = observations[..., :1] != 0
        used = int((present.any(0)[:, 0].flip(0).cumsum(0) > 0).sum().clamp(min=1))
        present, values = present[:, :used], self.scale.normalize(observations[:, :used, 1:])
        values = values.clamp_(-MAX_DEVIATIONS, MAX_DEVIATIONS).where(present, 0)
        return torch.cat([present, values], -1)

    def forward(self, prepared: Groups) -> Tensor:
        present, values = prepared[self.name].tensor_split([1], -1)
        values = linear(values, self.first)
        if self.context:
            values = values + linear(prepared[INPUTS], self.context)[:, None]
        values = linear(values.relu_(), self.second).relu_() * present
        # With 1 more in the divisor, the mean also tells how many there are.
        return torch.cat([values.amax(1), values.sum(1) / (present.sum(1) + 1)], 1)

    def summary(self, prepared: Tensor) -> Tensor:
        return prepared.sum(1) / prepared[..., :1].sum(1).clamp(min=1).sqrt()

    def rescale(self, observations: Tensor, rows: Tensor) -> None:
        present, values = _sample(observations, rows).flatten(0, 1).tensor_split([1], -1)
        self.scale.update(values.where(present != 0, FLOAT_MAX))


def _sample(observations: Tensor, rows: Tensor) -> Tensor:
    count = math.ceil(SAMPLE_VALUES / observations[0].numel())
    return observations[rows[:: math.ceil(len(rows) / count)]]


ENCODERS: dict[str, type[Encoder]] = {
    "identity": Encoder,
    "normalized": NormalizedVector,
    "grid": GridEncoder,
    "entities": EntityEncoder,
}
