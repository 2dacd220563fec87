import numpy as np

from rinkside_envs.artillery.rules import Mode
from tests.envs.artillery.field import LONG, Field


def played(bots, matches=400, **options):
    field = Field(range(matches), bots, **options)
    field.advance(LONG)
    return field


def accuracy(field):
    return field["score"]["hits"][:, 0].sum() / field["score"]["shots"][:, 0].sum()


def test_the_scripted_bot_beats_random_and_mostly_hits():
    field = played(("scripted", "random"))
    assert np.mean(field["seats"]["result"][:, 0] == 1) >= 0.98
    assert accuracy(field) >= 0.75


def test_its_accuracy_falls_as_its_error_rises():
    shares = [accuracy(played(("scripted", "idle"), 200, aim_error=e)) for e in (0, 0.05, 0.2)]
    assert shares[0] > 0.9 > shares[1] > 0.6 > shares[2]


def test_it_fires_in_every_turn():
    field = played(("scripted", "scripted"))
    assert (field["score"]["shots"].sum(axis=1) == field["turn"]["number"] + 1).all()


def test_neither_seat_has_an_advantage():
    assert abs(played(("scripted", "scripted"))["seats"]["result"][:, 0].mean()) < 0.15


def test_it_lobs_over_a_wall():
    picture = "..........#.......... " * 7 + "A.........#.........B"
    field = Field.drawn(picture, Mode.FIRE_DRILL, ("scripted", "idle"), aim_error=0)
    field.advance(LONG)
    assert field["score"]["damage"][0, 0] > 30


def test_it_backs_away_from_a_rival_that_is_too_near_to_shoot():
    field = Field.drawn("." * 20 + "AB", bots=("scripted", "idle"), aim_error=0, turns=1)
    field.advance(LONG)
    assert field["score"]["health"][0].tolist() == [100, 65]


def test_it_takes_over_a_turn_in_mid_air():
    field = Field.drawn("A" + "." * 29 + "B", aim_error=0, turns=1)
    field.hold(10, walk=1, jump=1)
    field["seats"]["holder"][0, 0] = 3
    field.advance(LONG)
    assert field["score"]["hits"][0, 0] == 1
