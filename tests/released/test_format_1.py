"""What users stored with a release opens whole, plays the same and resumes."""

import re
import shutil

import numpy as np
import onnxruntime
import pytest

from rinkside_envs.replay.file import read_replay
from rinkside_envs.replay.playback import Playback
from rinkside_rl.export import export
from rinkside_rl.model.inference import Inference
from rinkside_rl.model.spec import INPUTS
from rinkside_rl.storage.checkpoint import read_checkpoint
from rinkside_rl.storage.policy_file import read_policy
from tests.support.cli import curves, rinkside_json
from tests.support.released import DATA, EXPECTED

RUNS = ("run", "gym-run")  # PolyPuck with a league, and Pendulum with normalised inputs


def observations(width):
    return (3 * np.sin(np.arange(12 * width) * 1.7)).astype("f").reshape(12, width)


def latest(folder):
    return read_checkpoint(max(folder.glob("checkpoints/step-*")))


@pytest.mark.parametrize("name", RUNS)
def test_a_policy_chooses_the_same_actions(name):
    policy = read_policy(DATA / name / "policy.safetensors")
    actions = Inference(policy).likeliest({INPUTS: observations(policy.spec.inputs)})
    np.testing.assert_allclose(actions, EXPECTED[name]["actions"], atol=1e-5)


@pytest.mark.parametrize("name", RUNS)
def test_a_run_evaluates_the_same(name):
    found, expected = rinkside_json("eval", DATA / name, "--matches", 20), EXPECTED[name]["eval"]
    for key, value in expected.items():
        assert found[key] == pytest.approx(value, rel=1e-4), key


def test_a_policy_exports_as_it_did(tmp_path):
    onnx, godot = export(DATA / "gym-run", onnx=tmp_path / "a.onnx", godot=tmp_path / "a.tres")
    added = r'(?s),\n"difficulties": \[.*?\],\n"deviations": \[.*?\]'  # older addons ignore them
    assert re.sub(added, "", godot.read_text()) == (DATA / "gym-run.tres").read_text()
    old, new = map(onnxruntime.InferenceSession, (DATA / "gym-run.onnx", onnx), strict=True)
    inputs = {"observations": observations(3)}
    np.testing.assert_allclose(new.run(None, inputs), old.run(None, inputs), atol=1e-6)
    assert new.get_modelmeta().custom_metadata_map == old.get_modelmeta().custom_metadata_map


def test_a_replay_plays_the_same():
    replay = read_replay(DATA / "match.replay")
    playback = Playback(replay)
    playback.go_to(replay.ticks - 1)
    assert replay.ticks == EXPECTED["replay"]["ticks"]
    assert playback.board["puck"][0].tolist() == pytest.approx(EXPECTED["replay"]["puck"])


def test_a_run_resumes_with_its_optimiser_league_and_charts(tmp_path):
    folder = shutil.copytree(DATA / "run", tmp_path / "run")
    before = latest(folder)
    result = rinkside_json("train", "--resume", folder, "stop.steps=31000")
    after = latest(folder)
    assert 31_000 <= result["steps"] < 32_000
    updates = after.progress.updates - before.progress.updates
    assert 0 < updates < 4
    assert after.optimizer["head.bias/step"] > before.optimizer["head.bias/step"]
    assert (list(after.pool), after.progress.standing.stage) == (list(before.pool), 1)
    assert [steps for steps, _ in curves(folder)["exam/return"]] == [30_065, result["steps"]]


@pytest.mark.slow
def test_a_sweep_resumes_with_its_results(tmp_path):
    folder = shutil.copytree(DATA / "sweep", tmp_path / "sweep")
    done, interrupted = rinkside_json("sweep", "--resume", folder)["trials"]
    assert [exam["steps"] for exam in done["exams"]] == [15_340, 30_189]
    assert done["exams"][0]["mean_return"] == pytest.approx(0.0875)
    assert (interrupted["status"], interrupted["exams"][0]["steps"]) == ("finished", 15_340)
