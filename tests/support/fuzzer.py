"""Feeds one end of a live connection with mutants of the datagrams that it is being sent."""

import contextlib
import gc
import math
import random
import time
from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import psutil
from google.protobuf.message import DecodeError

from rinkside_proto import LinkError, RefusedError
from rinkside_proto import link_pb2 as pb
from rinkside_proto.table import as_floats
from tests.support.network import Network
from tests.support.weather import Weather

MUTANTS_PER_DATAGRAM = 4
STEPS_PER_CONNECTION = 12
WARM_UP_SHARE = 0.2  # memory is measured from here on
HANG_SECONDS = 1.0  # of CPU, for one datagram
TOKEN = "secret"
INTEGERS = [0, 1, 2, 3, 8, 127, 1_200, 65_536, 65_537, 2**24, 2**32 - 1, 2**53, 2**63, 2**64 - 1]
FLOATS = [math.nan, math.inf, -math.inf, -1.0, -0.0, 0.5, 2.0, 1e-45, 2.0**24, 3e38, 1e300]
TEXTS = ["", "match", "slot", "x" * 300, "\x1b[2J", "é"]


@dataclass
class Report:
    mutants: int = 0
    refused: int = 0
    connections: int = 0
    crashes: Counter = field(default_factory=Counter)
    hangs: int = 0
    slowest_seconds: float = 0.0
    grown_bytes: int = 0


def fuzz(end, mutants, seed=0):
    """Send at least this many mutants into the "host" or the "client"."""
    fuzzer = _Fuzzer(end == "host", seed)
    fuzzer.run(mutants * WARM_UP_SHARE)
    before = _memory()
    fuzzer.run(mutants)
    fuzzer.report.grown_bytes = _memory() - before
    return fuzzer.report


def _memory():
    gc.collect()
    return psutil.Process().memory_info().rss


class _Fuzzer:
    def __init__(self, at_host, seed):
        self.report = Report()
        self._at_host = at_host
        self._random = random.Random(seed)
        weather = Weather(drop=0.05, duplicate=0.05, reorder=0.05, seed=seed)
        self._networks = [Network(weather, realtime=mode, token=TOKEN) for mode in (False, True)]
        self._network = self._networks[0]
        self._spared = 0  # datagrams to leave alone, so that some connections get far
        for network in self._networks:
            network.tap = self._tap

    def run(self, mutants):
        while self.report.mutants < mutants:
            network = self._network = self._random.choice(self._networks)
            client = network.add_client(token=TOKEN)
            self.report.connections += 1
            self._spared = self._random.randrange(20)
            try:
                with contextlib.suppress(LinkError, RefusedError):
                    self._play(network, client)
                _check_finite(network, client)
            except Exception as error:
                self.report.crashes[repr(error)] += 1
            network.leave(client)
            network.run_for(6)  # frees any seat that a mutant took

    def _play(self, network, client):
        for _ in range(STEPS_PER_CONNECTION):
            network.board["ball"]["x"] = self._random.uniform(-9, 9)
            as_floats(network.board["map"])[0, self._random.randrange(9)] = client.frame % 10
            network.host.publish(np.arange(self._random.choice([0, 0, 0, 2])))
            if client.session:  # a mutant may have renamed the fields
                as_floats(client.session.orders["commands"])[:] = client.frame % 10
                client.answer()
            network.run_for(0.02)

    def _tap(self, data, address, to_host):
        self._spared -= 1
        if to_host == self._at_host and self._spared < 0 and address in self._network.clients:
            for _ in range(MUTANTS_PER_DATAGRAM):
                self._feed(mutate(data, self._random), address)
        return data

    def _feed(self, mutant, address):
        network, report = self._network, self.report
        end = network.host if self._at_host else network.clients[address]
        sender = [address] if self._at_host else []
        refused, began = end.traffic.refused, time.thread_time()
        try:
            end.receive(mutant, *sender, network.now)
        finally:
            seconds = time.thread_time() - began
            report.mutants += 1
            report.refused += end.traffic.refused - refused
            report.hangs += seconds > HANG_SECONDS
            report.slowest_seconds = max(report.slowest_seconds, seconds)


def _check_finite(network, client):
    boards = [player.board for player in network.host.players]
    for board in boards + ([client.session.board] if client.session else []):
        assert all(np.isfinite(as_floats(records)).all() for records in board.values())


def mutate(data, rng):
    """Damage the bytes, or one field of the datagram, or one field of the update inside it."""
    depth = rng.randrange(3)
    if depth == 0:
        return _mutate_bytes(data, rng)
    datagram = pb.Datagram.FromString(data)
    if depth == 1 or datagram.part.index or not datagram.part.data:
        _mutate_message(datagram, rng)
        return datagram.SerializeToString()
    update = pb.Update()
    with contextlib.suppress(DecodeError):  # a first part yields its welcome and first vectors
        update.MergeFromString(datagram.part.data)
    _mutate_message(update, rng)
    datagram.part.data, datagram.part.count = update.SerializeToString(), 1
    return datagram.SerializeToString()


def _mutate_bytes(data, rng):
    at = rng.randrange(len(data) + 1)
    head, tail = data[:at], data[at:]
    match rng.randrange(6):
        case 0:
            return head
        case 1:
            return head + tail[rng.randint(1, 8) :]
        case 2:
            return head + rng.randbytes(rng.randint(1, 8)) + tail
        case 3:
            return data * rng.choice([2, 60])
    return head + rng.randbytes(1) + tail[1:]


def _mutate_message(message, rng):
    present = [descriptor for descriptor, _ in message.ListFields()]
    descriptors = present if present and rng.random() < 0.8 else message.DESCRIPTOR.fields
    if not descriptors:
        return
    descriptor = rng.choice(descriptors)
    value = getattr(message, descriptor.name)
    with contextlib.suppress(ValueError):  # a number that the field's type cannot hold
        if descriptor.is_repeated:
            _mutate_list(value, descriptor, rng)
        elif descriptor.message_type:
            value.SetInParent()
            _mutate_message(value, rng)
        else:
            setattr(message, descriptor.name, _odd_value(value, descriptor, rng))


def _mutate_list(items, descriptor, rng):
    if items and rng.random() < 0.2:
        items.pop()
    elif descriptor.message_type:
        _mutate_message(rng.choice(items) if items else items.add(), rng)
    elif items:
        items[rng.randrange(len(items))] = _odd_value(items[0], descriptor, rng)
    else:
        items.append(_odd_value(0, descriptor, rng))


def _odd_value(value, descriptor, rng):
    match descriptor.type:
        case descriptor.TYPE_BYTES:
            return _mutate_bytes(value, rng)
        case descriptor.TYPE_STRING:
            return rng.choice(TEXTS)
        case descriptor.TYPE_FLOAT | descriptor.TYPE_DOUBLE:
            return rng.choice(FLOATS)
        case descriptor.TYPE_BOOL:
            return not value
    return rng.choice([*INTEGERS, value - 1, value + 1])
