import contextlib
import dataclasses
from collections import Counter

import pytest

from rinkside_envs.artillery import GAME as ARTILLERY
from rinkside_rl.metrics.diagnosis import Diagnosis
from rinkside_rl.rollout.results import Result, Totals
from tests.support.learning import loop_for, updates

STANDING_STILL = """
import numpy as np


class Still:
    rewards = {"still": 1.0, "never": 1.0}

    def __init__(self, game):
        self._task = game.task()
        self._numbers = self._still = 0

    def observe(self, board, players, out):
        self._task.observe(board, players, out)

    def command(self, board, players, actions, out):
        self._task.command(board, players, actions, out)
        self._still = self._still + (actions[:, :2] == 0).all(axis=1)

    def tally(self, board, players, out):
        numbers = board["match"]["number"].copy()
        self._still, self._numbers = np.where(numbers == self._numbers, self._still, 0), numbers
        out[:, 0], out[:, 1] = self._still, 0
"""
QUICK = ("options={seconds: 10, block_columns: 0}", "ppo.minibatch=1024")


def diagnosis_after(matches, *words):
    """It compares periods of 500 matches."""
    loop = loop_for(*words)
    with contextlib.closing(updates(loop)) as training:
        while loop.reporter.diagnosis._whole["matches"] < matches:
            next(training)
            loop.report()
    return loop.reporter.diagnosis


@pytest.mark.slow
def test_paying_only_for_standing_still_is_found_out(tmp_path):
    (tmp_path / "still.py").write_text(STANDING_STILL)
    diagnosis = diagnosis_after(1_600, *QUICK, "ppo.entropy=0", f"task={tmp_path}/still.py:Still")
    said = " ".join(diagnosis.findings())
    assert "never has a weight but never fired" in said
    assert "but results did not" in said
    assert "learned to collect still" in said
    assert "stopped using anchor puck, crossing, home" in said
    assert diagnosis.reward_shares() == {"still": 1, "never": 0}


@pytest.mark.slow
def test_the_default_rewards_give_no_findings():
    diagnosis = diagnosis_after(1_600, "options={seconds: 20, block_columns: 1}")
    assert diagnosis.findings() == []
    assert set(diagnosis.reward_shares()) == {"puck_side", "block_damage", "block_loss", "goal"}


def test_a_penalty_that_is_dodged_is_named_as_one():
    diagnosis = Diagnosis(ARTILLERY, {"shot": -1})
    for shots in (500, 0):
        totals = {"return": -shots, "return_squared": shots, "term/shot": shots, "size/shot": shots}
        diagnosis.note(
            Totals(totals, matches=500, matches_with_winner=500),
            Counter({Result("scripted", 0, -1, 0): 500}),
            {},
        )
    [finding] = diagnosis.findings()
    assert "learned to avoid shot" in finding
    assert "Soften that penalty" in finding


SOLO = dataclasses.replace(ARTILLERY, info=dataclasses.replace(ARTILLERY.info, seats=1))


def period(results, opponent="scripted", steps=50, shot=1, damage=0.1, winners=0):
    """500 matches, with these shares of each outcome and these means."""
    means = {"return": shot + 5 * damage, "match_steps": steps, "matches_with_winner": winners}
    means["return_squared"] = means["return"] ** 2
    for term, mean in {"shot": shot, "damage": damage}.items():
        means |= {f"term/{term}": mean, f"size/{term}": mean, f"paid/{term}": min(mean, 1)}
    outcomes = {Result(opponent, 0, n, (n + 1) / 2): 500 * share for n, share in results.items()}
    return Totals({name: 500 * mean for name, mean in means.items()}, matches=500), Counter(
        outcomes
    )


DRAWN, LOST, EVEN, AHEAD = {0: 1}, {-1: 1}, {1: 0.5, -1: 0.5}, {1: 0.7, -1: 0.3}
PAST = {"opponent": "self@0", "winners": 1}


@pytest.mark.parametrize(
    ("game", "first", "latest", "said"),
    [
        (ARTILLERY, period(DRAWN), period(DRAWN, shot=9), "every match has been a draw"),
        (SOLO, period(DRAWN), period(DRAWN, shot=9), "damage came to 0.1 a match at first"),
        (SOLO, period(DRAWN), period(DRAWN, shot=9, damage=0.5), None),
        (SOLO, period(DRAWN, damage=1), period(DRAWN, shot=9, damage=1), None),
        (ARTILLERY, period(EVEN, **PAST), period(EVEN, shot=9, **PAST), "50% of the points from"),
        (ARTILLERY, period(EVEN, **PAST), period(AHEAD, shot=9, **PAST), None),
        (SOLO, period(LOST), period(LOST, shot=9, steps=450), None),
        (ARTILLERY, period(LOST), period(LOST, shot=9, steps=450), None),
        (SOLO, period(LOST), period(LOST, shot=9), "lasted 50 steps at first, and lasts 50 now"),
    ],
    ids=[
        *("draws", "nothing to win", "the goal follows", "the goal is met"),
        *("self-play", "self-play that improves", "survival", "survival of two", "no survival"),
    ],
)
def test_an_empty_rise_is_found_in_every_kind_of_game(game, first, latest, said):
    diagnosis = Diagnosis(game, {"shot": 1, "damage": 5})
    for each in (first, latest):
        diagnosis.note(*each, {})
    findings = diagnosis.findings()
    assert len(findings) == bool(said)
    assert all(said in finding and "collect shot" in finding for finding in findings)
