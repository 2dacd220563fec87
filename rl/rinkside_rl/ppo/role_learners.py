"""Gives each role that is trained a learner of its own."""

from collections.abc import Sequence

import torch

from rinkside_rl.model.batch import Batch
from rinkside_rl.model.policy import Policy, Tensors, nest, under
from rinkside_rl.ppo.hyperparameters import Hyperparameters
from rinkside_rl.ppo.learner import Learner, Update


class RoleLearners:
    """A role's tensors and its figures bear its name, which in a game without roles is empty."""

    def __init__(
        self,
        policy: Policy,
        optimizer: Tensors,
        precision: str,
        device: torch.device | str = "cpu",
        recorded: Sequence[Batch] = (),
    ) -> None:
        self.learners, self._weights = {}, policy.weights
        self._optimizer: Tensors = {}
        for role, own in policy.trained.items():
            state, theirs = under(role, optimizer), [b for b in recorded if b.role == role]
            self.learners[role] = Learner(own, state, precision, device, theirs)
            self._optimizer |= nest(role, state)
        self.first = next(iter(self.learners.values()))

    def update(self, batches: Sequence[Batch], settings: Hyperparameters, seed: int) -> Update:
        """Each role takes as many gradient steps as the whole batch would."""
        health: dict[str, float] = {}
        size, seconds, finite = sum(batch.size for batch in batches), 0.0, True
        for role, learner in self.learners.items():
            if own := [batch for batch in batches if batch.role == role]:
                minibatch = max(settings.minibatch * sum(batch.size for batch in own) // size, 1)
                update = learner.update(own, settings._replace(minibatch=minibatch), seed)
                self._weights = self._weights | nest(role, update.weights)
                self._optimizer = self._optimizer | nest(role, update.optimizer)
                health |= nest(role, update.health or {})
                seconds, finite = seconds + update.seconds, finite and bool(update.health)
        return Update(health if finite else None, self._weights, self._optimizer, seconds)
