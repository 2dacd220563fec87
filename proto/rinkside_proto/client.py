"""The client's end of the link, without a socket or a clock.

The rules kept here:

- Only datagrams with this connection's id change anything.
- The mirror changes by whole, checked frames.
- `receive` and `poll` raise a LinkError or a RefusedError once the connection is over.
"""

import secrets

from rinkside_proto import limits, wire
from rinkside_proto import link_pb2 as pb
from rinkside_proto.deltas import Publisher
from rinkside_proto.errors import (
    FullError,
    LinkLostError,
    ProtocolError,
    RefusedError,
    SilenceError,
)
from rinkside_proto.mirror import Mirror, parse_update
from rinkside_proto.parts import Stream
from rinkside_proto.table import new_board
from rinkside_proto.welcome import Welcome

HELLO_PADDING = bytes(64)
HELLO_SECONDS = 0.1


class Session:
    """What a client holds once it has been welcomed."""

    def __init__(self, welcome: Welcome) -> None:
        game = welcome.game
        self.welcome = welcome
        self.board = new_board(game.state_channels, welcome.matches)  # mirrors the host's
        self.orders = new_board(game.command_channels, welcome.matches)  # mirrored by the host
        self.mirror = Mirror(game.state_channels, self.board)
        self.publisher = Publisher(game.command_channels, self.orders)


class ClientEnd:
    def __init__(
        self,
        now: float,
        *,
        seats: int = 1,
        whole_team: bool = False,
        token: str = "",
        datagram_bytes: int = limits.NETWORK_DATAGRAM_BYTES,
        traffic: wire.Traffic | None = None,
    ) -> None:
        self.session: Session | None = None
        self.admitted = False  # the first frame has begun to arrive
        self.silence_seconds = limits.SILENCE_SECONDS  # after which the host is given up
        self.traffic = traffic or wire.Traffic()
        self.stream = Stream(secrets.randbits(64), self.traffic, limits.MAX_MESSAGE_BYTES, now)
        self._seats, self._whole_team = seats, whole_team
        self._token = token
        self._datagram_bytes = datagram_bytes
        self._hello_at = now
        self._answer_due = False
        self._goodbye = wire.bye(self.stream.connection)

    @property
    def frame(self) -> int:
        """The number of the frame that the mirror shows."""
        return self.stream.received

    @property
    def deadline(self) -> float:
        """When to call `poll` if nothing arrives."""
        return self.stream.deadline if self.admitted else self._hello_at

    def answer(self) -> None:
        """Send the session's orders with the next `poll` that can. Once a frame, in lockstep."""
        self._answer_due = True

    def goodbye(self) -> bytes:
        """The last datagram to send, whichever way the connection ends."""
        return self._goodbye

    def receive(self, data: bytes, now: float) -> None:
        self.traffic.bytes_received += len(data)
        datagram = wire.parse(data)
        if datagram is None or datagram.connection != self.stream.connection:
            self.traffic.refused += 1
        elif (kind := datagram.WhichOneof("body")) == "bye":
            raise _parting_error(datagram.bye)
        elif kind == "challenge":
            if not self.admitted:
                self._join(datagram.challenge)
        else:
            self.admitted |= kind in ("part", "probe")
            if (payload := self.stream.receive(datagram, now)) is not None:
                self._apply(payload)

    def poll(self, now: float) -> list[bytes]:
        """Act on the time, and return the datagrams to send."""
        stream = self.stream
        if self.admitted:
            if now - stream.heard_at > self.silence_seconds:
                raise SilenceError(f"the host was silent for {self.silence_seconds:.3g} s")
            if self._answer_due and self.session and not stream.busy:
                self._send_orders(self.session, now)
            stream.tick(now)
        elif now >= self._hello_at:
            self._hello_at = now + HELLO_SECONDS
            hello = pb.Hello(version=limits.VERSION, padding=HELLO_PADDING)
            self._greet(pb.Datagram(hello=hello))
        outgoing, stream.outgoing = stream.outgoing, []
        self.traffic.bytes_sent += sum(map(len, outgoing))
        return outgoing

    def _join(self, challenge: pb.Challenge) -> None:
        if challenge.version != limits.VERSION:
            raise RefusedError(
                f"the host speaks version {challenge.version} of the link, "
                f"and this client version {limits.VERSION}"
            )
        join = pb.Join(
            cookie=challenge.cookie,
            proof=wire.proof(self._token, challenge.cookie),
            seats=self._seats,
            whole_team=self._whole_team,
            datagram_bytes=self._datagram_bytes,
        )
        self._greet(pb.Datagram(join=join))

    def _greet(self, datagram: pb.Datagram) -> None:
        datagram.connection = self.stream.connection
        self.stream.outgoing.append(datagram.SerializeToString())

    def _apply(self, payload: bytes) -> None:
        try:
            update = parse_update(payload)
            session = self.session or Session(Welcome.from_message(update.welcome))
            session.mirror.apply(update)
        except ProtocolError as error:
            self.traffic.refused += 1
            self._goodbye = wire.bye(self.stream.connection, pb.Bye.FAULT, str(error))
            raise ProtocolError(f"the host sent a bad frame: {error}") from error
        self.session = session
        self.stream.datagram_bytes = session.welcome.datagram_bytes

    def _send_orders(self, session: Session, now: float) -> None:
        self._answer_due = False
        realtime = session.welcome.realtime
        number = self.stream.sent + 1 if realtime else self.frame
        if number > self.stream.sent:
            session.publisher.publish(number)
            payload = session.publisher.changes(since=self.stream.acked).SerializeToString()
            self.stream.send(number, payload, now, expendable=realtime)


def _parting_error(bye: pb.Bye) -> Exception:
    reason = wire.printable(bye.reason)
    match bye.cause:
        case pb.Bye.REFUSED:
            return RefusedError(f"the host refused this client: {reason}")
        case pb.Bye.FULL:
            return FullError(f"the host is full: {reason}")
        case pb.Bye.FAULT:
            return ProtocolError(f"the host refused a command: {reason}")
    return LinkLostError(reason or "the host does not know this connection; it may have restarted")
