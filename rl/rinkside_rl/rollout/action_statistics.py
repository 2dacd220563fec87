"""What a bot does and where it stands, counted over a sample of its steps."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from rinkside_envs.game import Game, Spaces
from rinkside_rl.model.batch import Batch
from rinkside_rl.model.precision import as_tensor
from rinkside_rl.model.spec import INPUTS

SAMPLE = 1_024  # steps of each fragment
MEMORY = 0.9  # the share of the counts that is kept at each fragment
COLUMNS, ROWS = 48, 27  # of the heat map


@dataclass(frozen=True, eq=False)
class ActionStatistics:
    choices: list[NDArray[Any]]  # for each branch, how often each was taken
    places: NDArray[Any]  # [row, column], or empty if the game names no position

    @classmethod
    def of(cls, batch: Batch, game: Game, rng: np.random.Generator) -> Self:
        steps = np.flatnonzero(batch.acting[:-1])
        at = np.unravel_index(rng.choice(steps, SAMPLE), batch.rewards.shape)
        taken, inputs = batch.actions[at].astype(np.intp), game.spaces.observations
        counts = [
            np.bincount(taken[:, branch], minlength=len(choices))
            for branch, choices in enumerate(game.spaces.actions.values())
        ]
        places = np.zeros((0, 0), int)
        if game.position and set(game.position) <= set(inputs):  # a user's task may drop them
            columns = np.array([[inputs.index(name)] for name in game.position])
            x, y = as_tensor(batch.observations[INPUTS][*at, columns]).float().numpy()
            cells = _cell(y, ROWS) * COLUMNS + _cell(x, COLUMNS)
            places = np.bincount(cells, minlength=ROWS * COLUMNS).reshape(ROWS, COLUMNS)
        return cls(counts, places)

    def after(self, earlier: Self) -> ActionStatistics:
        """These counts, added to a share of the earlier ones."""
        pairs = zip(self.choices, earlier.choices, strict=True)
        choices = [now + MEMORY * before for now, before in pairs]
        return ActionStatistics(choices, self.places + MEMORY * earlier.places)

    def shares(self, spaces: Spaces) -> dict[str, dict[str, float]]:
        """For each branch, the share of steps in which each choice was taken."""
        return {
            branch: dict(zip(names, (counts / counts.sum()).tolist(), strict=True))
            for (branch, names), counts in zip(spaces.actions.items(), self.choices, strict=True)
        }


def _cell(position: NDArray[np.float32], cells: int) -> NDArray[np.intp]:
    return (np.nan_to_num(position + 1) / 2 * cells).clip(0, cells - 1).astype(np.intp)
