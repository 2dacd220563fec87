"""A client on a real socket, with a real host process."""

import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from rinkside_envs.launcher import HostProcess
from rinkside_proto import End, Link, LinkLostError, ProtocolError, RefusedError, limits, udp
from rinkside_proto.errors import FullError, UserError
from tests.support import toy
from tests.support.network import snapshot


@pytest.fixture
def host():
    with HostProcess(toy.COMMAND, matches=2) as process:
        yield process


def join(host, **settings):
    return Link(host.address(), **{"token": host.token, "wait": 60, **settings})


def play(link, push, matches):
    """The points and results of each match that ended."""
    link.command["push"] = push
    return [
        (board["score"]["points"][slot].tolist(), board["seats"]["result"][slot].tolist())
        for board in link.play(matches)
        for slot in link.unrequested_ends()
    ]


def test_a_bot_plays_the_strongest_built_in_one(host):
    with join(host) as link:
        assert play(link, push=3, matches=4) == [([36, 24], [1, -1])] * 4


def test_two_clients_share_a_match(host):
    with join(host) as first, join(host) as second, ThreadPoolExecutor() as threads:
        seen = list(threads.map(play, (first, second), (3, 5), (4, 4)))
        assert seen == [[([36, 60], [-1, 1])] * 4] * 2
        with pytest.raises(FullError):
            join(host)


def test_a_spectator_follows_without_answering(host):
    with join(host) as player, join(host, seats=0) as spectator:
        play(player, push=3, matches=2)
        while spectator.frame < player.frame:
            spectator.listen(0.01)
        assert snapshot(spectator.board) == snapshot(player.board)


def test_a_busy_bot_keeps_its_seat(host):
    with join(host) as link:
        link.step()
        time.sleep(limits.SILENCE_SECONDS + 1)
        link.step()
        assert link.board["match"]["end"].tolist() == [End.RUNNING] * 2


def test_the_token_comes_from_the_environment(host, monkeypatch):
    monkeypatch.setenv(udp.TOKEN_VARIABLE, "guess")
    with pytest.raises(RefusedError, match="token is wrong") as refusal:
        join(host, token=None)
    assert host.token not in str(refusal.value) + host.last_output
    monkeypatch.setenv(udp.TOKEN_VARIABLE, f"{host.token}\n")
    with join(host, token=None) as link:
        assert link.seats == (0,)


def test_a_bad_command_closes_the_link_and_frees_its_seats(host):
    link = join(host, seats=2)
    link.command["push"] = float("nan")
    with pytest.raises(ProtocolError, match=r"commands\.push is nan"):
        link.step()
    with pytest.raises(LinkLostError, match="closed"):
        link.step()
    join(host, seats=2).close()


def test_a_goodbye_from_another_address_is_counted_and_ignored(host):
    with join(host) as link, socket.socket(type=socket.SOCK_DGRAM) as stranger:
        stranger.sendto(link._end.goodbye(), link._socket.address)
        link.step()
        assert (link.frame, link.traffic.refused) == (2, 1)


def test_a_host_is_heard_when_it_answers_from_another_of_its_addresses():
    serve = "from tests.support import toy; from rinkside_envs.host import serve\n"
    with HostProcess(
        [sys.executable, "-c", serve + "serve(toy.GAME, 2, bind='0.0.0.0')"], 2
    ) as host:
        port = host.address().rpartition(":")[2]
        with Link(f"127.0.1.1:{port}", token=host.token) as link:
            assert play(link, push=3, matches=2) == [([36, 24], [1, -1])] * 2


def test_a_host_that_never_answers_is_named():
    with udp.listen("127.0.0.1", 0, "") as mute:
        address = udp.format_address(mute.address)
        with pytest.raises(LinkLostError, match=f"no game answered at {address} within 0.2 s"):
            Link(address, wait=0.2)


@pytest.mark.parametrize("bind", ["0.0.0.0", "::"])
def test_listening_beyond_loopback_needs_a_token(bind):
    with pytest.raises(UserError, match="set RINKSIDE_TOKEN"):
        udp.listen(bind, 0, token="")


def test_a_port_in_use_is_named():
    with udp.listen("127.0.0.1", 0, "") as first, pytest.raises(UserError, match="in use"):
        udp.listen(*first.address, "")


@pytest.mark.parametrize("text", ["", "7777", "localhost", ":7777", "a:0", "a:65536", "a:-1"])
def test_an_address_needs_a_host_and_a_port(text):
    with pytest.raises(UserError, match="not HOST:PORT"):
        udp.split_address(text)


@pytest.mark.parametrize("text", ["127.0.0.1:7777", "[::1]:7777"])
def test_an_address_reads_as_it_is_written(text):
    assert udp.format_address(udp.split_address(f" {text}\n")) == text
