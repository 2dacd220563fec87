"""Games as other people write them, with default settings."""

import json

import numpy as np
import onnxruntime
import pytest

from rinkside_envs.connection import connect
from rinkside_proto.errors import GameError, UserError
from rinkside_rl.check import check_game
from rinkside_rl.check.random_play import Limits
from rinkside_rl.config.games import locate
from rinkside_rl.evaluation.exam import Exam
from rinkside_rl.export import export
from rinkside_rl.model.policy import Experience
from rinkside_rl.storage.policy_file import write_policy
from rinkside_rl.storage.run_folder import RunFolder
from tests.support.cli import rinkside
from tests.support.gym_games import game
from tests.support.learning import loop_for, trained

QUICK = ("ppo.batch=1024", "ppo.horizon=16", "ppo.minibatch=128", "exam.matches=64")
OWN_SPACES = """
from rinkside_envs.external import ExternalTask
from rinkside_envs.game import Spaces

class Shrunk(ExternalTask):
    spaces = Spaces(1, ("cue",), {"say": ("left", "right")})

    def observe(self, board, players, out):
        out[:, 0] = 1e-9 * board["observations"]["observation"][players][:, 0]
"""


def saved(folder, loop, policy):
    RunFolder.create(folder, loop.config.settings).close()
    write_policy(folder / "policy.safetensors", policy)
    return folder


@pytest.mark.parametrize(
    ("name", "pay"),
    [("TinyCue", 1), ("HugeCue", 1), ("TinyPay", 1e-12), ("ArrayPay", 1), ("Infinite", 1)],
)
def test_any_scale_learns(name, pay):
    loop, exam = trained(game(name), *QUICK, steps=8_000)
    assert exam.run(loop.policy)[1].mean_return / pay > 9.5


def test_the_inputs_of_a_users_own_spaces_may_have_any_scale(tmp_path):
    (tmp_path / "shrunk.py").write_text(OWN_SPACES)
    task = f"task={tmp_path}/shrunk.py:Shrunk"
    loop, exam = trained(game("ArrayPay"), task, *QUICK, steps=8_000)
    assert exam.run(loop.policy)[1].mean_return > 9.5


def test_normalising_wrappers_give_every_launch_the_same_numbers():
    loop, exam = trained(game("Normalised"), *QUICK, steps=15_000)
    training = loop.policy.metadata.experience.mean_return
    assert exam.run(loop.policy)[1].mean_return >= training > 0

    def first_sight(slots):
        with connect(locate(loop.config.settings, slots)) as link:
            link.request_match(np.arange(slots), np.full(slots, 3))
            link.step()
            return link.board["observations"]["observation"][:, 0, 0].tolist()

    [alone] = first_sight(1)
    assert first_sight(3) == [alone] * 3 != [0] * 3


@pytest.fixture(scope="module")
def aliased():
    # With `auto`, the epochs and so the policy would depend on how busy the machine is.
    loop, exam = trained(game("Endless"), *QUICK, "ppo.epochs=2", steps=4_000)
    return loop, *exam.run(loop.policy.changed(stochastic=False))


def test_a_bot_that_must_vary_its_action_samples_in_the_exam_eval_and_onnx(aliased, tmp_path):
    loop, policy, outcome = aliased
    assert policy.metadata.stochastic
    assert outcome.mean_return == pytest.approx(-3, abs=0.5)
    done = rinkside("eval", saved(tmp_path, loop, policy), "--json")
    assert (json.loads(done.stdout)["mean_return"], done.stderr) == (pytest.approx(-3, abs=0.3), "")
    session = onnxruntime.InferenceSession(*export(tmp_path, onnx=tmp_path / "bot.onnx"))
    actions = [session.run(None, {"observations": np.zeros((1, 1), "f")}) for _ in range(400)]
    assert np.mean(actions) == pytest.approx(0.5, abs=0.2)


def test_eval_cuts_endless_matches_and_says_that_it_is_below_training(aliased, tmp_path):
    loop, policy, _ = aliased
    stuck = policy.changed(stochastic=False, experience=Experience("nobody", 200, -3, 1, 12))
    done = rinkside("eval", saved(tmp_path, loop, stuck), "--matches", 5, "--json")
    assert json.loads(done.stdout).items() >= {"draws": 5, "cut": 5, "mean_return": -2_000}.items()
    assert "5 matches had not ended after 2,000 steps" in done.stderr
    assert "-2000 is far below the -3 of its last 200 training matches" in done.stderr


def test_a_value_outside_its_space_is_named_with_its_range():
    words = "observation 0 is 3, but its MultiDiscrete space declares the range 0 to 2"
    report = check_game(None, [game("Overflowing")], None, Limits(60, 60))
    assert report.faults == ["ranges"]
    assert words in report.as_json()
    report = check_game(None, [game("Stray")], None, Limits(60, 60, allowed=("*",)))
    assert (report.faults, "ranges" in report.warnings) == ([], True)
    assert "observation 1 is 7, but its Box space declares the range -1 to 1" in report.as_json()


def test_a_reward_of_several_numbers_is_named():
    loop = loop_for(game("TwoPays"))
    with pytest.raises(GameError, match=r"a reward is array\(\[1., 1.\]\), but should be one"):
        Exam(loop.config.exam, loop.config.game).run(loop.policy)


def test_a_constructors_missing_argument_is_named(tmp_path):
    with pytest.raises(
        UserError, match=r"missing 1 required positional argument: 'level'; the setting"
    ):
        loop_for(game("Needy"))
    needy = OWN_SPACES + "\n    def __init__(self, game, goal): pass"
    (tmp_path / "needy.py").write_text(needy)
    with pytest.raises(UserError, match="missing a required argument: 'goal'"):
        loop_for(f"task={tmp_path}/needy.py:Shrunk")
