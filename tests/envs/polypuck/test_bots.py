import itertools

import numpy as np
import pytest

from rinkside_envs.polypuck.sight import Point, facing
from rinkside_envs.polypuck.state import matches_on
from rinkside_envs.polypuck.steering import steer
from tests.envs.polypuck.rink import INFO, Rink, empty_rink

# The paddle starts on the right of the top rows. It wants to be behind them, at (-15, 0).
WALL = """
    ..55
    ..55
    ..55
    ..55
    ....
    ....
"""
START, BEHIND_THE_WALL = Point(-10.0, 0.0), Point(-15.0, 0.0)


def steered_path(rink, seat, wish):
    """Where a steered paddle is after each decision, in its own frame."""
    sign, path = facing(seat), [START]
    rink["match"]["goals_to_win"] = 99
    rink.place(seat, sign * START.x, START.y)
    for _ in range(40):
        rink["puck"][0] = (0, 6, 12, 0)
        target = steer(matches_on(rink.board).blocks[0], seat, 4, path[-1], wish)
        rink.order(seat, sign * target.x, target.y)
        rink.run(6)
        x, y = rink["paddles"][0, seat].tolist()
        path.append(Point(sign * x, y))
    return np.array(path)


def walled_rink(seat, picture):
    """Every row above the picture is solid."""
    rink = empty_rink()
    rink.draw_wall(seat, picture)
    rink["blocks"]["health"][0, 11:, [0, 1, 2, 3, 28, 29, 30, 31]] = 5
    rink["blocks"]["health"][0, 10, [2, 3, 28, 29]] = 5
    return rink


@pytest.mark.parametrize("seat", [0, 1])
def test_steering_goes_round_blocks(seat):
    path = steered_path(walled_rink(seat, WALL), seat, BEHIND_THE_WALL)
    assert path[-1] == pytest.approx(BEHIND_THE_WALL)
    assert path[:, 1].min() < -3.7


def test_steering_takes_the_short_way_once_blocks_break():
    path = steered_path(walled_rink(0, ".... .... ..55 ..55"), 0, BEHIND_THE_WALL)
    assert path[-1] == pytest.approx(BEHIND_THE_WALL)
    assert not path[:, 1].any()


def test_steering_gets_as_near_as_it_can_to_a_place_that_is_shut_off():
    path = steered_path(walled_rink(0, "..55 " * 10), 0, BEHIND_THE_WALL)
    assert path[-1] == pytest.approx((-11, 0))


@pytest.mark.parametrize("bot", ["keeper", "goap"])
def test_a_bot_meets_a_puck_that_comes_off_the_side_and_strikes_it(bot):
    rink = empty_rink(bots=(bot, None))
    rink.place(0, -10, 0)
    rink["ready_at"]["fireball"] = 1000
    rink["puck"][0] = (4, 6, -11, 6)
    rink.run(80)
    assert rink["score"]["touches"][0, 0] == 1
    assert rink["puck"]["vx"][0] > 12


def test_goap_dashes_only_when_walking_is_too_slow():
    rink = Rink([0, 0], ("goap", None))
    rink["puck"][:] = [(0, 2, -12, 0), (0, 6, -12, 0)]
    rink.run(1)
    assert (rink["ready_at"]["dash"][:, 0] > 0).tolist() == [False, True]


def test_a_bot_decides_only_every_sixth_tick():
    rink, orders = Rink(bots=("random", "random")), []
    for _ in range(30):
        rink.run(1)
        orders.append(rink.simulation.hidden["orders"].tolist())
    assert [len(list(run)) for _, run in itertools.groupby(orders)] == [6] * 5


@pytest.mark.parametrize(("weaker", "stronger"), list(itertools.pairwise(INFO.bots)))
def test_each_bot_beats_the_one_listed_before_it(weaker, stronger):
    rink = Rink(range(200), (stronger, weaker))
    rink.run(7200)
    assert rink["seats"]["result"][:, 0].mean() > 0.15
