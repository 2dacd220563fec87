import dataclasses

import numpy as np
import pytest

from rinkside_envs.connection import Endpoint, connect
from rinkside_envs.env import Env, check_hosted
from rinkside_proto import End
from rinkside_proto.errors import UserError
from tests.support import toy

BOTH, FIRST, SECOND = (np.array(slots, np.int32) for slots in ([0, 1], [0], [1]))


@pytest.fixture
def env():
    with connect(Endpoint(toy.COMMAND, matches=2)) as link:
        yield Env(toy.GAME, link)


def pusher(push):
    def control(board, players, commands):
        commands["push"][players] = push

    return control


def finish(env):
    while not len(ended := env.step()):
        pass
    return ended


def test_a_match_from_its_first_observation_to_its_end(env):
    env.begin(BOTH, BOTH, "strong", options={"length": 6})
    env.act(np.array([[3], [1]], np.float32))
    seen, observations = [], np.zeros((2, 1), np.float32)
    for _ in range(4):
        ended = env.step()
        env.observe(observations)
        seen.append((observations[0, 0], env.terms[0, 0], env.end[0], env.acting[0], len(ended)))
    assert seen == [
        (0, 0, End.RUNNING, True, 0),
        (4, 12, End.RUNNING, True, 0),
        (6, 6, End.FINISHED, False, 2),
        (6, 0, End.FINISHED, False, 0),
    ]
    assert env.players.seats.tolist() == [0, 1]
    assert (env.totals.tolist(), env.results(BOTH).tolist()) == ([[18], [6]], [1, -1])


def test_a_new_match_takes_back_no_reward_of_the_last(env):
    env.begin(BOTH, BOTH, "weak", player="strong")
    finish(env)
    env.begin(FIRST, FIRST, "weak")
    env.step()
    assert (env.terms.tolist(), env.totals.tolist()) == ([[0], [0]], [[0], [24]])


def test_a_slot_that_was_never_begun_neither_acts_nor_earns(env):
    env.begin(FIRST, FIRST, "weak")
    assert finish(env).tolist() == [0]
    assert (env.end[1], env.acting[1], env.terms[1, 0]) == (End.CUT, False, 0)


def test_each_controller_plays_its_own_seats_until_it_is_replaced(env):
    env.begin(FIRST, FIRST, pusher(3), player=pusher(4))
    env.begin(SECOND, SECOND, pusher(5), player="weak")
    finish(env)
    assert env.link.board["score"]["points"].tolist() == [[48, 36], [60, 12]]
    env.begin(BOTH, BOTH, pusher(6))
    env.act(np.ones((2, 1), np.float32))
    finish(env)
    assert env.link.board["score"]["points"].tolist() == [[12, 72], [72, 12]]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"name": "chess"}, "plays chess"),
        ({"rules_version": 2}, "rules version 2, not toy with rules version 1"),
        ({"decision_ticks": 5}, "other channels, bots, teams or timing"),
    ],
)
def test_a_host_of_another_game_is_refused(change, message):
    with pytest.raises(UserError, match=message):
        check_hosted(toy.INFO, dataclasses.replace(toy.INFO, **change))
