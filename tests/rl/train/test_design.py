"""Sliders, limits, imitation and calibration, on small games through real hosts."""

import json
from dataclasses import replace

import numpy as np
import pytest

from rinkside_envs.connection import connect
from rinkside_envs.external import ExternalTask
from rinkside_envs.polypuck import GAME
from rinkside_proto.errors import UserError
from rinkside_rl.config.experiment import load_settings
from rinkside_rl.evaluation.adjustment import UNCHANGED, Adjustment
from rinkside_rl.evaluation.matches import evaluate
from rinkside_rl.evaluation.players import contestant
from rinkside_rl.evaluation.strength_scale import fit_scale
from rinkside_rl.model.limits import Limiter, Limits
from rinkside_rl.storage.checkpoint import Checkpoint
from rinkside_rl.storage.policy_file import read_policy, write_policy
from rinkside_rl.train.preparation import prepare
from tests.support.cli import rinkside, rinkside_json
from tests.support.learning import MIXED, config_for, loop_for, trained

DINER = ("game=gym:tests/support/design_games.py:Diner", "task=tests/support/design_games.py:Menu")
ECHO = "game=gym:tests/support/design_games.py:Echo"


def play(loop, adjustment=UNCHANGED, matches=40, after_step=None):
    game, policy = loop.config.game, loop.policy.changed(stochastic=False)
    with connect(replace(loop.config.exam.endpoint, matches=matches)) as link:
        player = contestant(policy, game, adjustment, 0)
        return evaluate(game, link, player, None, matches, after_step=after_step)


def test_one_policy_learns_both_ends_of_a_slider_and_one_that_does_nothing_is_named():
    sliders = "sliders={taste: {soup: [1, -1], cake: [-1, 1]}, idle: {bread: [1, 2]}}"
    loop, _ = trained(*DINER, sliders, steps=20_000)
    loop.report()
    for value, eaten, shunned in ((0, "soup", "cake"), (1, "cake", "soup")):
        terms = play(loop, Adjustment(sliders={"taste": value})).terms
        assert (terms[eaten], terms[shunned]) == (10, 0)
    [finding] = [line for line in loop.reporter.diagnosis.findings() if "slider" in line]
    assert "The slider idle does nothing" in finding
    soup = loop.reporter.diagnosis.slider_table()[1].split()
    assert soup[:2] == ["taste", "soup"]
    assert float(soup[2]) > 2 * float(soup[3])


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("sliders={a: {gaol: [0, 1]}}", "sliders.a: unknown reward term 'gaol'"),
        ("sliders={a: {goal: [1, 1]}}", "two ends of a should have different weights"),
        ("sliders={a: {goal: 1}}", "sliders.a.goal"),
        ("sliders={a: {goal: [0, 1]}, b: {goal: [0, 1]}}", "should be in a or b, not both"),
        ("sliders={a b: {goal: [0, 1]}}", "one word"),
        (f"sliders={json.dumps({f's{n}': {f't{n}': [0, 1]} for n in range(9)})}", "at most 8"),
        ("limits.changes_per_second=0", "limits.changes_per_second"),
        ("imitate=nowhere.safetensors", "there is no file nowhere.safetensors"),
    ],
)
def test_a_mistake_is_named_before_anything_starts(tmp_path, words, message):
    with (
        pytest.raises(UserError, match=message),
        prepare(None, [words], out=str(tmp_path / "r"), resume=None),
    ):
        pass


def test_a_resume_may_change_ranges_but_a_new_slider_needs_a_warm_start(tmp_path):
    run, words = str(tmp_path / "run"), [*DINER, "sliders={taste: {soup: [0, 1]}}"]
    with prepare(None, words, out=run, resume=None) as prepared:
        prepared.folder.save(Checkpoint(loop_for(*words).policy), 1)
    with prepare(None, ["sliders.taste.soup=[0, 3]"], out=None, resume=run) as prepared:
        assert prepared.config.settings.rewards["soup"] == 1.5
    for change in ("sliders.more={cake: [0, 1]}", "limits.reaction_seconds=0.1"):
        with (
            pytest.raises(UserError, match="train --from"),
            prepare(None, [change], out=None, resume=run),
        ):
            pass
        with prepare(
            None, [change], out=str(tmp_path / change[:5]), resume=None, source=run
        ) as warm:
            assert "New: slider:more" in warm.note or "New: chosen:" in warm.note


@pytest.mark.parametrize("seed", range(6))
def test_limits_delay_every_action_and_space_every_change(seed):
    rng = np.random.default_rng(seed)
    limits = Limits(delay=int(rng.integers(4)), hold=int(rng.integers(2, 6)))
    limiter, state = Limiter(limits, MIXED), np.zeros((3, limits.state_width(MIXED)), np.float32)
    wanted = rng.integers(2, size=(200, 3, MIXED.action_width)).astype(np.float32)
    acting = np.array([True, True, False])
    taken = np.array([limiter.advance(state, each, acting) for each in wanted])
    assert not state[2].any()
    for player in range(2):
        changes = np.flatnonzero(np.diff(taken[:, player], axis=0).any(1)) + 1
        assert np.diff(changes).min() == limits.hold
        assert (taken[changes, player] == wanted[changes - limits.delay, player]).all()


def test_limits_are_never_quicker_than_asked_and_refuse_a_mask():
    words = ["limits={reaction_seconds: 0.25, changes_per_second: 4}"]
    settings = load_settings(None, words)
    assert Limits.of(settings, GAME) == Limits(delay=3, hold=3)
    assert not Limits.of(load_settings(None, ["limits.changes_per_second=50"]), GAME)
    with pytest.raises(UserError, match="it has an action mask"):
        Limits.of(settings, replace(GAME, spaces=replace(GAME.spaces, masked=True)))


def test_a_bot_trains_under_its_limits_and_learns_to_look_ahead():
    """Echo pays for the sign that comes two steps later, and only shows it early."""
    loop, _ = trained(ECHO, "arguments.ahead=2", "limits.reaction_seconds=0.2", steps=15_000)
    assert loop.policy.metadata.limits == Limits(delay=2)
    assert play(loop).mean_return > 18
    loop.policy = loop.policy.changed(limits=Limits(delay=1))
    assert play(loop).mean_return < 14


def test_a_held_action_is_no_decision():
    loop, _ = trained(ECHO, "limits.changes_per_second=2", steps=2_000)
    commands = []
    play(loop, matches=1, after_step=lambda env: commands.append(env.link.commands.item()))
    changes = np.flatnonzero(np.diff(np.ravel(commands[1:])))
    assert len(changes) > 1
    assert np.diff(changes).min() >= 5
    assert loop.reporter.totals["steps"] < 0.7 * loop.reporter.totals["match_steps"]


@pytest.fixture(scope="module")
def teacher(tmp_path_factory):
    folder = tmp_path_factory.mktemp("teacher")
    loop, _ = trained(ECHO, steps=6_000)
    write_policy(folder / "policy.safetensors", loop.policy.changed(stochastic=False))
    (folder / "echo.yaml").write_text(ECHO.replace("=", ": ", 1))
    return folder / "policy.safetensors", "--experiment", folder / "echo.yaml"


def test_with_every_weight_at_0_a_run_only_imitates(teacher, tmp_path):
    file = tmp_path / "demos.safetensors"
    said = rinkside("record", *teacher, "--matches", 20, "--out", file).stdout
    assert "saved 400 decisions from 20 matches" in said
    assert "exists already" in rinkside("record", *teacher, "--out", file, status=2).stderr
    words = ECHO, f"imitate={file}", "rewards.reward=0", "--out", tmp_path / "run"
    result = rinkside_json("train", *words)
    assert (result["steps"], result["exam"]["mean_return"]) == (400, 20)
    with (
        pytest.raises(UserError, match="was recorded in Echo"),
        prepare(None, [f"imitate={file}"], out=None, resume=None),
    ):
        pass


def test_rewards_take_over_from_a_teacher_who_is_wrong(teacher, tmp_path):
    rinkside("record", *teacher, "--matches", 20, "--out", file := tmp_path / "demos.safetensors")
    words = ECHO, f"imitate={file}", "rewards.reward=-1", "stop.steps=12e3", "model.memory=8"
    assert play(loop_for(*words)).mean_return > 19
    assert play(trained(*words, steps=12_000)[0]).mean_return < 3


@pytest.mark.parametrize(("game", "bot"), [("polypuck", "goap"), ("artillery", "scripted")])
def test_a_built_in_bots_commands_become_actions_that_beat_random_play(tmp_path, game, bot):
    file = tmp_path / "demos.safetensors"
    rinkside("record", bot, "--experiment", game, "--matches", 16, "--out", file)
    loop = loop_for(f"game={game}", f"imitate={file}")
    player = contestant(loop.policy, loop.config.game, seed=0)
    with connect(replace(loop.config.exam.endpoint, matches=40)) as link:
        assert evaluate(loop.config.game, link, player, "random", 40).win_rate > 0.8


def test_commands_turn_back_into_the_actions_that_made_them():
    game = config_for("game=gym:Pendulum-v1").game
    task, commands = ExternalTask(game), game.info.command_channels[-1].allocate(5)
    players, actions = (np.arange(5), np.zeros(5, int)), np.linspace(-1, 1, 5, dtype="f")[:, None]
    task.command({}, players, actions, commands)
    np.testing.assert_allclose(task.actions_of(players, commands), actions, atol=1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_a_scale_is_even_although_its_measurements_are_noisy(seed):
    rng = np.random.default_rng(seed)
    middle, steepness = rng.uniform(1.5, 6), rng.uniform(2, 5)

    def true(temperature):
        return 0.95 / (1 + (temperature / middle) ** steepness)

    temperatures, results = fit_scale(lambda t: rng.binomial(400, true(t)) / 400, 0, lowest=0)
    assert temperatures[-1] == 0
    assert np.diff(temperatures).max() < 0
    np.testing.assert_allclose(np.diff(results), np.diff(results)[0])
    np.testing.assert_allclose(true(np.array(temperatures)), results, atol=0.07)


def test_calibrate_stores_a_scale_that_strength_and_difficulty_follow(teacher, tmp_path):
    write_policy(file := tmp_path / "policy.safetensors", read_policy(teacher[0]))
    words = file, *teacher[1:], "--matches", 200
    assert (
        "run `rinkside calibrate`" in rinkside("eval", *words, "--strength", 0.5, status=2).stderr
    )
    stated = rinkside_json("calibrate", *words)["results"]
    assert (stated[0], stated[-1]) == pytest.approx((10.7, 20), abs=1)
    half = rinkside_json("eval", *words, "--strength", 0.5)
    assert half["mean_return"] == pytest.approx(stated[10], abs=0.8)
    assert rinkside_json("eval", *words, "--difficulty", 3) == half


@pytest.mark.parametrize(
    ("difficulty", "strength", "sliders", "message"),
    [
        (5, 1.5, [], "from 0 to 1"),
        (5, float("nan"), [], "from 0 to 1"),
        (2, 0.5, [], "either --strength or --difficulty"),
        (5, None, ["taste"], "SLIDER=VALUE"),
        (5, None, ["taste=2"], "SLIDER=VALUE"),
        (5, None, ["tsate=1"], "unknown slider 'tsate'"),
    ],
)
def test_a_bad_adjustment_is_named(difficulty, strength, sliders, message):
    policy = loop_for("sliders={taste: {goal: [0, 1]}}").policy
    with pytest.raises(UserError, match=message):
        contestant(policy, GAME, Adjustment.of(difficulty, strength, sliders))
