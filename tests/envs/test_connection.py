import contextlib
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from rinkside_envs.connection import MAX_FAILURES, Connection, Endpoint, connect
from rinkside_envs.launcher import HostProcess
from rinkside_proto import LinkError, LinkLostError, RefusedError, limits
from rinkside_proto.errors import GameError
from tests.support import toy


def broken_toy(statement):
    """The toy, which runs the statement in each tick."""
    code = (
        f"import runpy; toy = runpy.run_path({toy.__file__!r})\n"
        f"def tick(self, slot, pushes): {statement}\n"
        "toy['Simulation']._tick = tick; toy['serve_launcher'](toy['GAME'])"
    )
    return [sys.executable, "-c", code]


def replace_after(sign):
    with contextlib.closing(Connection(Endpoint(toy.COMMAND))) as connection:
        link = connection.open()
        for _ in range(limits.FIRST_STEPS):
            link.step()
        old = psutil.Process(connection._processes[0].pid)
        old.send_signal(sign)
        with pytest.raises(LinkLostError, match="silent") as loss:
            list(link.play())
        connection.fail(loss.value)
        link = connection.open()
        link.step()
        return old.is_running(), link.frame


def frames_of(command):
    with connect(Endpoint(command)) as link:
        for _ in range(6):
            link.step()
        return link.frame


def pausing_toy(seconds):
    """It sleeps in each of these ticks for the given time."""
    return broken_toy(
        f"self.n = getattr(self, 'n', 0) + 1; __import__('time').sleep({seconds}.get(self.n, 0))"
    )


def test_a_killed_or_frozen_game_is_replaced_and_a_slow_one_is_waited_for():
    long = limits.SILENCE_SECONDS + 1
    slow = pausing_toy({1: long}), pausing_toy({1: 1, 17: long})  # at first, and as its pace allows
    with ThreadPoolExecutor(4) as threads:  # each waits for a silence to last
        frames = threads.map(frames_of, slow)
        outcomes = list(threads.map(replace_after, (signal.SIGKILL, signal.SIGSTOP)))
    assert outcomes == [(False, 2)] * 2
    assert list(frames) == [7, 7]


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ([sys.executable, "-c", "exit('no level file')"], "exited before.*no level file$"),
        (broken_toy("1 / 0"), "ZeroDivisionError: division by zero$"),
        (broken_toy("self._board['ball']['x'] = float('nan')"), r"ball\.x is nan"),
    ],
    ids=["at the start", "in a step", "bad data"],
)
def test_a_game_that_keeps_failing_ends_with_its_last_output(command, words):
    connection = Connection(Endpoint(command))

    def fail_once():
        with pytest.raises(LinkError) as failure:
            connection.open().step()
        connection.fail(failure.value)

    for _ in range(MAX_FAILURES - 1):
        fail_once()
    with pytest.raises(GameError, match=f"(?s){MAX_FAILURES} times in a row.*{words}"):
        fail_once()


def test_a_visit_ends_at_the_first_failure():
    where = Endpoint(broken_toy("1 / 0"))
    with pytest.raises(GameError, match=r"(?s)game failed.*by zero"), connect(where) as link:
        link.step()


def test_someone_elses_game_is_waited_for_and_left_running():
    with HostProcess(toy.COMMAND, 1) as host:
        connection = Connection(Endpoint(address=host.address(), token=host.token))
        for _ in range(2 * MAX_FAILURES):
            connection.fail(LinkLostError())
        while not (link := try_to_open(connection)):
            pass
        link.step()
        connection.close()
        assert psutil.Process(host.pid).status() != psutil.STATUS_ZOMBIE


def test_a_wrong_token_is_not_tried_again():
    with HostProcess(toy.COMMAND, 1) as host:
        where = Endpoint(address=host.address(), token="guess")
        assert "guess" not in repr(where)
        with pytest.raises(RefusedError, match="token"):
            any(map(try_to_open, [Connection(where)] * 60))


def try_to_open(connection):
    with contextlib.suppress(LinkLostError):  # a busy machine may miss a knock
        return connection.open()
