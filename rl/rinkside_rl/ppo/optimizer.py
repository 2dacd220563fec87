"""Muon for the hidden matrices and Adam for the rest, over one flat vector, which is quickest."""

from collections import Counter

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.adam import adam  # torch.optim.Adam takes a second to import the compiler

from rinkside_rl.model.network import Network
from rinkside_rl.model.policy import Tensors
from rinkside_rl.ppo.muon import muon

BETAS = (0.9, 0.999)
EPSILON = 1e-5
MOMENTS = ("exp_avg", "exp_avg_sq")


class Optimizer:
    """Makes the network's parameters, and their gradients, views of its own vectors."""

    def __init__(self, network: Network) -> None:
        matrices = _muon_matrices(network)
        named = {name: p for name, p in network.named_parameters() if p.numel()}
        self._parameters, self._dtype = matrices | named, network.dtype
        self._weights = nn.utils.parameters_to_vector(self._parameters.values()).detach()
        self._gradient = torch.zeros_like(self._weights)
        self._moments = self._weights.new_zeros(len(MOMENTS), len(self._weights))
        self._step = self._weights.new_zeros(())
        self.tensors = (self._weights, self._moments, self._step)
        gradients = self._by_name(self._gradient)
        for name, weights in self._by_name(self._weights).items():
            self._parameters[name].data, self._parameters[name].grad = weights, gradients[name]
        vectors, start = (self._weights, self._gradient, *self._moments), 0
        self._stacks = []  # matrices of one shape take their step together
        for shape, count in Counter(matrix.shape for matrix in matrices.values()).items():
            size = count * shape.numel()
            self._stacks.append([v[start : start + size].view(count, *shape) for v in vectors[:3]])
            start += size
        self._rest = [[vector[start:]] for vector in vectors]

    def descend(self, loss: Tensor, lr: float, muon_lr: float, max_gradient: float) -> None:
        gradient = self._gradient.zero_()
        loss.backward()
        gradient /= torch.linalg.vector_norm(gradient).div_(max_gradient).clamp_(min=1)
        for weights, own, momentum in self._stacks:
            muon(weights, own, momentum, muon_lr, self._dtype)
        weights, own, first, second = self._rest
        adam(
            *(weights, own, first, second, [], [self._step]),
            fused=True,
            amsgrad=False,
            beta1=BETAS[0],
            beta2=BETAS[1],
            lr=lr,
            weight_decay=0,
            eps=EPSILON,
            maximize=False,
        )

    def state(self) -> Tensors:
        """A copy, under the names of the weights."""
        step = self._step.to("cpu", copy=True).numpy()
        state = {f"{name}/step": step for name in self._parameters}
        for kind, moment in zip(MOMENTS, self._moments.to("cpu", copy=True), strict=True):
            state |= {
                f"{name}/{kind}": part.numpy() for name, part in self._by_name(moment).items()
            }
        return state

    def load(self, state: Tensors) -> None:
        """An empty state starts afresh."""
        self._moments.zero_()
        self._step.zero_()
        if state:
            self._step += state[f"{next(iter(self._parameters))}/step"].item()
            for kind, moment in zip(MOMENTS, self._moments, strict=True):
                parts = [state[f"{name}/{kind}"] for name in self._parameters]
                moment.copy_(torch.from_numpy(np.concatenate(parts, axis=None)))

    def _by_name(self, flat: Tensor) -> dict[str, Tensor]:
        parts = flat.split([parameter.numel() for parameter in self._parameters.values()])
        named = zip(self._parameters.items(), parts, strict=True)
        return {name: part.view_as(parameter) for (name, parameter), part in named}


def _muon_matrices(network: Network) -> dict[str, nn.Parameter]:
    """In order of shape. Without layer normalisation Muon does not help, so there are none."""
    if not network.spec.layer_norm:
        return {}
    named = network.named_parameters()
    matrices = [(name, p) for name, p in named if p.ndim == 2 and p is not network.head.weight]
    return dict(sorted(matrices, key=lambda pair: pair[1].shape))
