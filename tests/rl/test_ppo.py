from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from rinkside_rl.actor import Actor
from rinkside_rl.batch import Batch
from rinkside_rl.network import Network, uses_bf16
from rinkside_rl.policy import Policy
from rinkside_rl.ppo import MAX_LAG_WEIGHT, Trainer, decay
from rinkside_rl.settings import PPO
from tests.support.learning import MIXED, random_policy, sampled_batch

SETTINGS = PPO(minibatch=128)


def assert_same(first, second):
    assert first.keys() == second.keys()
    for name in first:
        np.testing.assert_array_equal(first[name], second[name], name)


@pytest.mark.parametrize("bf16", [False, True])
def test_updates_make_the_rewarded_choice_likely(bf16):
    policy = random_policy()
    trainer = Trainer(Network.of(policy))
    trainer.network.bf16 = bf16
    for seed in range(25):
        batch = sampled_batch(Policy(policy.about, trainer.network.weights()), seed=seed)
        trainer.update([batch], SETTINGS, seed)
    assert sampled_batch(policy).returns.mean() < 0.6
    assert batch.returns.mean() > 0.9


def test_lag_uses_up_none_of_the_clip_but_weighs_each_step():
    policy, whole = random_policy(replace(MIXED, normalize=False)), PPO(epochs=1, minibatch=512)
    batch = sampled_batch(policy)
    advantages = (batch.advantages - batch.advantages.mean()) / batch.advantages.std()
    likelier = np.where(advantages > 0, 2, 0.5)  # to the learner than to the worker
    likelier[0] = 1_000
    stale = batch._replace(log_p=batch.log_p - np.log(likelier, dtype="f"))
    health = Trainer(Network.of(policy)).update([stale], whole, 0)
    assert health["clip_fraction"] == 0
    expected = -np.mean(advantages * np.minimum(likelier, MAX_LAG_WEIGHT))
    assert health["policy_loss"] == pytest.approx(expected, rel=1e-3)


def test_loaded_moments_continue_exactly():
    policy = random_policy()
    batch, first = sampled_batch(policy), Trainer(Network.of(policy))
    first.update([batch], SETTINGS, 0)
    second = Trainer(Network.of(random_policy(seed=1)))
    second.load(first.network.weights(), first.moments())
    for trainer in (first, second):
        trainer.update([batch], SETTINGS, 1)
    assert_same(first.network.weights(), second.network.weights())
    assert_same(first.moments(), second.moments())


@pytest.mark.parametrize("column", ["observations", "advantages", "returns", "log_p"])
def test_an_update_that_goes_infinite_changes_nothing(column):
    policy = random_policy()
    batch, trainer = sampled_batch(policy), Trainer(Network.of(policy))
    trainer.update([batch], SETTINGS, 0)
    before = trainer.network.weights() | trainer.moments()
    poisoned = batch._replace(**{column: getattr(batch, column) * np.float32("nan")})
    assert trainer.update([poisoned], SETTINGS, 1) is None
    assert_same(before, trainer.network.weights() | trainer.moments())
    assert trainer.update([batch], SETTINGS, 1)


def test_rows_without_a_decision_teach_nothing():
    policy = random_policy()
    batch, other = sampled_batch(policy), sampled_batch(policy, seed=1)
    other.acting[:] = other.valued[:] = False
    alone, padded = Trainer(Network.of(policy)), Trainer(Network.of(policy))
    alone.update([batch], SETTINGS, 0)
    padded.update([batch, other], SETTINGS, 0)
    assert_same(alone.network.weights(), padded.network.weights())


def test_a_row_that_is_only_valued_teaches_no_preference():
    policy, settings = (
        random_policy(replace(MIXED, normalize=False)),
        PPO(minibatch=512, epochs=1, max_gradient=1e9),
    )
    batch = sampled_batch(policy)
    batch.acting[::2] = False

    def policy_gradient(batch):
        trainer = Trainer(Network.of(policy))
        trainer.update([batch], settings, 0)
        return trainer.moments()["head.weight/exp_avg"][:-1]

    alone = policy_gradient(batch._replace(valued=batch.acting))
    np.testing.assert_allclose(2 * policy_gradient(batch), alone, atol=1e-7)


@pytest.mark.parametrize("bf16", [False, True])
@pytest.mark.parametrize("nan", [np.nan, -np.nan])
def test_a_nan_input_is_never_swallowed(nan, bf16):
    policy = random_policy(replace(MIXED, normalize=False))
    batch, trainer = sampled_batch(policy), Trainer(Network.of(policy))
    batch.observations[3, 1], trainer.network.bf16 = nan, bf16
    assert np.isnan(Actor(policy, bf16).outputs(batch.observations)[:, 3]).all()
    assert trainer.update([batch], SETTINGS, 0) is None


@given(st.integers(0, 99))
def test_rescaling_keeps_the_policy_and_the_values(seed):
    network, draw = Network.of(random_policy()), torch.Generator().manual_seed(seed)
    first, second = 40 + 9 * torch.randn(2, 99, 5, generator=draw)
    network.rescale(first, torch.randn(99, generator=draw))
    before = network(second)
    values = network.as_returns(before[-1])
    network.rescale(2 * second - 30, 500 + 100 * torch.randn(99, generator=draw))
    after = network(second)
    assert network.inputs.mean.min() > 42
    torch.testing.assert_close(after[:-1], before[:-1], atol=1e-3, rtol=0)
    torch.testing.assert_close(network.as_returns(after[-1]), values, atol=1e-3, rtol=0)


def test_the_clip_is_around_the_policy_from_before_the_rescaling():
    batch = sampled_batch(policy := random_policy())
    batch.observations[:] *= 0.1
    health = Trainer(Network.of(policy)).update([batch], PPO(epochs=1, minibatch=512), 0)
    assert health["clip_fraction"] > 0.1  # the first statistics move the policy, and that counts


def test_an_input_that_starts_to_vary_does_not_swamp_the_others():
    network, inputs = Network.of(random_policy()), torch.randn(99, 5)
    network.rescale(inputs * torch.tensor([0, 1, 1, 1, 1]), torch.randn(99))
    network.rescale(inputs, torch.randn(99))
    assert network.trunk[0].weight.abs().max() < 3


def test_samples_follow_the_probabilities_that_the_loss_uses():
    policy, count = random_policy(replace(MIXED, normalize=False)), 40_000
    actor = Actor(policy)
    observations = np.full((count, 5), 0.3, np.float32)
    outputs = actor.outputs(observations)
    actions = actor.choose(outputs + actor.noise(np.random.default_rng(0), count))
    expected = torch.from_numpy(outputs[:3, 0]).softmax(0).numpy()
    assert np.bincount(actions[:, 0].astype(int)) / count == pytest.approx(expected, abs=0.01)
    assert actions[:, 2:].mean(0) == pytest.approx(outputs[5:7, 0], abs=0.01)
    log_p, _ = actor.appraise(outputs, actions)
    nothing = np.zeros(count, np.float32)
    batch = Batch(observations, actions, log_p, nothing, nothing, *[nothing == 0] * 2)
    health = Trainer(Network.of(policy)).update([batch], PPO(epochs=1, minibatch=count), 0)
    assert -log_p.mean() == pytest.approx(health["entropy"], abs=0.02)


def test_the_schedule_falls_to_its_floor_and_stays():
    settings = PPO(decay_steps=100, decay_floor=0.2)
    assert [decay(n, settings) for n in (0, 50, 100, 999)] == pytest.approx([1, 0.6, 0.2, 0.2])


@pytest.mark.parametrize("native", [False, True])
def test_auto_precision_follows_the_hardware(native, monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": native})
    chosen = [uses_bf16(name, torch.device("cpu")) for name in ("auto", "fp32", "bf16")]
    assert chosen == [native, False, True]
