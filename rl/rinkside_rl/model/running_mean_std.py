"""Running statistics, which give inputs and returns of any size the same scale."""

import math

import torch
from torch import Tensor, nn

from rinkside_proto.table import FLOAT_MAX

MIN_DEVIATION = 1e-30
RESOLUTION = 1e-6  # of a mean: smaller changes are lost in the rounding of 32 bits


class RunningMeanStd(nn.Module):
    """A running mean and deviation, which travel with the weights."""

    mean: Tensor
    deviation: Tensor
    batches: Tensor

    def __init__(self, size: int, memory: float = math.inf) -> None:
        super().__init__()
        self._memory = memory
        self.register_buffer("mean", torch.zeros(size))
        self.register_buffer("deviation", torch.ones(size))
        self.register_buffer("batches", torch.zeros(size))  # in which each value was there

    def update(self, batch: Tensor) -> None:
        """In 64 bits, where no square overflows. The largest float stands for "nothing there"."""
        real = ~(batch.abs() >= FLOAT_MAX)
        count, batch = real.sum(0), batch.double()
        mean = batch.where(real, 0).sum(0) / count.clamp(min=1)
        spread = (batch - mean).where(real, 0).square_().sum(0) / count.clamp(min=1)
        share = (count > 0).double() / self.batches.add_(count > 0).clamp(1, self._memory)
        shift = mean - self.mean
        variance = (1 - share) * (self.deviation.double() ** 2 + share * shift**2) + share * spread
        self.mean.copy_(self.mean + share * shift)
        floor = (RESOLUTION * self.mean.abs()).clamp(min=MIN_DEVIATION)
        self.deviation.copy_(variance.sqrt().maximum(floor))

    def normalize(self, values: Tensor) -> Tensor:
        return (values - self.mean) / self.deviation

    def denormalize(self, values: Tensor) -> Tensor:
        return values * self.deviation + self.mean
