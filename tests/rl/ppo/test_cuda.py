"""The learner on a GPU. Nothing here imports Ray."""

import numpy as np
import pytest
import torch

from rinkside_proto import End
from rinkside_rl.model.batch import Batch
from rinkside_rl.model.inference import Inference
from rinkside_rl.model.policy import Policy
from rinkside_rl.model.spec import INPUTS
from rinkside_rl.ppo.learner import Learner
from rinkside_rl.storage.checkpoint import Checkpoint, read_checkpoint, write_checkpoint
from tests.godot import policies
from tests.support.learning import hyperparameters, learner_of, random_policy, sampled_batch

WHOLE = hyperparameters(
    minibatch=512, sparsity=1
)  # one minibatch, since each device shuffles in its own way

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


def trained(device, settings=WHOLE, precision="fp32"):
    learner = learner_of(policy := random_policy(), precision, device)
    return learner, learner.update([sampled_batch(policy)], settings, 0)


@pytest.mark.parametrize(("precision", "tolerance"), [("fp32", 1e-3), ("bf16", 0.1)])
def test_an_update_matches_the_cpus(precision, tolerance):
    (_, expected), (_, found) = trained("cpu"), trained("cuda", precision=precision)
    assert found.health == pytest.approx(expected.health, abs=tolerance, rel=tolerance)
    for name, moment in expected.optimizer.items():
        np.testing.assert_allclose(found.optimizer[name], moment, atol=tolerance / 10)


def test_its_checkpoint_plays_and_resumes_on_a_cpu(tmp_path):
    gpu, update = trained("cuda")
    policy = Policy(random_policy().metadata, update.weights)
    write_checkpoint(tmp_path / "file", Checkpoint(policy, update.optimizer))
    loaded, batch = read_checkpoint(tmp_path / "file"), sampled_batch(policy)
    inputs = batch.observations[INPUTS][0]
    expected, _ = gpu.network.preferences(
        gpu.network.prepare({INPUTS: torch.tensor(inputs, device=gpu.device)})
    )
    found = Inference(loaded.policy).outputs({INPUTS: inputs})
    np.testing.assert_allclose(found, expected.detach().cpu(), atol=1e-3)
    cpu = Learner(loaded.policy, loaded.optimizer, "fp32")
    on_cpu, on_gpu = (each.update([batch], WHOLE, 1).health for each in (cpu, gpu))
    assert on_cpu == pytest.approx(on_gpu, abs=1e-3)


def test_an_update_that_goes_infinite_changes_nothing():
    (learner, before), batch = trained("cuda"), sampled_batch(random_policy())
    after = learner.update([batch._replace(rewards=batch.rewards * np.nan)], WHOLE, 1)
    assert after.health is None
    np.testing.assert_equal(after.weights | after.optimizer, before.weights | before.optimizer)
    assert learner.update([batch], WHOLE, 1).health


def test_more_minibatches_do_not_wait_for_the_device_more_often(recwarn):
    def waits(minibatch):
        recwarn.clear()
        trained("cuda", hyperparameters(minibatch=minibatch))
        return sum("synchroniz" in str(warning.message) for warning in recwarn)

    trained("cuda")
    torch.cuda.set_sync_debug_mode("warn")
    try:
        assert waits(32) <= waits(512)
    finally:
        torch.cuda.set_sync_debug_mode("default")


@pytest.mark.parametrize(("precision", "tolerance"), [("fp32", 1e-2), ("bf16", 0.1)])
def test_grids_entities_masks_and_memory_learn_as_on_a_cpu(precision, tolerance):
    policy, shape = policies.random_policy("toy", policies.GROUPED, memory=8), (16, 32)
    inference, groups = Inference(policy), policies.random_groups(policy, 512)
    outputs = inference.outputs(groups)
    actions = inference.choose(outputs + inference.noise(np.random.default_rng(0), 512))
    steps = actions, inference.log_p(outputs, actions), actions[:, 0]
    batch = Batch(
        {name: array.reshape(*shape, *array.shape[1:]) for name, array in groups.items()},
        np.full(shape, End.RUNNING, np.int8),
        np.ones(shape, bool),
        *(array.reshape(*shape, *array.shape[1:])[:-1] for array in steps),
    )
    for name, array in policy.weights.items():
        array[:] = 9 if name.endswith("batches") else array
    expected = learner_of(policy).update([batch], WHOLE, 0).health
    found = learner_of(policy, precision, "cuda").update([batch], WHOLE, 0).health
    assert found == pytest.approx(expected, abs=tolerance, rel=tolerance)
