"""The distribution over actions that a network's outputs define.

Each branch has a softmax. Each amount has a normal distribution, whose deviation is a parameter and
not an output. All are independent.
"""

import math

import torch
from torch import Tensor

from rinkside_rl.model.spec import ModelSpec

LOG_SQRT_TAU = 0.5 * math.log(math.tau)
FORBIDDEN = -1e9  # the logit of a masked choice; no noise makes up for it


class Distribution:
    def __init__(self, preferences: Tensor, log_std: Tensor, spec: ModelSpec) -> None:
        *logits, self._means = preferences.split([*spec.branches, spec.amounts])
        self._log_chances = [branch.log_softmax(0) for branch in logits]
        self._log_std = log_std

    def log_p(self, actions: Tensor) -> Tensor:
        """Of actions[step, action], which are each branch's choice and then each amount."""
        branches = len(self._log_chances)
        choices = actions.T[:branches, None].long()
        terms = [
            each.gather(0, taken)[0] for each, taken in zip(self._log_chances, choices, strict=True)
        ]
        if len(self._log_std):
            distances = (actions.T[branches:] - self._means) / self._log_std.exp()[:, None]
            terms.append(-0.5 * distances.square().sum(0) - (self._log_std + LOG_SQRT_TAU).sum())
        return sum(terms[1:], terms[0])

    def log_barrier(self) -> Tensor | float:
        """For each step, a penalty that grows without bound as a legal choice grows rare."""
        if not self._log_chances:
            return 0.0
        log_chances = torch.cat(self._log_chances)
        return -log_chances.where(log_chances > FORBIDDEN / 2, 0).mean(0)

    def entropy(self) -> Tensor:
        terms = []
        if self._log_chances:
            log_chances = torch.cat(self._log_chances)
            terms.append(-(log_chances.exp() * log_chances).sum(0))
        if len(self._log_std):
            terms.append((self._log_std + LOG_SQRT_TAU + 0.5).sum())
        return sum(terms[1:], terms[0])
