"""What a host declares in the handshake: its game and the channels that carry the game's state.

A channel is an array with one row per match. Every value is a 32-bit float or a byte, with a name
and a range, so each end holds it as a NumPy structured array: `board["puck"]["x"][slot]`.
"""

import dataclasses
import math
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rinkside_proto.errors import UserError, unknown
from rinkside_proto.limits import MAX_WHOLE_NUMBER

FLOAT_MAX = float(np.finfo(np.float32).max)
FIRST_GAME_CHANNEL = 8  # lower ids are the link's own
CLIENT = 0  # as a seat's holder; built-in bots count from 1

Records = NDArray[Any]
Board = dict[str, Records]
"""One structured array per channel, by the channel's name, with the slot as the first index."""


class End(IntEnum):
    """Why a match stopped. Only a match that was cut short has a future worth estimating."""

    RUNNING = 0
    FINISHED = 1
    CUT = 2


class Kind(IntEnum):
    """What a policy makes of a channel. link.proto gives each one's shape."""

    STATE = 0
    GRID = 1
    ENTITIES = 2
    MASK = 3
    VECTOR = 4
    PLACES = 5


@dataclass(frozen=True)
class Field:
    """One named float. The receiver refuses a value outside [low, high]."""

    name: str
    low: float = -FLOAT_MAX
    high: float = FLOAT_MAX
    whole: bool = False
    default: float = 0.0  # of an option or a command


def counter(name: str) -> Field:
    """A whole number from zero up."""
    return Field(name, 0, MAX_WHOLE_NUMBER, whole=True)


@dataclass(frozen=True)
class Channel:
    """An array of `shape` records per match, sent when a value moves more than `threshold`.

    A sparse channel, which has a `cell_id`, sends single changed values rather than its whole row.
    It may name each (channel, field) that it `changes_with`: the host then searches it only where
    one of them has changed or a match has started. Clients are not told of this promise.
    """

    id: int
    name: str
    fields: tuple[Field, ...]
    shape: tuple[int, ...] = ()
    threshold: float = 0.0
    cell_id: int = 0
    changes_with: tuple[tuple[str, str], ...] = dataclasses.field(default=(), compare=False)
    kind: Kind = Kind.STATE
    holds_bytes: bool = False

    @property
    def width(self) -> int:
        return math.prod(self.shape) * len(self.fields)

    @property
    def floats(self) -> int:
        """The room that a row takes."""
        return math.ceil(self.width / 4) if self.holds_bytes else self.width

    def allocate(self, matches: int) -> Records:
        value = np.uint8 if self.holds_bytes else np.float32
        records = np.zeros((matches, *self.shape), [(field.name, value) for field in self.fields])
        for field in () if self.holds_bytes else self.fields:
            records[field.name] = field.default
        return records


@dataclass(frozen=True)
class GameInfo:
    """All that the link knows of a game."""

    name: str
    rules_version: int
    tick_rate: float  # ticks a second
    decision_ticks: int  # ticks in one lockstep step
    seats: int
    bots: tuple[str, ...]  # weakest first
    channels: tuple[Channel, ...]
    commands: tuple[Field, ...]  # what a player sends for its seat
    options: tuple[Field, ...] = ()  # what a client may choose for each match
    teams: tuple[int, ...] = ()  # each seat's; without them, every seat is a team of its own
    roles: tuple[str, ...] = ()  # each seat's, if they differ

    @cached_property
    def team_of(self) -> NDArray[np.intp]:
        """Each seat's team, with the teams numbered from 0."""
        return np.unique(self.teams or range(self.seats), return_inverse=True)[1]

    @cached_property
    def team_seats(self) -> tuple[tuple[int, ...], ...]:
        """Each team's seats."""
        teams = range(self.team_of.max() + 1)
        return tuple(tuple(np.flatnonzero(self.team_of == team).tolist()) for team in teams)

    @cached_property
    def role_of(self) -> NDArray[np.str_]:
        """Each seat's role. In a game that declares none, the one role has the empty name."""
        return np.array(self.roles or [""] * self.seats)

    @property
    def has_rivals(self) -> bool:
        return len(self.team_seats) > 1

    @property
    def strongest_bot(self) -> str | None:
        """The opponent where none is named. None if the game has no bot, or no seat for one."""
        return self.bots[-1] if self.bots and self.has_rivals else None

    def holder(self, bot: str) -> int:
        """The number that gives a seat to the named built-in bot."""
        if bot not in self.bots:
            raise UserError(unknown("bot", bot, self.bots))
        return self.bots.index(bot) + 1

    @cached_property
    def state_channels(self) -> tuple[Channel, ...]:
        """Host to client: the link's own channels, then the game's."""
        end = Field("end", 0, max(End), whole=True)
        seat = (self._holder, Field("acting", 0, 1, whole=True), Field("result", -1, 1, whole=True))
        return (
            Channel(1, "match", (*self._setup, end)),
            Channel(2, "seats", seat, shape=(self.seats,)),
            *self.channels,
        )

    @cached_property
    def command_channels(self) -> tuple[Channel, ...]:
        """Client to host."""
        return (
            Channel(1, "request", self._setup),
            Channel(2, "holders", (self._holder,), shape=(self.seats,)),
            Channel(3, "commands", self.commands, shape=(self.seats,)),
        )

    @property
    def _setup(self) -> tuple[Field, ...]:
        delay = Field("delay", 0, self.decision_ticks, whole=True)
        return (counter("number"), counter("seed"), delay, *self.options)

    @property
    def _holder(self) -> Field:
        return Field("holder", 0, len(self.bots), whole=True)


def new_board(channels: Iterable[Channel], matches: int) -> Board:
    return {channel.name: channel.allocate(matches) for channel in channels}


def as_floats(records: Records) -> NDArray[np.float32]:
    """The same memory as a [matches, width] array."""
    return records.reshape(len(records), -1).view(np.float32)


def as_values(records: Records) -> NDArray[Any]:
    """The same memory as floats or bytes, with the fields along one more axis."""
    return records[..., None].view(records.dtype[0])


def next_number(numbers: NDArray[np.float32]) -> NDArray[np.float32]:
    """The match numbers that follow these. They wrap round to 1 before floats lose count."""
    return numbers % MAX_WHOLE_NUMBER + 1
