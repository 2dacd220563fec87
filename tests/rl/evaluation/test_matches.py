import dataclasses

import numpy as np
import pytest

from rinkside_envs.game import Players
from rinkside_envs.local_link import LocalLink
from rinkside_envs.polypuck import GAME
from rinkside_proto.errors import UserError
from rinkside_proto.table import new_board
from rinkside_rl.evaluation.adjustment import Adjustment
from rinkside_rl.evaluation.difficulty import Delayed
from rinkside_rl.evaluation.matches import evaluate
from rinkside_rl.evaluation.players import contestant, load_player
from rinkside_rl.rollout.controllers import PhaseController
from rinkside_rl.rollout.results import Outcome
from rinkside_rl.storage.policy_file import write_policy
from tests.support.cli import rinkside, rinkside_json
from tests.support.learning import random_policy

COMMAND = np.dtype([("x", "f")])


def test_the_result_does_not_depend_on_how_many_matches_run_at_once():
    first, *others = (
        evaluate(GAME, LocalLink(GAME, slots), "keeper", "chaser", 40, options={"goals_to_win": 1})
        for slots in (2, 14, 40)
    )
    assert first.matches == 40
    for other in others:
        assert (other.wins, other.draws, other.losses) == (first.wins, first.draws, first.losses)
        assert other.terms == pytest.approx(first.terms)
        assert other.mean_return == pytest.approx(first.mean_return)


def test_the_interval_is_wilsons():
    assert Outcome(90, 4, 6, 0).win_interval() == pytest.approx((0.8256, 0.9448), abs=1e-4)
    assert Outcome(0, 0, 10, 0).win_interval() == pytest.approx((0, 0.2775), abs=1e-4)


def test_several_players_get_a_cross_table_in_the_known_order(tmp_path):
    name = str(tmp_path / "[bold]new")
    write_policy(tmp_path / "[bold]new", random_policy(GAME.spaces))
    words = ("eval", name, "goap", "keeper", "--matches", 20)
    table = rinkside_json(*words)
    assert list(table["ratings"]) == ["goap", "keeper", name]
    assert [p["wins"] + p["draws"] + p["losses"] for p in table["pairings"]] == [20] * 3
    assert "[bold]new" in rinkside(*words, env={"COLUMNS": "300"}).stdout


def test_eval_records_every_match(tmp_path):
    result = rinkside_json(
        "eval", "goap", "--against", "idle", "--matches", 3, "--record", tmp_path
    )
    assert len(list(tmp_path.glob("*-won.replay"))) == result["wins"] == 3


def test_a_delay_holds_commands_back_within_each_match():
    ticks, given = iter(range(1, 99)), []

    def count(board, players, commands):
        commands["x"][players] = next(ticks)

    delayed, commands = Delayed(count, 2), np.zeros((1, 2), COMMAND)
    for match in (1, 1, 1, 1, 1, 2, 2, 2, 2):
        board = new_board(GAME.info.state_channels, 1)
        board["match"]["number"], board["seats"]["acting"] = match, 1
        delayed(board, Players(np.array([0]), np.array([1])), commands)
        given.append(commands["x"][0, 1])
    assert given == [1, 1, 1, 2, 3, 6, 6, 6, 7]


def test_difficulty_is_for_policies():
    with pytest.raises(UserError, match="goap is a built-in bot"):
        contestant("goap", GAME, Adjustment(2))


def test_each_brain_plays_its_own_phase(tmp_path):
    class BySlot:
        def phase(self, board, players):
            return players.slots % 2

    def brain(mark):
        return lambda board, players, commands: commands["x"].__setitem__(players, mark)

    game = dataclasses.replace(GAME, task=BySlot, phases=("move", "fire"))
    commands = np.zeros((3, 1), COMMAND)
    PhaseController([brain(5), brain(7)], game)(
        {}, Players(np.arange(3), np.zeros(3, int)), commands
    )
    assert commands["x"][:, 0].tolist() == [5, 7, 5]

    for seed, name in enumerate("ab"):
        write_policy(tmp_path / name, random_policy(GAME.spaces, seed))
    move, _ = load_player(f"fire={tmp_path}/a,move={tmp_path}/b", game)
    np.testing.assert_equal(move.weights, random_policy(GAME.spaces, 1).weights)
    with pytest.raises(UserError, match="write move=POLICY,fire=POLICY"):
        load_player(f"move={tmp_path}/a", game)
