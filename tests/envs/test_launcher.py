import signal
import subprocess
import sys
import time

import psutil
import pytest

from rinkside_envs import launcher
from rinkside_envs.launcher import HostProcess
from rinkside_proto import LinkLostError
from rinkside_proto.errors import UserError
from tests.support import toy

# It ignores its input, and has a child of its own.
DEAF = ["/bin/sh", "-c", "sleep 600 & echo listening on 127.0.0.1:9; exec sleep 600"]
PARENT = """
import sys
from rinkside_envs.launcher import HostProcess
host = HostProcess(sys.argv[1:], 1)
host.address()
print(host.pid, flush=True)
input()
"""


def python(code):
    return [sys.executable, "-u", "-c", code]


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def survivors(processes):
    deadline = time.monotonic() + 30
    while (alive := list(filter(is_alive, processes))) and time.monotonic() < deadline:
        time.sleep(0.02)
    for process in alive:
        process.kill()
    return alive


@pytest.mark.parametrize("frozen", [False, True])
@pytest.mark.parametrize("command", [toy.COMMAND, DEAF], ids=["ordinary", "deaf"])
def test_no_game_outlives_a_killed_launcher(command, frozen):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*python(PARENT), *command], **pipes) as parent:
        game = psutil.Process(int(parent.stdout.readline()))
        family = psutil.Process(parent.pid).children(recursive=True)
        if frozen:
            game.send_signal(signal.SIGSTOP)
        parent.kill()
    assert game in family
    assert survivors(family) == []


def test_closing_ends_a_frozen_game_and_all_that_came_with_it():
    before = psutil.Process().children(recursive=True)
    with HostProcess(DEAF, 1) as host:
        host.address()
        family = set(psutil.Process().children(recursive=True)) - set(before)
        psutil.Process(host.pid).suspend()
    host.close()
    assert len(family) == 3  # the game, its child and the guard
    assert survivors(family) == []


def test_a_host_exits_when_its_input_closes(monkeypatch):
    monkeypatch.setenv("RINKSIDE_MATCHES", "1")
    monkeypatch.setenv("RINKSIDE_REALTIME", "0")
    assert subprocess.run(toy.COMMAND, input=b"", stdout=subprocess.DEVNULL).returncode == 0


def test_each_game_has_its_own_token_which_is_not_in_its_arguments():
    with HostProcess(toy.COMMAND, 3, realtime=True) as host, HostProcess(DEAF, 1) as other:
        assert host.address().startswith("127.0.0.1:")
        process = psutil.Process(host.pid)
        variables = [process.environ()[f"RINKSIDE_{n}"] for n in ("TOKEN", "MATCHES", "REALTIME")]
        assert variables == [host.token, "3", "1"]
        assert host.token not in " ".join([*process.cmdline(), host.last_output, other.token])


def test_a_missing_program_is_named():
    with pytest.raises(UserError, match="cannot start 'no such game': No such file"):
        HostProcess(["no such game"], 1)


def test_a_game_that_never_listens_is_given_up():
    with HostProcess(python("input()"), 1) as host, pytest.raises(LinkLostError, match="not print"):
        host.address(wait=0.1)


def test_output_is_kept_short_and_harmless():
    code = r"import os; os.write(1, b'noise\n' * 100_000 + b'\x1b[31mred\x1b[0m\x1b[2J\xff\r\n')"
    with HostProcess(python(code), 1) as host:
        with pytest.raises(LinkLostError, match="exited before it listened"):
            host.address()
        assert host.last_output.splitlines() == ["noise"] * 19 + ["red?[2J\ufffd"]


def test_a_script_error_ends_the_wait_and_is_kept_with_its_place(monkeypatch):
    monkeypatch.setattr(launcher, "SCRIPT_ERROR_SECONDS", 0.5)
    code = r"print('hello\nSCRIPT ERROR: Parse Error\n   at: res://x.gd:3\n   more'); input()"
    with HostProcess(python(code), 1) as host:
        with pytest.raises(LinkLostError, match="printed an error and did not listen"):
            host.address()
        assert host.errors == ["SCRIPT ERROR: Parse Error\n   at: res://x.gd:3"]
