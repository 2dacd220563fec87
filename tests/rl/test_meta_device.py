"""The GPU's path, as far as a CPU can follow it.

torch's `meta` device holds no values. So it raises on `.item()`, which would make a GPU wait,
and on a stray CPU tensor, which would fail there too.
"""

import pytest
import torch

from rinkside_rl.network import Network
from rinkside_rl.optimizer import Adam
from rinkside_rl.ppo import HEALTH, Targets, differentiate
from rinkside_rl.settings import PPO
from tests.support.learning import random_policy, sampled_batch


@pytest.mark.parametrize("bf16", [False, True])
def test_a_minibatch_stays_on_its_device_and_never_waits_for_it(bf16):
    policy = random_policy()
    network = Network.of(policy).to("meta")
    network.bf16, optimizer = bf16, Adam(network)
    observations, actions, log_p, advantages, returns, *_ = (
        torch.tensor(column, device="meta") for column in sampled_batch(policy)
    )
    network.rescale(observations, returns)
    targets = Targets(actions.T, log_p, advantages, returns, torch.ones_like(returns))
    health = differentiate(network, network.prepare(observations), targets, PPO(), 0.01)
    optimizer.descend(1e-3, 0.5)
    assert health.shape == (len(HEALTH),)
    assert all(tensor.is_meta for tensor in (health, *optimizer.tensors, *network.buffers()))
