"""A count-based bonus for states that have seldom been seen.

A state is projected onto a few random directions, and counted in its cell of a grid over them.
Where nearly every state has a cell of its own, all get the same bonus, which teaches nothing.
"""

import functools

import torch
from torch import Tensor

from rinkside_rl.model.policy import Tensors

DIRECTIONS = 6
CELL = 0.5  # deviations of the inputs
BUCKETS = 2**15
MEMORY = 0.99  # the share of the counts that is kept at each update
NO_REWARD = 1e-20  # the unit of the bonus until there has been a reward, however small


class Novelty:
    def __init__(self, state: Tensors, device: torch.device) -> None:
        self._state = {"counts": torch.zeros(BUCKETS), "rewards": torch.zeros(2)}
        for name, blank in self._state.items():
            self._state[name] = torch.tensor(state.get(f"novelty/{name}", blank.numpy())).to(device)
        self.tensors = tuple(self._state.values())

    def bonus(self, inputs: Tensor, rewards: Tensor, acting: Tensor) -> Tensor:
        """For each of inputs[state], in units of the mean size of a step's reward.

        It averages 0 over the steps, so it pays neither for ending a match nor for drawing it out.
        """
        counts, totals = self.tensors
        directions, factors = _hash(inputs.shape[1], inputs.device)
        cells = (inputs.float() @ directions + 0.5).floor_().long()
        buckets = (cells * factors).sum(1) % BUCKETS
        counts.mul_(MEMORY).index_add_(0, buckets, acting)
        totals += torch.stack([rewards.abs().sum(), acting.sum()])
        rarity = counts[buckets].clamp_(min=1).rsqrt_() * acting
        unit = (totals[0] / totals[1]).clamp(min=NO_REWARD)
        return unit * (rarity * (acting.sum() / rarity.sum()) - acting)

    def state(self) -> Tensors:
        return {f"novelty/{name}": each.cpu().numpy().copy() for name, each in self._state.items()}


@functools.cache
def _hash(width: int, device: torch.device) -> tuple[Tensor, Tensor]:
    generator = torch.Generator().manual_seed(0)  # the counts are saved, and the grid is not
    directions = torch.randn(width, DIRECTIONS, generator=generator) / (CELL * width**0.5)
    factors = torch.randint(BUCKETS, (DIRECTIONS,), generator=generator) | 1
    return directions.to(device), factors.to(device)
