import contextlib
import itertools
from collections import Counter

from rinkside_envs.artillery import GAME as ARTILLERY
from rinkside_rl.batch import Result, Sums
from rinkside_rl.charts import Charts
from rinkside_rl.diagnosis import Diagnosis
from rinkside_rl.reporter import Reporter
from tests.support.learning import coach_for, updates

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


def diagnosis_after(count, folder, *words):
    coach = coach_for(*words)
    game = coach.assignment().game
    with contextlib.closing(Charts(folder, 0)) as charts, contextlib.closing(updates(coach)) as run:
        reporter = Reporter(coach, game, charts)
        for _ in itertools.islice(run, count):
            reporter.report(1, last=False)
    return reporter.diagnosis


def test_paying_only_for_standing_still_is_found_out(tmp_path):
    (tmp_path / "still.py").write_text(STANDING_STILL)
    diagnosis = diagnosis_after(
        110, tmp_path, *QUICK, "ppo.entropy=0", f"task={tmp_path}/still.py:Still"
    )
    said = " ".join(diagnosis.findings())
    assert "never has a weight but never fired" in said
    assert "but results did not" in said
    assert "learned to collect still" in said
    assert "stopped using anchor puck, crossing, home" in said
    assert diagnosis.reward_shares() == {"still": 1, "never": 0}


def test_the_default_rewards_give_no_findings(tmp_path):
    diagnosis = diagnosis_after(90, tmp_path, "options={seconds: 20, block_columns: 1}")
    assert diagnosis.findings() == []
    assert set(diagnosis.reward_shares()) == {"puck_side", "block_damage", "block_loss", "goal"}


def test_a_penalty_that_is_dodged_is_named_as_one():
    diagnosis = Diagnosis(ARTILLERY, {"shot": -1})
    for shots in (500, 0):
        sums = {"return": -shots, "return_squared": shots, "term/shot": shots, "size/shot": shots}
        diagnosis.note(Sums(sums, matches=500), Counter({Result("scripted", 0, -1): 500}), None)
    [finding] = diagnosis.findings()
    assert "learned to avoid shot" in finding
    assert "Soften that penalty" in finding
