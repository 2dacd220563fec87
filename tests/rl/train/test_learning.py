"""The loop learns in every arrangement of workers and seats. Guessing earns 1.5 of 6 points."""

import json

import pytest

from tests.support import cards
from tests.support.learning import trained

QUICK = (
    "matches_per_worker=64",
    "ppo.batch=1024",
    "ppo.horizon=8",
    "ppo.minibatch=128",
    "ppo.lr=3e-3",
    "exam.matches=60",
)


def learned(seats, *words, **options):
    command = f"command={json.dumps(cards.command(seats))}"
    loop, exam = trained(command, *QUICK, *words, steps=20_000, **options)
    _, outcome = exam.run(loop.policy)
    assert outcome.mean_return > 5.8
    assert outcome.win_rate > 0.9
    return loop


def test_several_workers_feed_one_learner():
    assert learned(2, workers=3).queue.delivered.keys() == {1, 2, 3}


@pytest.mark.parametrize("seats", [2, 3])
def test_self_play_learns(seats):
    loop = learned(seats, "opponent=self", "league.snapshot_steps=4000")
    assert len({result.opponent for result in loop.reporter.results}) > 2


def test_one_policy_learns_every_seat_of_five():
    learned(5)


def test_self_play_learns_from_every_seat_of_most_matches():
    loop = learned(3, "opponent=self")
    assert loop.reporter.totals["match_steps"] == cards.ROUNDS * loop.reporter.totals["matches"]
    assert loop.reporter.totals["steps"] / loop.updates > 2.5 * 64 * 6
