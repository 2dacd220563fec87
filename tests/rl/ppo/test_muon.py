import pytest
import torch

from rinkside_rl.ppo.muon import ITERATIONS, MOMENTUM, muon


@pytest.mark.parametrize("shape", [(32, 32), (32, 5), (8, 100)])
def test_the_steps_are_torchs(shape):
    gradients = torch.randn(4, 2, *shape, generator=torch.Generator().manual_seed(0))
    ours, momentum = torch.zeros(2, 2, *shape)
    theirs = [torch.zeros(shape, requires_grad=True) for _ in ours]
    optimizer = torch.optim.Muon(theirs, 0.1, 0, MOMENTUM, ns_steps=ITERATIONS)
    for gradient in gradients:
        muon(ours, gradient, momentum, 0.1, torch.float32)
        for matrix, own in zip(theirs, gradient, strict=True):
            matrix.grad = own.clone()
        optimizer.step()
    assert (ours - torch.stack(theirs)).norm() < 0.05 * ours.norm()  # torch rounds to bf16


def test_no_gradient_is_no_step():
    weights, gradient, momentum = torch.zeros(3, 1, 4, 4)
    muon(weights, gradient, momentum, 0.1, torch.float32)
    assert not weights.any()
