"""What a bot does and where it stands, counted over a sample of its steps."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from rinkside_envs.game import Game
from rinkside_rl.model.batch import Batch
from rinkside_rl.model.policy import nest
from rinkside_rl.model.precision import as_tensor
from rinkside_rl.model.spec import INPUTS

SAMPLE = 1_024  # steps of each fragment
MEMORY = 0.9  # the share of the counts that is kept at each fragment
COLUMNS, ROWS = 48, 27  # of the heat map


@dataclass(frozen=True, eq=False)
class ActionStatistics:
    choices: dict[str, NDArray[Any]]  # for each role's branches, how often each was taken
    places: NDArray[Any]  # [row, column], or empty if the game names no position

    @classmethod
    def of(cls, batch: Batch, game: Game, rng: np.random.Generator) -> Self:
        steps = np.flatnonzero(batch.acting[:-1])
        at = np.unravel_index(rng.choice(steps, SAMPLE), batch.rewards.shape)
        taken, inputs = batch.actions[at].astype(np.intp), game.spaces.observations
        counts = {
            branch: np.bincount(taken[:, column], minlength=len(choices))
            for column, (branch, choices) in enumerate(game.spaces.actions.items())
        }
        places = np.zeros((0, 0), int)
        if game.position and set(game.position) <= set(inputs):  # a user's task may drop them
            columns = np.array([[inputs.index(name)] for name in game.position])
            x, y = as_tensor(batch.observations[INPUTS][*at, columns]).float().numpy()
            cells = _cell(y, ROWS) * COLUMNS + _cell(x, COLUMNS)
            places = np.bincount(cells, minlength=ROWS * COLUMNS).reshape(ROWS, COLUMNS)
        return cls(nest(batch.role, counts), places)

    def after(self, earlier: Self) -> ActionStatistics:
        """These counts, added to a share of the earlier ones."""
        choices = earlier.choices | {
            branch: now + MEMORY * earlier.choices.get(branch, 0)
            for branch, now in self.choices.items()
        }
        if self.places.size == earlier.places.size:
            places = self.places + MEMORY * earlier.places
        else:  # only one of two roles names a position
            places = max(self.places, earlier.places, key=len)
        return ActionStatistics(choices, places)

    def shares(self, game: Game) -> dict[str, dict[str, float]]:
        """For each branch, the share of steps in which each choice was taken."""
        return {
            branch: dict(zip(names, (counts / counts.sum()).tolist(), strict=True))
            for role, own in game.by_role.items()
            for branch, names in nest(role, own.spaces.actions).items()
            if (counts := self.choices.get(branch)) is not None
        }


def _cell(position: NDArray[np.float32], cells: int) -> NDArray[np.intp]:
    return (np.nan_to_num(position + 1) / 2 * cells).clip(0, cells - 1).astype(np.intp)
