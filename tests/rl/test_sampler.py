"""A worker's fragments, played through a real host and socket."""

import contextlib
from dataclasses import replace

import numpy as np
import pytest

from rinkside_envs.polypuck import GAME
from rinkside_rl.batch import Sums
from rinkside_rl.sampler import Sampler
from tests.support.learning import coach_for

DELAY = GAME.spaces.observations.index("match.delay")


@pytest.fixture
def sampler():
    with contextlib.closing(Sampler(0)) as sampler:
        yield sampler


def test_the_delay_grows_to_its_limit(sampler):
    assignment = coach_for("link.delay_steps=100", "model.precision=fp32").assignment()
    for run, (steps, longest) in enumerate([(0, 0), (50, 2), (100, 4), (999, 4)]):
        policy = replace(assignment.policy, about=replace(assignment.policy.about, steps=steps))
        for request in range(2):
            batch = sampler.sample(replace(assignment, run=run, policy=policy), request).batch
        ticks = batch.observations[batch.acting, DELAY] * GAME.info.decision_ticks
        assert set(ticks.round()) == set(range(longest + 1))


def test_ended_matches_wait_little_and_each_is_counted_once(sampler):
    assignment = coach_for("options.goals_to_win=1", "ppo.horizon=64").assignment()
    sampler.sample(assignment, 0)
    acting, matches, lengths = [], 0, 0
    for request in range(1, 9):
        fragment = sampler.sample(assignment, request)
        acting.append(fragment.batch.acting.reshape(64, -1).copy())
        matches += fragment.sums["matches"]
        lengths += fragment.sums["match_steps"]
    acting = np.concatenate(acting)
    restarts = acting[1:] & ~acting[:-1]
    assert 500 < restarts.sum() <= matches <= restarts.sum() + np.sum(~acting[-1])
    assert lengths <= acting.sum()
    assert not acting[1:][~acting[:-1]].all(), "none waited"
    assert acting.mean() > 0.98


def test_the_waiting_states_that_a_fragment_ends_in_are_valued_in_the_next(sampler):
    words = ("game=artillery", "opponent=self", "matches_per_worker=32", "ppo.horizon=8")
    assignment, waits = coach_for(*words).assignment(), 0
    for request in range(12):
        if batch := sampler.sample(assignment, request).batch:
            waiting = (batch.valued & ~batch.acting).reshape(-1, 32)
            assert (batch.valued >= batch.acting).all()
            assert not waiting[1:].any()
            waits += waiting[0].sum()
    assert waits > 32


def test_matches_of_one_length_fall_out_of_step_and_only_whole_ones_are_counted(sampler):
    assignment = coach_for("game=gym:Pendulum-v1", "matches_per_worker=16").assignment()
    sampler.sample(assignment, 0)
    acting, sums = [], Sums()
    for request in range(1, 11):
        fragment = sampler.sample(assignment, request)
        acting.append(fragment.batch.acting.reshape(-1, 16).copy())
        sums.add(fragment.sums)
    ended = (~np.concatenate(acting)).sum(axis=1)
    assert ended[200] == ended[201:402].sum() == 16
    assert ended[201:].max() <= 3
    assert sums["match_steps"] == 200 * sums["matches"]
