"""Turns each group of observations into features for the network's trunk."""

import math

from torch import Tensor, nn

from rinkside_rl.model.running_mean_std import RunningMeanStd
from rinkside_rl.model.spec import MAX_DEVIATIONS, Group

MAX_GROWTH = 4.0  # of an input's deviation in one update, for which its weights make up


class Encoder(nn.Module):
    """Passes a vector on as it is. Other encoders extend it."""

    def __init__(self, group: Group) -> None:
        super().__init__()
        self.width = math.prod(group.shape)  # of the features

    def prepare(self, observations: Tensor) -> Tensor:
        """The part that is not learned, which a learner does once a batch."""
        return observations

    def forward(self, prepared: Tensor) -> Tensor:
        """features[step, width]"""
        return prepared

    def rescale(self, observations: Tensor, rows: Tensor, weight: Tensor, bias: Tensor) -> None:
        """Follow these rows' scale. `weight` and `bias` are the trunk's, for these features."""


class NormalizedVector(Encoder, RunningMeanStd):
    def __init__(self, group: Group) -> None:
        RunningMeanStd.__init__(self, math.prod(group.shape))
        self.width = len(self.mean)

    def prepare(self, observations: Tensor) -> Tensor:
        return self.normalize(observations).clamp_(-MAX_DEVIATIONS, MAX_DEVIATIONS)

    def rescale(self, observations: Tensor, rows: Tensor, weight: Tensor, bias: Tensor) -> None:
        """Only the first batch, and an input that leaves its known scale, change the outputs.

        Such values were clipped before, so the weights have learned nothing about their size.
        """
        known, old_mean, old_deviation = self.batches > 0, self.mean.clone(), self.deviation.clone()
        self.update(observations[rows])
        growth = self.deviation / old_deviation
        weight *= growth.where(known & (growth <= MAX_GROWTH), 1)
        bias -= weight @ self.normalize(old_mean).where(known, 0)


ENCODERS: dict[str, type[Encoder]] = {"identity": Encoder, "normalized": NormalizedVector}
