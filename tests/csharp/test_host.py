"""The C# host against the specification's examples, and against the Python host."""

import contextlib
import random
import subprocess
from pathlib import Path

import numpy as np
import pytest

from rinkside_envs.connection import Endpoint, connect
from rinkside_envs.launcher import HostProcess
from rinkside_proto import End, Link, LinkError, ProtocolError, RefusedError, limits
from rinkside_proto.errors import FullError, GameError
from rinkside_proto.table import as_floats
from tests.support import toy
from tests.support.examples import wrong_replies
from tests.support.fuzzer import mutate
from tests.support.relay import relay
from tests.support.weather import CLEAR, STORM

pytestmark = pytest.mark.dotnet

PROTO = Path(__file__).parents[2] / "proto"
SMALL = limits.NETWORK_DATAGRAM_BYTES


def join(host, address=None, **settings):
    return Link(address or host.address(), **{"token": host.token, "wait": 60, **settings})


def test_the_generated_code_is_current(tools, tmp_path):
    options = [f"--csharp_out={tmp_path}", "--csharp_opt=file_extension=.g.cs,internal_access"]
    subprocess.run([tools / "protoc", f"-I{PROTO}", *options, "rinkside_proto/link.proto"])
    kept = PROTO / "csharp/Rinkside/Link.g.cs"
    assert (tmp_path / kept.name).read_text() == kept.read_text(), "run `make proto`"


def test_it_answers_as_the_examples_say(catch):
    with HostProcess(catch, matches=2) as host:
        assert wrong_replies(host.address(), host.token) == []


def history(command, weather):
    """Every board that a client sees as it sends random requests, holders and commands."""
    rng, matches, boards = np.random.default_rng(0), 120, []
    with (
        HostProcess(command, matches) as host,
        relay(host.address(), weather) as address,
        join(host, address, datagram_bytes=SMALL) as link,
    ):
        slots = np.arange(matches)
        for _ in range(20):
            link.request_match(slots, rng.integers(1_000, size=len(slots)))
            link.request["delay"][slots] = rng.integers(5, size=len(slots))
            link.request["length"][slots] = rng.integers(1, 40, size=len(slots))
            link.holders[slots] = rng.integers(3, size=(len(slots), 2))
            link.commands["push"] = rng.integers(10, size=(matches, 2))
            link.step()
            boards.append({name: records.tolist() for name, records in link.board.items()})
            slots = (rng.random(matches) < 0.15).nonzero()[0]
    return boards


def test_through_a_storm_it_plays_exactly_as_the_python_host(csharp_toy):
    expected = history(toy.COMMAND, CLEAR)
    assert history(csharp_toy, STORM) == expected
    assert {end for *_, end in expected[-1]["match"]} == {End.RUNNING, End.FINISHED}


def test_two_clients_share_a_match_in_real_time_through_a_storm(csharp_toy):
    with (
        HostProcess(csharp_toy, 2, realtime=True) as host,
        relay(host.address(), STORM) as address,
        join(host, address, datagram_bytes=SMALL) as first,
        join(host, address, datagram_bytes=SMALL) as second,
    ):
        links, slots = (first, second), np.arange(2)
        while any(len(link.unrequested_ends()) < 2 for link in links):  # begun without them
            for link in links:
                link.step()
        for link in links:
            link.command["push"] = 3 + link.seat
            link.request["length"] = 100
            link.request_match(slots, slots)
        while any((link.board["clock"]["tick"] < 100).any() for link in links):
            for link in links:
                link.step()
        for link in links:
            assert link.board["score"]["points"].tolist() == [[300, 400]] * 2
            assert as_floats(link.board["map"])[0, :101].tolist() == [n % 10 for n in range(101)]


def test_it_refuses_a_wrong_token_a_full_table_and_a_bad_command(csharp_toy):
    with HostProcess(csharp_toy, 2) as host:
        with pytest.raises(RefusedError, match="RINKSIDE_TOKEN"):
            join(host, token="guess")
        for value in (np.nan, np.inf, -1, 10, 0.5):
            with join(host, seats=2) as link:
                with pytest.raises(FullError, match="0 of its 2 seats"):
                    join(host)
                link.command["push"][1] = value
                with pytest.raises(ProtocolError, match=r"commands\.push is .* in slot 1"):
                    link.step()


def test_mutated_datagrams_do_it_no_harm(csharp_toy, monkeypatch):
    rng = random.Random(0)

    def send_with_mutants(data, address):
        for datagram in (data, *(mutate(data, rng) for _ in range(8))):
            send(datagram, address)

    with HostProcess(csharp_toy, 2, realtime=True) as host:
        for _ in range(300):
            with contextlib.suppress(LinkError, FullError), join(host, interval=1e-3) as link:
                send = link._socket.send
                monkeypatch.setattr(link._socket, "send", send_with_mutants)
                for push in range(10):
                    link.command["push"] = push
                    link.step()
        join(host, seats=0).close()
        assert host.last_output == f"listening on {host.address()}"


def test_an_exception_in_the_game_is_shown(csharp_toy):
    with (
        pytest.raises(GameError, match="unknown action 'psuh'; choose from: push"),
        connect(Endpoint([*csharp_toy, "misspell"])) as link,
    ):
        list(link.play(matches=1))


def test_it_exits_when_its_input_closes(catch, monkeypatch):
    monkeypatch.setenv("RINKSIDE_MATCHES", "1")
    assert subprocess.run(catch, input=b"", stdout=subprocess.DEVNULL).returncode == 0


def test_listening_beyond_loopback_needs_a_token(csharp_toy, monkeypatch, tmp_path):
    monkeypatch.delenv("RINKSIDE_TOKEN", raising=False)
    done = subprocess.run([*csharp_toy, "0.0.0.0"], capture_output=True, text=True, cwd=tmp_path)
    assert done.returncode != 0
    assert "set RINKSIDE_TOKEN" in done.stderr
