"""What `auto` chooses, from rates that the tests make up."""

from dataclasses import replace

import pytest

from rinkside_rl.rollout.fragment_shape import choose_horizon, choose_matches
from rinkside_rl.rollout.messages import Fragment
from rinkside_rl.train.sizing import MAX_EPOCHS, MIN_BATCH, MIN_EPOCHS, Sizing
from tests.support.learning import config_for, loop_for, trained

GAME = "game=gym:CartPole-v1"
PASS_SECONDS = 1e-5


def measured(rate, *words, workers=1, steps=0):
    sizing = Sizing(config_for(GAME, *words))
    for worker in range(workers):
        sizing.note_fragment(worker, Fragment(0, 0, matches=16, rate=rate))
    sizing.note_update(1_000, 1_000 * PASS_SECONDS)
    sizing.grow(steps)
    return sizing


def test_a_slow_game_gets_small_batches_and_many_passes_and_a_fast_one_the_opposite():
    slow, middling, fast = map(measured, (1_000, 25_000, 200_000), strict=True)
    assert (slow.epochs, middling.epochs, fast.epochs) == (MAX_EPOCHS, 4, MIN_EPOCHS)
    assert MIN_BATCH == slow.batch < middling.batch < fast.batch


def test_a_small_budget_of_steps_is_spent_with_care_however_fast_the_game():
    sizing = measured(200_000, "stop.steps=3e4")
    assert (sizing.batch, sizing.epochs) == (MIN_BATCH, MAX_EPOCHS)


def test_the_batch_grows_with_the_steps_and_never_with_the_workers():
    batches = [measured(9_000, steps=steps).batch for steps in (0, 1e6, 1e8)]
    assert batches == sorted(set(batches))
    assert batches == [measured(9_000, workers=14, steps=steps).batch for steps in (0, 1e6, 1e8)]


def test_a_users_own_value_wins_and_only_the_others_are_told_and_only_once():
    sizing = measured(200_000, "ppo.batch=1000", "ppo.epochs=3", steps=1e8)
    assert (sizing.batch, sizing.epochs) == (1_000, 3)
    assert sizing.news() == ["Chosen by auto: matches_per_worker=16 ppo.minibatch=250"]
    assert not sizing.news()


@pytest.mark.parametrize(("rate", "usable"), [(200_000, 1), (20_000, 3), (1_100, 46)])
def test_workers_are_usable_until_they_outrun_the_learner(rate, usable):
    assert measured(rate).usable_workers == measured(rate, workers=9).usable_workers == usable


def test_only_a_fast_game_is_launched_again_with_more_matches():
    assignment = replace(loop_for(GAME).assignment(), steps=8_192)
    assert choose_matches(assignment, playing=0, rate=0) == 16
    assert [choose_matches(assignment, 16, rate) for rate in (10, 6e3, 12e3, 1e6)] == [
        16,
        16,
        64,
        256,
    ]
    assert choose_matches(replace(assignment, steps=128), 256, 1e6) == 4
    assert choose_horizon(assignment, 64) == 128
    own = loop_for(GAME, "matches_per_worker=5", "ppo.horizon=7").assignment()
    assert (choose_matches(own, 5, 1e6), choose_horizon(own, 5)) == (5, 7)


def test_more_workers_never_mean_fewer_updates():
    words = (GAME, "stop.steps=5000", "ppo.epochs=1")
    one, four = (trained(*words, steps=5_000, workers=count)[0] for count in (1, 4))
    assert four.updates >= one.updates >= 10
