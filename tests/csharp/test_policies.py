"""A `Bot` against Python's inference, for every kind of policy and every difficulty."""

import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnxruntime
import pytest

from rinkside_envs.spaces import MASK, Entities, Grid, Spaces
from rinkside_rl.evaluation.difficulty import LEVELS
from rinkside_rl.model.inference import Inference
from rinkside_rl.model.policy import Policy
from rinkside_rl.model.spec import INPUTS
from tests.csharp.player import CSharpError, Player, changed, flat_steps, python_actions, steps_of
from tests.godot.policies import (
    GROUPED,
    assert_same_chances,
    random_groups,
    random_policy,
    wild_observations,
)

pytestmark = pytest.mark.dotnet

RELEASED = Path(__file__).parents[1] / "released/data"
FLAT = replace(GROUPED, grids=(), entities=(), masked=False)
PICTURE = Grid("camera", 45, 70, ("red", "green", "blue"), holds_bytes=True)
KINDS = {
    "plain": (FLAT, {"layer_norm": False}),
    "layer norm": (FLAT, {}),
    "no hidden layer": (FLAT, {"hidden": ()}),
    "unscaled": (replace(FLAT, normalize=False), {}),
    "only branches": (replace(FLAT, amounts=()), {}),
    "only amounts": (replace(FLAT, actions={}), {}),
    "unbounded": (replace(FLAT, unbounded=("power",), normalize=False), {"layer_norm": False}),
    "masked": (replace(FLAT, masked=True), {}),
    "memory": (FLAT, {"memory": 13}),
    "only a picture": (replace(FLAT, observations=(), grids=(PICTURE,)), {}),
    "only entities": (replace(FLAT, observations=(), entities=(Entities("foes", 9, ("x",)),)), {}),
    "everything": (replace(GROUPED, grids=(*GROUPED.grids, PICTURE)), {"memory": 16}),
}
CLOCK = {"tick_rate": 50.0, "decision_ticks": 2}  # so that levels 1, 3 and 4 wait some and a half


def with_noise(policy, log_std):
    return Policy(policy.metadata, policy.weights | {"log_std": np.full(2, log_std, "f")})


@pytest.mark.parametrize("kind", KINDS)
def test_it_picks_what_python_picks(player, kind):
    spaces, options = KINDS[kind]
    policy = random_policy("game", spaces, **options)
    groups = random_groups(policy, 40)
    expected = python_actions(policy, groups)
    np.testing.assert_allclose(
        player.actions(policy, steps_of(policy, groups)), expected, atol=2e-4
    )
    assert expected.std(0).max() > 0


def test_it_picks_the_same_on_a_runtime_without_simd(player, monkeypatch, tmp_path):
    monkeypatch.setenv("DOTNET_EnableHWIntrinsic", "0")
    with Player(player.args, tmp_path) as scalar:
        test_it_picks_what_python_picks(scalar, "everything")


def test_each_role_has_its_own_network(player):
    roles = {"scout": random_policy("game", FLAT), "gunner": random_policy("game", GROUPED)}
    for role, policy in roles.items():
        groups = random_groups(policy, 10)
        found = player.actions(roles, steps_of(policy, groups), role=role)
        np.testing.assert_allclose(found, python_actions(policy, groups), atol=2e-4)
    with pytest.raises(CSharpError, match="the roles scout, gunner, and the seat has none"):
        player.run(roles)


def test_a_reset_clears_the_memory(player):
    policy = random_policy("game", FLAT, memory=8)
    [step] = flat_steps(wild_observations(FLAT, 1))
    first, second, again = player.actions(policy, [step, step, step | {"before": "reset"}]).tolist()
    assert first == again != second


def test_actions_come_in_the_games_own_numbers(player):
    spaces = replace(FLAT, actions={"move": ("-1", "0", "1"), "fire": ("no", "yes")})
    ranges = {"aim": (10.0, 30.0), "power": (0.25, float(np.finfo("f").max))}
    policy = changed(random_policy("game", replace(spaces, unbounded=("power",))), ranges=ranges)
    observations = wild_observations(spaces, 50)
    expected = python_actions(policy, {INPUTS: observations}) * [1, 1, 10, 1] + [-1, 0, 20, 0.25]
    expected[:, 3] = expected[:, 3].clip(0.25)
    np.testing.assert_allclose(
        player.actions(policy, flat_steps(observations)), expected, atol=1e-3
    )
    assert player.run(policy)["choices"] == [["-1", "0", "1"], ["no", "yes"]]


def test_a_stochastic_policy_samples_as_in_training(player):
    policy = changed(with_noise(random_policy("game", FLAT), -1), stochastic=True)
    observations = wild_observations(FLAT, 10_000)
    assert_same_chances(player.actions(policy, flat_steps(observations)), policy, observations)


@pytest.mark.parametrize("level", [1, 4])
def test_a_difficulty_scales_the_noise_and_keeps_to_the_mask_at_once(player, level):
    policy = with_noise(random_policy("game", replace(FLAT, masked=True)), -2)
    groups = {name: np.tile(array, (4_000, 1)) for name, array in random_groups(policy, 2).items()}
    groups[MASK][:] = [[0, 1, 1, 1, 1], [1, 1, 1, 1, 0]] * 4_000
    inference = Inference(policy)
    noise = LEVELS[level].temperature * inference.noise(np.random.default_rng(0), 8_000)
    expected = inference.playable(inference.choose(inference.outputs(groups) + noise))
    found = player.actions(changed(policy, **CLOCK), steps_of(policy, groups), difficulty=level)
    assert found[::2, 0].min() == 1
    assert found[1::2, 1].max() == 0
    for moment in (np.mean, np.std):
        ours, theirs = (moment(each.reshape(-1, 2, 4), axis=0) for each in (found, expected))
        np.testing.assert_allclose(ours[:, :2], theirs[:, :2], atol=0.07)
        np.testing.assert_allclose(ours[:, 2:], theirs[:, 2:], atol=0.03)


@pytest.mark.parametrize("level", LEVELS)
def test_a_difficulty_delays_all_but_the_first_decision_of_a_turn(player, level):
    policy = changed(with_noise(random_policy("game", replace(FLAT, actions={})), -30), **CLOCK)
    observations = wild_observations(FLAT, 60)
    steps = flat_steps(observations)
    steps[20]["before"], steps[40]["before"] = "skip", "reset"
    delay = round(LEVELS[level].delay * CLOCK["tick_rate"] / CLOCK["decision_ticks"])
    chosen_at = [max(at - delay, at // 20 * 20) for at in range(60)]
    expected = python_actions(policy, {INPUTS: observations})[chosen_at]
    np.testing.assert_allclose(player.actions(policy, steps, difficulty=level), expected, atol=2e-4)


def test_the_released_format_1_plays_but_only_at_full_strength(player):
    file = (RELEASED / "gym-run.tres").read_bytes()
    observations = wild_observations(Spaces(1, tuple("abc"), {}), 50)
    session = onnxruntime.InferenceSession(RELEASED / "gym-run.onnx")
    expected = session.run(None, {"observations": observations})[0]
    np.testing.assert_allclose(player.actions(file, flat_steps(observations)), expected, atol=1e-4)
    with pytest.raises(CSharpError, match=r"PolicyException: .* only at 5; export it again"):
        player.run(file, difficulty=4)


def test_the_benchmark_runs(build):
    command = [*build("proto/csharp/Benchmark"), RELEASED / "gym-run.tres"]
    assert "µs a decision" in subprocess.check_output(command, text=True)


def test_a_decision_allocates_nothing_once_warm(player):
    policy = random_policy("game", GROUPED, memory=8)
    steps = steps_of(policy, random_groups(policy, 10))
    assert player.run(policy, steps=steps)["allocated"][2:] == [0] * 8


def test_playing_needs_nothing_but_net_standard(player):
    assert player.run(random_policy("game", FLAT))["references"] == ["netstandard"]
    assert {file.name for file in player.folder.glob("*.dll")} == {
        "Player.dll",
        "Rinkside.Core.dll",
    }


@pytest.mark.parametrize(
    ("job", "message"),
    [
        ({"difficulty": 0}, "the difficulty is 0, but must be from 1 to 5"),
        ({"role": "scout"}, "it has no roles, and the seat has the role 'scout'"),
        ({"steps": [{"observations": [1]}]}, "1 values for 5 observations"),
        ({"steps": [{"observations": [1, "NaN", 3, 4, 5]}]}, "'b' holds NaN"),
        ({"steps": [{"grids": {"tile": []}}]}, "unknown grid 'tile'; choose from: tiles"),
        ({"steps": [{"grids": {"tiles": [1]}}]}, "takes 378 floats, not 1"),
        ({"steps": [{"entities": {"shots": [[1]]}}]}, "1 values for 3 features"),
        ({"steps": [{"forbidden": {"fire": [2]}}]}, "no choice 2 of an action 'fire'"),
        (
            {"steps": [{"observations": [0] * 5, "forbidden": {"fire": [0, 1]}}]},
            "every choice of 'fire' is forbidden",
        ),
    ],
)
def test_a_callers_mistake_is_named(player, job, message):
    with pytest.raises(CSharpError, match=message):
        player.run(random_policy("game", GROUPED), **job)


def test_a_delay_needs_the_files_clock_or_a_game(player):
    with pytest.raises(CSharpError, match="make the bot with a Game"):
        player.run(random_policy("game", FLAT), difficulty=1)
