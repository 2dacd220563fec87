"""The host's and the client's ends together, on a simulated network."""

import math
import random
from dataclasses import replace

import numpy as np
import pytest

from rinkside_proto import LinkLostError, ProtocolError, RefusedError, limits, wire
from rinkside_proto import link_pb2 as pb
from rinkside_proto.errors import FullError
from rinkside_proto.host import HostEnd
from rinkside_proto.table import as_floats
from tests.support import toy
from tests.support.fuzzer import mutate
from tests.support.network import Network, kind, snapshot
from tests.support.weather import STORM

STRANGER = ("192.0.2.9", 9)


def encode(connection=1, **body):
    return pb.Datagram(connection=connection, **body).SerializeToString()


def replies(network, data, address=STRANGER):
    network.host.receive(data, address, network.now)
    return [reply for reply, to in network.host.poll(network.now) if to == address]


def pushes(network):
    return [player.board["commands"]["push"][0, 0] for player in network.host.players]


def test_a_client_learns_the_game_and_its_state():
    network = Network(STORM, token="secret")
    network.board["ball"]["x"] = [1, 2, 3]
    network.host.publish()
    session = network.join(token="secret").session
    assert (session.welcome.game, session.welcome.matches) == (toy.INFO, 3)
    assert snapshot(session.board) == snapshot(network.board)


@pytest.mark.parametrize("token", ["", "guess"])
def test_a_wrong_token_is_refused(token):
    network = Network(token="secret")
    with pytest.raises(RefusedError, match="RINKSIDE_TOKEN"):
        network.join(token=token)
    assert (network.host.players, network.host.traffic.refused) == ([], 1)


def test_the_token_is_never_sent_and_a_proof_works_from_one_address_only():
    network = Network(token="secret")
    log = network.record()
    network.join(token="secret")
    assert not any(b"secret" in data for data, *_ in log)
    join = next(data for data, *_ in log if kind(data) == "join")
    assert [kind(reply) for reply in replies(network, join)] == ["challenge"]


@pytest.mark.parametrize(("age", "reply"), [(1.9, "part"), (2, "challenge")])
def test_a_cookie_expires(age, reply):
    network = Network()
    [challenge] = replies(network, encode(hello=pb.Hello(version=1, padding=bytes(64))))
    join = pb.Join(cookie=pb.Datagram.FromString(challenge).challenge.cookie, proof=bytes(32))
    network.now += age * limits.COOKIE_SECONDS
    assert kind(replies(network, encode(join=join))[0]) == reply


def test_a_version_mismatch_names_both_versions():
    client = Network().add_client()
    with pytest.raises(RefusedError, match=f"host speaks version 7.*version {limits.VERSION}"):
        client.receive(encode(client.stream.connection, challenge=pb.Challenge(version=7)), 0)


def test_a_host_tells_a_client_of_another_version_its_own():
    [reply] = replies(Network(), encode(hello=pb.Hello(version=7, padding=bytes(64))))
    assert pb.Datagram.FromString(reply).challenge.version == limits.VERSION


@pytest.mark.parametrize(
    ("ip", "asked", "granted"),
    [("192.0.2.1", 64_000, 1_200), ("127.0.0.1", 99_999, 64_000), ("127.0.0.1", 10, 1_200)],
)
def test_datagrams_are_large_only_on_loopback(ip, asked, granted):
    network = Network(matches=100)
    log = network.record()
    network.join(ip=ip, datagram_bytes=asked)
    assert granted - limits.PART_HEADER_BYTES < max(len(data) for data, *_ in log) <= granted


def test_an_unproven_address_never_gets_more_than_it_sent():
    network, rng = Network(), random.Random(0)
    log = network.record()
    network.step(network.join())
    shortest = [encode(0, **{body.name: {}}) for body in pb.Datagram.DESCRIPTOR.oneofs[0].fields]
    genuine = [data for data, *_ in log] + shortest
    answered = 0
    for data in genuine + [mutate(rng.choice(genuine), rng) for _ in range(2_000)]:
        size = sum(map(len, replies(network, data)))
        assert size <= len(data)
        answered += size > 0
    assert answered > 100
    log.clear()
    network.run_for(10)
    assert STRANGER not in {address for _, address, _ in log}


def test_strangers_and_old_connections_change_nothing():
    network = Network()
    log = network.record()
    old = network.join()
    old.session.orders["commands"]["push"] = 7
    network.step(old)
    network.leave(old)
    stale, address = [*log, (old.goodbye(), log[0][1], True)], log[0][1]
    client = network.add_client()
    network.clients = {address: client}  # the same port, but another connection
    network.run_until(lambda: client.session)
    before = snapshot(client.session.board)
    for data, _, to_host in stale:
        if to_host:
            network.host.receive(data, address, network.now)
        else:
            client.receive(data, network.now)
    network.host.receive(client.goodbye(), STRANGER, network.now)
    network.run_for(1)
    assert pushes(network) == [0]
    assert not network.host.answered
    assert snapshot(client.session.board) == before
    assert client.traffic.refused >= sum(not to_host for *_, to_host in stale)


def test_a_late_copy_of_a_refused_join_takes_no_seat():
    network = Network()
    holder = network.join(seats=2)
    log = network.record()
    with pytest.raises(FullError, match="0 of its 2 seats are free"):
        network.join()
    network.leave(holder)
    join, address, _ = next(entry for entry in log if kind(entry[0]) == "join")
    assert [kind(reply) for reply in replies(network, join, address)] == ["bye"]
    assert network.host.players == []


def test_a_repeated_command_never_steps_twice():
    network = Network()
    log = network.record()
    client = network.join()
    for push in (1, 2):
        client.session.orders["commands"]["push"] = push
        network.step(client)
    for data, address, to_host in log[::-1]:  # the handshake too
        if to_host:
            network.host.receive(data, address, network.now)
        else:
            client.receive(data, network.now)
    network.run_for(1)
    assert not network.host.answered
    assert (pushes(network), client.frame) == ([2], 3)


@pytest.mark.parametrize("seed", range(5))
def test_lockstep_is_exact_in_a_storm(seed):
    network = Network(replace(STORM, seed=seed), matches=150)
    client, rng = network.join(), np.random.default_rng(seed)
    for step in range(20):
        client.session.orders["commands"]["push"] = rng.integers(10, size=(150, 2))
        network.board["clock"]["tick"] = rng.integers(1_000, size=150)
        as_floats(network.board["map"])[:, step] = rng.integers(10, size=150)
        network.step(client)
        assert snapshot(client.session.board) == snapshot(network.board)
        assert snapshot(network.host.players[0].board) == snapshot(client.session.orders)
    assert network.host.frame == 21
    assert network.host.traffic.parts_resent > 0
    assert network.host.traffic.refused == client.traffic.refused == 0


@pytest.mark.parametrize("seed", range(5))
def test_real_time_converges_in_a_storm(seed):
    network = Network(replace(STORM, hold=0.1, round_trip=0.05, seed=seed), realtime=True)
    client, history = network.join(), {1: snapshot(network.board)}
    for tick in range(360):
        if tick < 300:
            network.board["score"]["points"][tick % 3] += 1
            as_floats(network.board["map"])[tick % 3, tick] = tick % 10
            client.session.orders["commands"]["push"] = tick % 10
        network.host.publish(np.arange(tick % 100 == 0))
        history[network.host.frame] = snapshot(network.board)
        if tick % 6 == 0:
            client.answer()
        network.run_for(1 / 60)
        assert snapshot(client.session.board) == history[client.frame]
    assert snapshot(client.session.board) == snapshot(network.board)
    assert pushes(network) == [9]


def test_lockstep_waits_for_every_player_and_no_spectator():
    network = Network(STORM)
    first, watcher, second = network.join(), network.join(seats=0), network.join()
    assert [end.session.welcome.seats for end in (first, watcher, second)] == [(0,), (), (1,)]
    first.answer()
    network.run_for(60)
    assert not network.host.answered
    network.board["clock"]["tick"] = 4
    network.step(first, second)
    network.run_until(lambda: watcher.frame == 2)
    assert snapshot(watcher.session.board) == snapshot(network.board)


def test_spectators_alone_do_not_move_a_lockstep_game():
    network = Network()
    network.join(seats=0).answer()
    network.run_for(1)
    assert not network.host.answered


def test_the_number_of_clients_is_limited():
    network = Network()
    for _ in range(limits.MAX_CLIENTS):
        network.join(seats=0)
    with pytest.raises(FullError, match=f"{limits.MAX_CLIENTS} clients"):
        network.join(seats=0)


@pytest.mark.parametrize("realtime", [False, True])
def test_a_silent_seat_is_freed_and_an_idle_one_is_kept(realtime):
    network = Network(realtime=realtime)
    network.join()
    silent = network.clients.pop(network.address(network.join()))
    network.run_for(limits.SILENCE_SECONDS - 0.1)
    assert len(network.host.players) == 2
    network.run_for(0.1 + limits.HEARTBEAT_SECONDS)
    assert network.join().session.welcome.seats == silent.session.welcome.seats
    network.run_for(600)
    assert len(network.host.players) == 2


def test_a_client_notices_a_silent_host():
    network = Network()
    network.join()
    network.tap = lambda *_: None
    network.run_for(limits.SILENCE_SECONDS)
    with pytest.raises(LinkLostError, match="silent"):
        network.run_for(limits.HEARTBEAT_SECONDS)


def test_a_client_notices_a_restarted_host_at_once():
    network = Network()
    network.join()
    network.host = HostEnd(toy.INFO, network.board, realtime=False)
    with pytest.raises(LinkLostError, match="restarted"):
        network.run_for(limits.HEARTBEAT_SECONDS + 0.1)


def test_a_network_that_drops_large_datagrams_is_reported():
    network = Network()
    network.tap = lambda data, *_: data if len(data) < 1_000 else None
    with pytest.raises(LinkLostError, match="too large for the network"):
        network.join()


@pytest.mark.parametrize("value", [math.nan, math.inf, -1, 10, 0.5])
def test_a_bad_command_is_refused_counted_and_explained(value):
    network = Network()
    client = network.join()
    client.session.orders["commands"]["push"][1] = value
    with pytest.raises(ProtocolError, match=r"host refused a command: commands\.push .* slot 1"):
        network.step(client)
    assert (network.host.players, network.host.traffic.refused) == ([], 1)


@pytest.mark.parametrize("value", [math.nan, -math.inf, 101])
def test_a_bad_frame_is_refused_counted_and_explained(value):
    network = Network()
    client = network.join()
    network.board["ball"]["x"][2] = value
    with pytest.raises(ProtocolError, match=r"bad frame: ball\.x .* slot 2"):
        network.step(client)
    assert client.traffic.refused == 1
    assert not client.session.board["ball"]["x"].any()
    assert pb.Datagram.FromString(client.goodbye()).bye.cause == pb.Bye.FAULT


@pytest.mark.parametrize(
    ("part", "message"),
    [
        (pb.Part(update=1, count=1, data=b"\xff"), "not a protobuf Update"),
        (pb.Part(update=2, count=1), "never sent"),
    ],
)
def test_a_senseless_command_drops_its_client(part, message):
    network = Network()
    client = network.join()
    [reply] = replies(network, encode(client.stream.connection, part=part), network.address(client))
    with pytest.raises(ProtocolError, match=message):
        client.receive(reply, network.now)


def test_malformed_truncated_and_oversized_datagrams_are_counted_and_ignored():
    network = Network()
    client = network.join()
    connection = client.stream.connection
    whole = encode(connection, part=pb.Part(update=9, count=1, data=b"some data"))
    oversized = pb.Part(update=9, count=1, data=bytes(limits.LOOPBACK_DATAGRAM_BYTES))
    too_many = pb.Part(update=9, count=limits.MAX_PARTS, data=bytes(1_100))
    junk = [whole[:length] for length in range(len(whole))]
    junk += [b"\xff" * 50, encode(connection, part=oversized), encode(connection, part=too_many)]
    for data in junk:
        network.host.receive(data, network.address(client), network.now)
        client.receive(data, network.now)
    assert network.host.traffic.refused == client.traffic.refused == len(junk)
    network.step(client)


def test_a_reason_cannot_drive_a_terminal():
    client = Network().join()
    with pytest.raises(LinkLostError, match=r"^\?\[2Jgone$"):
        client.receive(wire.bye(client.stream.connection, reason="\x1b[2Jgone"), 0)
