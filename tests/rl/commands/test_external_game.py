"""An external game from its launch command to a trained policy, as a user goes about it."""

import json

import pytest

from rinkside_envs.launcher import HostProcess
from rinkside_rl.storage.policy_file import read_policy
from tests.support import faulty
from tests.support.cli import curves, rinkside_json
from tests.support.learning import trained

TASK = """
from rinkside_envs.external import ExternalTask

GOAL = -20


class Homeward(ExternalTask):
    rewards = {"progress": 0, "arrival": 0, "nearness": 1}

    def tally(self, board, players, out):
        super().tally(board, players, out[:, :2])
        out[:, 2] = -abs(board["observations"]["place"][players] - GOAL)
"""


@pytest.mark.slow
def test_a_launched_game_learns_a_users_task_and_resumes_on_a_running_host(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "homeward.py").write_text(TASK)
    (tmp_path / "walk.yaml").write_text(
        f"command: {json.dumps(faulty.command('huge'))}\n"  # one input runs to 1e12
        "task: homeward.py:Homeward\n"
        "rewards: {nearness: 1000}\n"
        "workers: 1\n"
    )
    first = rinkside_json("train", "walk.yaml", "stop.steps=60000", "--out", "run")
    outcome = rinkside_json("eval", "run", "--matches", 50)
    assert outcome["mean_return"] > -5_000  # standing still earns -20,000
    assert (outcome["wins"], outcome["draws"], outcome["losses"]) == (0, 50, 0)
    assert any("nearness" in chart for chart in curves("run"))
    policy = read_policy(tmp_path / first["policy"])
    assert policy.weights["inputs.mean"][2] > 1e11

    with HostProcess(faulty.command("huge"), 32) as host:
        monkeypatch.setenv("RINKSIDE_TOKEN", host.token)
        attached = (f"hosts={host.address()}", "command=[]", "stop.steps=80000")
        second = rinkside_json("train", "--resume", "run", *attached)
        assert first["steps"] < 80_000 <= second["steps"]
        assert rinkside_json("eval", "run", "--matches", 50)["mean_return"] > -5_000


@pytest.mark.parametrize(
    ("name", "steps", "solved"), [("CartPole-v1", 30_000, 475), ("Pendulum-v1", 80_000, -200)]
)
def test_the_defaults_solve_classic_tasks(name, steps, solved):
    loop, exam = trained(f"game=gym:{name}", f"stop.steps={steps}", "exam.matches=64", steps=steps)
    assert exam.run(loop.policy)[1].mean_return >= solved
