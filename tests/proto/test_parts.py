import random

import pytest

from rinkside_proto import LinkLostError, limits
from rinkside_proto import link_pb2 as pb
from rinkside_proto.parts import Stream
from rinkside_proto.wire import Traffic

PART_BYTES = limits.NETWORK_DATAGRAM_BYTES - limits.PART_HEADER_BYTES
MAX_BYTES = 200 * PART_BYTES


class Pair:
    def __init__(self, parts):
        self.traffic = Traffic()
        self.sender, self.receiver = (Stream(1, self.traffic, MAX_BYTES, 0) for _ in range(2))
        self.payload = random.Random(0).randbytes(parts * PART_BYTES)
        self.sender.send(1, self.payload, 0, expendable=False)


def take(stream):
    outgoing, stream.outgoing = stream.outgoing, []
    return [pb.Datagram.FromString(data) for data in outgoing]


def give(stream, datagrams):
    """Returns the updates that they complete."""
    return [update for one in datagrams if (update := stream.receive(one, 0)) is not None]


def test_parts_in_any_order_and_number_make_one_update():
    pair = Pair(parts=5)
    assert give(pair.receiver, take(pair.sender)[::-1] * 2) == [pair.payload]


def test_only_a_window_is_in_flight():
    pair = Pair(parts=150)
    updates = []
    for _ in range(3):
        assert sum(map(len, pair.sender.outgoing)) <= limits.WINDOW_BYTES
        updates += give(pair.receiver, take(pair.sender))
        give(pair.sender, take(pair.receiver))
    assert updates == [pair.payload]
    assert pair.traffic.parts_resent == 0


def test_on_loopback_two_parts_are_in_flight_and_a_busy_peer_is_not_probed():
    sender = Stream(1, Traffic(), MAX_BYTES, 0)
    sender.datagram_bytes = limits.LOOPBACK_DATAGRAM_BYTES
    sender.send(1, bytes(MAX_BYTES), 0, expendable=False)
    sender.tick(0.01)
    assert [datagram.part.index for datagram in take(sender)] == [0, 1]
    sender.tick(0.02)
    assert [datagram.WhichOneof("body") for datagram in take(sender)] == ["probe"]


def test_only_missing_parts_are_sent_again_and_only_once_for_a_repeated_receipt():
    pair = Pair(parts=5)
    give(pair.receiver, take(pair.sender)[::2])
    give(pair.sender, take(pair.receiver) * 2)
    assert [datagram.part.index for datagram in take(pair.sender)] == [1, 3]
    assert pair.traffic.parts_resent == 2


def test_a_timer_sends_ever_rarer_probes_and_no_data():
    sender = Pair(parts=2).sender
    take(sender)
    waits = []
    for _ in range(9):
        now = sender.deadline
        sender.tick(now)
        waits.append(round(1_000 * (sender.deadline - now)))
    assert waits == [4, 8, 16, 32, 64, 128, 250, 250, 250]
    assert {datagram.WhichOneof("body") for datagram in take(sender)} == {"probe"}


def test_an_older_update_never_follows_a_newer():
    stream = Pair(parts=1).receiver
    parts = [pb.Part(update=number, count=1, data=bytes([number])) for number in (2, 1, 2, 3)]
    assert give(stream, [pb.Datagram(part=part) for part in parts]) == [b"\2", b"\3"]


def test_a_part_that_never_gets_through_ends_the_connection():
    pair = Pair(parts=1)

    def lose_the_part():
        take(pair.sender)
        pair.sender.tick(pair.sender.deadline)
        give(pair.receiver, take(pair.sender))
        give(pair.sender, take(pair.receiver))

    for _ in range(limits.MAX_TRIES - 1):
        lose_the_part()
    with pytest.raises(LinkLostError, match="did not get through"):
        lose_the_part()


def test_a_receipt_names_a_limited_number_of_parts():
    stream = Pair(parts=1).receiver
    give(stream, [pb.Datagram(probe=pb.Probe(update=1, count=limits.MAX_PARTS, round=1))])
    assert take(stream)[0].receipt.missing == list(range(limits.MAX_RECEIPT_PARTS))


@pytest.mark.parametrize(
    "body",
    [
        {"part": pb.Part(update=1, count=0)},
        {"part": pb.Part(update=1, count=2, index=2)},
        {"part": pb.Part(update=1, count=limits.MAX_PARTS + 1)},
        {"part": pb.Part(update=limits.MAX_UPDATE + 1, count=1)},
        {"part": pb.Part(update=1, count=202, data=bytes(PART_BYTES))},
        {"probe": pb.Probe(update=1, count=limits.MAX_PARTS + 1)},
        {"receipt": pb.Receipt(round=1)},
        {"heartbeat": pb.Heartbeat(), "ack": 1},
        {"hello": pb.Hello()},
    ],
)
def test_an_impossible_datagram_is_counted_and_is_no_sign_of_life(body):
    pair = Pair(parts=1)
    stream = pair.receiver
    assert stream.receive(pb.Datagram(**body), now=3) is None
    assert (pair.traffic.refused, stream.heard_at, stream.outgoing) == (1, 0, [])
