"""Policies in the seats of a `LocalMatch`, in the game of Player/Duel.cs."""

from dataclasses import replace

import numpy as np
import pytest

from rinkside_envs.spaces import MASK, Entities, Grid, Spaces
from rinkside_rl.model.limits import Limits
from rinkside_rl.model.policy import Policy
from rinkside_rl.model.spec import INPUTS
from tests.csharp.player import CSharpError, python_actions
from tests.godot.policies import SLIDERS, random_policy
from tests.godot.policies import played as python_match

pytestmark = pytest.mark.dotnet

FLAT = Spaces(1, ("wave", "seat"), {"move": ("-1", "0", "1")}, ("aim",))
VIEW = replace(
    FLAT, grids=(Grid("tiles", 1, 2, ("wall",)),), entities=(Entities("shots", 3, ("x",)),)
)
TICKS = 40


def decision_ticks(seat):
    return np.array([tick for tick in range(0, TICKS, 2) if seat != 1 or tick % 10 != 8])


def chosen(policy, seat):
    """[decision, (move, aim)], in the game's own numbers."""
    ticks, spaces = decision_ticks(seat), policy.metadata.spaces
    groups = spaces.allocate(len(ticks))
    groups[INPUTS] = np.float32([[tick * 7 % 23 - 11, seat] for tick in ticks])
    for row, tick in enumerate(ticks if spaces.parts else ()):
        groups["tiles"][row, 0, :, 0] = tick, seat
        groups["shots"][row] = [[shot < tick % 3, shot - tick] for shot in range(3)]
        groups[MASK][row] = np.arange(3) != tick % 3
    return python_actions(policy, groups) * [1, 10] + [-1, 20]


def assert_in_force(played, seat, decisions, columns=slice(None)):
    """In both matches, each decision holds from its tick until the next."""
    found = np.array([tick["actions"][seat] for tick in played["log"]])
    latest = np.searchsorted(decision_ticks(seat), np.arange(TICKS), side="right") - 1
    expected = np.tile(decisions[latest], (2, 1))
    np.testing.assert_allclose(found[:, columns], expected[:, columns], atol=2e-3)


@pytest.mark.parametrize(
    ("variant", "spaces"), [("flat", FLAT), ("view", replace(VIEW, masked=True))]
)
def test_each_seat_plays_as_python_would_with_a_memory_of_its_own(player, variant, spaces):
    policy = random_policy("duel", spaces, memory=8)
    played = player.run(policy, match=variant)
    for seat in range(2):
        assert_in_force(played, seat, chosen(policy, seat))


def test_each_seat_plays_its_role(player):
    roles = {"left": random_policy("duel", FLAT), "right": random_policy("duel", FLAT, (9,))}
    played = player.run(roles, match="roles")
    for seat, policy in enumerate(roles.values()):
        assert_in_force(played, seat, chosen(policy, seat))


def test_a_delay_follows_the_games_clock_and_starts_anew_with_each_turn(player):
    policy = random_policy("duel", FLAT)
    policy = Policy(policy.metadata, policy.weights | {"log_std": np.float32([-30])})
    played = player.run(policy, match="flat", difficulty=2)  # 0.2 s, which is two decisions
    for seat, turn in enumerate((20, 4)):
        decisions = chosen(policy, seat)
        chosen_at = [max(at - 2, at // turn * turn) for at in range(len(decisions))]
        assert_in_force(played, seat, decisions[chosen_at], columns=slice(1, 2))


def test_sliders_outlast_a_match_and_limits_outlast_only_a_turn(player):
    policy = random_policy("duel", FLAT, memory=8, sliders=SLIDERS, limits=Limits(2, 3))
    played = player.run(policy, match="flat", sliders={"calm": 1})
    for seat in range(2):
        seen = np.float32([[[tick * 7 % 23 - 11, seat]] for tick in decision_ticks(seat)])
        actions = python_match(policy, seen, np.float32([[0.5, 1]]))[:, 0]
        assert_in_force(played, seat, actions * [1, 10] + [-1, 20])


def test_a_person_a_scripted_bot_options_and_results(player):
    played = player.run(random_policy("duel", FLAT), match="flat")
    third_seat = [(tick["actions"][2], tick["bot"]) for tick in played["log"]]
    assert third_seat == [([1, 10], None)] * TICKS + [([0, 10], "idle")] * TICKS
    assert played["ends"] == [
        {"results": [1, -1, -1], "ticks": TICKS},
        {"results": [-1, 1, -1], "ticks": TICKS},
    ]


@pytest.mark.parametrize(
    ("options", "variant", "message"),
    [
        ({"game": "golf"}, "flat", "trained on golf, rules version 1, but this is duel"),
        ({"rules_version": 2}, "flat", "version 2, but this is duel, rules version 1"),
        ({}, "roles", "it has no roles, and the seat has the role 'left'"),
        ({}, "view", r"nothing as grid or list 1, where the game has 'tiles \(2 × 1 of wall\)'"),
        (
            {"spaces": replace(FLAT, observations=("wave", "team"))},
            "flat",
            "'team' as observation 2, where the game has 'seat'; train it again",
        ),
        (
            {"spaces": replace(FLAT, actions={"move": ("0", "1", "2")})},
            "flat",
            r"'move \(0 to 2\)' as action 1, where the game has 'move \(-1 to 1\)'",
        ),
        (
            {"spaces": replace(FLAT, amounts=("aim", "power"))},
            "flat",
            "'power' as action 3, where the game has nothing",
        ),
    ],
)
def test_a_misfit_names_the_first_difference(player, options, variant, message):
    policy = random_policy(**{"game": "duel", "spaces": FLAT} | options)
    with pytest.raises(CSharpError, match=rf"PolicyException: \S* does not fit, as .*{message}"):
        player.run(policy, match=variant)
