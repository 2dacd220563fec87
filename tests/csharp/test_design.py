"""A `Bot`'s sliders, human limits and scale of strength, against Python's."""

import re
from dataclasses import replace

import numpy as np
import pytest

from rinkside_rl.model.limits import Limits
from rinkside_rl.model.policy import Policy
from rinkside_rl.model.sliders import as_inputs
from rinkside_rl.model.spec import INPUTS
from tests.csharp.player import CSharpError, changed, exported, flat_steps, python_actions, steps_of
from tests.godot.policies import (
    GROUPED,
    SCALE,
    SLIDERS,
    played,
    random_groups,
    random_policy,
    wild_observations,
)

pytestmark = pytest.mark.dotnet

FLAT = replace(GROUPED, grids=(), entities=(), masked=False)
AMOUNTS = replace(FLAT, actions={}, unbounded=FLAT.amounts)
WHOLE = {"memory": 8, "sliders": SLIDERS, "limits": Limits(2, 3)}
KINDS = {
    "sliders": (FLAT, {"sliders": SLIDERS}),
    "a delay": (FLAT, {"limits": Limits(3, 1)}),
    "a hold": (FLAT, {"limits": Limits(0, 4)}),
    "a choice that is made again": (replace(FLAT, amounts=()), {"limits": Limits(1, 3)}),
    "unbounded amounts": (AMOUNTS, {"limits": Limits(1, 2)}),
    "no observations": (replace(FLAT, observations=()), WHOLE),
    "everything": (FLAT, WHOLE),
}


def python_match(policy, observations, sliders=(0.5, 0.5)):
    values = np.float32([sliders[: len(policy.metadata.sliders)]])
    return played(policy, observations[:, None], values)[:, 0]


def with_log_std(policy, log_std):
    return Policy(policy.metadata, policy.weights | {"log_std": np.full(2, log_std, "f")})


@pytest.mark.parametrize("kind", KINDS)
def test_it_plays_a_match_as_python_does(player, kind):
    spaces, design = KINDS[kind]
    policy, observations = random_policy("game", spaces, **design), wild_observations(spaces, 60)
    expected = python_match(policy, observations)
    found = player.actions(policy, flat_steps(observations))
    np.testing.assert_allclose(found, expected, atol=2e-4)
    assert expected.std(0).max() > 0


def test_sliders_move_at_any_time_are_clamped_and_reach_the_entities_context(player):
    policy = random_policy("game", GROUPED, sliders=SLIDERS, memory=8)
    groups = random_groups(policy, 30)
    steps = steps_of(policy, groups)
    steps[10]["sliders"], steps[20]["sliders"] = {"calm": 0.2}, {"bold": 7, "calm": -1}
    values = np.repeat([[0.5, 0.5], [0.5, 0.2], [1, 0]], 10, axis=0)
    groups[INPUTS] = np.hstack([groups[INPUTS], as_inputs(values)])
    expected = python_actions(policy, groups)
    np.testing.assert_allclose(player.actions(policy, steps), expected, atol=2e-4)


def test_only_a_reset_clears_the_limits_and_it_leaves_the_sliders(player):
    policy, observations = random_policy("game", FLAT, **WHOLE), wild_observations(FLAT, 40)
    steps = flat_steps(observations)
    steps[10]["before"], steps[20]["before"] = "skip", "reset"
    expected = np.vstack([python_match(policy, own, (1, 0.5)) for own in np.split(observations, 2)])
    found = player.actions(policy, steps, sliders={"bold": 1})
    np.testing.assert_allclose(found, expected, atol=2e-4)


def test_a_difficulty_without_a_scale_delays_after_the_limits(player):
    policy = with_log_std(random_policy("game", AMOUNTS, **WHOLE), -30)
    policy = changed(policy, tick_rate=60.0, decision_ticks=6)
    observations = wild_observations(AMOUNTS, 30)
    expected = python_match(policy, observations)[np.maximum(np.arange(30) - 2, 0)]
    found = player.actions(policy, flat_steps(observations), difficulty=2)
    np.testing.assert_allclose(found, expected, atol=2e-4)


@pytest.mark.parametrize(
    ("difficulty", "strength", "counts"),
    [(5, 0.1, 0.1), (5, 0.9, 0.9), (5, -3, 0), (5, 3, 1), (1, 1, 0), (2, 0.6, 0.25), (4, 0.6, 0.6)],
)
def test_the_lower_setting_picks_the_noise_from_the_scale(player, difficulty, strength, counts):
    """The bot has a seed, so it draws the same noise as one that samples at the temperature 1."""
    policy, observations = random_policy("game", AMOUNTS), wild_observations(AMOUNTS, 20)
    steps, means = flat_steps(observations), python_match(policy, observations)
    noise = player.actions(changed(policy, stochastic=True), steps) - means
    found = player.actions(
        changed(policy, calibration=SCALE), steps, difficulty=difficulty, strength=strength
    )
    np.testing.assert_allclose(found, means + SCALE.temperature(counts) * noise, atol=1e-3)


def test_each_role_has_its_own_design(player):
    roles = {
        "scout": random_policy("game", FLAT, calibration=SCALE, **WHOLE),
        "frozen": random_policy("game", FLAT),
    }
    scout, frozen = (player.run(roles, role=role) for role in roles)
    assert (scout["sliders"], scout["calibrated"]) == (["bold", "calm"], True)
    assert (frozen["sliders"], frozen["calibrated"]) == ([], False)


def test_a_decision_allocates_nothing_once_the_network_has_run_twice(player):
    policy = random_policy("game", FLAT, calibration=SCALE, **WHOLE)
    steps = flat_steps(wild_observations(FLAT, 30))
    assert player.run(policy, steps=steps, strength=0.5)["allocated"][4:] == [0] * 26


@pytest.mark.parametrize(
    ("design", "job", "message"),
    [
        (WHOLE, {"sliders": {"bald": 1}}, "unknown slider 'bald'; choose from: bold, calm"),
        ({}, {"sliders": {"bold": 1}}, "unknown slider 'bold'; there is none"),
        (WHOLE, {"sliders": {"bold": "NaN"}}, "'bold' is NaN"),
        ({"calibration": SCALE}, {"strength": "NaN"}, "'strength' is NaN"),
        ({}, {"strength": 0.99}, "PolicyException: .* run `rinkside calibrate`"),
    ],
)
def test_a_callers_mistake_is_named(player, design, job, message):
    with pytest.raises(CSharpError, match=message):
        player.run(random_policy("game", FLAT, **design), **job)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"hold": 3', '"hold": 0', "'limits.hold' is not a number in its range"),
        ('"delay": 2,', '"delay": 121,', "'limits.delay' is not a number in its range"),
        ('"limits"', '"other"', "'scale.mean' has 16 numbers, not 8"),
        ('"bold"', "1", "'sliders[0]' is not a string"),
        ("[8.0, ", "[-8.0, ", "'strength.temperatures[0]' is not a number in its range"),
    ],
)
def test_a_damaged_design_is_refused(player, old, new, message):
    text = exported(random_policy("game", FLAT, calibration=SCALE, **WHOLE)).decode()
    with pytest.raises(CSharpError, match=f"PolicyException: .*{re.escape(message)}"):
        player.run(text.replace(old, new, 1).encode())
