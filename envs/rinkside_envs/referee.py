"""Turns what the players ask for into matches: when one starts, who sits where, what is in force.

The rules kept here:

- Any player's request cuts a running match short. The next starts once every player has asked,
  so an ended match holds until all have seen it.
- The earliest player chooses the seed, the delay, the options and the bots on unclaimed seats.
- A match depends on nothing that happened before it in its slot.
"""

import functools
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from rinkside_envs.game import Game, Ints
from rinkside_proto.limits import MAX_WHOLE_NUMBER
from rinkside_proto.table import CLIENT, Board, End, as_floats, new_board, next_number


class Player(Protocol):
    @property
    def seats(self) -> tuple[int, ...]: ...

    @property
    def board(self) -> Board:
        """Its newest request, holders and commands."""


class Referee:
    def __init__(self, game: Game, matches: int, opponent: str | None = None) -> None:
        info = game.info
        self.board = new_board(info.state_channels, matches)
        self.simulation = game.simulation(self.board)
        self._decision_ticks = info.decision_ticks
        self._house_bot = info.holder(opponent) if opponent else len(info.bots)
        self._house = new_board(info.command_channels, matches)  # what holds with no player
        self._commands = self._house["commands"].copy()
        # NumPy copies plain bytes much faster than records of named fields.
        self._whole_commands = self._commands.view((np.void, self._commands.itemsize))
        self._match = self.board["match"]
        self._wanted = next_number(self._match["number"])  # what a request for a new match says
        self._holders = self.board["seats"]["holder"]
        self._seated: Sequence[Player] = ()
        self._random = np.random.default_rng()
        self._started = np.arange(matches, dtype=np.int32)
        self._start(self._started, ())
        self._advance(np.zeros(matches, np.int32))  # compiles the rules before anyone waits

    def step(self, players: Sequence[Player]) -> Ints:
        """Play one lockstep decision. Returns the slots in which a match started instead."""
        delay = self._match["delay"].astype(np.int32)
        delay[self._started] = 0  # a new match has no earlier command to linger
        ticks = self._decision_ticks - delay
        self._take_requests(players)
        delay[self._started] = ticks[self._started] = 0
        if np.count_nonzero(delay):
            self._advance(delay)
        self._take_commands(players)
        self._advance(ticks)
        return self._started

    def tick(self, players: Sequence[Player]) -> Ints:
        """Play one real-time tick. Returns the slots in which a match started instead."""
        self._take_requests(players)
        self._take_commands(players)
        ticks = np.ones(len(self._match), np.int32)
        ticks[self._started] = 0
        self._advance(ticks)
        return self._started

    def _advance(self, ticks: Ints) -> None:
        self.simulation.advance(ticks, self._commands)

    def _take_commands(self, players: Sequence[Player]) -> None:
        for player in players:
            commands = player.board["commands"].view(self._whole_commands.dtype)
            seats = _index(player.seats)
            self._whole_commands[:, seats] = commands[:, seats]

    def _take_requests(self, players: Sequence[Player]) -> None:
        for leaver in (player for player in self._seated if player not in players):
            self._holders[:, _index(leaver.seats)] = self._house_bot
        self._seated = players
        end = self._match["end"]
        asking = [player.board["request"]["number"] == self._wanted for player in players]
        ready = functools.reduce(np.logical_and, asking) if players else end != End.RUNNING
        if len(players) > 1:  # a lone player's request replaces the match at once
            end[np.any(asking, axis=0) & (end == End.RUNNING)] = End.CUT
        self._started = ready.nonzero()[0].astype(np.int32)
        if len(self._started):
            self._start(self._started, players)

    def _start(self, slots: Ints, players: Sequence[Player]) -> None:
        if not players:
            self._house["request"]["number"] = self._wanted
            self._house["request"]["seed"] = self._random.integers(
                MAX_WHOLE_NUMBER, size=len(self._match)
            )
        first = players[0].board if players else self._house
        setup = as_floats(self._match)  # the fields of a request, then `end`
        setup[slots, :-1], setup[slots, -1] = as_floats(first["request"])[slots], End.RUNNING.value
        self._wanted[slots] = next_number(self._match["number"][slots])
        holders = first["holders"]["holder"][slots]
        holders[holders == CLIENT] = self._house_bot
        for player in players:
            seats = _index(player.seats)
            holders[:, seats] = player.board["holders"]["holder"][slots][:, seats]
        self._holders[slots] = holders
        self.board["seats"]["result"][slots] = 0
        self.simulation.start(slots)


@functools.cache
def _index(seats: tuple[int, ...]) -> slice | Ints:
    """A slice if they are neighbours, since NumPy copies one much faster."""
    neighbours = seats == tuple(range(seats[0], seats[-1] + 1))
    return slice(seats[0], seats[-1] + 1) if neighbours else np.array(seats, np.int32)
