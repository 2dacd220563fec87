"""The GPU's path, as far as a CPU can follow it.

torch's `meta` device holds no values. So it raises on `.item()`, which would make a GPU wait,
and on a stray CPU tensor, which would fail there too.
"""

import pytest
import torch

from rinkside_rl.ppo.loss import HEALTH, ppo_loss
from tests.support.learning import hyperparameters, learner_of, minibatch, random_policy


@pytest.mark.parametrize("precision", ["fp32", "bf16"])
def test_a_minibatch_stays_on_its_device_and_never_waits_for_it(precision):
    learner = learner_of(policy := random_policy(), precision, "meta")
    network, (observations, targets) = learner.network, minibatch(policy, "meta")
    network.rescale(observations, torch.arange(99, device="meta"), targets.values)
    loss, health = ppo_loss(
        network, network.prepare(observations), targets, hyperparameters(sparsity=1)
    )
    learner.optimizer.descend(loss, 1e-3, 1e-3, 0.5)
    assert health.shape == (len(HEALTH),)
    assert all(each.is_meta for each in (health, *learner.optimizer.tensors, *network.buffers()))
