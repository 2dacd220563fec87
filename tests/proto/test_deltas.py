import dataclasses
import math
import struct

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rinkside_proto import ProtocolError
from rinkside_proto import link_pb2 as pb
from rinkside_proto.deltas import WIDE_ROW, Publisher
from rinkside_proto.mirror import Mirror, parse_update
from rinkside_proto.table import Channel, Field, as_floats, as_values, counter, new_board
from tests.support.network import snapshot

MATCHES = 3
CHANNELS = (
    Channel(8, "ball", (Field("x", -2, 2), Field("y", -2, 2)), threshold=0.25),
    Channel(9, "score", (counter("points"),), shape=(2,)),
    Channel(10, "map", (Field("height", -2, 2),), (2, 3), threshold=0.5, cell_id=11),
    Channel(13, "wide", (Field("x", -2, 2),), (WIDE_ROW,)),
    Channel(12, "narrow", (Field("x", -0.7, 0.1),)),  # neither end is a 32-bit float
)


class Pair:
    def __init__(self):
        self.live, self.copy = new_board(CHANNELS, MATCHES), new_board(CHANNELS, MATCHES)
        self.publisher = Publisher(CHANNELS, self.live)
        self.mirror = Mirror(CHANNELS, self.copy)

    def sent(self, since):
        update = parse_update(self.publisher.changes(since).SerializeToString())
        return {vector.id: list(vector.values) for vector in update.vectors}


def update_of(*vectors):
    return pb.Update(vectors=[pb.CustomVector(id=key, values=values) for key, values in vectors])


slot = st.integers(0, MATCHES - 1)
edit = st.tuples(st.sampled_from(CHANNELS[:4]), slot, st.integers(0, 5), st.floats(-2, 2))
fate = st.sampled_from(["lost", "applied", "acknowledged"])
frame = st.tuples(st.lists(edit, max_size=6), st.lists(slot, max_size=1), fate)


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(frame, min_size=1, max_size=15))
def test_the_mirror_stays_within_the_thresholds_whatever_is_lost(frames):
    pair, acked = Pair(), 0
    for number, (edits, started, fate) in enumerate(frames, start=2):
        for channel, slot, index, value in edits:
            value = round(abs(value)) if channel.fields[0].whole else value
            as_floats(pair.live[channel.name])[slot, index % channel.width] = value
        pair.publisher.publish(number, np.array(started, np.int32))
        if fate == "lost":
            continue
        pair.mirror.apply(pair.publisher.changes(acked))
        acked = number if fate == "acknowledged" else acked
        for channel in CHANNELS:
            error = abs(as_floats(pair.live[channel.name]) - as_floats(pair.copy[channel.name]))
            assert error.max() <= channel.threshold
            assert not error[started].any()


def test_small_moves_are_sent_once_they_add_up():
    pair = Pair()
    pair.live["ball"]["x"][1] = 0.25
    pair.publisher.publish(2)
    assert pair.sent(since=1) == {}
    pair.live["ball"]["x"][1] = 0.5
    pair.publisher.publish(3)
    assert pair.sent(since=2) == {8: [1, 0.5, 0]}


def test_a_grid_goes_whole_then_as_cells_then_whole_for_a_new_match():
    pair = Pair()
    assert len(pair.sent(since=0)[10]) == MATCHES * 7
    assert 11 not in pair.sent(since=0)
    pair.live["map"]["height"][2, 1, 0] = 2
    pair.publisher.publish(2)
    assert pair.sent(since=1) == {11: [2, 3, 2]}
    pair.publisher.publish(3, np.array([2]))
    assert pair.sent(since=2)[10] == [2, 0, 0, 0, 2, 0, 0]


def test_a_grid_goes_whole_when_that_is_shorter():
    pair = Pair()
    pair.live["map"]["height"][0, 0] = 1
    pair.publisher.publish(2)
    assert pair.sent(since=1) == {10: [0, 1, 1, 1, 0, 0, 0]}


@pytest.mark.parametrize("bound", [-0.7, 0.1])
def test_a_range_is_rounded_as_its_values_are(bound):
    pair = Pair()
    pair.mirror.apply(update_of((12, [0, bound])))
    assert pair.copy["narrow"]["x"][0] == np.float32(bound)
    beyond = np.nextafter(np.float32(bound), np.float32(10 * bound))
    with pytest.raises(ProtocolError, match=r"narrow\.x"):
        pair.mirror.apply(update_of((12, [0, beyond])))


@pytest.mark.parametrize(
    ("vector", "message"),
    [
        ((8, [0, math.nan, 0]), r"ball\.x is nan in slot 0"),
        ((8, [0, 0, 0] * 9 + [1, 0, math.inf]), r"ball\.y is inf in slot 1"),
        ((8, [0, -2.5, 0]), "from -2 to 2"),
        ((8, [0, 1]), "not rows of 3"),
        ((8, [MATCHES, 0, 0]), r"ball\.slot"),
        ((8, [-1, 0, 0]), r"ball\.slot"),
        ((8, [0.5, 0, 0]), r"ball\.slot"),
        ((9, [0, 1.5, 0]), "whole number"),
        ((9, [0, 2**24, 0]), r"score\.points"),
        ((11, [0, 6, 0]), r"map\.index"),
        ((11, [0, 0, -math.inf]), r"map\.height"),
        ((12, []), "comes twice"),
        ((99, []), "id 99 is not in the channel table"),
    ],
)
def test_one_bad_vector_keeps_the_whole_update_out(vector, message):
    pair = Pair()
    before = snapshot(pair.copy)
    with pytest.raises(ProtocolError, match=message):
        pair.mirror.apply(update_of((12, [0, -0.5]), vector))
    assert snapshot(pair.copy) == before


@pytest.mark.parametrize("channel", CHANNELS, ids=lambda channel: channel.name)
def test_a_nan_in_the_game_is_sent_and_reported(channel):
    pair = Pair()
    as_floats(pair.live[channel.name])[0, 0] = math.nan
    pair.publisher.publish(2)
    with pytest.raises(ProtocolError, match=f"{channel.name}.* is nan"):
        pair.mirror.apply(pair.publisher.changes(since=1))


def test_floats_need_not_be_packed():
    vector = b"\x08\x08" + b"".join(b"\x15" + struct.pack("<f", value) for value in (2, 1, -1))
    pair = Pair()
    pair.mirror.apply(parse_update(bytes([0x12, len(vector)]) + vector))
    assert pair.copy["ball"][2].tolist() == (1, -1)


def test_a_grid_that_changes_with_a_field_is_searched_only_where_that_did():
    channels = (CHANNELS[1], dataclasses.replace(CHANNELS[2], changes_with=(("score", "points"),)))
    live, copy = new_board(channels, MATCHES), new_board(channels, MATCHES)
    publisher = Publisher(channels, live)
    live["map"]["height"][:, 0, 1] = 2
    live["score"]["points"][1, 0] = 1
    publisher.publish(2, started=np.array([2]))
    Mirror(channels, copy).apply(publisher.changes(since=1))
    assert copy["map"]["height"][:, 0, 1].tolist() == [0, 2, 2]


PICTURES = (Channel(8, "camera", (Field("red"), Field("blue")), (2, 3), holds_bytes=True),)


@given(st.lists(st.tuples(slot, st.binary(min_size=12, max_size=12), st.booleans()), min_size=1))
def test_bytes_arrive_as_they_are_whatever_is_lost(frames):
    live, copy = new_board(PICTURES, MATCHES), new_board(PICTURES, MATCHES)
    publisher, mirror, acked = Publisher(PICTURES, live), Mirror(PICTURES, copy), 0
    for number, (slot, picture, arrives) in enumerate(frames, start=2):
        as_values(live["camera"])[slot].flat = list(picture)
        publisher.publish(number)
        if arrives:
            mirror.apply(parse_update(publisher.changes(acked).SerializeToString()))
            acked = number
            assert copy["camera"].tobytes() == live["camera"].tobytes()
            assert not publisher.changes(acked).vectors


@pytest.mark.parametrize(
    ("slots", "size", "words"), [([0, 1], 12, "12 bytes for 2 slots"), ([3], 12, "slot is 3")]
)
def test_bytes_that_do_not_match_their_slots_change_nothing(slots, size, words):
    board = new_board(PICTURES, MATCHES)
    update = pb.Update(vectors=[pb.CustomVector(id=8, values=slots, data=b"x" * size)])
    with pytest.raises(ProtocolError, match=words):
        Mirror(PICTURES, board).apply(update)
    assert not as_values(board["camera"]).any()
