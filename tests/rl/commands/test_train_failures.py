"""However a run of `rinkside train` goes wrong, it ends, and its status tells the truth."""

import json
import shutil
import signal
import socket
import stat
import time
from pathlib import Path

import pytest

from rinkside_rl.storage.policy_file import read_policy
from tests.support.cli import Background, curves, rinkside, wait_for
from tests.support.gym_games import game
from tests.support.released import DATA

SMALL = ("matches_per_worker=4", "ppo.horizon=16", "ppo.batch=64", "ppo.epochs=1")
CRASH = """
import os
from rinkside_envs.external import ExternalTask

class Crash(ExternalTask):
    def tally(self, board, players, out):
        os.abort()
"""
CHATTY = """
import sys
from rinkside_envs.external import ExternalTask
from neighbour import GREETING

print("loaded")

class Chatty(ExternalTask):
    def __init__(self, game):
        super().__init__(game)
        import latecomer
        print(GREETING, latecomer.NAME)
"""


@pytest.mark.slow
def test_a_worker_that_keeps_dying_ends_the_run_with_the_cause(tmp_path):
    (tmp_path / "crash.py").write_text(CRASH)
    words = (game("TinyCue"), *SMALL, "task=crash.py:Crash", "stop.steps=1e9")
    said = rinkside("train", *words, cwd=tmp_path, status=1).stderr
    assert "a worker died 3 times in a row" in said
    assert 'crash.py", line 7 in tally' in said


@pytest.mark.slow
def test_a_host_that_never_answered_is_status_1_and_its_resume_saves_nothing(tmp_path):
    folder = shutil.copytree(DATA / "run", tmp_path / "run")
    kept = [folder / "settings.yaml", *folder.rglob("*.safetensors")]
    before = [file.read_bytes() for file in kept]
    with socket.socket(type=socket.SOCK_DGRAM) as mute:
        mute.bind(("127.0.0.1", 0))
        address = "{}:{}".format(*mute.getsockname())
        words = ("--resume", folder, f"hosts={address}", "stop.seconds=0.5")
        said = rinkside("train", *words, status=1).stderr
    assert f"no game answered at {address}" in said.splitlines()[-1]
    assert [file.read_bytes() for file in kept] == before


@pytest.mark.slow
def test_a_slow_game_trains_in_its_time_and_its_failed_exam_is_shown(tmp_path):
    words = (game("SlowStep"), "matches_per_worker=4", "stop.seconds=13", "exam.seconds=0.1")
    with Background("train", *words, "--out", tmp_path, "--json") as run:
        wait_for(lambda: curves(tmp_path))
        run.send_signal(signal.SIGSTOP)  # as Ctrl-Z does, for all the time that is left
        time.sleep(13)
        run.send_signal(signal.SIGCONT)
        output, errors = run.communicate()
    assert run.returncode == 0, errors
    result = json.loads(output)
    assert "had not ended after 0.1 s; see exam.seconds" in result["exam_error"]
    assert read_policy(tmp_path / "best.safetensors").metadata.steps == result["steps"] > 0


def test_a_users_files_are_heard_closed_and_kept_private(tmp_path):
    """One run shows all of these, since each start of Ray takes a while."""
    (tmp_path / "task").mkdir()
    files = {"chatty": CHATTY, "neighbour": "GREETING = 'hello'", "latecomer": "NAME = 'world'"}
    for name, code in files.items():
        (tmp_path / "task" / f"{name}.py").write_text(code)
    (deep := tmp_path / ("long" * 30)).mkdir()
    variables = {"COPIES": str(tmp_path / "copies"), "TMPDIR": str(deep)}
    words = (game("Logged"), *SMALL, "task=task/chatty.py:Chatty", "stop.steps=600", "--json")
    with Background("train", *words, env=variables, cwd=tmp_path) as run:
        raylet = wait_for(lambda: run.poll() is not None or run.family("raylet/raylet"))[0]
        folder = Path(raylet.environ()["RAY_TMPDIR"])
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700
        output, errors = run.communicate()
        wait_for(lambda: not run.family())
    assert json.loads(output)["steps"] >= 600
    assert {"loaded", "hello world"} <= set(errors.splitlines())
    events = (tmp_path / "copies").read_text().split()
    assert events.count("closed") == events.count("made") > 8
    assert not folder.exists()


@pytest.mark.parametrize("presses", [1, 2])
def test_ctrl_c_ends_a_start_that_is_stuck(presses, tmp_path):
    with Background("train", game("TinyCue"), "--out", tmp_path) as run:
        # Until this server has a port, Ray waits for it with Python's lock held.
        wait_for(lambda: run.family("raylet/raylet"))
        run.family("gcs_server")[0].suspend()
        for _ in range(presses):
            time.sleep(0.2)
            run.send_signal(signal.SIGINT)
        output, errors = run.communicate(timeout=20)  # Ray would wait far longer
        wait_for(lambda: not run.family())
    assert run.returncode == 128 + signal.SIGINT, errors
    assert "rinkside train --resume" in output
