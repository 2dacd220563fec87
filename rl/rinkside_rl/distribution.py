"""The distribution over actions that a network's outputs define, and its derivatives.

Everything is laid out [output, step], so that a softmax over a few logits runs along long rows.
Actions follow the same layout, as each branch's choice and then each amount.
"""

import math

import torch
from torch import Tensor

from rinkside_rl.network import Network

LOG_SQRT_TAU = 0.5 * math.log(math.tau)


class Choices:
    """A softmax for each branch. `log_p` is that of the choices taken, at each step."""

    def __init__(self, logits: Tensor, taken: Tensor, network: Network) -> None:
        self._in_branch = network.in_branch
        self._taken = taken.long().add_(network.first_rows)
        self._log_all = torch.cat([branch.log_softmax(0) for branch in logits.split(network.sizes)])
        self.log_p = self._log_all.gather(0, self._taken).sum(0)

    def differentiate(self, pull: Tensor, bonus: Tensor, out: Tensor) -> Tensor:
        """Fill `out` with the gradient of pull × log_p + bonus × entropy. Returns entropy."""
        p = self._log_all.exp()
        entropies = (self._in_branch @ (p * self._log_all)).neg_()
        # For a logit, d entropy = −p × (log p + its branch's entropy), and d log_p = taken − p.
        slopes = torch.addmm(self._log_all, self._in_branch.T, entropies).mul_(bonus)
        torch.mul(slopes.add_(pull).neg_(), p, out=out)
        out.scatter_add_(0, self._taken, pull.expand_as(self._taken))
        return entropies.sum(0)


class Amounts:
    """A normal distribution for each amount. Its deviation is a parameter, not an output."""

    def __init__(self, means: Tensor, taken: Tensor, network: Network) -> None:
        self._log_std = network.log_std
        self._std = self._log_std.exp()[:, None]
        self._distances = (taken - means) / self._std
        self._log_peak = -(self._log_std + LOG_SQRT_TAU).sum()
        self.log_p = self._log_peak - 0.5 * self._distances.square().sum(0)

    def differentiate(self, pull: Tensor, bonus: Tensor, out: Tensor) -> Tensor:
        """As for Choices. It also fills the gradient of `log_std`."""
        torch.mul(self._distances / self._std, pull, out=out)
        slopes = (self._distances.square() - 1) * pull + bonus
        torch.sum(slopes, 1, out=self._log_std.grad)
        return 0.5 * len(self._log_std) - self._log_peak


class Distribution:
    """Whole actions, whose choices and amounts are independent."""

    def __init__(self, outputs: Tensor, actions: Tensor, network: Network) -> None:
        branches = len(network.sizes)
        kinds = (
            (Choices, network.logits, slice(branches)),
            (Amounts, network.means, slice(branches, None)),
        )
        self._parts = [
            (rows, kind(outputs[rows], actions[taken], network))
            for kind, rows, taken in kinds
            if rows.stop > rows.start
        ]
        self.log_p = _total([part.log_p for _, part in self._parts])

    def differentiate(self, pull: Tensor, bonus: Tensor, out: Tensor) -> Tensor:
        """As for Choices, where `out` has a row for each output."""
        entropies = [part.differentiate(pull, bonus, out[rows]) for rows, part in self._parts]
        return _total(entropies).expand_as(pull)


def _total(terms: list[Tensor]) -> Tensor:
    return sum(terms[1:], terms[0])
