"""Carries numbered updates over datagrams that may be lost, repeated or reordered.

The rules kept here:

- An update is cut into parts and handed over whole or not at all, and never after a newer one.
- At most one window of parts, or two large ones, is unconfirmed, so a socket buffer holds them.
- Data is sent again only when the receiver names it. A timer sends just a tiny probe, so it can
  fire early at no cost and needs no estimate of the round trip.
- An update of several parts finishes before a newer one starts.
- A part that is asked for again and again ends the connection: it will never get through.
"""

import itertools
from collections.abc import Iterable
from typing import Any

from rinkside_proto import limits
from rinkside_proto import link_pb2 as pb
from rinkside_proto.errors import LinkLostError
from rinkside_proto.wire import Traffic


class Stream:
    """One end of a connection. Datagrams to send collect in `outgoing`."""

    def __init__(self, connection: int, traffic: Traffic, max_bytes: int, now: float) -> None:
        self.connection = connection
        self.datagram_bytes = limits.NETWORK_DATAGRAM_BYTES
        self.outgoing: list[bytes] = []
        self.sent = 0  # our newest update
        self.acked = 0  # our newest update that the peer has whole
        self.received = 0  # the peer's newest update that we have whole
        self.heard_at = now
        self._traffic = traffic
        self._inbox = _Inbox(max_bytes)
        self._parts: list[bytes] = []  # of the update that awaits confirmation
        self._first_unsent = 0
        self._first_missing = self._tries = 0  # and how many bursts have started with it
        self._round = 0  # counts our bursts and probes
        self._burst_round = 0
        self._wait = limits.HEARTBEAT_SECONDS
        self.deadline = now + self._wait  # when `tick` next has something to send

    @property
    def busy(self) -> bool:
        """Whether an update still awaits confirmation, so that no other may start."""
        return bool(self._parts)

    def send(self, number: int, payload: bytes, now: float, *, expendable: bool) -> None:
        """Start an update. An expendable one that fits one part is sent once and forgotten."""
        size = self.datagram_bytes - limits.PART_HEADER_BYTES
        self.sent = number
        if expendable and len(payload) <= size:
            self._emit(part=pb.Part(update=number, count=1, data=payload))
            self._rest(now)
            return
        self._parts = [payload[at : at + size] for at in range(0, len(payload) or 1, size)]
        self._first_unsent = self._tries = 0
        self._burst(range(len(self._parts)), now)

    def receive(self, datagram: pb.Datagram, now: float) -> bytes | None:
        """Take in one of this connection's datagrams. Returns the update that it completes."""
        kind = datagram.WhichOneof("body")
        if not self._plausible(datagram, kind):
            self._traffic.refused += 1
            return None
        self.heard_at = now
        self.acked = max(self.acked, datagram.ack)
        if self._parts and self.acked == self.sent:
            self._parts = []
            self._rest(now)
        match kind:
            case "part":
                return self._take(datagram.part)
            case "probe":
                self._answer(datagram.probe)
            case "receipt" if self._parts and datagram.receipt.round >= self._burst_round:
                self._burst(datagram.receipt.missing, now)
        return None

    def tick(self, now: float) -> None:
        if now < self.deadline:
            return
        if self._parts:
            self._round += 1
            self._emit(probe=pb.Probe(update=self.sent, count=len(self._parts), round=self._round))
            self._wait = min(2 * self._wait, limits.LAST_PROBE_SECONDS)
            self.deadline = now + self._wait
        else:
            self.outgoing.append(self.heartbeat())
            self._rest(now)

    def heartbeat(self) -> bytes:
        """A datagram that says "idle, not dead". Changes nothing, so any thread may ask for it."""
        return self._datagram(heartbeat=pb.Heartbeat())

    def _plausible(self, datagram: pb.Datagram, kind: str | None) -> bool:
        if datagram.ack > self.sent:
            return False
        match kind:
            case "part":
                return self._inbox.fits(datagram.part)
            case "probe":
                return 0 < datagram.probe.count <= limits.MAX_PARTS
            case "receipt":
                return datagram.receipt.round <= self._round
        return kind == "heartbeat"

    def _take(self, part: pb.Part) -> bytes | None:
        if part.update > self.received and (payload := self._inbox.add(part)) is not None:
            self.received = part.update
            return payload
        if part.round:
            self._answer(part)
        return None

    def _answer(self, probe: pb.Probe | pb.Part) -> None:
        missing = self._inbox.missing(probe) if probe.update > self.received else []
        self._emit(receipt=pb.Receipt(round=probe.round, missing=missing))

    def _burst(self, wanted: Iterable[int], now: float) -> None:
        count = len(self._parts)
        window = max(limits.WINDOW_BYTES // self.datagram_bytes, limits.MIN_WINDOW_PARTS)
        indices = [index for index in itertools.islice(wanted, window) if index < count]
        if not indices:
            return
        self._count_try(indices[0])
        self._burst_round = self._round = self._round + 1
        datagram = pb.Datagram(connection=self.connection, ack=self.received)
        part = datagram.part
        part.update, part.count = self.sent, count
        for index in indices:
            part.index, part.data = index, self._parts[index]
            if index == indices[-1]:
                part.round = self._round
            self.outgoing.append(datagram.SerializeToString())
            self._traffic.parts_resent += index < self._first_unsent
        self._first_unsent = max(self._first_unsent, indices[-1] + 1)
        loopback = self.datagram_bytes == limits.LOOPBACK_DATAGRAM_BYTES
        self._wait = limits.LOOPBACK_PROBE_SECONDS if loopback else limits.FIRST_PROBE_SECONDS
        self.deadline = now + self._wait

    def _count_try(self, index: int) -> None:
        self._tries = self._tries + 1 if index == self._first_missing else 1
        self._first_missing = index
        if self._tries > limits.MAX_TRIES:
            raise LinkLostError(
                f"a datagram did not get through in {limits.MAX_TRIES} tries; it may be too large "
                "for the network, or its update for the link"
            )

    def _rest(self, now: float) -> None:
        self.deadline = now + limits.HEARTBEAT_SECONDS

    def _emit(self, **body: Any) -> None:
        self.outgoing.append(self._datagram(**body))

    def _datagram(self, **body: Any) -> bytes:
        return pb.Datagram(
            connection=self.connection, ack=self.received, **body
        ).SerializeToString()


class _Inbox:
    """The parts of the one update that is being put together."""

    def __init__(self, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self._update = (0, 0)  # number, count
        self._parts: dict[int, bytes] = {}

    def fits(self, part: pb.Part) -> bool:
        """Whether the part could belong to an update within the limits.

        All parts but the last are of one size, so each of them tells the size of the whole.
        """
        if not part.index < part.count <= limits.MAX_PARTS or part.update > limits.MAX_UPDATE:
            return False
        like_it = 1 if part.index == part.count - 1 else part.count - 1
        return like_it * len(part.data) <= self._max_bytes

    def add(self, part: pb.Part) -> bytes | None:
        if part.count == 1:
            return part.data
        if self._update != (part.update, part.count):
            self._update, self._parts = (part.update, part.count), {}
        self._parts[part.index] = part.data
        if len(self._parts) < part.count:
            return None
        parts, self._parts = self._parts, {}
        return b"".join(parts[index] for index in range(part.count))

    def missing(self, probe: pb.Probe | pb.Part) -> list[int]:
        held = self._parts if self._update == (probe.update, probe.count) else {}
        lacking = (index for index in range(probe.count) if index not in held)
        return list(itertools.islice(lacking, limits.MAX_RECEIPT_PARTS))
