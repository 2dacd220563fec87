"""Keeps a worker supplied with a link: to a game that it launches, or one that runs elsewhere."""

import contextlib
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from rinkside_envs.launcher import HostProcess
from rinkside_proto import Link, LinkError, LinkLostError
from rinkside_proto.errors import FullError, GameError, SilenceError, UserError
from rinkside_proto.limits import FIRST_STEP_SECONDS, FIRST_STEPS, MAX_SEATS, SILENCE_SECONDS
from rinkside_proto.wire import Traffic

MAX_FAILURES = 5  # in a row
HEALTHY_SECONDS = 30.0  # a game that lasts this long clears its record
RETRY_SECONDS = 1.0
FULL_SECONDS = SILENCE_SECONDS + RETRY_SECONDS  # by then, a host has freed our own old seats


@dataclass(frozen=True)
class Endpoint:
    """A game to launch with `command`, unless there is an `address` to attach to."""

    command: Sequence[str] = ()
    matches: int = 1
    realtime: bool = False
    address: str = ""
    token: str = field(default="", repr=False)
    seats: int = MAX_SEATS
    whole_team: bool = False
    datagram_bytes: int | None = None
    interval: float | None = None  # seconds between answers in real time


class Connection:
    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self.traffic = Traffic()
        self._process: HostProcess | None = None
        self._link: Link | None = None
        self._opened_at = 0.0
        self._failures = 0
        self._patience = SILENCE_SECONDS

    @property
    def warnings(self) -> list[str]:
        """What a launched game has had to tell the user so far."""
        return self._process.warnings if self._process else []

    def open(self) -> Link:
        """Connect afresh. After a LinkError, from here or from the link, call `fail`."""
        self.close()
        endpoint = self.endpoint
        address, token = endpoint.address, endpoint.token
        wait, started = RETRY_SECONDS, time.monotonic()
        if not address:
            self._process = HostProcess(
                endpoint.command, endpoint.matches, realtime=endpoint.realtime
            )
            address, token = self._process.address(), self._process.token
            # Its first step starts every match, which may take as long as its loading did.
            wait = max(FIRST_STEP_SECONDS, 2 * (time.monotonic() - started))
        self._link = self._connect(address, token, wait)
        self._opened_at = time.monotonic()
        return self._link

    def fail(self, error: LinkError) -> None:
        """Clear away what is left, and raise GameError if trying again has stopped helping."""
        stepped = self._link is not None and self._link.frame > FIRST_STEPS
        lasted = stepped and time.monotonic() - self._opened_at > HEALTHY_SECONDS
        if isinstance(error, SilenceError):  # it may only have been loading a level
            self._patience = min(2 * self._patience, FIRST_STEP_SECONDS)
        if self.endpoint.address and isinstance(error, LinkLostError):
            self.close()  # someone else's game may come back at any time
            return
        self._failures = 1 if lasted else self._failures + 1
        if self._failures >= MAX_FAILURES:
            raise self.give_up(f"the game failed {MAX_FAILURES} times in a row: {error}")
        self.close()

    def give_up(self, reason: str) -> GameError:
        """Close, and make an error that ends with the game's own last words."""
        if process := self._process:
            process.hear_out()
        self.close()
        output = process.last_output if process else ""
        return GameError(f"{reason}\nIts last output:\n{output}" if output else reason)

    def close(self) -> None:
        if self._link:
            self._link.close()
        if self._process:
            self._process.close()
        self._link = self._process = None

    def _connect(self, address: str, token: str, wait: float) -> Link:
        give_up_at = time.monotonic() + FULL_SECONDS
        while True:
            try:
                return Link(
                    address,
                    seats=self.endpoint.seats,
                    whole_team=self.endpoint.whole_team,
                    token=token,
                    datagram_bytes=self.endpoint.datagram_bytes,
                    interval=self.endpoint.interval,
                    traffic=self.traffic,
                    wait=wait,
                    patience=self._patience,
                    check_host=self._process.check_alive if self._process else lambda: None,
                )
            except FullError:
                if time.monotonic() > give_up_at:
                    raise
                time.sleep(RETRY_SECONDS)


@contextlib.contextmanager
def connect(endpoint: Endpoint) -> Iterator[Link]:
    """One link for one job, which the game's first failure ends."""
    connection = Connection(endpoint)
    try:
        yield connection.open()
    except LinkError as error:
        raise connection.give_up(f"the game failed: {error}") from error
    finally:
        connection.close()


def join(address: str, **options: Any) -> Link:
    """A link to a host that the user named, so that its absence is the user's mistake."""
    try:
        return Link(address, **options)
    except LinkLostError as error:
        raise UserError(str(error)) from error
