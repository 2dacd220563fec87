"""An ONNX model keeps a policy's sliders, limits and scale of strength."""

import json
from dataclasses import replace

import numpy as np
import onnx
import onnxruntime
import pytest

from rinkside_rl.export.onnx_model import onnx_model
from rinkside_rl.model.inference import Inference
from rinkside_rl.model.limits import Limits
from rinkside_rl.model.spec import INPUTS
from tests.godot.policies import SCALE, SLIDERS, played, random_policy, wild_observations
from tests.support.learning import MIXED, loop_for


def session_of(policy):
    onnx.checker.check_model(model := onnx_model(policy), full_check=True)
    session = onnxruntime.InferenceSession(model.SerializeToString())
    return session, json.loads(session.get_modelmeta().custom_metadata_map["rinkside"])


@pytest.mark.parametrize("spaces", [MIXED, replace(MIXED, amounts=()), replace(MIXED, actions={})])
@pytest.mark.parametrize(
    ("limits", "memory"), [(Limits(), 0), (Limits(2, 1), 0), (Limits(0, 3), 5), (Limits(3, 4), 5)]
)
def test_it_plays_a_match_as_python_does(spaces, limits, memory):
    policy = random_policy("game", spaces, memory=memory, sliders=SLIDERS, limits=limits)
    session, layout = session_of(policy)
    assert (layout["rinkside_format"], layout["sliders"]) == (6, ["bold", "calm"])
    seen = wild_observations(spaces, 60 * 4).reshape(60, 4, -1)
    sliders = np.random.default_rng(0).random((4, 2), np.float32)
    state = {"memory": np.zeros((4, layout["memory"]), np.float32)} if limits else {}
    for observations, wanted in zip(seen, played(policy, seen, sliders), strict=True):
        actions, *after = session.run(
            None, {"observations": observations, "sliders": sliders} | state
        )
        state = dict(zip(state, after, strict=True))
        np.testing.assert_allclose(actions, wanted, atol=2e-4)


@pytest.mark.parametrize("strength", [0, 0.3, 0.75, 1])
def test_its_strength_scales_the_noise(strength):
    policy = random_policy("game", MIXED).changed(calibration=SCALE)
    policy.weights["log_std"][:] = np.log(0.01)
    session, layout = session_of(policy)
    assert layout["strength"]["results"] == [*SCALE.results]
    seen, temperature = np.zeros((20_000, 5), np.float32), SCALE.temperature(strength)
    [actions] = session.run(
        None, {"observations": seen, "strength": np.full((len(seen), 1), strength, "f")}
    )
    inference = Inference(policy)
    noise = temperature * inference.noise(np.random.default_rng(0), len(seen))
    wanted = inference.playable(inference.choose(inference.outputs({INPUTS: seen}) + noise))
    np.testing.assert_allclose(actions.mean(0), wanted.mean(0), atol=0.04)
    np.testing.assert_allclose(actions.std(0), wanted.std(0), rtol=0.1, atol=1e-3)


def test_it_carries_the_decision_rate_and_the_ranges_of_its_amounts():
    _, layout = session_of(loop_for("game=gym:Pendulum-v1").policy)
    assert (layout["tick_rate"], layout["decision_ticks"]) == (30, 1)
    assert layout["ranges"] == {layout["amounts"][0]: [-2, 2]}
