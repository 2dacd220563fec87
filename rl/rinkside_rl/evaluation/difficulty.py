"""Weakens a player without retraining: it reacts late, and chooses with less care."""

from typing import NamedTuple

import numpy as np

from rinkside_envs.env import Controller
from rinkside_envs.game import Players
from rinkside_envs.observer import deciding
from rinkside_proto.table import Board, Records
from rinkside_rl.model.calibration import Calibration


class Handicap(NamedTuple):
    delay: float  # seconds between seeing and acting
    temperature: float  # 1 samples as in training, and 0 leaves the policy its own way


LEVELS = {
    1: Handicap(0.3, 3.0),
    2: Handicap(0.2, 3.0),
    3: Handicap(0.1, 3.0),
    4: Handicap(0.1, 2.0),
    5: Handicap(0.0, 0.0),
}
FULL_STRENGTH = max(LEVELS)


def handicaps(calibration: Calibration | None) -> dict[int, Handicap]:
    """Of each level. Those of a measured policy are evenly spaced on its scale of strength."""
    if not calibration:
        return LEVELS
    return {level: Handicap(0.0, calibration.temperature(strength_of(level))) for level in LEVELS}


def strength_of(level: int) -> float:
    return (level - 1) / (FULL_STRENGTH - 1)


class Delayed:
    """Gives each of a controller's commands some decisions after it chose it.

    The first command of a match, of a turn or of a life has no earlier ones to wait behind.
    """

    def __init__(self, controller: Controller, decisions: int) -> None:
        self._controller = controller
        self._decisions = decisions
        self._queue: Records | None = None  # [age, slot, seat]

    def __call__(self, board: Board, players: Players, commands: Records) -> None:
        if self._queue is None:
            self._queue = np.zeros((self._decisions, *commands.shape), commands.dtype)
            self._matches = np.full(commands.shape, -1.0)  # in which each seat has just decided
        self._controller(board, players, commands)
        slots, seats = players
        chosen, numbers = commands[slots, seats], board["match"]["number"][slots]
        queued = np.where(
            numbers == self._matches[slots, seats], self._queue[:, slots, seats], chosen
        )
        self._matches[slots, seats] = np.where(deciding(board, players), numbers, -1)
        commands[slots, seats] = queued[-1]
        self._queue[:, slots, seats] = np.concatenate([chosen[None], queued[:-1]])
