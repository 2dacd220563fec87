"""What the doubles add to PolyPuck. tests/envs/test_games.py holds them to the general rules."""

import numpy as np
import pytest

from rinkside_envs.env import Env
from rinkside_envs.local_link import LocalLink
from rinkside_envs.polypuck import DOUBLES
from rinkside_envs.seating import every_seat, one_seat
from rinkside_rl.evaluation.matches import evaluate

NAMES = DOUBLES.spaces.observations


@pytest.fixture
def env():
    link = LocalLink(DOUBLES, 1)
    env = Env(DOUBLES, link, every_seat(link))
    env.begin(env.slots, env.slots, None)
    env.step()
    return env


def test_teammates_start_apart_and_see_each_other(env):
    assert env.link.board["paddles"][0].tolist() == [(-10, 4), (10, 4), (-10, -4), (10, -4)]
    env.observe(seen := np.empty((4, len(NAMES)), "f"))
    own, mate, rival = (seen[:, NAMES.index(f"{each}.y")] for each in ("own", "mate", "rival"))
    assert (mate.tolist(), rival.tolist()) == (own[[2, 3, 0, 1]].tolist(), own.tolist())
    lead = seen[:, NAMES.index("team.lead")]
    assert lead[:2].tolist() == (-lead[2:]).tolist()


@pytest.mark.parametrize(("y", "hit"), [(4, True), (-4, True), (0, False)])
def test_either_paddle_returns_the_puck_for_the_team(env, y, hit):
    board = env.link.board
    board["puck"][0] = (-8, y, -12, 0)
    for axis in "xy":
        env.link.commands[axis] = board["paddles"][axis]
    env.step()
    assert (board["puck"]["vx"][0] > 0) == hit
    assert env.totals[:, list(DOUBLES.rewards).index("touch")].tolist() == [hit, 0, hit, 0]


def test_two_bots_beat_one_whose_teammate_stands_still():
    outcome = evaluate(DOUBLES, link := LocalLink(DOUBLES, 60), "goap", "goap", 60)
    assert outcome.points == pytest.approx(0.5, abs=0.15)
    env = Env(DOUBLES, link, one_seat(link))
    env.begin(env.slots, env.slots, "goap", player="goap", teammate="idle")
    for _ in range(1_202):
        env.step()
    assert env.standings(env.slots).points.mean() < 0.4
