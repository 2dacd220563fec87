"""The Muon step: momentum, with all its singular values brought near 1.

`torch.optim.Muon` takes the same step, but always in bf16, which most CPUs only emulate.
"""

import torch
from torch import Tensor

MOMENTUM = 0.9
NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)  # the coefficients of an odd polynomial
ITERATIONS = 3
USUAL_MINIBATCHES = 32  # of an update
MAX_FACTOR = 6.0


def muon_factor(minibatches: int) -> float:
    """Muon's rate over Adam's. An update of few minibatches makes up for that with longer steps."""
    return min(max(USUAL_MINIBATCHES / minibatches, 1), MAX_FACTOR)


def muon(
    weights: Tensor, gradient: Tensor, momentum: Tensor, lr: float, dtype: torch.dtype
) -> None:
    """Step these stacks of [matrix, output, input] in place."""
    momentum.lerp_(gradient, 1 - MOMENTUM)
    step, (_, outputs, inputs) = gradient.lerp(momentum, MOMENTUM), weights.shape
    wide = step.mT if outputs > inputs else step
    wide = (wide / torch.linalg.matrix_norm(wide, keepdim=True).clamp_(min=1e-12)).to(dtype)
    linear, cubic, quintic = NEWTON_SCHULZ
    for _ in range(ITERATIONS):
        gram = wide @ wide.mT
        factor = gram.baddbmm(gram, gram, beta=cubic, alpha=quintic)
        wide = wide.baddbmm(factor, wide, beta=linear)
    step = wide.mT if outputs > inputs else wide
    weights -= lr * max(outputs / inputs, 1) ** 0.5 * step
