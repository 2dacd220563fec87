"""Masks, grids, entities and memory, from a Gymnasium environment to a trained bot."""

import contextlib
import itertools
import json

import gymnasium
import numpy as np
import onnxruntime
import pytest

from rinkside_envs.observer import MaskError
from rinkside_envs.spaces import MAX_SIDE
from rinkside_proto.errors import GameError, UserError
from rinkside_rl.check import check_game
from rinkside_rl.check.random_play import Limits
from rinkside_rl.config.experiment import load_settings
from rinkside_rl.config.games import launch_command
from rinkside_rl.export.onnx_model import onnx_model
from rinkside_rl.model.spec import Group
from rinkside_rl.storage.migration import migrate_settings
from tests.support.grouped_games import game
from tests.support.learning import config_for, loop_for, trained, updates

QUICK = ("ppo.batch=512", "ppo.epochs=4", "exam.matches=64")


def mean_return(*words, steps):
    loop, exam = trained(*words, *QUICK, f"stop.steps={steps}", steps=steps)
    return exam.run(loop.policy)[1].mean_return


@pytest.mark.parametrize("place", ["info", "observation", "method"])
def test_a_mask_is_kept_to_wherever_it_is_given(place):
    assert mean_return(game("Locked"), f"arguments.place={place}", steps=6_000) > 9.5


def test_a_mask_that_allows_nothing_names_its_branch():
    words = [game("Locked"), "arguments.legal=0"]
    with pytest.raises(MaskError, match="allows no choice of 'action_0'"):
        next(updates(loop_for(*words)))
    assert check_game(None, words, None, Limits(60, 60)).faults == ["masks"]


def test_a_mask_that_comes_late_is_not_ignored():
    loop = loop_for(game("Locked"), "arguments.place=late")
    with pytest.raises(GameError, match="give it from `reset` on"):
        next(updates(loop))


def test_taxi_takes_no_masked_action_in_training_or_from_its_onnx_file():
    loop = loop_for("game=gym:Taxi-v3")
    with contextlib.closing(updates(loop)) as training:
        while loop.steps < 5_000:
            next(training)
            [(_, fragment)] = loop.backend.collect()
            for batch in fragment.batches:
                masks, acting = batch.observations["action_mask"][:-1], batch.acting[:-1]
                assert np.take_along_axis(masks, batch.actions.astype(int), 2)[acting].all()
                assert not masks[acting].all()
    session = onnxruntime.InferenceSession(onnx_model(loop.policy).SerializeToString())
    taxi, states = gymnasium.make("Taxi-v3").unwrapped, np.arange(500).repeat(20)
    masks = np.array([taxi.action_mask(state) for state in states], np.float32)
    inputs = {"observations": np.eye(500, dtype="f")[states], "action_mask": masks}
    actions = session.run(None, inputs)[0][:, 0].astype(int)
    assert masks[np.arange(len(states)), actions].all()
    assert set(actions) == set(range(6))


@pytest.mark.parametrize("arguments", ["{}", "{shape: [7, 6], dtype: int64}"])
def test_a_grid_is_learned(arguments):
    assert mean_return(game("Spot"), f"arguments={arguments}", steps=8_000) > 9


def test_a_pictures_bytes_reach_the_learner_as_bytes():
    loop = loop_for(game("Spot"))
    try:
        [(_, fragment)] = loop.backend.collect()
        [(_, fragment)] = loop.backend.collect()
    finally:
        loop.backend.close()
    [pictures] = fragment.batches[0].observations.values()
    assert (pictures.dtype, pictures.shape[2:], pictures.max()) == (np.uint8, (20, 22, 3), 250)
    assert fragment.totals["bytes_received"] < 1.1 * pictures.size


def test_entities_are_learned_and_text_is_left_out(capsys):
    assert mean_return(game("Marked"), steps=8_000) > 9.3
    assert "Left out, as a bot cannot learn from it: mission (Text)" in capsys.readouterr().err


def test_memory_holds_a_cue_for_one_match():
    assert mean_return(game("Recall"), "model.memory=16", steps=8_000) == 10
    assert mean_return(game("Recall"), steps=2_000) < 7.5


def test_nested_actions_reach_an_unbounded_amount():
    assert mean_return(game("Throw"), steps=15_000) > 0.7


@pytest.mark.parametrize(
    ("name", "names"),
    [
        ("Spot", ["observation.layer_0", "observation.layer_1", "observation.layer_2"]),
        ("Marked", ["player", "things.count", "things.kind_0", "things.kind_1", "things.x"]),
    ],
)
def test_check_follows_each_layer_and_feature(name, names):
    report = check_game(None, [game(name)], None, Limits(30, 60))
    assert (report.faults, sorted(report.ranges)) == ([], names)


def test_a_list_of_a_fixed_length_is_no_fault():
    assert check_game(None, [game("Marked"), "arguments.most=2"], None, Limits(30, 60)).faults == []


def test_check_plays_only_legal_choices():
    report = check_game(None, [game("Locked")], None, Limits(30, 60, allowed=("*",)))
    assert report.faults == []
    assert "every choice was allowed at times" in report.as_json()


def test_a_run_from_before_grids_keeps_its_flat_inputs():
    settings = load_settings(None, [game("Spot")]).model_dump(mode="json")
    assert migrate_settings(settings) == settings
    del settings["flatten"]
    assert migrate_settings(settings)["flatten"]
    spaces = config_for(game("Spot"), "flatten=true").game.spaces
    assert (len(spaces.observations), spaces.grids) == (20 * 22 * 3, ())


def test_an_experiment_finds_the_file_beside_it(tmp_path):
    (tmp_path / "my game.py").write_text(
        "import gymnasium\nfrom tests.support.grouped_games import Spot\n"
        "class Maze(gymnasium.Wrapper):\n"
        "    def __init__(self, shape): super().__init__(Spot(shape))"
    )
    (tmp_path / "bot.yaml").write_text("game: gym:my game.py:Maze\narguments: {shape: [9, 8]}")
    found = config_for(experiment=str(tmp_path / "bot.yaml")).game
    assert (found.info.name, found.spaces.grids[0].layout.shape) == ("Maze", (9, 8, 1))
    with pytest.raises(UserError, match="only for a game named gym:"):
        config_for("arguments.size=3")


def test_the_convolutions_reach_every_cell_of_any_grid():
    for height, width in itertools.product(range(1, MAX_SIDE + 1), repeat=2):
        for layer in Group("map", "grid", (height, width, 1)).convolutions:
            for before, after in zip(layer.before[:2], layer.after[:2], strict=True):
                assert (after - 1) * layer.stride + layer.kernel - layer.padding >= before
        assert max(layer.after[:2]) <= 4


TASKS = """
from rinkside_envs.external import ExternalTask
from rinkside_envs.spaces import Grid, Spaces

class Renamed(ExternalTask):
    spaces = Spaces(1, ("x",), {"door": tuple("abcde")}, grids=(Grid("map", 2, 2, ("wall",)),))
    rewards = {"reward": 1}

    def observe_groups(self, board, players, out):
        out["map"][:] = 1

class Lazy(ExternalTask):
    spaces = Renamed.spaces

class Other(ExternalTask):
    spaces = Spaces(1, ("x",), {"door": ("a", "b")})
"""


def test_a_users_task_keeps_the_games_mask_or_says_that_it_cannot(tmp_path, capsys):
    (tmp_path / "tasks.py").write_text(TASKS)
    task = f"task={tmp_path}/tasks.py"
    command = json.dumps(launch_command(load_settings(None, [game("Locked")])))
    for where in (game("Locked"), f"command={command}"):
        assert mean_return(where, f"{task}:Renamed", steps=6_000) > 9.5
    with pytest.raises(UserError, match="'map' in its spaces needs a method 'observe_groups'"):
        config_for(game("Locked"), f"{task}:Lazy")
    assert not config_for(game("Locked"), f"{task}:Other").game.spaces.masked
    assert "the game's mask is not used" in capsys.readouterr().err
