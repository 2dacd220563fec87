"""Human limits: a policy's actions take effect late, and cannot change at every decision."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from rinkside_envs.game import Floats, Game
from rinkside_envs.spaces import Spaces
from rinkside_proto.errors import UserError
from rinkside_rl.config.settings import Settings

STARTED, WAIT, HISTORY = range(3)  # columns of a player's state, which starts as zeros
MAX_DELAY = 120
ROUNDING = 1e-6


@dataclass(frozen=True)
class Limits:
    """In decisions."""

    delay: int = 0  # from choosing an action until it takes effect
    hold: int = 1  # the least for which a new action stands

    @classmethod
    def of(cls, settings: Settings, game: Game) -> Self:
        """Never quicker than the settings allow."""
        rate, given = game.info.tick_rate / game.info.decision_ticks, settings.limits
        delay = math.ceil(given.reaction_seconds * rate - ROUNDING)
        limits = cls(delay, math.ceil(rate / (given.changes_per_second or rate) - ROUNDING) or 1)
        if delay > MAX_DELAY:
            raise UserError(
                f"limits.reaction_seconds is {delay} decisions of this game, and the most is "
                f"{MAX_DELAY}"
            )
        if limits and any(role.spaces.masked for role in game.by_role.values()):
            raise UserError(
                f"limits do not suit {game.info.name}: it has an action mask, and a choice that "
                "comes late or is held may have become illegal"
            )
        return limits

    def __bool__(self) -> bool:
        return self.delay > 0 or self.hold > 1

    def input_names(self, spaces: Spaces) -> tuple[str, ...]:
        """The policy sees its last choice, which it needs in order to keep to it."""
        choices = (f"{name}={each}" for name, own in spaces.actions.items() for each in own)
        return tuple(f"chosen:{name}" for name in (*choices, *spaces.amounts)) * bool(self)

    def state_width(self, spaces: Spaces) -> int:
        """After the first columns come the chosen actions, newest first."""
        return (HISTORY + (self.delay + 1) * spaces.action_width) * bool(self)


class Limiter:
    """Works on state[player], which belongs to one match."""

    def __init__(self, limits: Limits, spaces: Spaces) -> None:
        self._limits, self._width = limits, spaces.action_width
        self._columns, self._choices = choice_columns(spaces)
        self._branches = len(spaces.actions)

    @staticmethod
    def is_free(state: Floats) -> NDArray[np.bool_]:
        """Whether each player may choose anew."""
        return state[:, WAIT] == 0

    def inputs(self, state: Floats) -> Floats:
        last = state[:, HISTORY : HISTORY + self._width]
        flags = (last[:, self._columns] == self._choices) * state[:, STARTED, None]
        return np.concatenate([flags, last[:, self._branches :]], axis=1)

    def advance(self, state: Floats, wanted: Floats, acting: NDArray[np.bool_]) -> Floats:
        """The actions that take effect now. Only the acting players' state moves on."""
        history, started = state[:, HISTORY:], state[:, STARTED, None] > 0
        last = history[:, : self._width]
        chosen = np.where(self.is_free(state)[:, None], wanted, last)
        changed = ((chosen != last) | ~started).any(1)
        shifted = np.concatenate([chosen, history[:, : -self._width]], axis=1)
        newer = np.where(started, shifted, np.tile(chosen, self._limits.delay + 1))
        wait = np.where(changed, self._limits.hold - 1, np.maximum(state[:, WAIT] - 1, 0))
        after = np.column_stack([np.ones_like(wait), wait, newer])
        np.copyto(state, after, where=acting[:, None])
        return np.ascontiguousarray(newer[:, -self._width :])


def choice_columns(spaces: Spaces) -> tuple[NDArray[np.intp], Floats]:
    """For each choice of each branch: the branch's column in an action, and the choice's index."""
    counts = np.array([len(choices) for choices in spaces.actions.values()], np.intp)
    indices = [index for count in counts for index in range(count)]
    return np.repeat(np.arange(len(counts)), counts), np.array(indices, np.float32)
