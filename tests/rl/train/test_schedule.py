"""The learning rate, the entropy bonus and exploration follow the budget."""

import contextlib
import shutil

import pytest

from rinkside_rl.config.run_config import RunConfig
from rinkside_rl.config.settings import PPO, Stop
from rinkside_rl.ppo.hyperparameters import Hyperparameters
from rinkside_rl.storage.checkpoint import Checkpoint, Progress
from rinkside_rl.storage.run_folder import SETTINGS, RunFolder, saved_settings
from tests.support.learning import config_for, loop_for, updates
from tests.support.released import DATA


def resumed(*words):
    """After 1,000 steps and 30 s."""
    policy = loop_for().policy.changed(steps=1_000)
    return loop_for(*words, start=Checkpoint(policy, progress=Progress(seconds=30)))


def test_the_rate_falls_to_its_floor_and_exploration_ends_before_it():
    ppo = PPO(lr=1, entropy=2, decay_floor=0.2)
    found = [Hyperparameters.of(ppo, 1, 1, progress, 1) for progress in (0, 0.3, 0.75, 1, 9)]
    assert [each.lr for each in found] == pytest.approx([1, 0.76, 0.4, 0.2, 0.2])
    assert [each.entropy for each in found] == [2 * each.lr for each in found]
    assert [each.exploration for each in found] == [1, 0.5, 0, 0, 0]


@pytest.mark.parametrize(
    ("words", "progress"),
    [
        (["stop.steps=1000"], 1),
        (["stop.steps=1e4"], 0.1),
        (["stop.seconds=90"], 0.25),
        (["stop={steps: 2000, seconds: 90}"], 0.5),
        (["stop.seconds=90", "ppo.decay_steps=1250"], 0.8),
    ],
)
def test_a_resume_with_a_larger_budget_learns_again(words, progress):
    assert resumed(*words).progress == progress


def test_a_trial_follows_its_sweeps_budget_but_does_not_stop_there():
    loop = resumed()
    loop.config = RunConfig(loop.config.settings, loop.config.game, Stop(steps=4_000))
    assert (loop.progress, loop.config.stop) == (0.25, Stop())


@pytest.mark.parametrize(("name", "shipped"), [("run", "12000000"), ("gym-run", "4000000")])
def test_a_released_run_keeps_only_a_decay_that_its_user_chose(name, shipped, tmp_path):
    assert saved_settings(DATA / name).ppo.decay_steps == "auto"
    file = shutil.copytree(DATA / name, tmp_path / "run") / SETTINGS
    file.write_text(file.read_text().replace(f"decay_steps: {shipped}", "decay_steps: 777"))
    assert saved_settings(file.parent).ppo.decay_steps == 777


def test_a_new_run_keeps_any_decay_that_its_user_chose(tmp_path):
    with RunFolder.create(tmp_path, loop_for("ppo.decay_steps=12e6").config.settings):
        assert saved_settings(tmp_path).ppo.decay_steps == 12e6


def test_a_game_with_amounts_has_its_own_defaults_and_a_users_value_wins():
    branches, amounts = (
        config_for(f"game=gym:{name}", "ppo.entropy=0.015").settings.ppo
        for name in ("CartPole-v1", "Pendulum-v1")
    )
    assert (branches.lr, amounts.lr, amounts.entropy) == (2e-3, 1e-3, 0.015)


@pytest.mark.parametrize(
    ("words", "discount"),
    [
        (["arguments.max_episode_steps=25"], 0.96),
        (["arguments.max_episode_steps=25", "ppo.discount=0.9"], 0.9),
        (["game=gym:CartPole-v1"], 0.995),  # its matches are as short, but end by the rules
    ],
)
def test_the_discount_looks_no_further_than_the_time_limit(words, discount):
    loop = loop_for("game=gym:Pendulum-v1", *words, "ppo.epochs=1")
    with contextlib.closing(updates(loop)) as training:
        for _ in range(3):
            next(training)
            found = loop.report().scalars["ppo/discount"]
    assert found == pytest.approx(discount, abs=0.002)
