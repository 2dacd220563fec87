"""The addon keeps the rules of docs/link.md."""

import contextlib
import json
import random
import socket

import numpy as np
import pytest
from google.protobuf.message import DecodeError

from rinkside_envs.external.godot import godot_command
from rinkside_envs.launcher import HostProcess
from rinkside_proto import End, Link, ProtocolError, RefusedError, udp
from rinkside_proto import link_pb2 as pb
from rinkside_proto.errors import FullError
from tests.godot.engine import run_job, scene_command, use_scene
from tests.support import toy
from tests.support.cli import wait_for
from tests.support.examples import EXAMPLES, wrong_replies
from tests.support.relay import relay
from tests.support.weather import CLEAR, STORM

pytestmark = pytest.mark.godot

WAIT = 60


@pytest.fixture
def command(project):
    return godot_command(use_scene(project, "arena_scene", "toy"))


@pytest.fixture
def host(command):
    with HostProcess(command, matches=2) as process:
        yield process
        assert process.errors == []


def join(host, address=None, **settings):
    return Link(address or host.address(), **{"token": host.token, "wait": WAIT} | settings)


def mutants(count):
    """The example messages with a few bytes changed, dropped or added."""
    rng = random.Random(0)
    for _ in range(count):
        example = rng.choice(EXAMPLES["messages"])
        data = bytearray.fromhex(example["hex"])
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(data))
            data[at : at + rng.randint(0, 2)] = rng.randbytes(rng.randint(0, 2))
        yield example["type"], bytes(data)


def parses(kind, data):
    try:
        getattr(pb, kind).FromString(data)
    except DecodeError:
        return False
    return True


def recode(project, messages):
    job = project / "job.json"
    job.write_text(json.dumps([(kind, data.hex()) for kind, data in messages]))
    again, errors = run_job(scene_command(project, "codec"), str(job))
    assert errors == ""
    return [None if each is None else bytes.fromhex(each) for each in again]


def test_the_example_datagrams_get_their_replies(host):
    assert wrong_replies(host.address(), host.token) == []


def test_the_example_messages_survive_the_codec_byte_for_byte(project):
    messages = [(each["type"], bytes.fromhex(each["hex"])) for each in EXAMPLES["messages"]]
    assert recode(project, messages) == [data for _, data in messages]


def test_the_codec_refuses_the_damaged_messages_that_protobuf_does(project):
    messages = list(mutants(3_000))
    refused = 0
    for (kind, data), again in zip(messages, recode(project, messages), strict=True):
        if again is None:
            refused += 1
        elif not parses(kind, data):
            assert not parses(kind, again), data.hex()  # only its text is bad, which no host reads
    assert 500 < refused < 2_900


def test_rubbish_from_a_stranger_does_not_disturb_a_player(host):
    with join(host) as link, socket.socket(type=socket.SOCK_DGRAM) as stranger:
        link.request_match(np.arange(2), np.arange(2))
        link.request["length"] = 1e6
        for number, (_, data) in enumerate(mutants(1_000)):
            stranger.sendto(data, udp.split_address(host.address()))
            if number % 20 == 0:
                link.step()
        assert link.board["observations"]["tick"][0, 0] == 4 * 49


@pytest.mark.parametrize("weather", [CLEAR, STORM], ids=["clear", "storm"])
def test_it_referees_as_the_python_host_does(command, weather):
    matches, rng = 100, np.random.default_rng(0)
    with contextlib.ExitStack() as stack:
        ours = stack.enter_context(HostProcess(command, matches))
        reference = stack.enter_context(HostProcess(toy.COMMAND, matches))
        reference.address()
        address = stack.enter_context(relay(ours.address(), weather))
        links = [
            stack.enter_context(join(ours, address, seats=2, datagram_bytes=1_200)),
            stack.enter_context(join(reference, seats=2)),
        ]
        slots, seen = np.arange(matches), set()
        for _ in range(40):
            seeds, delays, lengths = rng.integers(1, [[1e6], [6], [20]], (3, len(slots)))
            holders = rng.choice([0, 0, 1, 2], (len(slots), 2))
            pushes = rng.integers(10, size=(matches, 2))
            for link in links:
                link.request_match(slots, seeds)
                link.request["delay"][slots], link.request["length"][slots] = delays - 1, lengths
                link.holders[slots], link.commands["push"] = holders, pushes
                link.step()
            got, wanted = (link.board for link in links)
            assert got["match"].tolist() == wanted["match"].tolist()
            for name in ("holder", "result"):
                assert got["seats"][name].tolist() == wanted["seats"][name].tolist()
            assert got["rewards"]["points"].tolist() == wanted["score"]["points"].tolist()
            seen |= set(got["seats"]["result"].flat)
            slots = np.flatnonzero(rng.random(matches) < np.where(got["match"]["end"], 0.6, 0.1))
        assert seen == {-1, 0, 1}


def test_observations_are_flattened_and_named(host):
    with join(host, seats=2) as link:
        link.request_match(np.arange(2), np.arange(2))
        link.step()
        seen = link.board["observations"][0, 1]
    names = "tick mixed_0 mixed_1_x mixed_1_y mixed_1_z mixed_2_x mixed_2_y mixed_3_0"
    assert seen.dtype.names == tuple(names.split())
    assert seen.tolist() == (0, 1, 1, 2, 3, 4, 5, 6)


def test_strangers_and_latecomers_are_refused(host):
    for token in ("", "guess"):
        with pytest.raises(RefusedError, match="token is wrong or missing"):
            join(host, token=token)
    with join(host, seats=2), pytest.raises(FullError, match="0 of its 2 seats are free"):
        join(host)


@pytest.mark.parametrize("push", [np.nan, np.inf, 10, 0.5])
def test_a_bad_command_drops_its_sender_and_never_reaches_the_game(host, push):
    with join(host) as link:
        link.command["push"] = push
        with pytest.raises(ProtocolError, match=r"commands\.push is .* from 0"):
            link.step()
    with join(host) as link:
        assert not link.board["rewards"]["points"].any()


def test_two_clients_share_a_real_time_match_and_a_bot_takes_over(command):
    with HostProcess(command, matches=1, realtime=True) as host, join(host) as first:
        with join(host) as second:
            assert (first.realtime, first.seats, second.seats) == (True, (0,), (1,))
            first.request["length"], first.command["push"], second.command["push"] = 1e6, 9, 5

            def both_play():
                for link in (first, second):
                    if link.board["seats"]["holder"].any():
                        link.request_match(np.arange(1), np.arange(1))
                    link.step()
                points = first.board["rewards"]["points"][0]
                return not first.board["seats"]["holder"].any() and points.min() > 0

            wait_for(both_play)
        wait_for(lambda: first.step() or first.board["seats"]["holder"][0].tolist() == [0, 2])
        assert first.board["match"]["end"][0] == End.RUNNING
