import contextlib
import itertools
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rinkside_envs.polypuck import GAME
from rinkside_rl.rollout.league import League
from rinkside_rl.rollout.ratings import Pairing, fit_ratings
from rinkside_rl.rollout.results import Result
from rinkside_rl.storage.checkpoint import read_checkpoint, write_checkpoint
from rinkside_rl.storage.policy_file import write_policy
from tests.support.learning import loop_for, random_policy, updates

SMALL = ("matches_per_worker=32", "ppo.batch=1000", "model.hidden=16", "options.seconds=2")


@given(st.integers(0, 99))
def test_ratings_recover_known_strengths(seed):
    truth, random = {"a": 1000, "b": 1150, "c": 1400, "d": 1550}, np.random.default_rng(seed)
    pairings = [
        Pairing(x, y, 2000, random.binomial(2000, 1 / (1 + 10 ** ((truth[y] - truth[x]) / 400))))
        for x, y in itertools.combinations(truth, 2)
    ]
    assert fit_ratings(pairings, {"a": 1000}) == pytest.approx(truth, abs=40)


def test_an_unbeaten_player_gets_a_finite_rating():
    assert 1500 < fit_ratings([Pairing("a", "b", 1000, 1000)], {"b": 1000})["a"] < 3000


def test_rivals_stay_frozen_and_the_league_survives_a_checkpoint(tmp_path):
    write_policy(tmp_path / "old", random_policy(GAME.spaces))
    words = (
        *SMALL,
        f"opponent={{self: 2, keeper: 1, {tmp_path / 'old'}: 1}}",
        "league={pool: 3, snapshot_steps: 3000}",
        "curriculum=[{opponent: idle, until: {steps: 2000}}]",
    )
    loop, first_seen = loop_for(*words), {}
    with contextlib.closing(updates(loop)) as training:
        for _ in itertools.islice(training, 12):
            for name, rival in loop.assignment().rivals.items():
                weights = first_seen.setdefault(
                    name, {k: w.copy() for k, w in rival.weights.items()}
                )
                np.testing.assert_equal(rival.weights, weights)
    met = {result.opponent for result in loop.reporter.results}
    assert {"idle", "keeper", str(tmp_path / "old")} < met
    assert len(first_seen) > 3 == len(loop.league.pool)

    write_checkpoint(tmp_path / "saved", loop.checkpoint())
    resumed = loop_for(*words, start=read_checkpoint(tmp_path / "saved")).league
    assert (resumed.state, resumed.rating()) == (
        loop.league.state,
        loop.league.rating(),
    )
    assert resumed.state.stage == 1
    for name, policy in loop.league.pool.items():
        np.testing.assert_equal(resumed.pool[name].weights, policy.weights)


def test_it_prefers_the_rivals_that_beat_it():
    loop = loop_for("opponent=self", "league={pool: 8, snapshot_steps: 1e9}")
    league, drawn = loop.league, Counter()
    for billions in range(1, 8):
        league.advance(loop.policy.changed(steps=billions * 10**9))
    bully = list(league.pool)[2]
    league.record(
        Counter({Result(n, 0, *((-1, 0) if n == bully else (1, 1))): 50 for n in league.pool})
    )
    game = loop.config.game
    for draw in range(100):  # a resumed league draws at once
        loop.policy = loop.policy.changed(steps=7 * 10**9 + draw)
        drawn.update(
            League(loop.config.stages, loop.config.settings.league, 1, game, loop.checkpoint())
            .lineup()[1]
            .keys()
        )
    assert drawn[bully] > 90
    assert len(drawn) == 8


def test_a_stage_ends_on_its_own_matches_win_rate():
    stage = "{opponent: idle, rewards: {goal: 9}, options: {seconds: 5}, until: {win_rate: 0.8}}"
    loop = loop_for(f"curriculum=[{stage}, {stage}]")

    def stage_after(wins, losses, played_in):
        results = {Result("idle", played_in, 1, 1): wins, Result("idle", played_in, -1, 0): losses}
        loop.league.record(Counter(results))
        loop.league.advance(loop.policy)
        return loop.assignment().stage

    now = loop.assignment().conditions
    assert (now.opponents, now.rewards["goal"], now.options["seconds"]) == ({"idle": 1}, 9, 5)
    assert [stage_after(*r) for r in ((150, 50, 0), (9, 0, 0), (190, 1, 0))] == [0, 0, 1]
    assert [stage_after(*r) for r in ((500, 0, 0), (500, 0, 1))] == [1, 2]
    assert loop.assignment().conditions == loop_for().assignment().conditions
