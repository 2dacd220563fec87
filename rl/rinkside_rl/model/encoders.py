"""Turns each group of observations into features for the network's trunk."""

import math

from torch import Tensor, nn

from rinkside_rl.model.running_mean_std import RunningMeanStd
from rinkside_rl.model.spec import MAX_DEVIATIONS, Group

MAX_GROWTH = 4.0  # of an input's deviation in one update, for which its weights make up
MIN_VARIANCE = 1e-6  # of a normalised input in one batch; less is only rounding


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
        """The weights are fitted so that the outputs stay the same: exactly, but for clipping.

        They are not for the first batch, or for an input that leaves its known scale, since
        they have learned nothing about such values.
        """
        known, old_mean, old_deviation = self.batches > 0, self.mean.clone(), self.deviation.clone()
        old = self.prepare(observations := observations[rows])
        self.update(observations)
        new = self.prepare(observations)
        fitted = known & (self.deviation <= MAX_GROWTH * old_deviation)
        centred = new - new.mean(0)
        variance = centred.square().mean(0)
        slope = (((old - old.mean(0)) * centred).mean(0) / variance).where(
            fitted & (variance > MIN_VARIANCE), 1
        )
        offset = (old.mean(0) - slope * new.mean(0)).where(fitted, -self.normalize(old_mean))
        bias += weight @ offset.where(known, 0)
        weight *= slope


ENCODERS: dict[str, type[Encoder]] = {"identity": Encoder, "normalized": NormalizedVector}
