import numpy as np
import pytest

from rinkside_envs.game import Players
from rinkside_envs.polypuck import GAME
from tests.envs.polypuck.rink import Rink, empty_rink

TASK, SPACES = GAME.task(), GAME.spaces


def players(rink, seat):
    return Players(rink.slots, np.full_like(rink.slots, seat))


def observe(rink, seat):
    out = np.full((len(rink.slots), len(SPACES.observations)), np.nan, np.float32)
    TASK.observe(rink.board, players(rink, seat), out)
    return out


def tally(rink, seat):
    out = np.full((len(rink.slots), len(GAME.rewards)), np.nan, np.float32)
    TASK.tally(rink.board, players(rink, seat), out)
    return out


def command(rink, seat, actions):
    TASK.command(rink.board, players(rink, seat), np.array(actions, np.float32), rink.commands)
    return rink.commands[:, seat].copy()


def test_there_are_96_inputs_with_different_names():
    assert len(set(SPACES.observations)) == len(SPACES.observations) == 96


@pytest.mark.parametrize("columns", [0, 4, 8])
def test_every_input_is_written_and_stays_in_range(columns):
    rink = Rink(range(32), ("goap", "random"), block_columns=columns)
    for _ in range(100):
        assert abs(observe(rink, 0)).max() <= 1
        assert abs(observe(rink, 1)).max() <= 1
        rink.run(73)


def test_both_seats_see_earn_and_do_the_same_in_mirrored_matches():
    rink = Rink(range(108), ("goap", "random"))
    rink.run(2500)
    actions = list(np.ndindex(4, 9, 3))
    inputs, totals, commands = observe(rink, 0), tally(rink, 0), command(rink, 0, actions)
    rink.mirror()
    commands["x"] *= -1
    assert (observe(rink, 1) == inputs).all()
    assert (tally(rink, 1) == totals).all()
    assert (command(rink, 1, actions) == commands).all()


def test_inputs_hold_what_their_names_say():
    # The puck touches the side at y = 8.6 and meets a paddle on the home line a second from now.
    rink = empty_rink(delay=3)
    rink.draw_wall(1, "1..2")
    rink.place(0, -10, 3)
    rink["puck"][0] = (3.2, 6, -12, 7.2)
    rink["score"]["goals"][0] = (0, 2)
    rink["ready_at"][0, 0] = (60, 0)
    expected = {
        "puck.vx": -12 / 30,
        "puck.incoming": 1,
        "paddle_line.near_gap": 1 / 2,
        "ready.dash": 0,
        "ready.fireball": 1,
        "match.lead": -2 / 3,
        "match.delay": 3 / 6,
        "own.dash_wait": 0.5,
        "own.crossing.y": 4 / 9,
        "own.crossing.time": 1 / 1.5,
        "own.wall.mean": 0,
        "rival.y": -8 / 9,
        "rival.goals": 2 / 3,
        "rival.wall.row_9": 3 / 10,
        "rival.wall.weakest_gap": -1,
    }
    inputs = dict(zip(SPACES.observations, observe(rink, 0)[0], strict=True))
    assert {name: inputs[name] for name in expected} == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("action", "expected"),
    [
        (("self", "back_up", "dash"), (-9.5, 4.5, 1)),
        (("puck", "none", "fireball"), (3.2, 6, 2)),
        (("crossing", "forward_down", "none"), (-5, 6.37, 0)),
        (("home", "up", "none"), (-10, 3, 0)),
    ],
)
def test_an_action_is_an_anchor_plus_an_offset(action, expected):
    rink = empty_rink()
    rink.place(0, -8, 3)
    rink["puck"][0] = (3.2, 6, -12, 7.2)
    choices = zip(SPACES.actions.values(), action, strict=True)
    indices = [names.index(name) for names, name in choices]
    assert command(rink, 0, [indices])[0].tolist() == pytest.approx(expected, abs=1e-5)


def test_tallies_are_the_natural_totals():
    rink = empty_rink(goals_to_win=2)
    rink["score"][0] = [(1, 7, 4), (1, 5, 9)]
    rink["uses"][0, 0] = (3, 2)
    rink.run(90)  # the puck spends 78 ticks on seat 1's half, then scores
    assert dict(zip(GAME.rewards, tally(rink, 0)[0], strict=True)) == {
        "puck_side": 13,
        "block_damage": 7,
        "block_loss": 5,
        "goal": 1,
        "win": 1,
        "touch": 4,
        "dash": 3,
        "fireball": 2,
    }
    assert tally(rink, 1)[0].tolist() == [-13, 5, 7, -1, -1, 9, 0, 0]
