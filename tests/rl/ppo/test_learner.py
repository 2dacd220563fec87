import copy
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from rinkside_proto import End
from rinkside_rl.model.inference import Inference
from rinkside_rl.model.network import Network
from rinkside_rl.model.policy import Policy
from rinkside_rl.model.precision import uses_bf16
from rinkside_rl.model.spec import DAMPING, INPUTS
from rinkside_rl.ppo.learner import MAX_LAG_WEIGHT, Learner
from tests.support.learning import MIXED, hyperparameters, learner_of, random_policy, sampled_batch

SETTINGS = hyperparameters(minibatch=128)
EXPLORING = hyperparameters(minibatch=128, sparsity=1)
WHOLE = hyperparameters(epochs=1, minibatch=512, max_gradient=1e9)  # one plain step
AS_THEY_ARE = replace(MIXED, normalize=False)


def state_of(update):
    return update.weights | update.optimizer


def outputs_of(network, inputs):
    with torch.no_grad():
        return network(network.prepare({INPUTS: inputs}))


def rescale(network, inputs, returns):
    network.rescale({INPUTS: inputs}, torch.arange(len(inputs)), returns)


@pytest.mark.parametrize("precision", ["fp32", "bf16"])
def test_updates_make_the_rewarded_choice_likely(precision):
    policy = first = random_policy()
    learner = learner_of(policy, precision)
    for seed in range(25):
        batch = sampled_batch(policy, seed=seed)
        policy = Policy(policy.metadata, learner.update([batch], SETTINGS, seed).weights)
    assert sampled_batch(first).rewards.mean() < 0.6
    assert batch.rewards.mean() > 0.9


def test_lag_uses_up_none_of_the_clip_but_weighs_each_step():
    batch = sampled_batch(policy := random_policy(AS_THEY_ARE))
    inputs = torch.tensor(batch.observations[INPUTS][0])
    advantages = batch.rewards - outputs_of(Network.of(policy), inputs)[-1].numpy()
    advantages = (advantages - advantages.mean()) / advantages.std()
    likelier = np.where(advantages > 0, 2, 0.5)  # to the learner than to the worker
    likelier[0, 0] = 1_000
    stale = batch._replace(log_p=batch.log_p - np.log(likelier, dtype="f"))
    health = learner_of(policy).update([stale], WHOLE, 0).health
    assert health["clip_fraction"] == 0
    expected = -np.mean(advantages * np.minimum(likelier, MAX_LAG_WEIGHT))
    assert health["policy_loss"] == pytest.approx(expected, rel=1e-3)


def test_a_loaded_optimiser_continues_exactly():
    batch, first = sampled_batch(policy := random_policy()), learner_of(random_policy())
    first.update([batch], EXPLORING, 0)
    saved = first.update([batch], EXPLORING, 0)
    second = Learner(Policy(policy.metadata, saved.weights), saved.optimizer, "fp32")
    np.testing.assert_equal(
        *(state_of(each.update([batch], EXPLORING, 1)) for each in (first, second))
    )


@pytest.mark.parametrize("part", ["observations", "rewards", "log_p"])
def test_an_update_that_goes_infinite_changes_nothing(part):
    batch, learner = sampled_batch(random_policy()), learner_of(random_policy())
    before = state_of(learner.update([batch], SETTINGS, 0))
    poisoned = copy.deepcopy(batch)
    (poisoned._asdict() | {"observations": poisoned.observations[INPUTS]})[part][:] = np.nan
    update = learner.update([poisoned], SETTINGS, 1)
    assert update.health is None
    np.testing.assert_equal(state_of(update), before)
    assert learner.update([batch], SETTINGS, 1).health


def test_rows_without_a_match_teach_nothing():
    batch, other = sampled_batch(policy := random_policy()), sampled_batch(policy, seed=1)
    other.acting[:], other.ends[:] = False, End.FINISHED
    alone, padded = (
        learner_of(policy).update(each, SETTINGS, 0) for each in ([batch], [batch, other])
    )
    np.testing.assert_equal(padded.weights, alone.weights)


def test_a_waiting_state_teaches_its_value_and_no_preference():
    batch = sampled_batch(policy := random_policy(AS_THEY_ARE))
    batch.acting[0, ::2] = False

    def head_gradient():
        return learner_of(policy).update([batch], WHOLE, 0).optimizer["head.weight/exp_avg"]

    waiting = head_gradient()
    batch.ends[0, ::2] = End.FINISHED
    alone = head_gradient()
    np.testing.assert_allclose(2 * waiting[:-1], alone[:-1], atol=1e-7)
    assert not np.allclose(2 * waiting[-1], alone[-1], rtol=0.2)


@pytest.mark.parametrize("precision", ["fp32", "bf16"])
@pytest.mark.parametrize("nan", [np.nan, -np.nan])
def test_a_nan_input_is_never_swallowed(nan, precision):
    batch = sampled_batch(policy := random_policy(AS_THEY_ARE))
    (inputs := batch.observations[INPUTS][0])[3, 1] = nan
    assert np.isnan(Inference(policy, precision == "bf16").outputs({INPUTS: inputs})[:, 3]).all()
    assert learner_of(policy, precision).update([batch], SETTINGS, 0).health is None


@given(st.integers(0, 99))
def test_rescaling_keeps_the_policy_and_the_values(seed):
    network, rng = Network.of(random_policy()), torch.Generator().manual_seed(seed)
    first, second = 40 + 9 * torch.randn(2, 99, 5, generator=rng)
    rescale(network, first, torch.randn(99, generator=rng))
    before = outputs_of(network, second)
    values = network.returns.denormalize(before[-1])
    rescale(network, 2 * second - 30, 500 + 100 * torch.randn(99, generator=rng))
    after = outputs_of(network, second)
    assert network.inputs.mean.min() > 42
    torch.testing.assert_close(after[:-1], before[:-1], atol=1e-3, rtol=0)
    torch.testing.assert_close(network.returns.denormalize(after[-1]), values, atol=1e-3, rtol=0)


def test_rescaling_keeps_the_policy_where_a_rare_flag_is_clipped():
    network, inputs = Network.of(random_policy()), torch.linspace(-9, 9, 10_000).reshape(-1, 5)
    for flags in (4, 60):
        inputs[:, 0] = torch.arange(len(inputs)) < flags
        before = outputs_of(network, inputs)
        rescale(network, inputs, inputs[:, 1])
    torch.testing.assert_close(outputs_of(network, inputs)[:-1], before[:-1], atol=1e-3, rtol=0)


def test_the_clip_is_around_the_policy_from_before_the_rescaling():
    batch = sampled_batch(policy := random_policy())
    batch.observations[INPUTS][:] *= 0.1
    health = learner_of(policy).update([batch], WHOLE, 0).health
    assert health["clip_fraction"] > 0.1  # the first statistics move the policy, and that counts


def test_an_input_that_starts_to_vary_does_not_swamp_the_others():
    network, inputs = Network.of(random_policy()), torch.linspace(-9, 9, 495).reshape(99, 5)
    rescale(network, inputs * torch.tensor([0, 1, 1, 1, 1]), inputs[:, 0])
    rescale(network, inputs, inputs[:, 0])
    assert network.trunk[0].weight.abs().max() < 3


def test_samples_follow_the_probabilities_that_the_loss_uses():
    policy, count = random_policy(AS_THEY_ARE), 40_000
    inference, batch = Inference(policy), sampled_batch(policy, count)
    outputs = inference.outputs({INPUTS: np.full((count, 5), 0.3, np.float32)})
    actions = inference.choose(outputs + inference.noise(np.random.default_rng(0), count))
    expected = torch.from_numpy(outputs[:3, 0]).softmax(0).numpy()
    assert np.bincount(actions[:, 0].astype(int)) / count == pytest.approx(expected, abs=0.01)
    assert actions[:, 2:].mean(0) == pytest.approx(outputs[5:7, 0], abs=0.01)
    health = (
        learner_of(policy).update([batch], hyperparameters(epochs=1, minibatch=count), 0).health
    )
    assert -batch.log_p.mean() == pytest.approx(health["entropy"], abs=0.02)


@pytest.mark.parametrize("native", [False, True])
def test_auto_precision_follows_the_hardware(native, monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": native})
    chosen = [uses_bf16(name, torch.device("cpu")) for name in ("auto", "fp32", "bf16")]
    assert chosen == [native, False, True]


def test_inputs_that_say_the_same_are_scaled_down_and_the_outputs_stay():
    policy = random_policy(replace(MIXED, observations=tuple(map(str, range(48)))))
    network, generator = Network.of(policy), torch.Generator().manual_seed(0)
    for share in (0, 1):  # of the last 40 inputs, that is one common value
        inputs = torch.randn(2_000, 48, generator=generator)
        inputs[:, 8:] = (1 - share) * inputs[:, 8:] + share * inputs[:, -1:]
        before = network(network.prepare({INPUTS: inputs}))[:-1]
        network.rescale({INPUTS: inputs}, torch.arange(2_000), torch.ones(2_000))
    damping = network.weights()[DAMPING]
    assert (damping[:8].max(), damping[8:].min()) == pytest.approx((1, 5.5), abs=0.1)
    torch.testing.assert_close(
        network(network.prepare({INPUTS: inputs}))[:-1], before, atol=1e-3, rtol=0
    )
