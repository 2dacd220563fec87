"""PettingZoo environments as games: their teams, their roles and their results."""

import string

import numpy as np
import pytest

from rinkside_envs.connection import connect
from rinkside_envs.env import Env
from rinkside_envs.external.zoo_source import ZooSource
from rinkside_envs.random_controller import RandomController
from rinkside_envs.seating import every_seat
from rinkside_proto import End
from rinkside_proto.errors import GameError, UserError
from rinkside_rl.config.experiment import load_settings
from rinkside_rl.config.games import find_game, locate
from tests.support import team_games
from tests.support.team_games import game


def agents(stem, count):
    return f"arguments.agents={[f'{stem}{number}' for number in range(count)]}"


@pytest.mark.parametrize(
    ("words", "teams", "roles"),
    [
        ([game("Together")], (0, 0), ()),
        ([game("Together"), agents("player_", 3)], (0, 0, 0), ()),
        ([game("Together"), "arguments.agents=[cook, waiter]"], (0, 0), ("cook", "waiter")),
        ([game("Apart")], (0, 1), ()),
        ([game("Apart"), agents("", 4)], (0, 1, 2, 3), ()),
        ([game("Partners"), agents("agent_", 4)], (0, 1, 0, 1), ()),
        ([game("Chase")], (0, 1, 0), ("hunter", "prey", "hunter")),
        (
            [game("Chase"), "teams=[[hunter_1, prey], hunter]"],
            (1, 0, 0),
            ("hunter", "prey", "hunter"),
        ),
        (["game=pettingzoo:tests.support.team_games:Nim"], (0, 1), ()),
        (["game=pettingzoo:pettingzoo.classic.tictactoe_v3"], (0, 1), ()),
        ([game("Together"), f"arguments.agents={[*string.ascii_lowercase]}"], (0,) * 26, ()),
        (["game=pettingzoo:classic/rps_v2"], (0, 1), ()),
    ],
)
def test_teams_and_roles_are_worked_out(words, teams, roles):
    info = find_game(load_settings(None, words)).info
    assert (info.teams, info.roles) == (teams, roles)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["game=pettingzoo:no_such_module"], "cannot make 'no_such_module': No module named"),
        (["game=pettingzoo:json"], "has no parallel_env or env"),
        (["game=pettingzoo:classic/chequers_v1"], "cannot make 'classic/chequers_v1'"),
        ([f"game=pettingzoo:{team_games.__file__}"], "name the class too"),
        (["game=pettingzoo:collections:Counter"], "gives a Counter, not a PettingZoo environment"),
        ([game("Nimm")], "Nim"),
        ([game("Nim"), "arguments.size=3"], "the setting `arguments` holds those"),
        ([game("Crowd"), "arguments.size=257"], "257 agents; the limit is 256"),
        ([game("Chase"), "teams=[hunter, pray]"], "unknown agent 'pray'"),
        ([game("Chase"), "teams=[hunter]"], "prey_0 is in 0 teams"),
        (["teams=[a, b]"], "teams is only for a game named pettingzoo:"),
    ],
)
def test_a_mistake_is_named(words, message):
    with pytest.raises(UserError, match=message):
        find_game(load_settings(None, words))


@pytest.mark.parametrize(
    ("name", "message"), [("Unpaid", "`rewards` never had"), ("Undying", "call `_was_dead_step`")]
)
def test_an_environment_that_breaks_the_api_is_told_how(name, message):
    with pytest.raises(GameError, match=message):
        find_game(load_settings(None, [game(name)]))


def played(*words, matches=16):
    """An environment in which every seat has played one match at random."""
    settings = load_settings(None, words)
    found = find_game(settings)
    player = {role: RandomController(own, 0) for role, own in found.by_role.items()}
    with connect(locate(settings, matches)) as link:
        env, decisions = Env(found, link, every_seat(link)), []
        env.begin(env.slots, env.slots, None, player=player)
        env.step()
        while (env.end == End.RUNNING).any():
            decisions.append(env.acting.reshape(matches, -1).copy())
            env.step()
    return env, np.array(decisions)


def test_a_free_for_all_has_places_and_points_that_add_up():
    env, _ = played(game("Apart"), agents("agent_", 4))
    returns, points = env.returns.reshape(16, 4), []
    for team in range(4):
        env.teams[:] = team
        results, places, own = env.standings(env.slots)
        assert places.tolist() == (1 + (returns > returns[:, [team]]).sum(1)).tolist()
        alone = (returns == returns.max(1, keepdims=True)).sum(1) == 1
        assert results.tolist() == np.where(places == 1, alone, -1).tolist()
        points.append(own)
    np.testing.assert_allclose(np.sum(points, 0), 2)


def test_one_agent_moves_at_a_time_and_the_last_to_move_wins():
    env, decisions = played(game("Nim"))
    assert decisions.sum(2).max() == 1
    last = (decisions.sum((0, 2)) - 1) % 2
    assert env.link.board["seats"]["result"].argmax(1).tolist() == last.tolist()
    assert env.returns.reshape(16, 2).argmax(1).tolist() == last.tolist()


def test_unlike_teams_that_run_out_of_time_have_no_winner():
    env, _ = played(game("Chase"))
    assert (env.end == End.CUT).all()
    assert not env.link.board["seats"]["result"].any()


def test_agents_act_from_their_spawn_until_their_death():
    env, decisions = played(game("Crowd"), matches=2)
    assert (decisions.argmax(0) == np.arange(256) % 4).all()
    lives, right = decisions.sum(0).ravel(), env.totals[:, 0]
    assert set(lives - right) <= {0, 1}
    assert lives.max() > 3


def test_credit_after_death_is_no_part_of_a_return():
    env, _ = played(game("Sacrifice"))
    assert {*map(tuple, env.totals[::2].tolist())} == {(0, 0), (-0.5, 2)}
    assert {*env.returns[::2].tolist()} == {0, -0.5}


def test_an_agent_that_is_still_paid_gets_no_credit_on_top():
    env, _ = played(game("Generous"))
    assert {*map(tuple, env.totals.tolist())} == {(0, 0), (4, 0)}


def test_a_mask_that_only_a_later_mover_has_is_obeyed():
    env, _ = played(game("Lopsided"))
    assert abs(env.returns).all()


def test_a_name_does_not_depend_on_where_the_game_lies():
    names = "a/b.c/maze.py:Maze", "games.mazes:Maze", "mpe2.simple_tag_v4", "mpe/simple_tag_v4"
    assert [ZooSource(name).title for name in names] == ["Maze"] * 2 + ["simple_tag_v4"] * 2
