"""The learner on a GPU. Nothing here imports Ray."""

import numpy as np
import pytest
import torch

from rinkside_rl.actor import Actor
from rinkside_rl.checkpoint import Checkpoint, read_checkpoint, write_checkpoint
from rinkside_rl.network import Network
from rinkside_rl.policy import Policy
from rinkside_rl.ppo import Trainer
from rinkside_rl.settings import PPO
from tests.support.learning import random_policy, sampled_batch

WHOLE = PPO(minibatch=512)  # one minibatch, since each device shuffles in its own way

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


def trained(device, settings=WHOLE, bf16=False):
    policy = random_policy()
    trainer = Trainer(Network.of(policy).to(device))
    trainer.network.bf16 = bf16
    return trainer, trainer.update([sampled_batch(policy)], settings, 0)


@pytest.mark.parametrize(("bf16", "tolerance"), [(False, 1e-3), (True, 0.1)])
def test_an_update_matches_the_cpus(bf16, tolerance):
    (cpu, expected), (gpu, found) = trained("cpu"), trained("cuda", bf16=bf16)
    assert found == pytest.approx(expected, abs=tolerance, rel=tolerance)
    for name, moment in cpu.moments().items():
        np.testing.assert_allclose(gpu.moments()[name], moment, atol=tolerance / 10)


def test_its_checkpoint_plays_and_resumes_on_a_cpu(tmp_path):
    gpu, _ = trained("cuda")
    policy = Policy(random_policy().about, gpu.network.weights())
    write_checkpoint(tmp_path / "file", Checkpoint(policy, gpu.moments()))
    loaded, batch = read_checkpoint(tmp_path / "file"), sampled_batch(policy)
    expected = gpu.network(torch.tensor(batch.observations).cuda())
    found = Actor(loaded.policy).outputs(batch.observations)
    np.testing.assert_allclose(found, expected.cpu(), atol=1e-3)
    cpu = Trainer(Network.of(loaded.policy))
    cpu.load(loaded.policy.weights, loaded.optimizer)
    assert cpu.update([batch], WHOLE, 1) == pytest.approx(gpu.update([batch], WHOLE, 1), abs=1e-3)


def test_an_update_that_goes_infinite_changes_nothing():
    (trainer, _), batch = trained("cuda"), sampled_batch(random_policy())
    before = trainer.network.weights() | trainer.moments()
    assert trainer.update([batch._replace(returns=batch.returns * np.nan)], WHOLE, 1) is None
    np.testing.assert_equal(trainer.network.weights() | trainer.moments(), before)
    assert trainer.update([batch], WHOLE, 1)


def test_more_minibatches_do_not_wait_for_the_device_more_often(recwarn):
    def waits(minibatch):
        recwarn.clear()
        trained("cuda", PPO(minibatch=minibatch))
        return sum("synchroniz" in str(warning.message) for warning in recwarn)

    trained("cuda")
    torch.cuda.set_sync_debug_mode("warn")
    try:
        assert waits(32) <= waits(512)
    finally:
        torch.cuda.set_sync_debug_mode("default")
