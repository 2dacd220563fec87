import dataclasses
import json
import subprocess
import sys

import numpy as np
import onnx
import onnxruntime
import pytest

from rinkside_envs.game import Spaces
from rinkside_envs.registry import load_game
from rinkside_envs.spaces import Grid
from rinkside_proto.errors import UserError
from rinkside_rl.export import export
from rinkside_rl.export.godot_resource import godot_resource
from rinkside_rl.export.onnx_model import onnx_model
from rinkside_rl.model.inference import Inference
from rinkside_rl.storage.policy_file import write_policy
from rinkside_rl.storage.run_folder import POLICY
from tests.godot.policies import (
    GROUPED,
    assert_same_chances,
    random_groups,
    random_policy,
    wild_observations,
)

INPUTS = tuple("abcdefg")
BRANCHES = {"move": ("left", "stay", "right"), "fire": ("no", "yes")}
MIXED = Spaces(3, INPUTS, BRANCHES, ("aim", "power"), normalize=True)
SPACES = {
    "polypuck": load_game("polypuck").spaces,
    "mixed": MIXED,
    "amounts": Spaces(1, INPUTS, {}, ("torque",), normalize=True),
}


@pytest.fixture
def run(tmp_path):
    write_policy(tmp_path / POLICY, random_policy("toy", MIXED))
    return tmp_path


@pytest.mark.parametrize("name", SPACES)
def test_onnx_runtime_picks_the_policys_actions(tmp_path, name):
    spaces = SPACES[name]
    policy = random_policy(name, spaces)
    write_policy(tmp_path / POLICY, policy)
    [path] = export(tmp_path, onnx=tmp_path / "bot.onnx")
    onnx.checker.check_model(path, full_check=True)
    session = onnxruntime.InferenceSession(path)
    for batch in (1, 2_000):
        observations = wild_observations(spaces, batch)
        [actions] = session.run(["actions"], {"observations": observations})
        np.testing.assert_allclose(
            actions, Inference(policy).likeliest({"inputs": observations}), atol=1e-5
        )
    assert all(len(np.unique(column)) > 1 for column in actions.T)
    if spaces.amounts:
        assert np.abs(actions[:, len(spaces.actions) :]).max() == 1


def test_the_model_names_its_inputs_and_actions(run):
    [path] = export(run, onnx=run / "new folder" / "bot.onnx")
    metadata = onnxruntime.InferenceSession(path).get_modelmeta().custom_metadata_map
    assert json.loads(metadata["rinkside"]) == {
        "rinkside_format": 1,
        "game": "toy",
        "rules_version": 1,
        "observations_version": 3,
        "steps": 0,
        "observations": list(INPUTS),
        "branches": [
            {"name": "move", "choices": ["left", "stay", "right"]},
            {"name": "fire", "choices": ["no", "yes"]},
        ],
        "amounts": ["aim", "power"],
    }


def test_the_command_writes_both_files_without_torch_or_ray(run):
    command = [sys.executable, "-X", "importtime", "-m", "rinkside_rl", "export", POLICY]
    command += ["--onnx", "bot.onnx", "--godot", "bot.tres"]
    done = subprocess.run(command, cwd=run, capture_output=True, text=True, check=True)
    assert done.stdout == "wrote bot.onnx\nwrote bot.tres\n"
    imported = {line.split()[-1] for line in done.stderr.splitlines()}
    assert "onnx" in imported
    assert not imported & {"torch", "ray"}


@pytest.mark.parametrize(
    ("player", "files", "message"),
    [
        (POLICY, {}, "--onnx FILE, --godot FILE or both"),
        ("goap", {"onnx": "bot.onnx"}, "no run folder or policy file"),
        (POLICY, {"onnx": POLICY}, "ends in .onnx"),
        (POLICY, {"onnx": "bot.onnx", "godot": "main.tscn"}, "ends in .tres"),
        (POLICY, {"godot": f"{POLICY}/bot.tres"}, "cannot write"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(run, player, files, message):
    before = {path: path.read_bytes() for path in run.iterdir()}
    with pytest.raises(UserError, match=message):
        export(run / player, **{flag: run / name for flag, name in files.items()})
    assert {path: path.read_bytes() for path in run.iterdir()} == before


def test_a_policy_that_samples_does_so_in_onnx_with_the_same_chances(tmp_path):
    policy = random_policy("toy", MIXED).changed(stochastic=True)
    write_policy(tmp_path / POLICY, policy)
    path, godot = export(tmp_path, onnx=tmp_path / "bot.onnx", godot=tmp_path / "bot.tres")
    onnx.checker.check_model(path, full_check=True)
    observations = wild_observations(MIXED, 1).repeat(40_000, 0)
    [actions] = onnxruntime.InferenceSession(path).run(None, {"observations": observations})
    assert_same_chances(actions, policy, observations)
    assert '"stochastic": true' in godot.read_text()


@pytest.mark.parametrize(
    ("layer_norm", "stochastic", "number"),
    [(False, False, 1), (False, True, 2), (True, False, 3), (True, True, 3)],
)
def test_a_godot_file_has_the_oldest_format_that_plays_it(layer_norm, stochastic, number):
    policy = random_policy("toy", MIXED, layer_norm=layer_norm).changed(stochastic=stochastic)
    assert f'"rinkside_format": {number},' in godot_resource(policy.by_role).decode()


ALONE = {"observations": (), "masked": False}
KINDS = {
    "mask": ({"grids": (), "entities": ()}, 0),
    "tiles": (ALONE | {"entities": ()}, 0),
    "picture": (ALONE | {"grids": (Grid("camera", 33, 35, ("grey",), True),), "entities": ()}, 0),
    "entities": (ALONE | {"grids": ()}, 0),
    "memory": ({"grids": (), "entities": (), "masked": False}, 6),
    "all": ({"unbounded": ("aim",)}, 9),
}


def onnx_inputs(groups):
    return {
        "observations" if name == "inputs" else name: array.astype("f")
        for name, array in groups.items()
    }


@pytest.mark.parametrize("kind", KINDS)
def test_onnx_chooses_as_the_policy_does_for_each_kind_of_input(kind):
    changes, units = KINDS[kind]
    policy = random_policy("toy", dataclasses.replace(GROUPED, **changes), memory=units)
    onnx.checker.check_model(model := onnx_model(policy), full_check=True)
    groups, memory = random_groups(policy, 10_000), np.empty((10_000, units), "f")
    session = onnxruntime.InferenceSession(model.SerializeToString())
    actions, *next_memory = session.run(None, onnx_inputs(groups))
    np.testing.assert_allclose(actions, Inference(policy).likeliest(groups, memory), atol=1e-4)
    np.testing.assert_allclose(next_memory, [memory] * bool(units), atol=1e-4)
    assert actions[:, 2:].std(0).min() > 0.01
    assert '"rinkside_format": 4,' in godot_resource(policy.by_role).decode()


def test_the_order_and_the_number_of_absent_entities_change_nothing():
    session = onnxruntime.InferenceSession(
        onnx_model(policy := random_policy("toy", GROUPED)).SerializeToString()
    )
    groups = random_groups(policy, 200)
    padded = np.concatenate([np.zeros_like(groups["shots"]), groups["shots"][:, ::-1]], 1)
    padded[:, :6, 1:] = 1e9
    expected, changed = Inference(policy).likeliest(groups), groups | {"shots": padded}
    np.testing.assert_allclose(Inference(policy).likeliest(changed), expected, atol=1e-5)
    np.testing.assert_allclose(session.run(None, onnx_inputs(changed))[0], expected, atol=1e-4)
