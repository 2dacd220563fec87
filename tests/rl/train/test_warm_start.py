"""`train --from`."""

import dataclasses

import numpy as np
import pytest

from rinkside_envs.polypuck import GAME
from rinkside_envs.spaces import Entities, Grid
from rinkside_proto.errors import UserError
from rinkside_rl.evaluation.exam import Exam
from rinkside_rl.model.inference import Inference
from rinkside_rl.model.warm_start import warm_start
from rinkside_rl.storage.run_folder import RunFolder
from rinkside_rl.train.preparation import prepare
from tests.godot.policies import GROUPED, random_groups, random_policy
from tests.support.grouped_games import game
from tests.support.learning import trained

QUICK = ("ppo.batch=512", "exam.matches=200")


def carried(policy, memory=None, **changes):
    spaces = dataclasses.replace(policy.metadata.spaces, **changes)
    memory = memory or policy.metadata.memory
    return warm_start(policy, dataclasses.replace(GAME, spaces=spaces), memory, 0)


def test_an_unchanged_game_keeps_every_weight():
    policy = random_policy("toy", GROUPED, memory=6)
    np.testing.assert_equal(carried(policy).weights, policy.weights)


@pytest.mark.parametrize("memory", [0, 6])
@pytest.mark.parametrize("normalize", [False, True])
def test_whatever_is_added_changes_no_output(memory, normalize):
    spaces = dataclasses.replace(GROUPED, masked=False, normalize=normalize)
    old, [grid], [things] = (
        random_policy("toy", spaces, memory=memory),
        spaces.grids,
        spaces.entities,
    )
    new = carried(
        old,
        memory=6,
        normalize=True,
        observations=("extra", *spaces.observations[::-1]),
        grids=(Grid("map", 5, 5, ("a",)), dataclasses.replace(grid, layers=("x", *grid.layers))),
        entities=(Entities("foes", 3, ("a",)), Entities(things.name, 9, ("x", *things.features))),
        actions={"duck": ("-1", "0", "1"), "move": ("jump", "left", "stay", "right")},
        amounts=("spin", *spaces.amounts),
    )
    after = random_groups(new, 50)
    after["inputs"] = after["inputs"].clip(-9, 9)
    before = {
        "inputs": after["inputs"][:, :0:-1].copy(),
        grid.name: after[grid.name][..., 1:].copy(),
        things.name: np.delete(after[things.name], 1, axis=2),
        "memory": after["memory"],
    }
    expected, found = Inference(old).outputs(before), Inference(new).outputs(after)
    np.testing.assert_allclose(found[4:7], expected[:3], atol=1e-4)
    np.testing.assert_allclose(found[8:], expected[5:], atol=1e-4)
    assert (found[:3].argmax(0) == 1).all()
    assert (found[3:7].argmax(0) > 0).all()
    assert not found[7].any()


def test_a_resized_grid_starts_afresh_and_neutral():
    old = random_policy("toy", dataclasses.replace(GROUPED, masked=False))
    new = carried(old, grids=(dataclasses.replace(GROUPED.grids[0], height=40),))
    first = random_groups(new, 9)
    second = first | {"tiles": first["tiles"][::-1].copy()}
    np.testing.assert_equal(*map(Inference(new).outputs, (first, second)))


@pytest.fixture(scope="module")
def yesterday(tmp_path_factory):
    loop, _ = trained(game("Growing"), *QUICK, "stop.steps=5000", steps=5_000)
    path = tmp_path_factory.mktemp("runs") / "yesterday"
    with RunFolder.create(path, loop.config.settings) as folder:
        folder.save(loop.checkpoint(), 1)
    return str(path)


def test_a_new_sensor_and_action_start_at_the_old_skill_and_are_learned(yesterday, tmp_path):
    words, out = ["arguments.alarm=true"], str(tmp_path / "today")
    with prepare(None, words, out=out, resume=None, source=yesterday) as prepared:
        config, start = prepared.config, prepared.start
        assert prepared.folder.latest().policy.metadata.spaces == config.game.spaces
    assert ": 1. New: alarm." in prepared.note
    assert ": 2. New: action_0=2." in prepared.note
    exam = Exam(config.exam, config.game)
    assert exam.run(start.policy)[1].mean_return == pytest.approx(7, abs=0.4)
    loop, _ = trained(game("Growing"), *words, *QUICK, "stop.steps=6000", steps=6_000, start=start)
    assert exam.run(loop.policy)[1].mean_return > 9.5


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["model.hidden=[9]"], "model.hidden cannot change with --from"),
        (["game=gym:CartPole-v1"], "has none of the inputs of CartPole-v1"),
    ],
)
def test_what_cannot_be_carried_over_is_refused(yesterday, tmp_path, words, message):
    preparation = prepare(None, words, out=str(tmp_path / "new"), resume=None, source=yesterday)
    with pytest.raises(UserError, match=message), preparation:
        pass
    assert not (tmp_path / "new").exists()


def test_a_first_flat_input_and_one_that_grows_change_no_output():
    bare = random_policy("toy", dataclasses.replace(GROUPED, observations=(), masked=False))
    lone = carried(bare, observations=("ray",))
    groups = random_groups(lone, 20)
    np.testing.assert_allclose(*(Inference(p).outputs(groups) for p in (bare, lone)), atol=1e-5)
    lone.weights["trunk.0.weight"][:, 0] = np.linspace(-1, 1, 30)
    grown = carried(lone, observations=("ray_0", "ray_1"))
    found = Inference(grown).outputs(groups | {"inputs": groups["inputs"].repeat(2, 1)})
    np.testing.assert_allclose(found, Inference(lone).outputs(groups), atol=1e-5)
