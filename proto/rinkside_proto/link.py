"""A client on a real socket: what bots and rollout workers use."""

import threading
import time
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from rinkside_proto import limits, udp, wire
from rinkside_proto.client import ClientEnd, Session
from rinkside_proto.errors import LinkLostError, SilenceError
from rinkside_proto.table import Board, End, Records, next_number
from rinkside_proto.wire import Traffic


class Link:
    """A connection to a game. `board` mirrors the game's state; `commands` go back to it.

    Args:
        address: HOST:PORT of the game.
        seats: how many seats to hold in every match; 0 to watch.
        whole_team: hold the seats of the first free team instead.
        token: the host's secret; by default the variable RINKSIDE_TOKEN.
        wait: seconds to wait for a host that is not there yet.
        interval: seconds between answers in real time; by default the game's own.
        datagram_bytes: the largest datagram; by default 1,200, and 64,000 on loopback.
        traffic: totals to add to, for counting over several connections.
        patience: the least seconds of silence that end the link. A slow host gets more.
        check_host: called while the host is silent. It raises if it knows the host to be dead.
    """

    def __init__(
        self,
        address: str,
        *,
        seats: int = 1,
        whole_team: bool = False,
        token: str | None = None,
        wait: float = limits.SILENCE_SECONDS,
        interval: float | None = None,
        datagram_bytes: int | None = None,
        traffic: Traffic | None = None,
        patience: float = limits.SILENCE_SECONDS,
        check_host: Callable[[], None] = lambda: None,
    ) -> None:
        self._address = self._sender = udp.resolve(*udp.split_address(address))
        self._patience = patience
        self._check_host = check_host
        self._steps, self._first_step_seconds = 0, max(limits.FIRST_STEP_SECONDS, wait)
        self._socket = udp.socket_towards(self._address)
        self._closed = threading.Event()
        self._end = ClientEnd(
            time.monotonic(),
            seats=seats,
            whole_team=whole_team,
            token=udp.token_from_environment() if token is None else token,
            datagram_bytes=datagram_bytes or udp.largest_datagram(self._address),
            traffic=traffic,
        )
        session = self._shake_hands(address, wait)
        welcome = session.welcome
        self.game = welcome.game
        self.matches = welcome.matches
        self.realtime = welcome.realtime
        self.seats = welcome.seats
        self.traffic = self._end.traffic
        self.board = session.board
        self.orders = session.orders
        self._interval = interval or self.game.decision_ticks / self.game.tick_rate
        self._answer_at = time.monotonic()
        threading.Thread(target=self._beat, name="link heartbeat", daemon=True).start()

    @cached_property
    def request(self) -> Records:
        return self.orders["request"]

    @cached_property
    def holders(self) -> Records:
        return self.orders["holders"]["holder"]

    @cached_property
    def commands(self) -> Records:
        return self.orders["commands"]

    @property
    def seat(self) -> int:
        return self.seats[0]

    @property
    def command(self) -> Records:
        """The commands of this client's seat, one for each match."""
        return self.commands[:, self.seat]

    @property
    def frame(self) -> int:
        """The number of the frame that the board shows. Real time has one frame a tick."""
        return self._end.frame

    def listen(self, seconds: float) -> None:
        """Update the board for this long, without answering."""
        self._pump(until=time.monotonic() + seconds, done=lambda: False)

    def step(self) -> None:
        """Send the commands, then update the board.

        In lockstep that takes one frame. In real time it takes until the next answer is due.
        """
        self._end.answer()
        if self.realtime:
            self._answer_at = max(self._answer_at + self._interval, time.monotonic())
            self._pump(until=self._answer_at, done=lambda: False)
        else:
            self.receive()

    def send(self) -> None:
        """The first half of a lockstep step. It returns at once, so that several games can work."""
        self._end.answer()
        self._pump(until=0, done=lambda: True)

    def receive(self) -> None:
        """The second half of a lockstep step."""
        alone = len(self.seats) == self.game.seats  # otherwise the game may wait for a person
        self._await_frame(limits.STALL_SECONDS if alone else np.inf)

    def request_match(self, slots: NDArray[np.integer], seeds: NDArray[np.integer]) -> None:
        """Ask for the next match in these slots. One that is still running is cut short."""
        self.request["number"][slots] = next_number(self.board["match"]["number"][slots])
        self.request["seed"][slots] = seeds

    def unrequested_ends(self) -> NDArray[np.intp]:
        """The slots whose match has ended, and where this client has not asked for another."""
        match = self.board["match"]
        unrequested = self.request["number"] != next_number(match["number"])
        return (unrequested & (match["end"] != End.RUNNING)).nonzero()[0]

    def play(self, matches: int | None = None, seed: int | None = None) -> Iterator[Board]:
        """Yield the board whenever an answer is due, and keep new matches coming.

        Stops once `matches` have ended, after yielding the board on which they did.
        """
        random = np.random.default_rng(seed)
        slots = np.arange(self.matches)
        ended = 0
        while matches is None or ended < matches:
            self.request_match(slots, random.integers(limits.MAX_WHOLE_NUMBER, size=len(slots)))
            self.step()
            slots = self.unrequested_ends()
            ended += len(slots)
            yield self.board

    def close(self) -> None:
        if not self._closed.is_set():
            self._closed.set()
            self._socket.send(self._end.goodbye(), self._address)
            self._socket.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _await_frame(self, stall_seconds: float) -> None:
        """A game cannot speak while it steps, so the wait for it follows its pace."""
        end, frame, started = self._end, self._end.frame, time.monotonic()
        unknown = self._steps < limits.FIRST_STEPS
        end.silence_seconds = max(self._patience, self._first_step_seconds * unknown)
        wait = max(stall_seconds, end.silence_seconds)
        self._pump(until=started + wait, done=lambda: end.frame > frame)
        if end.frame == frame:
            self.close()
            raise SilenceError(f"the game did not step within {wait:.3g} s")
        self._steps += 1
        took = min(time.monotonic() - started, end.silence_seconds)
        self._patience = max(self._patience, limits.SLOW_STEP_FACTOR * took)

    def _shake_hands(self, address: str, wait: float) -> Session:
        end = self._end
        end.silence_seconds = max(self._patience, wait)
        self._pump(until=time.monotonic() + wait, done=lambda: end.admitted)
        if end.admitted:  # a large first frame may take longer than `wait`
            wait = limits.FIRST_FRAME_SECONDS
            self._pump(until=time.monotonic() + wait, done=lambda: end.session is not None)
        if end.session is None:
            self.close()
            raise LinkLostError(f"no game answered at {address} within {wait:g} s")
        end.silence_seconds = self._patience
        return end.session

    def _pump(self, until: float, done: Callable[[], bool]) -> None:
        """Move datagrams both ways until the time has come or `done` holds."""
        if self._closed.is_set():
            raise LinkLostError("the link is closed")
        end, timeout = self._end, 0.0  # first read what came while the caller was away
        try:
            while True:
                for data, sender in self._socket.arrivals(timeout):
                    if sender == self._sender or self._answers_from(sender, data):
                        end.receive(data, time.monotonic())
                    else:
                        end.traffic.refused += 1
                now = time.monotonic()
                for data in end.poll(now):
                    self._socket.send(data, self._address)
                if done() or now >= until:
                    return
                if now - end.stream.heard_at > 2 * limits.HEARTBEAT_SECONDS:
                    self._check_host()
                timeout = min(end.deadline, until) - now
        except BaseException:
            self.close()
            raise

    def _answers_from(self, sender: udp.Address, data: bytes) -> bool:
        """A host with several addresses may answer from another than the one that was dialled.

        Only a peer that received our hello knows the connection's id.
        """
        datagram = None if self._end.admitted else wire.parse(data)
        if datagram is not None and datagram.connection == self._end.stream.connection:
            self._sender = sender
        return sender == self._sender

    def _beat(self) -> None:
        """Keep the seat while the caller is busy elsewhere."""
        while not self._closed.wait(limits.HEARTBEAT_SECONDS):
            self._socket.send(self._end.stream.heartbeat(), self._address)
