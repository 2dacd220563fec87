"""Keeps a worker supplied with a link: to a game that it launches, or one that runs elsewhere."""

import contextlib
import itertools
import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from rinkside_envs.launcher import HostProcess
from rinkside_envs.link_group import LinkGroup
from rinkside_proto import Link, LinkError, LinkLostError
from rinkside_proto.errors import FullError, GameError, SilenceError, UserError
from rinkside_proto.limits import FIRST_STEP_SECONDS, FIRST_STEPS, MAX_SEATS, SILENCE_SECONDS
from rinkside_proto.wire import Traffic

MAX_FAILURES = 5  # in a row
HEALTHY_SECONDS = 30.0  # a game that lasts this long clears its record
RETRY_SECONDS = 1.0
PROCESSES_PER_CORE = 2  # some play while the others wait for their commands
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
    processes: int = 0  # the most, of a game that holds one match in each; 0 suits this machine
    variables: Mapping[str, str] = field(default_factory=dict)  # for a launched game


class Connection:
    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self.traffic = Traffic()
        self._processes: list[HostProcess] = []
        self._link: Link | None = None
        self._opened_at = 0.0
        self._failures = 0
        self._patience = SILENCE_SECONDS

    @property
    def warnings(self) -> list[str]:
        """What a launched game has had to tell the user so far."""
        return [warning for process in self._processes for warning in process.warnings]

    @property
    def notes(self) -> list[str]:
        """What a launched game has said of the way in which it runs."""
        return self._processes[0].notes if self._processes else []

    @property
    def is_grouped(self) -> bool:
        """Whether each match has a process of its own, so that asking for more would not help."""
        return isinstance(self._link, LinkGroup)

    def open(self) -> Link:
        """Connect afresh. After a LinkError, from here or from the link, call `fail`."""
        self.close()
        endpoint = self.endpoint
        if endpoint.address:
            self._link = self._connect(endpoint.address, endpoint.token, RETRY_SECONDS)
        else:
            [self._link] = [first] = self._launch(1, endpoint.matches)
            if first.matches == 1 < endpoint.matches and not first.realtime:
                self._link = LinkGroup([first, *self._launch(self._group_size(first) - 1, 1)])
        self._opened_at = time.monotonic()
        return self._link

    @contextlib.contextmanager
    def job(self) -> Iterator[Link]:
        """A link that the game's first failure ends."""
        try:
            yield self.open()
        except LinkError as error:
            raise self.give_up(f"the game failed: {error}") from error
        finally:
            self.close()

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
        failed = (process for process in self._processes if process.has_failed)
        if process := next(itertools.chain(failed, self._processes), None):
            process.hear_out()
        self.close()
        output = process.last_output if process else ""
        return GameError(f"{reason}\nIts last output:\n{output}" if output else reason)

    def close(self) -> None:
        if self._link:
            self._link.close()
        with contextlib.ExitStack() as closing:
            for process in self._processes:
                closing.push(process)
            self._link, self._processes = None, []

    def _group_size(self, link: Link) -> int:
        """Teams take turns from slot to slot, so each gets as many if there is room."""
        most = self.endpoint.processes or PROCESSES_PER_CORE * (os.process_cpu_count() or 1)
        return min(self.endpoint.matches, most - most % len(link.game.team_seats) or most)

    def _launch(self, processes: int, matches: int) -> list[Link]:
        endpoint, started, known = self.endpoint, time.monotonic(), len(self._processes)
        for _ in range(processes):
            self._processes.append(
                HostProcess(
                    endpoint.command,
                    matches,
                    realtime=endpoint.realtime,
                    variables=endpoint.variables,
                )
            )
        with contextlib.ExitStack() as on_failure:
            links = []
            for process in self._processes[known:]:
                address = process.address()
                # Its first step starts every match, which may take as long as its loading did.
                wait = max(FIRST_STEP_SECONDS, 2 * (time.monotonic() - started))
                link = self._connect(address, process.token, wait, process.check_alive)
                links.append(on_failure.enter_context(link))
            on_failure.pop_all()
        return links

    def _connect(
        self, address: str, token: str, wait: float, check_host: Callable[[], None] = lambda: None
    ) -> Link:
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
                    check_host=check_host,
                )
            except FullError:
                if time.monotonic() > give_up_at:
                    raise
                time.sleep(RETRY_SECONDS)


@contextlib.contextmanager
def connect(endpoint: Endpoint) -> Iterator[Link]:
    """One link for one job, which the game's first failure ends."""
    with Connection(endpoint).job() as link:
        yield link


def join(address: str, **options: Any) -> Link:
    """A link to a host that the user named, so that its absence is the user's mistake."""
    try:
        return Link(address, **options)
    except LinkLostError as error:
        raise UserError(str(error)) from error
