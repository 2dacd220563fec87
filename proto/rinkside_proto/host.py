"""The host's end of the link, without a socket or a clock.

The rules kept here:

- An address that has not returned a cookie costs no memory and never gets more bytes than it sent.
- Only datagrams with a live connection's address and id change anything.
- A client that breaks the rules is told why and dropped. A silent one is dropped after a deadline.
- In lockstep a command carries the number of the frame that it answers, so it counts once.
"""

import hmac
import math
import secrets
from dataclasses import dataclass

from rinkside_proto import limits, wire
from rinkside_proto import link_pb2 as pb
from rinkside_proto.deltas import NO_SLOTS, Publisher, Slots
from rinkside_proto.errors import LinkLostError, ProtocolError
from rinkside_proto.mirror import Mirror, parse_update
from rinkside_proto.parts import Stream
from rinkside_proto.table import Board, GameInfo, new_board
from rinkside_proto.udp import TOKEN_VARIABLE, Address, largest_datagram
from rinkside_proto.welcome import Welcome

Key = tuple[Address, int]  # a connection's address and id
COOKIE_BYTES = 16
REMEMBERED_GOODBYES = 1_024


@dataclass(eq=False)
class Client:
    key: Key
    welcome: Welcome
    stream: Stream
    board: Board  # its newest request, holders and commands
    mirror: Mirror

    @property
    def seats(self) -> tuple[int, ...]:
        return self.welcome.seats


class HostEnd:
    """Publishes `board` to every client and mirrors what they answer."""

    def __init__(self, game: GameInfo, board: Board, *, realtime: bool, token: str = "") -> None:
        self.frame = 1
        self.traffic = wire.Traffic()
        self._game = game
        self._matches = len(board["match"])
        self._realtime = realtime
        self._token = token
        self._secret = secrets.token_bytes()
        self._publisher = Publisher(game.state_channels, board)
        self._clients: dict[Key, Client] = {}
        self._goodbyes: dict[Key, bytes] = {}  # so that a late copy of a Join revives nothing
        self._outgoing: list[tuple[bytes, Address]] = []

    @property
    def players(self) -> list[Client]:
        """The clients that hold seats, earliest first."""
        return [client for client in self._clients.values() if client.seats]

    @property
    def answered(self) -> bool:
        """Whether there are players and all have answered the current lockstep frame."""
        return {player.stream.received for player in self.players} == {self.frame}

    @property
    def deadline(self) -> float:
        """When to call `poll` if nothing arrives."""
        return min((client.stream.deadline for client in self._clients.values()), default=math.inf)

    def publish(self, started: Slots = NO_SLOTS) -> None:
        """Make the board as it is now the next frame."""
        self.frame += 1
        self._publisher.publish(self.frame, started)

    def receive(self, data: bytes, address: Address, now: float) -> None:
        self.traffic.bytes_received += len(data)
        if (datagram := wire.parse(data)) is None:
            self.traffic.refused += 1
        elif client := self._clients.get((address, datagram.connection)):
            self._from_client(client, datagram, now)
        else:
            self._from_stranger((address, datagram.connection), datagram, len(data), now)

    def poll(self, now: float) -> list[tuple[bytes, Address]]:
        """Act on the time, and return the datagrams to send."""
        for client in list(self._clients.values()):
            stream = client.stream
            if now - stream.heard_at > limits.SILENCE_SECONDS:
                self._drop(client.key, pb.Bye.LEFT, "the client was silent for too long")
                continue
            if stream.sent < self.frame and not stream.busy:
                stream.send(self.frame, self._frame_for(client), now, expendable=self._realtime)
            stream.tick(now)
            self._outgoing += [(data, client.key[0]) for data in stream.outgoing]
            stream.outgoing.clear()
        outgoing, self._outgoing = self._outgoing, []
        self.traffic.bytes_sent += sum(len(data) for data, _ in outgoing)
        return outgoing

    def close(self, reason: str = "the host shut down") -> None:
        for key in list(self._clients):
            self._drop(key, pb.Bye.LEFT, reason)

    def _frame_for(self, client: Client) -> bytes:
        update = self._publisher.changes(since=client.stream.acked)
        if not client.stream.acked:
            update.welcome.CopyFrom(client.welcome.to_message())
        return update.SerializeToString()

    def _from_client(self, client: Client, datagram: pb.Datagram, now: float) -> None:
        kind = datagram.WhichOneof("body")
        if kind == "bye":
            self._drop(client.key, pb.Bye.LEFT, "")
        elif kind not in ("hello", "join"):  # those are repeats from the handshake
            try:
                if (payload := client.stream.receive(datagram, now)) is not None:
                    self._take_command(client, payload)
            except ProtocolError as error:
                self.traffic.refused += 1
                self._drop(client.key, pb.Bye.FAULT, str(error))
            except LinkLostError as error:
                self._drop(client.key, pb.Bye.LEFT, str(error))

    def _take_command(self, client: Client, payload: bytes) -> None:
        if not self._realtime and client.stream.received > client.stream.sent:
            raise ProtocolError("a command answers a frame that was never sent")
        client.mirror.apply(parse_update(payload))

    def _from_stranger(self, key: Key, datagram: pb.Datagram, size: int, now: float) -> None:
        address, connection = key
        if datagram.HasField("bye"):
            return
        if key in self._goodbyes:
            self._outgoing.append((self._goodbyes[key], address))  # it has returned a cookie
            return
        if datagram.HasField("join") and self._is_proven(key, datagram.join.cookie, now):
            self._admit(key, datagram.join, now)
            return
        if datagram.HasField("hello") or datagram.HasField("join"):
            challenge = pb.Challenge(version=limits.VERSION, cookie=self._cookie(key, now))
            reply = pb.Datagram(connection=connection, challenge=challenge).SerializeToString()
        else:
            self.traffic.refused += 1
            reply = wire.bye(connection)  # tells the client of a restarted host to start over
        if len(reply) <= size:
            self._outgoing.append((reply, address))

    def _cookie(self, key: Key, now: float) -> bytes:
        period = int(now // limits.COOKIE_SECONDS)
        return hmac.digest(self._secret, repr((key, period)).encode(), "sha256")[:COOKIE_BYTES]

    def _is_proven(self, key: Key, cookie: bytes, now: float) -> bool:
        issued = (now, now - limits.COOKIE_SECONDS)
        return any(hmac.compare_digest(cookie, self._cookie(key, time)) for time in issued)

    def _admit(self, key: Key, join: pb.Join, now: float) -> None:
        taken = {seat for client in self._clients.values() for seat in client.seats}
        free = [seat for seat in range(self._game.seats) if seat not in taken]
        wanted = min(join.seats, self._game.seats)
        if join.whole_team:
            free = [*next(filter(taken.isdisjoint, self._game.team_seats), ())]
            wanted = len(free)
        if self._token and not hmac.compare_digest(
            join.proof, wire.proof(self._token, join.cookie)
        ):
            reason = f"the token is wrong or missing; set {TOKEN_VARIABLE} to the host's"
            self._refuse(key, pb.Bye.REFUSED, reason)
        elif len(self._clients) >= limits.MAX_CLIENTS:
            self._refuse(key, pb.Bye.FULL, f"it has {limits.MAX_CLIENTS} clients, the limit")
        elif join.whole_team and not free:
            self._refuse(key, pb.Bye.FULL, "none of its teams has all its seats free")
        elif len(free) < wanted:
            reason = f"{len(free)} of its {self._game.seats} seats are free, not {wanted}"
            self._refuse(key, pb.Bye.FULL, reason)
        else:
            size = min(
                max(join.datagram_bytes, limits.NETWORK_DATAGRAM_BYTES), largest_datagram(key[0])
            )
            welcome = Welcome(self._game, self._matches, self._realtime, tuple(free[:wanted]), size)
            self._clients[key] = self._new_client(key, welcome, now)

    def _new_client(self, key: Key, welcome: Welcome, now: float) -> Client:
        board = new_board(self._game.command_channels, self._matches)
        # Each row adds its slot to at least one value, and a float takes 5 bytes if not packed.
        largest = 3 * sum(records.nbytes for records in board.values()) + limits.PART_HEADER_BYTES
        stream = Stream(key[1], self.traffic, largest, now)
        stream.datagram_bytes = welcome.datagram_bytes
        return Client(key, welcome, stream, board, Mirror(self._game.command_channels, board))

    def _refuse(self, key: Key, cause: pb.Bye.Cause, reason: str) -> None:
        self.traffic.refused += 1
        self._drop(key, cause, reason)

    def _drop(self, key: Key, cause: pb.Bye.Cause, reason: str) -> None:
        self._clients.pop(key, None)
        self._goodbyes[key] = wire.bye(key[1], cause, reason)
        self._outgoing.append((self._goodbyes[key], key[0]))
        if len(self._goodbyes) > REMEMBERED_GOODBYES:
            del self._goodbyes[next(iter(self._goodbyes))]
