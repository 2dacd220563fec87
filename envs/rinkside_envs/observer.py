"""Asks a task what its players see, and refuses a mask that leaves a player nothing to do."""

import dataclasses
import functools
import itertools
from typing import Any, cast

import numpy as np

from rinkside_envs.game import Floats, Game, GroupedTask, Players, Task
from rinkside_envs.spaces import MASK, Groups, Spaces
from rinkside_proto.errors import GameError
from rinkside_proto.table import Board, End


class MaskError(GameError):
    """A mask allows nothing."""


def observe_groups(task: Task, spaces: Spaces, board: Board, players: Players, out: Groups) -> None:
    """Fill the arrays from `spaces.allocate`, if there are any."""
    if out:
        cast(GroupedTask, task).observe_groups(board, players, out)
    if MASK in out:
        starts = [*itertools.accumulate(map(len, spaces.actions.values()), initial=0)][:-1]
        if not (possible := np.logical_or.reduceat(out[MASK], starts, axis=1)).all():
            stuck = (~possible[deciding(board, players)]).any(axis=0)
            for branch in itertools.compress(spaces.actions, stuck):
                raise MaskError(
                    f"the action mask allows no choice of {branch!r} to a player who has to act; "
                    "always leave one, such as doing nothing"
                )


def deciding(board: Board, players: Players) -> np.ndarray:
    """Whether each player's next action counts."""
    running = board["match"]["end"][players.slots] == End.RUNNING.value
    return running & (board["seats"]["acting"][players] > 0)


def flattened(game: Game) -> Game:
    """The game for whatever takes only a flat list."""
    if not game.spaces.parts:
        return game
    task = functools.partial(_FlatTask, game)
    return dataclasses.replace(game, spaces=game.spaces.flattened(), task=task)


class _FlatTask:
    def __init__(self, game: Game) -> None:
        self._task, self._spaces = cast(GroupedTask, game.task()), game.spaces

    def __getattr__(self, name: str) -> Any:
        return getattr(self._task, name)

    def observe(self, board: Board, players: Players, out: Floats) -> None:
        groups, start = self._groups(board, players), len(self._spaces.observations)
        self._task.observe(board, players, out[:, :start])
        rows = [groups[part.name].reshape(len(out), -1) for part in self._spaces.parts]
        out[:, start:] = np.concatenate(rows, axis=1)

    def observe_groups(self, board: Board, players: Players, out: Groups) -> None:
        out[MASK][:] = self._groups(board, players)[MASK]

    def _groups(self, board: Board, players: Players) -> Groups:
        self._task.observe_groups(board, players, out := self._spaces.allocate(len(players.slots)))
        return out
