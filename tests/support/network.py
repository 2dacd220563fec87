"""A host's end and its clients' ends in one process, on a clock that only the test moves."""

import itertools

from rinkside_proto import link_pb2 as pb
from rinkside_proto.client import ClientEnd
from rinkside_proto.host import HostEnd
from rinkside_proto.table import new_board
from tests.support import toy
from tests.support.weather import CLEAR, InFlight


class Network:
    def __init__(self, weather=CLEAR, *, matches=3, realtime=False, token=""):
        self.now = 0.0
        self.board = new_board(toy.INFO.state_channels, matches)
        self.host = HostEnd(toy.INFO, self.board, realtime=realtime, token=token)
        self.clients = {}  # by address; remove one to make it vanish
        self.tap = lambda data, address, to_host: data  # may replace a datagram, or drop it
        self._in_flight = InFlight(weather)
        self._ports = itertools.count(1_000)

    def add_client(self, ip="192.0.2.1", **settings):
        """The addresses are only labels: nothing here touches a socket."""
        client = self.clients[ip, next(self._ports)] = ClientEnd(self.now, **settings)
        return client

    def join(self, **settings):
        client = self.add_client(**settings)
        self.run_until(lambda: client.session)
        return client

    def address(self, client):
        return next(address for address, other in self.clients.items() if other is client)

    def leave(self, client):
        address = self.address(client)
        del self.clients[address]
        self.host.receive(client.goodbye(), address, self.now)

    def step(self, *clients):
        """One lockstep decision: these clients answer, and then see the next frame."""
        for client in clients:
            client.answer()
        self.run_until(lambda: self.host.answered)
        self.host.publish()
        self.run_until(lambda: all(client.frame == self.host.frame for client in clients))

    def run_until(self, done, seconds=60):
        self.run_for(seconds, done)
        assert done(), f"still waiting after {seconds} s"

    def run_for(self, seconds, done=lambda: False):
        until = self.now + seconds
        while True:
            self._send()
            if done() or self.now >= until:
                return
            ends = (self.host, self._in_flight, *self.clients.values())
            self.now = max(self.now, min(until, *(end.deadline for end in ends)))
            self._deliver()

    def _send(self):
        for address, client in self.clients.items():
            for data in client.poll(self.now):
                self._in_flight.send((data, address, True), self.now)
        for data, address in self.host.poll(self.now):
            self._in_flight.send((data, address, False), self.now)

    def _deliver(self):
        for sent, address, to_host in self._in_flight.arrivals(self.now):
            if (data := self.tap(sent, address, to_host)) is None:
                continue
            if to_host:
                self.host.receive(data, address, self.now)
            elif address in self.clients:
                self.clients[address].receive(data, self.now)

    def record(self):
        """A list that from now on collects every (data, address, to_host) that arrives."""
        log = []
        self.tap = lambda *datagram: log.append(datagram) or datagram[0]
        return log


def kind(data):
    return pb.Datagram.FromString(data).WhichOneof("body")


def snapshot(board):
    return {name: records.tobytes() for name, records in board.items()}
