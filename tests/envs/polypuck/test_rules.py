"""The rules, one small situation at a time. Pictures have the goal on their left."""

import math

import numpy as np
import pytest

from rinkside_envs.polypuck.blocks import row_health
from rinkside_envs.polypuck.rules import Ability, Mood
from rinkside_envs.polypuck.state import matches_on
from rinkside_proto.table import End
from tests.envs.polypuck.rink import Rink, empty_rink


def speed(rink):
    return math.hypot(rink["puck"]["vx"][0], rink["puck"]["vy"][0])


@pytest.mark.parametrize("columns", [0, 1, 4, 8])
def test_maps_are_mirrored_and_fill_only_their_columns(columns):
    health = Rink(range(50), block_columns=columns)["blocks"]["health"]
    assert (health == health[:, :, ::-1]).all()
    assert health[:, :, :16].any(axis=(0, 1)).tolist() == [depth < columns for depth in range(16)]


@pytest.mark.parametrize("columns", range(9))
def test_a_row_of_a_wall_is_summed_whatever_its_depth(columns):
    board = Rink(block_columns=columns).board
    health, blocks = board["blocks"]["health"][0], matches_on(board).blocks[0]
    health[:, 16:] //= 2
    for seat, half in enumerate(np.hsplit(health, 2)):
        totals = [row_health(blocks, seat, columns, row) for row in range(18)]
        assert totals == half.sum(axis=1).tolist()


def test_maps_differ_by_seed_and_use_every_health():
    health = Rink(range(50))["blocks"]["health"]
    assert len(np.unique(health, axis=0)) == 50
    assert np.unique(health[:, :, :4]).tolist() == [0, 1, 2, 3, 4, 5]


def test_serves_go_either_way():
    assert np.mean(Rink(range(1000))["puck"]["vx"] > 0) == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize(("puck_speed", "damage"), [(12, 1), (20, 2), (30, 3)])
def test_the_puck_bounces_off_a_block_and_does_more_damage_when_fast(puck_speed, damage):
    # |..55   <-o
    rink = empty_rink()
    rink.draw_wall(0, "..55")
    rink["puck"][0] = (-11, 0.5, -puck_speed, 0)
    rink.run(6)
    assert rink["blocks"]["health"][0, 9, :4].tolist() == [0, 0, 5, 5 - damage]
    assert rink["score"]["damage"][0].tolist() == [0, damage]
    assert rink["puck"]["vx"][0] > 0


def test_the_puck_scores_through_a_gap_and_is_served_again():
    # |5555
    # |....   <-o
    # |5555
    rink = empty_rink()
    rink.draw_wall(0, "5555 .... 5555")
    rink["puck"][0] = (-11.1, -0.5, -12, 0)
    rink.run(23)
    assert rink["score"][0].tolist() == [(0, 0, 0), (1, 0, 0)]
    assert rink["puck"][["x", "y"]][0].tolist() == (0, 0)
    assert rink["blocks"]["health"].sum() == 40


def test_the_puck_bounces_off_the_side():
    rink = empty_rink()
    rink["puck"][0] = (0, 8.5, 12, 12)
    rink.run(2)
    assert rink["puck"]["y"][0] == pytest.approx(8.3, abs=0.01)
    assert rink["puck"]["vy"][0] < 0


@pytest.mark.parametrize(("target_x", "return_speed"), [(-8, 12), (0, 24)])
def test_a_paddle_returns_the_puck_and_adds_twice_its_own_speed(target_x, return_speed):
    # |   P-> <-o
    rink = empty_rink()
    rink.place(0, -8, 0)
    rink.order(0, target_x, 0)
    rink["puck"][0] = (-6, 0, -12, 0)
    rink.run(8)
    assert rink["puck"]["vx"][0] == pytest.approx(return_speed, abs=0.3)
    assert rink["score"]["touches"][0].tolist() == [1, 0]


def test_the_speed_floor_rises():
    rink = empty_rink()
    rink["clock"]["tick"] = 100 * 60
    rink.run(1)
    assert speed(rink) == pytest.approx(22)


def test_a_block_stops_a_paddle_until_it_breaks():
    # |...1  <-P
    rink = empty_rink()
    rink.draw_wall(0, "...1")
    rink.place(0, -10, 0.5)
    rink.order(0, -14, 0.5)
    rink.run(30)
    assert rink["paddles"]["x"][0, 0] == pytest.approx(-11.15, abs=0.06)
    rink.draw_wall(0, "....")
    rink.run(30)
    assert rink["paddles"]["x"][0, 0] == pytest.approx(-14)


def test_a_held_dash_fires_whenever_it_is_ready():
    rink = empty_rink()
    rink.order(0, -5, 8, Ability.DASH)
    rink.run(30)
    assert rink["paddles"]["y"][0, 0] == pytest.approx(-8 + 15 * 0.22 + 15 * 0.1, abs=1e-4)
    assert rink["ready_at"]["dash"][0].tolist() == [120, 0]
    rink.run(91)
    assert rink["ready_at"]["dash"][0].tolist() == [240, 0]
    assert rink["uses"]["dashes"][0].tolist() == [2, 0]


@pytest.mark.parametrize("seat", [0, 1])
def test_a_fireball_damages_only_the_first_block(seat):
    # |.55.   <-*   P
    rink = empty_rink()
    rink.draw_wall(1 - seat, ".55.")
    x = 2 if seat else -2
    rink.place(seat, x, 0.5)
    rink.order(seat, x, 0.5, Ability.FIREBALL)
    rink.run(60)
    row = rink["blocks"]["health"][0, 9]
    assert (row if seat else row[::-1])[:4].tolist() == [0, 5, 3, 0]
    assert rink["score"]["damage"][0, seat] == 2
    assert rink["ready_at"]["fireball"][0, seat] == 300
    assert not rink["fireballs"]["flying"].any()


def test_a_fireball_turns_the_puck_back():
    # |   P  *->   <-o
    rink = empty_rink()
    rink.place(0, -10, 0)
    rink.order(0, -10, 0, Ability.FIREBALL)
    rink["puck"][0] = (0, 0, -12, 0)
    rink.run(20)
    assert rink["puck"]["vx"][0] > 29
    assert not rink["fireballs"]["flying"].any()


@pytest.mark.parametrize(
    ("wall", "vx", "mood"),
    [
        ("3333 3333 3333", -12, Mood.WARY),
        ("5..1 5..1 5..1", -12, Mood.DESPERATE),  # the mean is higher than the median
        ("5..1 5..1 5..1", 12, Mood.SAFE),
    ],
)
def test_mood_follows_the_blocks_on_the_path_of_the_puck(wall, vx, mood):
    rink = empty_rink()
    rink.draw_wall(0, wall)
    rink["puck"][0] = (0, -0.5, vx, 0)
    rink.run(6)
    assert rink["moods"]["mood"][0, 0] == mood


def test_the_deciding_goal_ends_the_match_and_freezes_it():
    rink = empty_rink(goals_to_win=2)
    rink["score"]["goals"][0] = (1, 1)
    assert rink["seats"]["acting"].all()
    rink.run(90)
    assert rink["match"]["end"][0] == End.FINISHED
    assert rink["seats"][["acting", "result"]][0].tolist() == [(0, 1), (0, -1)]
    ended = rink.snapshot()
    rink.run(60)
    assert rink.snapshot() == ended


@pytest.mark.parametrize(("goals", "results"), [((0, 1), [-1, 1]), ((2, 2), [0, 0])])
def test_the_leader_wins_when_time_is_up(goals, results):
    rink = empty_rink(seconds=1)
    rink["score"]["goals"][0] = goals
    rink.run(100)
    assert rink["match"]["end"][0] == End.FINISHED
    assert rink["clock"]["tick"][0] == 60
    assert rink["seats"]["result"][0].tolist() == results
