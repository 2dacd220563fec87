"""`rinkside train` with real Ray, hosts and sockets."""

import contextlib
import json
import os
import re
import signal
import socket
from pathlib import Path

import psutil
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from rinkside_envs.polypuck import GAME
from rinkside_rl.storage.checkpoint import read_checkpoint
from rinkside_rl.storage.policy_file import write_policy
from tests.support.cli import Background, curves, rinkside, rinkside_json, wait_for
from tests.support.learning import random_policy

ENDLESS = ("stop.seconds=1000", "matches_per_worker=32", "ppo.batch=1024", "exam.matches=0")
DOCS = Path(__file__).parents[3] / "docs"


def latest(folder):
    return read_checkpoint(max(folder.glob("checkpoints/step-*")))


def trained(folder):
    return max((step for step, _ in curves(folder).get("ppo/entropy", ())), default=0)


def goes_on(folder):
    """Wait for steps that were sampled after now: a report may still hold earlier ones."""
    for _ in range(2):
        wait_for(lambda before=trained(folder): trained(folder) > before)  # noqa: B008


def ends_cleanly(run, status):
    output, errors = run.communicate(timeout=120)
    assert run.returncode == status, errors
    wait_for(lambda: not run.family(), seconds=30)
    return output, errors


@pytest.fixture(scope="module")
def short_run(tmp_path_factory):
    folder, addresses = tmp_path_factory.mktemp("short") / "my run", set()
    with Background("train", "opponent=keeper", "stop.steps=8e5", "--out", folder) as run:
        wait_for(lambda: trained(folder), seconds=240)
        for process in run.family():
            with contextlib.suppress(psutil.NoSuchProcess):
                addresses |= {c.laddr.ip for c in process.net_connections()}
        run.wait(600)
        return folder, *ends_cleanly(run, 0), addresses


@pytest.mark.timeout(900)
def test_a_short_run_learns(short_run):
    folder, *_ = short_run
    result = rinkside_json("eval", folder, "--against", "keeper", "--matches", 200)
    assert result["wins"] > 140
    assert result["wins"] + result["draws"] + result["losses"] == 200
    assert curves(folder)["results/win_rate"][0][1] < 0.4


def test_a_local_run_stays_on_loopback(short_run):
    assert {"127.0.0.1"} <= short_run[3] <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}


def test_the_terminal_has_only_our_words_and_says_what_comes_next(short_run):
    folder, output, errors, _ = short_run
    assert f"rinkside eval '{folder}'" in output
    assert "Share of the return" in output
    assert re.search(r"Chosen by auto: matches_per_worker=\d+ ppo.batch=\d+", errors)
    ours = r"Training polypuck|Learner|Workers|Chosen by auto| *\d+ s .* steps"
    assert [line for line in errors.splitlines() if not re.match(ours, line)] == []


def test_the_folder_is_whole_and_every_chart_is_explained(short_run):
    folder, page = short_run[0], (DOCS / "charts.md").read_text()
    assert {"settings.yaml", "policy.safetensors", "best.safetensors"} < {
        file.name for file in folder.iterdir()
    }
    tags = EventAccumulator(str(folder)).Reload().Tags()
    assert set(tags["images"]) == {"clips/match", "diagnosis/where_it_stands"}
    assert tags["tensors"] == ["diagnosis/summary"]
    assert len(tags["scalars"]) < 60
    for tag in tags["scalars"] + tags["images"] + tags["tensors"]:
        assert f"`{tag}`" in page or re.search(f"`{tag.partition('/')[0]}/[A-Z]", page), tag


@pytest.mark.slow
def test_a_run_outlasts_its_parts_then_saves_resumes_and_is_killed(tmp_path):
    folder = tmp_path / "run"
    with Background("train", *ENDLESS, "workers=2", "--out", folder, "--json") as run:
        wait_for(lambda: len(run.family("rinkside_envs.host")) >= 2 and trained(folder))
        refusal = rinkside("train", "--resume", folder, status=2).stderr
        assert "another run is writing" in refusal
        for name, number in (("rinkside_envs.host", signal.SIGSTOP), ("Runner", signal.SIGKILL)):
            victims = run.family(name)
            for victim in victims:
                victim.send_signal(number)
            wait_for(lambda name=name, old=victims: len(set(run.family(name)) - set(old)) >= 2)
            goes_on(folder)
        assert sum(cut for _, cut in curves(folder)["trouble/matches_cut"]) > 0
        run.terminate()
        stopped = json.loads(ends_cleanly(run, 128 + signal.SIGTERM)[0])
    first = latest(folder)
    assert first.policy.metadata.steps == stopped["steps"]

    changes = ("ppo.lr=1e-4", "ppo.decay_floor=1", "checkpoint.seconds=0", "workers=1")
    with Background("train", "--resume", folder, *changes) as run:
        wait_for(lambda: trained(folder) > stopped["steps"])
        run.kill()
        ends_cleanly(run, -signal.SIGKILL)
    second, rates = latest(folder), curves(folder)["ppo/learning_rate"]
    assert second.progress.updates > first.progress.updates
    assert second.optimizer["head.bias/step"] > first.optimizer["head.bias/step"]
    assert (rates[0][1], rates[-1][1]) == pytest.approx((4e-3, 1e-4), rel=0.1)
    assert [step for step, _ in rates] == sorted(step for step, _ in rates)

    with Background("train", "--resume", folder, start_new_session=True) as run:
        wait_for(lambda: trained(folder) > second.policy.metadata.steps)
        for process in run.family():  # a terminal sends Ctrl-C to the whole foreground group
            with contextlib.suppress(psutil.NoSuchProcess, ProcessLookupError):
                if os.getpgid(process.pid) == run.pid:
                    process.send_signal(signal.SIGINT)
        assert "Stopped and saved" in ends_cleanly(run, 128 + signal.SIGINT)[0]


@pytest.mark.slow
def test_it_waits_for_a_late_real_time_host_and_returns_to_a_restarted_one(tmp_path):
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    folder, token = tmp_path / "run", {"RINKSIDE_TOKEN": "not-for-logs-0123456789"}
    words = (*ENDLESS, f"hosts=127.0.0.1:{port}", "ppo.batch=256", "ppo.horizon=8")
    with Background("train", *words, "--out", folder, env=token) as run:
        while "trying again" not in run.stderr.readline():
            assert run.poll() is None
        for _ in range(2):
            serving = ("host", "polypuck", "--realtime", "--matches", 32, "--port", port)
            with Background(*serving, env=token):
                goes_on(folder)
        arguments = " ".join(word for p in run.family() for word in p.info["cmdline"])
        run.terminate()
        printed = "".join(ends_cleanly(run, 128 + signal.SIGTERM))
    written = b"".join(file.read_bytes() for file in folder.rglob("*") if file.is_file())
    assert token["RINKSIDE_TOKEN"] not in arguments + printed + written.decode("latin-1")


@pytest.mark.slow
def test_a_game_that_keeps_failing_ends_the_run_in_its_own_words(tmp_path):
    command = "command=[sh, -c, 'echo the level is missing >&2; exit 3']"
    with Background("train", "game=polypuck", command, "--out", tmp_path / "run") as run:
        assert "the level is missing" in ends_cleanly(run, 1)[1]
    assert not (tmp_path / "run" / "settings.yaml").exists()


def test_a_mistake_ends_with_one_line_and_leaves_nothing(tmp_path):
    said = rinkside("train", "rewards.gaol=1", status=2, cwd=tmp_path).stderr
    assert said.count("\n") == 1
    assert "did you mean 'goal'" in said
    assert list(tmp_path.iterdir()) == []


def test_a_policy_plays_as_a_guest(tmp_path):
    write_policy(tmp_path / "policy", random_policy(GAME.spaces))
    with Background("host", "polypuck", "--opponent", "goap") as host:
        address = host.stdout.readline().split()[-1]
        words = ("--connect", address, "--matches", 2, "--difficulty", 2)
        said = rinkside("bot", tmp_path / "policy", *words).stdout
    assert re.fullmatch(r".*\nmatch 1: (lost|drew)\nmatch 2: (lost|drew)\n", said)
