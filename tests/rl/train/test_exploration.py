"""A run explores while nothing pays, and its bonus is never reported."""

import numpy as np
import pytest
import torch

from rinkside_rl.ppo.novelty import Novelty
from rinkside_rl.rollout.exploration import hold_noise
from rinkside_rl.rollout.messages import Fragment
from rinkside_rl.rollout.results import Totals
from rinkside_rl.train.sparsity import Sparsity
from tests.support.learning import (
    hyperparameters,
    learner_of,
    random_policy,
    sampled_batch,
    trained,
)

QUICK = ("ppo.epochs=3", "exam.matches=16")


def test_the_car_finds_the_mountain_top_and_reports_only_the_games_own_reward():
    loop, exam = trained("game=gym:MountainCar-v0", "stop.steps=4e4", *QUICK, steps=40_000)
    totals = loop.reporter.totals
    assert totals["return"] == -totals["match_steps"]
    assert exam.run(loop.policy)[1].mean_return > -180


def test_a_game_that_pays_often_is_not_explored():
    loop, _ = trained("game=gym:CartPole-v1", *QUICK, steps=2_000)
    assert loop.reporter.totals["ppo/exploration"] == loop.assignment().exploring == 0


def test_sparsity_follows_the_recent_share_of_matches_that_paid():
    sparsity, shares = Sparsity(), []
    for paid in (0, 25, 100, 0):
        for _ in range(20):
            sparsity.add(Fragment(0, 0, totals=Totals(matches=100, players=100, steps_paid=paid)))
        shares.append(sparsity.share)
    assert shares == pytest.approx([1, 0.75, 0, 1], abs=0.01)


@pytest.mark.parametrize(("costs", "share"), [((200, 200), 1), ((0, 0), 1), ((100, 900), 0)])
def test_costs_that_differ_between_matches_are_no_sparse_reward(costs, share):
    sparsity, squares = Sparsity(), sum(cost**2 for cost in costs)
    totals = Totals({"matches": 2, "return": -sum(costs), "return_squared": squares})
    sparsity.add(Fragment(0, 0, totals=totals))
    assert sparsity.share == share


@pytest.mark.parametrize("size", [1e-8, 1, 1e6])
def test_a_rare_state_earns_most_in_the_rewards_own_unit_and_the_sum_is_nothing(size):
    inputs = torch.tensor([[0.0, 0]] * 99 + [[3, -2]])
    novelty = Novelty({}, torch.device("cpu"))
    bonus = novelty.bonus(inputs, torch.full((100,), -size), torch.ones(100)) / size
    assert 5 < bonus[-1] < 10
    assert abs(bonus.sum()) < 1e-3


def test_a_choice_that_has_vanished_comes_back():
    (policy := random_policy()).weights["head.bias"][1] = -30
    batch = sampled_batch(policy)
    calm, exploring = (
        learner_of(policy).update([batch], hyperparameters(sparsity=sparsity), 0).weights
        for sparsity in (0, 1)
    )
    assert calm["head.bias"][1] == pytest.approx(-30)
    assert exploring["head.bias"][1] > -29.999


def test_held_noise_is_correlated_in_time_and_as_large_as_before():
    rng = np.random.default_rng(0)
    noise = rng.standard_normal((2, 64, 4_000), np.float32)
    hold_noise(noise, 1, rng)
    same = (noise[:, 1:] == noise[:, :-1]).mean((0, 1))
    assert (same[:1_000].mean(), same[1_000:].max()) == pytest.approx((0.95, 0), abs=0.01)
    assert noise[:, :, :1_000].std() == pytest.approx(1, abs=0.05)
