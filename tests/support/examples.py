"""Sends the datagrams of proto/examples.json to a running lockstep host, in any language.

with HostProcess(command, matches=2) as host:
    assert wrong_replies(host.address(), host.token) == []
"""

import json
import socket
import time
from pathlib import Path

from google.protobuf.json_format import MessageToDict

from rinkside_proto import link_pb2 as pb
from rinkside_proto import udp
from rinkside_proto.client import ClientEnd

EXAMPLES = json.loads((Path(__file__).parents[2] / "proto/examples.json").read_text("utf-8"))
CONNECTION = int(EXAMPLES["connection"])
WAIT_SECONDS = 30
LAST_ROUND = 1_000  # of a probe whose receipt shows that the host has nothing else to say


def wrong_replies(address, token):
    """One line for each example that the host, which must be at frame 1, answers wrongly."""
    players = sorted(EXAMPLES["players"], key=lambda example: "part" in (example["reply"] or {}))
    wrong = []
    host = udp.split_address(address)
    for ask, examples in ((_as_stranger, EXAMPLES["strangers"]), (_as_player, players)):
        # The host remembers a closed connection by its port, so no port is used twice.
        sockets = [socket.socket(type=socket.SOCK_DGRAM) for _ in examples]
        for peer in sockets:
            peer.settimeout(WAIT_SECONDS)
            peer.connect(host)
        for example, peer in zip(examples, sockets, strict=True):
            with peer:
                reply = ask(peer, example, token)
            if not _has(reply, example["reply"]):
                wrong.append(f"{example['name']}: got {reply}, not {example['reply']}")
    return wrong


def as_fields(message):
    return MessageToDict(message, preserving_proto_field_name=True)


def _as_stranger(peer, example, token):
    data = bytes.fromhex(example["hex"])
    peer.send(data)
    last = pb.Datagram(connection=1, hello=pb.Hello(version=1, padding=bytes(64)))
    peer.send(last.SerializeToString())
    answer = peer.recv(udp.RECEIVE_BYTES)
    reply = pb.Datagram.FromString(answer)
    if reply.connection == last.connection:
        return None
    return as_fields(reply) if len(answer) <= len(data) else f"{len(answer)} bytes"


def _as_player(peer, example, token):
    _join(peer, token)
    peer.send(bytes.fromhex(example["hex"]))
    if example["reply"] is None:
        _send(peer, ack=1, probe=pb.Probe(update=1, count=1, round=LAST_ROUND))
    while _is_chatter(reply := pb.Datagram.FromString(peer.recv(udp.RECEIVE_BYTES))):
        pass
    _send(peer, bye=pb.Bye())
    return None if (reply.receipt.round, reply.ack) == (LAST_ROUND, 0) else as_fields(reply)


def _join(peer, token):
    client = ClientEnd(time.monotonic(), token=token)
    client.stream.connection = CONNECTION
    while not client.session:
        for data in client.poll(time.monotonic()):
            peer.send(data)
        client.receive(peer.recv(udp.RECEIVE_BYTES), time.monotonic())
    assert client.frame == 1, "the host has been played before"
    peer.send(client.stream.heartbeat())


def _send(peer, **fields):
    peer.send(pb.Datagram(connection=CONNECTION, **fields).SerializeToString())


def _is_chatter(datagram):
    """Whether it is a heartbeat or a remnant of the first frame."""
    return datagram.WhichOneof("body") in ("heartbeat", "probe") or datagram.part.update == 1


def _has(got, wanted):
    if not isinstance(wanted, dict):
        return got == wanted
    return isinstance(got, dict) and all(_has(got.get(key), wanted[key]) for key in wanted)
