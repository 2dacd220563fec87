"""A replay in memory, and the simulation on which one is made or played."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rinkside_envs.game import Game, Ints
from rinkside_envs.registry import game_names
from rinkside_proto.errors import UserError
from rinkside_proto.table import Board, new_board

SNAPSHOT_SECONDS = 5.0
HIDDEN = "hidden/"

State = dict[str, bytes]
"""One match's part of each array, by the array's name."""


class Span(NamedTuple):
    ticks: int
    commands: bytes  # of every seat


class Snapshot(NamedTuple):
    tick: int
    state: State


class Replay:
    """One match. It grows at its end."""

    def __init__(self, game: Game, seed: int, names: Sequence[str], start: State) -> None:
        self.game = game
        self.seed = seed
        self.names = tuple(names)  # of the player on each seat
        self.ticks = 0
        self.spans: list[Span] = []
        self.snapshots = [Snapshot(0, start)]

    @property
    def snapshot_due(self) -> bool:
        return self.ticks - self.snapshots[-1].tick >= SNAPSHOT_SECONDS * self.game.info.tick_rate

    def add_ticks(self, ticks: int, commands: bytes) -> None:
        self.ticks += ticks
        if self.spans and self.spans[-1].commands == commands:
            ticks += self.spans.pop().ticks
        if ticks:
            self.spans.append(Span(ticks, commands))

    def add_snapshot(self, state: State) -> None:
        self.snapshots.append(Snapshot(self.ticks, sharing(state, self.snapshots[-1].state)))


class LocalSimulation:
    """A game's simulation in this process, whose matches can be saved and put back."""

    def __init__(self, game: Game, matches: int = 1) -> None:
        self.board = new_board(game.info.state_channels, matches)
        self.commands = new_board(game.info.command_channels, matches)["commands"]
        self.simulation = game.simulation(self.board)
        hidden = {HIDDEN + name: array for name, array in self.simulation.hidden.items()}
        self.arrays = self.board | hidden

    def advance(self, ticks: int | Ints) -> None:
        self.simulation.advance(np.full(len(self.commands), ticks, np.int32), self.commands)


def check_replayable(game: Game) -> None:
    if game.info.name not in game_names():
        raise UserError(
            f"a replay needs the game's rules, and those of {game.info.name} are outside Rinkside"
        )


def capture(arrays: Board, slot: int = 0) -> State:
    return {name: array[slot].tobytes() for name, array in arrays.items()}


def restore(arrays: Board, state: State) -> None:
    """Put a state into slot 0."""
    for name, content in state.items():
        match = arrays[name][:1]
        match[:] = np.frombuffer(content, match.dtype).reshape(match.shape)


def sharing(state: State, earlier: State) -> State:
    """The same state, in which what has not changed takes no more memory."""
    return {
        name: earlier[name] if earlier.get(name) == content else content
        for name, content in state.items()
    }
