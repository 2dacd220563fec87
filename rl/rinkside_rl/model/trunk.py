"""A stack of linear layers, each followed by a layer normalisation and a ReLU."""

import functools
import itertools
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from rinkside_rl.model.spec import NORM_EPSILON


class Trunk(nn.ModuleList):
    """It computes in the type of its input."""

    def __init__(self, widths: Sequence[int], layer_norm: bool) -> None:
        layers = [nn.Linear(*pair) for pair in itertools.pairwise(widths)]
        super().__init__(layers)
        self.layers, self._layer_norm = layers, layer_norm  # a list is quicker to read

    def forward(self, values: Tensor) -> Tensor:
        dtype = values.dtype
        for layer in self.layers:
            values = linear(values, layer)
            if self._layer_norm:
                # On a CPU it takes half as long with a gain and a shift as without.
                shape, constants = (
                    values.shape[1:],
                    _identity(values.shape[1], dtype, values.device),
                )
                values = nn.functional.layer_norm(values, shape, *constants, NORM_EPSILON)
            values = values.relu_()
        return values


def linear(values: Tensor, layer: nn.Linear) -> Tensor:
    return nn.functional.linear(values, layer.weight.to(values.dtype), layer.bias.to(values.dtype))


@functools.cache
def _identity(width: int, dtype: torch.dtype, device: torch.device) -> tuple[Tensor, Tensor]:
    gain = torch.ones(width, dtype=dtype, device=device)
    return gain, torch.zeros_like(gain)
