"""What a bot does and where it stands, counted over a sample of its steps."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from rinkside_envs.game import Game
from rinkside_rl.batch import Batch
from rinkside_rl.network import as_tensor

SAMPLE = 1_024  # steps of each fragment
COLUMNS, ROWS = 48, 27  # of the heat map


@dataclass(frozen=True, eq=False)
class Habits:
    choices: NDArray[np.float64]  # how often each was taken, branch after branch
    places: NDArray[np.float64]  # [row, column], or empty if the game names no position

    @classmethod
    def of(cls, batch: Batch, game: Game, random: np.random.Generator) -> Self:
        acting = batch.acting.nonzero()[0]
        rows = acting[random.integers(len(acting), size=SAMPLE)]
        taken = batch.actions[rows].astype(np.intp)
        counts = [
            np.bincount(taken[:, branch], minlength=len(choices))
            for branch, choices in enumerate(game.spaces.actions.values())
        ]
        places = np.zeros((0, 0))
        inputs = game.spaces.observations
        if game.position and set(game.position) <= set(inputs):  # a user's task may drop them
            columns = [[inputs.index(name)] for name in game.position]
            x, y = as_tensor(batch.observations[rows, columns]).float().numpy()
            cells = _cell(y, ROWS) * COLUMNS + _cell(x, COLUMNS)
            places = (
                np.bincount(cells, minlength=ROWS * COLUMNS).reshape(ROWS, COLUMNS).astype(float)
            )
        return cls(np.concatenate([np.zeros(0), *counts]), places)

    def after(self, earlier: Habits | None, memory: float) -> Habits:
        """These counts, added to a share of the earlier ones."""
        if earlier is None:
            return self
        return Habits(
            self.choices + memory * earlier.choices, self.places + memory * earlier.places
        )

    def shares(self, game: Game) -> dict[str, dict[str, float]]:
        """For each branch, the share of steps in which each choice was taken."""
        counts = iter(self.choices.tolist())
        total = self.choices.sum() / max(len(game.spaces.actions), 1)
        return {
            branch: {choice: next(counts) / total for choice in choices}
            for branch, choices in game.spaces.actions.items()
        }


def _cell(position: NDArray[np.float32], cells: int) -> NDArray[np.intp]:
    return (np.nan_to_num(position + 1) / 2 * cells).clip(0, cells - 1).astype(np.intp)
