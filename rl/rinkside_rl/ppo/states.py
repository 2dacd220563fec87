"""An update's batches end to end, as [state] tensors on the learner's device."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from rinkside_envs.game import Floats
from rinkside_proto import End
from rinkside_rl.model.batch import Batch
from rinkside_rl.model.memory import GATES
from rinkside_rl.model.precision import as_tensor
from rinkside_rl.model.spec import MEMORY
from rinkside_rl.ppo.advantages import estimate_advantages
from rinkside_rl.ppo.sequences import gates, sequences


class States:
    """A batch's last state has no action, so it counts only by its value."""

    def __init__(self, batches: Sequence[Batch], device: torch.device) -> None:
        self._batches, self._device = batches, device
        self._rewards = [batch.rewards for batch in batches]
        self.observations = {
            name: self._flat([batch.observations[name] for batch in batches])
            for name in batches[0].observations
        }
        self.actions = self._padded([batch.actions for batch in batches])
        self.log_p = self._padded([batch.log_p for batch in batches])
        self.rewards = self._padded(self._rewards)
        self.acting = self._padded([batch.acting[:-1] for batch in batches]).float()
        self.steps = self.acting.nonzero()[:, 0]
        self.rows = self._padded([_valued(batch) for batch in batches]).nonzero()[:, 0]
        self.needed = self._flat([_needed(batch) for batch in batches]).nonzero()[:, 0]
        self.sequences = None
        if MEMORY in self.observations:
            self.observations[GATES] = self._flat([gates(batch) for batch in batches])
            self.sequences = torch.from_numpy(sequences(batches)).to(device)

    def add_rewards(self, bonus: Tensor) -> None:
        """Each state's bonus goes to the step that led there, if that was of the same match."""
        self._rewards = [
            batch.rewards + own[1:] * (batch.ends[:-1] == End.RUNNING.value)
            for batch, own in zip(self._batches, self._split(bonus), strict=True)
        ]

    def advantages(self, values: Tensor, discount: float, gae_lambda: float) -> Tensor:
        """0 where a match has ended, so that a sequence leaves that state's value as it is."""
        parts = zip(self._batches, self._rewards, self._split(values), strict=True)
        return self._padded(
            [
                estimate_advantages(
                    rewards, own, batch.ends, batch.acting, discount, gae_lambda, batch.team_acting
                )
                * (batch.ends[:-1] == End.RUNNING.value)
                for batch, rewards, own in parts
            ]
        )

    def _split(self, column: Tensor) -> list[Floats]:
        parts = column.cpu().split([batch.acting.size for batch in self._batches])
        pairs = zip(self._batches, parts, strict=True)
        return [part.numpy().reshape(batch.acting.shape) for batch, part in pairs]

    def _padded(self, arrays: Sequence[NDArray[Any]]) -> Tensor:
        return self._flat([np.concatenate([each, np.zeros_like(each[:1])]) for each in arrays])

    def _flat(self, arrays: Sequence[NDArray[Any]]) -> Tensor:
        parts = [as_tensor(array).to(self._device).flatten(0, 1) for array in arrays]
        return torch.cat(parts) if parts[1:] else parts[0]


def _valued(batch: Batch) -> NDArray[np.bool_]:
    """The states whose value is taught.

    A batch that ends while a player waits for its turn relies on that state's value. So the next
    one, which starts there, must teach it.
    """
    valued = batch.acting[:-1].copy()
    valued[0] = batch.ends[0] == End.RUNNING.value
    return valued


def _needed(batch: Batch) -> NDArray[np.bool_]:
    """The states whose outputs are used. Most in which a player waits are not."""
    needed = batch.acting | (batch.ends != End.RUNNING.value)
    needed[0] = needed[-1] = True
    return needed
