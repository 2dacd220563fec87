"""`rinkside sweep` on a real Ray, with small trials."""

import json
import os
import pty
import re
import signal
import subprocess
from pathlib import Path
from statistics import fmean

import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tensorboard.plugins.hparams import metadata

from rinkside_rl.evaluation.exam import Exam
from rinkside_rl.storage.policy_file import read_policy
from rinkside_rl.storage.run_folder import POLICY, saved_settings
from rinkside_rl.sweeps.folder import read_state
from rinkside_rl.train.preparation import prepare
from tests.support.cli import Background, curves, rinkside, rinkside_json, wait_for
from tests.support.learning import config_for

pytestmark = pytest.mark.timeout(900)

BATCH = 512
SMALL = (
    *("opponent=chaser", "options.seconds=3", "exam.matches=8", "exam.seconds=600"),
    *("workers=1", "matches_per_worker=32", "model.hidden=16"),
    *("ppo.horizon=16", f"ppo.batch={BATCH}", "ppo.minibatch=128"),
)
STEPS = 8 * BATCH
DIVERGES = 1e30


@pytest.fixture(scope="module")
def grid(tmp_path_factory):
    """Its result, what it wrote to standard error, and the workers that it ever had."""
    out = tmp_path_factory.mktemp("grid") / "a sweep [1]"
    lists = f"sweep.parameters={{ppo.lr: [{DIVERGES}, 1e-3], rewards.puck_side: [-9, 9]}}"
    words = (*SMALL, f"stop.steps={STEPS}", lists, "sweep.seeds=2", "sweep.parallel=1")
    workers = set()
    with Background("sweep", *words, "--out", out, "--json") as sweep:

        def ended():
            workers.update(process.pid for process in sweep.family("ray::Runner"))
            return sweep.poll() is not None

        wait_for(ended, 600)
        stdout, stderr = sweep.communicate()
        assert sweep.returncode == 0, stderr
        wait_for(lambda: not sweep.family())
    return json.loads(stdout), stderr, workers


def finished(result):
    return [trial for trial in result["trials"] if trial["status"] == "finished"]


def test_a_failed_trial_gives_its_reason_and_the_others_finish(grid):
    result, stderr, _ = grid
    statuses = [trial["status"] for trial in result["trials"]]
    assert statuses == ["failed", "stopped"] * 2 + ["finished"] * 4
    assert "went infinite" in result["trials"][0]["error"]
    assert "went infinite" in stderr
    assert all(STEPS <= trial["steps"] < STEPS + 2 * BATCH for trial in finished(result))


def test_one_worker_serves_every_trial_and_no_library_is_heard(grid):
    _, stderr, workers = grid
    assert len(workers) == 1
    assert all(re.match(r"Sweeping|Trials at once|00\d-", line) for line in stderr.splitlines())


def test_every_trial_sits_the_base_experiments_exam(grid):
    config = config_for(*SMALL)
    exam = Exam(config.exam, config.game)
    trial = finished(grid[0])[-1]
    _, outcome = exam.run(read_policy(Path(trial["folder"], POLICY)))
    assert trial["exams"][0]["mean_return"] == pytest.approx(outcome.mean_return)
    assert trial["score"] == pytest.approx(exam.grade(outcome).score, abs=1e-12)


def test_the_best_mean_wins_and_its_settings_are_ready_for_train(grid, tmp_path):
    result = grid[0]
    scores = {-9: [], 9: []}
    for trial in finished(result):
        scores[trial["parameters"]["rewards.puck_side"]].append(trial["score"])
    assert [each["score"] for each in result["ranking"]] == sorted(map(fmean, scores.values()))[
        ::-1
    ]
    best = result["best"]
    with prepare(best["settings"], [], out=str(tmp_path), resume=None) as prepared:
        assert prepared.config.settings == saved_settings(Path(best["folders"][0]))
        assert (
            prepared.config.settings.rewards["puck_side"] == best["parameters"]["rewards.puck_side"]
        )


def test_a_trial_is_an_ordinary_run_folder(grid):
    trial = finished(grid[0])[1]
    assert Path(trial["folder"]).name == "003-ppo.lr=0.001,rewards.puck_side=-9,seed=2"
    played = rinkside_json("eval", trial["folder"], "--matches", 2)
    assert played["wins"] + played["draws"] + played["losses"] == 2
    with prepare(None, [], out=None, resume=trial["folder"]) as prepared:
        assert (prepared.start.policy.metadata.steps, prepared.config.settings.seed) == (
            trial["steps"],
            2,
        )


def test_hparams_show_each_candidates_values_and_score(grid):
    result = grid[0]
    for candidate in result["ranking"]:
        folder = Path(result["folder"], "hparams", candidate["name"])
        tags = EventAccumulator(str(folder)).Reload().PluginTagToContent(metadata.PLUGIN_NAME)
        start = metadata.parse_session_start_info_plugin_data(tags[metadata.SESSION_START_INFO_TAG])
        shown = {key: value.number_value for key, value in start.hparams.items()}
        assert shown == candidate["parameters"]
        assert curves(folder)["sweep/score"][-1][1] == pytest.approx(candidate["score"])


@pytest.mark.slow
def test_optuna_and_asha_two_at_once_on_a_terminal_outlive_a_killed_trial(tmp_path):
    words = (
        *(*SMALL, f"stop.steps={STEPS}", "sweep.parameters.ppo.lr={low: 1e-4, high: 1e-2}"),
        *("sweep.search=optuna", "sweep.samples=5", "sweep.early_stopping=true", "sweep.rounds=2"),
        "sweep.parallel=2",
    )
    screen, terminal = pty.openpty()
    environment = {"TERM": "xterm", "COLUMNS": "120", "LINES": "30", "NO_COLOR": "1"}
    options = {"env": environment, "preexec_fn": lambda: os.dup2(terminal, 2)}
    with Background("sweep", *words, "--out", tmp_path, **options) as sweep:
        os.close(terminal)
        wait_for(lambda: sweep.family("ray::_SlotActor"), 600)[0].kill()
        shown = read_to_the_end(screen)
        ranking = sweep.communicate()[0]
        assert sweep.returncode == 0, shown
    *others, killed = read_state(tmp_path).standings()
    assert len(others) == 4
    assert "process died" in killed.trials[0].error
    assert {each.rounds for each in others} == {1, 2}
    assert max(others, key=lambda each: each.score(1)).rounds == 2
    assert re.search(r"005 +0\.\d+ +running", shown)
    assert re.search(r"^ +1 +00\d +0\.\d+ +finished +4,\d{3}", ranking, re.MULTILINE)
    assert "stopped" in ranking
    assert f"rinkside train {tmp_path}/best.yaml" in ranking


def read_to_the_end(screen):
    with open(screen, "rb") as file:
        return subprocess.run(["cat"], stdin=file, capture_output=True).stdout.decode()


@pytest.fixture(scope="module")
def population(tmp_path_factory):
    """A sweep that was stopped by SIGTERM, resumed, killed, and resumed to its end."""
    out = tmp_path_factory.mktemp("population")
    ranges = "{ppo.lr: {low: 1e-5, high: 1e-2, log: true}, rewards.puck_side: {low: 1, high: 9}}"
    words = (
        *(*SMALL, f"stop.steps={200 * BATCH}", "ppo.decay_floor=1", "checkpoint.seconds=1e6"),
        *(f"sweep.parameters={ranges}", "sweep.search=pbt", "sweep.samples=2", "sweep.rounds=2"),
    )
    with Background("sweep", *words, "sweep.parallel=1", "--out", out, "--json") as sweep:
        wait_for(
            lambda: any("ppo/learning_rate" in curves(each) for each in out.glob("001-*")), 600
        )
        sweep.terminate()
        stopped = json.loads(sweep.communicate()[0])
        assert sweep.returncode == 128 + signal.SIGTERM
        wait_for(lambda: not sweep.family())
    first = Path(stopped["trials"][0]["folder"])
    charted = curves(first)["ppo/learning_rate"][-1][0]
    assert read_policy(first / POLICY).metadata.steps == stopped["trials"][0]["steps"] == charted
    with Background("sweep", "--resume", out) as sweep:
        wait_for(lambda: any(each.takeovers for each in read_state(out).candidates), 600)
        sweep.kill()
        wait_for(lambda: not sweep.family())
    killed = read_state(out)
    return stopped, killed, rinkside_json("sweep", "--resume", out)


@pytest.mark.slow
def test_a_stopped_or_killed_sweep_carries_on(population):
    stopped, killed, result = population
    assert not stopped["finished"]
    assert [len(trial["exams"]) for trial in finished(result)] == [2, 2]
    assert [trial["exams"][0] for trial in result["trials"]] == [
        vars(trial.marks[0]) for trial in killed.trials()
    ]
    again = rinkside("sweep", "--resume", result["folder"], "--json")
    assert json.loads(again.stdout) == result
    assert "Trials at once" not in again.stderr


@pytest.mark.slow
def test_a_mutated_value_reaches_the_optimiser_and_the_reward_weights(population):
    donor, heir = sorted(population[-1]["trials"], key=lambda trial: len(trial["takeovers"]))
    (takeover,) = heir["takeovers"]
    before, after = takeover["replaced"], heir["parameters"]
    for key in after:
        assert after[key] not in (before[key], donor["parameters"][key])

    charts = {tag: dict(points) for tag, points in curves(heir["folder"]).items()}
    rates = charts["ppo/learning_rate"]  # read from the optimiser, in the learner
    assert rates[max(rates)] == pytest.approx(after["ppo.lr"])

    returns = charts["results/return"]  # summed in the worker, with the weights that it trains on
    weights = saved_settings(Path(donor["folder"])).rewards
    weights["puck_side"] = after["rewards.puck_side"]
    last = max(returns)
    terms = [charts[f"terms/{term}"][last] for term in weights]
    assert charts["terms/puck_side"][last] != 0
    assert returns[last] == pytest.approx(np.dot(terms, list(weights.values())), rel=1e-3)
