"""Teams, roles and crowds, from the settings to the saved file."""

import contextlib
import shutil
from collections import Counter

import numpy as np
import onnxruntime
import pytest

from rinkside_envs.connection import connect
from rinkside_envs.random_controller import RandomController
from rinkside_proto.errors import UserError
from rinkside_rl.check import check_game
from rinkside_rl.check.random_play import Limits
from rinkside_rl.config.games import locate
from rinkside_rl.evaluation.difficulty import Delayed
from rinkside_rl.evaluation.exam import Exam
from rinkside_rl.evaluation.matches import evaluate
from rinkside_rl.evaluation.tournament import Tournament
from rinkside_rl.export import export
from rinkside_rl.rollout.controllers import PolicyController
from rinkside_rl.rollout.self_play import mirror_slots, other_opponents
from rinkside_rl.storage.checkpoint import Checkpoint
from rinkside_rl.storage.run_folder import RunFolder
from rinkside_rl.train.preparation import prepare
from tests.support.cli import curves, rinkside, rinkside_json
from tests.support.learning import config_for, loop_for, trained, updates
from tests.support.team_games import game

QUICK = ("exam.matches=60", "ppo.epochs=4")
FOUR = "arguments.agents=[a0, a1, a2, a3]"


def examined(*words, steps=8_000, **options):
    loop, exam = trained(*words, *QUICK, f"stop.steps={steps}", steps=steps, **options)
    loop.policy, outcome = exam.run(loop.policy)
    return loop, outcome


def saved(loop, path):
    with RunFolder.create(path, loop.config.settings) as folder:
        folder.save(loop.checkpoint(), keep=1)
    return path


@pytest.fixture(scope="module")
def chase(tmp_path_factory):
    loop, outcome = examined(game("Chase"), steps=15_000)
    return loop, outcome, saved(loop, tmp_path_factory.mktemp("runs") / "chase")


def test_a_team_learns_together_and_has_no_opponent():
    loop, outcome = examined(game("Together"))
    assert loop.config.settings.opponent == "nobody"
    assert (outcome.matches, outcome.mean_return, outcome.wins) == (60, 4, 0)


def test_the_learner_holds_a_whole_team():
    _, outcome = examined(game("Partners"), FOUR)
    assert outcome.win_rate > 0.97
    assert outcome.mean_return == pytest.approx(2 * 4 * 2 / 3, abs=0.6)


def test_a_player_dies_for_its_team():
    _, outcome = examined(game("Sacrifice"))
    assert outcome.mean_return == pytest.approx((4 - 0.5) / 2)


def test_a_crowd_that_spawns_and_dies_learns():
    _, outcome = examined(game("Crowd"), "matches_per_worker=2", steps=20_000)
    assert outcome.mean_return == pytest.approx(8 - 1.5)


def test_self_play_alone_learns_a_game_of_turns():
    loop, outcome = examined(game("Nim"), steps=20_000)
    assert (loop.config.settings.opponent, loop.config.exam.opponent) == ("self", "random")
    assert outcome.win_rate > 0.9
    assert len(loop.league.pool) > 2


@pytest.mark.parametrize("slots", [1, 3, 16, 1000])
def test_mirror_matches_leave_every_opponent_its_share(slots):
    mix = {"self@1": 0.2, "self@2": 0.4, "goap": 0.4}
    others, rest = other_opponents(mix, slots), 1 - mirror_slots(mix, slots) / slots
    assert sum(others.values()) == pytest.approx(1)
    assert others["goap"] * rest == pytest.approx(0.4)
    assert others["self@2"] == pytest.approx(2 * others["self@1"])


def test_equal_players_of_a_free_for_all_get_equal_ratings(tmp_path):
    loop, outcome = examined(game("Apart"), FOUR)
    assert outcome.mean_place < 1.1
    names = [str(saved(loop, tmp_path / name)) for name in "ab"]
    table = Tournament([*names, "random"], None, 100, 0).cross_table()
    assert table.ratings[names[0]] == pytest.approx(table.ratings[names[1]], abs=30)
    assert table.ratings["random"] < table.ratings[names[0]] - 400
    luck = Tournament(["random"], str(tmp_path / "a/settings.yaml"), 600, 0).play("random", None)
    assert (luck.win_rate < 0.25, luck.points) == (True, pytest.approx(0.5, abs=0.05))


def test_each_role_learns_its_own_task_in_one_run(chase):
    _, outcome, _ = chase
    assert outcome.roles["hunter"].mean_return == 8
    assert outcome.roles["prey"].mean_return > -8 / 3 - 1.5  # random steering would lose 3.3 more
    assert outcome.roles["hunter"].matches == outcome.roles["prey"].matches == 30


def test_a_frozen_role_is_played_and_saved_but_does_not_change(chase, tmp_path):
    source = chase[0].policy.by_role["prey"]
    loop, outcome = examined(
        game("Chase"), f"roles.prey={chase[2]}", "model.hidden=32", steps=4_000
    )
    np.testing.assert_equal(loop.checkpoint().policy.by_role["prey"].weights, source.weights)
    assert outcome.roles.keys() == {"hunter"}
    assert outcome.mean_return > 7
    run = str(saved(loop, tmp_path / "run"))
    table = Tournament([run, "random"], None, 40, 0).cross_table()
    assert table.outcomes[run, "random"].roles["prey"].mean_return > -8 / 3 - 1.5


def test_a_copied_role_no_longer_needs_its_source(chase, tmp_path):
    source = shutil.copytree(chase[2], tmp_path / "source")
    loop = loop_for(game("Chase"), f"roles.prey={source}")
    run = str(saved(loop, tmp_path / "run"))
    shutil.rmtree(source)
    for options in (
        {"resume": run, "out": None},
        {"resume": None, "out": f"{run}2", "source": run},
    ):
        with prepare(None, [], **options) as prepared:
            assert prepared.config.settings.roles["prey"] == "frozen"
            weights = prepared.start.policy.by_role["prey"].weights
            np.testing.assert_equal(weights, chase[0].policy.by_role["prey"].weights)


def test_a_role_that_never_learned_cannot_be_frozen(tmp_path):
    loop, _ = trained(game("Chase"), "roles.prey=random", steps=1)
    run = str(saved(loop, tmp_path / "run"))
    for options in (
        {"resume": run, "out": None},
        {"resume": None, "out": f"{run}2", "source": run},
    ):
        with (
            pytest.raises(UserError, match="no trained policy for it yet"),
            prepare(None, ["roles.prey=frozen"], **options),
        ):
            pass


def test_exams_with_other_fixed_roles_do_not_compare(chase):
    players = ("prey=train", "prey=frozen", "hunter=frozen", "prey=random")
    configs = (config_for(game("Chase"), f"roles.{each}") for each in players)
    assert len({Exam(each.exam, each.game).grade(chase[1]).exam for each in configs}) == 4


def test_a_delay_never_plays_what_was_chosen_out_of_turn():
    loop, _ = examined(game("Unmasked"), steps=2_000)
    policy, found = loop.policy.changed(stochastic=False), loop.config.game
    outcomes = []
    for player in (own := PolicyController(policy, found), Delayed(own, 2)):
        with connect(locate(loop.config.settings, 8)) as link:
            outcomes.append(evaluate(found, link, player, RandomController(found, 0), 40))
    assert outcomes[0] == outcomes[1]


def test_roles_are_frozen_and_trained_again_on_resume(chase):
    start = chase[0].checkpoint()
    for frozen, other in (("hunter", "prey"), ("prey", "hunter")):
        loop = loop_for(game("Chase"), f"roles.{frozen}=frozen", start=start)
        with contextlib.closing(updates(loop)) as training:
            next(training)
        before, after = start.policy.by_role, loop.policy.by_role
        np.testing.assert_equal(after[frozen].weights, before[frozen].weights)
        assert (after[other].weights["head.bias"] != before[other].weights["head.bias"]).any()
        start = loop.checkpoint()


def test_a_scripted_role_is_left_out_of_the_exports(tmp_path):
    loop = loop_for(game("Chase"), "roles.prey=random")
    assert loop.policy.fixed == {"prey": "random"}
    files = export(saved(loop, tmp_path / "run"), onnx=tmp_path / "bot.onnx")
    assert [file.name for file in files] == ["bot.hunter.onnx"]


def test_each_role_exports_to_a_model_of_its_own(chase, tmp_path):
    hunter, prey = export(chase[2], onnx=tmp_path / "bot.onnx")
    cards, numbers = np.eye(3, dtype="f"), np.float32([[-1], [1]])
    run = {file: onnxruntime.InferenceSession(file).run for file in (hunter, prey)}
    assert run[hunter](None, {"observations": cards})[0].ravel().tolist() == [0, 1, 2]
    np.testing.assert_allclose(run[prey](None, {"observations": numbers})[0], numbers, atol=0.7)


def test_a_warm_start_carries_each_role_over(chase, tmp_path):
    words, out = ["roles.hunter=frozen"], str(tmp_path / "new")
    with prepare(None, words, out=out, resume=None, source=str(chase[2])) as run:
        assert "prey: Inputs kept" in run.note
        assert isinstance(run.start, Checkpoint)
        np.testing.assert_equal(run.start.policy.weights, chase[0].policy.weights)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["roles.keeper=goap"], "polypuck has none"),
        ([game("Chase"), "roles.pray=random"], "unknown role 'pray'"),
        ([game("Chase"), "roles.prey=nowhere"], "roles.prey is no file or folder"),
        ([game("Chase"), "roles={prey: random, hunter: random}"], "leaves none to learn"),
        ([game("Chase"), "roles.prey=frozen"], "no trained policy for it yet"),
    ],
)
def test_a_mistake_in_the_roles_is_named(words, message, tmp_path):
    with pytest.raises(UserError, match=message):
        prepare(None, words, out=str(tmp_path / "run"), resume=None)


def test_check_examines_every_role():
    report = check_game(None, [game("Chase"), "matches_per_worker=4"], None, Limits(50, 60))
    assert report.faults == []
    assert Counter(finding.check for finding in report.findings)["sizes"] == 2
    assert report.ranges["prey/observation_0"] == (-1, 1)
    assert "2 × hunter against 1 × prey" in report.as_text()


@pytest.mark.slow
def test_the_commands_report_each_role(tmp_path):
    done = rinkside("train", game("Chase"), "stop.steps=15000", "--out", tmp_path)
    assert "Return of each role: hunter" in done.stdout
    assert {"roles/prey/return", "ppo/hunter/kl", "exam/prey/return"} <= curves(tmp_path).keys()
    found = rinkside_json("eval", tmp_path, "--matches", 50)
    assert found["roles"]["hunter"]["mean_return"] == 8
    assert found["terms"]["reward"] == pytest.approx(found["mean_return"])
