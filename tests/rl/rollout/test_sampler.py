"""A worker's fragments, played through a real host and socket."""

import contextlib
import copy
import itertools
from dataclasses import replace

import numpy as np
import pytest

from rinkside_envs.polypuck import GAME
from rinkside_proto import End
from rinkside_rl.model.spec import INPUTS
from rinkside_rl.rollout.results import Totals
from rinkside_rl.rollout.sampler import Sampler
from tests.support.learning import loop_for

DELAY = GAME.spaces.observations.index("match.delay")


@pytest.fixture
def sampler():
    with contextlib.closing(Sampler(0)) as sampler:
        yield sampler


def test_the_delay_grows_to_its_limit(sampler):
    assignment = loop_for(
        "link.delay_steps=100", "model.precision=fp32", "matches_per_worker=64"
    ).assignment()
    for run, (steps, longest) in enumerate([(0, 0), (50, 2), (100, 4), (999, 4)]):
        policy = assignment.policy.changed(steps=steps)
        for request in range(2):
            fragment = sampler.sample(replace(assignment, run=run, policy=policy), request)
        [batch] = fragment.batches
        ticks = batch.observations[INPUTS][batch.acting, DELAY] * GAME.info.decision_ticks
        assert set(ticks.round()) == set(range(longest + 1))


def test_ended_matches_wait_little_and_each_is_counted_once(sampler):
    assignment = loop_for(
        "options.goals_to_win=1", "ppo.horizon=64", "matches_per_worker=1024"
    ).assignment()
    sampler.sample(assignment, 0)
    acting, matches, lengths = [], 0, 0
    for request in range(1, 9):
        fragment = sampler.sample(assignment, request)
        acting.append(fragment.batches[0].acting[:-1].copy())
        matches += fragment.totals["matches"]
        lengths += fragment.totals["match_steps"]
    acting = np.concatenate([*acting, fragment.batches[0].acting[-1:]])
    restarts = acting[1:] & ~acting[:-1]
    assert 500 < restarts.sum() <= matches <= restarts.sum() + np.sum(~acting[-1])
    assert lengths <= acting.sum()
    assert not acting[1:][~acting[:-1]].all(), "none waited"
    assert acting.mean() > 0.98


def test_a_fragment_starts_in_the_state_that_the_last_one_ended_in(sampler):
    words = ("game=artillery", "opponent=self", "matches_per_worker=32", "ppo.horizon=8")
    assignment = loop_for(*words).assignment()
    batches = [copy.deepcopy(sampler.sample(assignment, request).batches) for request in range(12)]
    pairs, waits = [pair for pair in itertools.pairwise(batches) if all(pair)], 0
    for [earlier], [later] in pairs:
        np.testing.assert_equal(earlier.observations[INPUTS][-1], later.observations[INPUTS][0])
        waits += np.sum(~later.acting[0] & (later.ends[0] == End.RUNNING))
    assert waits > 32


def test_matches_of_one_length_fall_out_of_step_and_only_whole_ones_are_counted(sampler):
    assignment = loop_for(
        "game=gym:Pendulum-v1", "matches_per_worker=16", "ppo.horizon=64"
    ).assignment()
    sampler.sample(assignment, 0)
    acting, totals = [], Totals()
    for request in range(1, 11):
        fragment = sampler.sample(assignment, request)
        acting.append(fragment.batches[0].acting[:-1].copy())
        totals.add(fragment.totals)
    ended = (~np.concatenate(acting)).sum(axis=1)
    assert ended[200] == ended[201:402].sum() == 16
    assert ended[201:].max() <= 3
    assert totals["match_steps"] == 200 * totals["matches"]
