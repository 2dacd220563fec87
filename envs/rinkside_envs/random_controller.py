"""Plays any game at random, within its masks."""

import numpy as np

from rinkside_envs.game import Game, Players
from rinkside_envs.observer import observe_groups
from rinkside_envs.spaces import MASK
from rinkside_proto.table import Board, Records

RANDOM = "random"  # as a player's name, unless one of the game's own bots has it


class RandomController:
    """For the seats of one role."""

    def __init__(self, game: Game, seed: int | np.random.Generator | None) -> None:
        self._spaces, self._task = game.spaces, game.task()
        self._choices = [len(choices) for choices in game.spaces.actions.values()]
        self._rng = np.random.default_rng(seed)

    def __call__(self, board: Board, players: Players, commands: Records) -> None:
        actions = self._rng.random((len(players.slots), self._spaces.action_width))
        branches = len(self._choices)
        actions[:, :branches] = np.floor(actions[:, :branches] * self._choices)
        actions[:, branches:] = 2 * actions[:, branches:] - 1
        if self._spaces.masked and branches:
            groups = self._spaces.allocate(len(actions))
            observe_groups(self._task, self._spaces, board, players, groups)
            draws = groups[MASK] + self._rng.random(groups[MASK].shape)
            for branch, own in enumerate(np.hsplit(draws, np.cumsum(self._choices))[:-1]):
                actions[:, branch] = own.argmax(1)
        self._task.command(board, players, actions.astype(np.float32), commands)
