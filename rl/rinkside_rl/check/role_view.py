"""Lays out what one role's players see as tables, in which a check can follow each column."""

import numpy as np

from rinkside_envs.env import Env
from rinkside_envs.spaces import MASK


class RoleView:
    """A grid is followed by layer, and a list by its length and its features."""

    def __init__(self, env: Env, role: str) -> None:
        self._env, self._role, prefix = env, role, role and f"{role}/"
        self._own = own = env.roles[role]
        spaces, players = own.spaces, len(own.players.slots)
        names = (
            *spaces.observations,
            *(f"{grid.name}.{layer}" for grid in spaces.grids for layer in grid.layers),
            *(f"{e.name}.{name}" for e in spaces.entities for name in ("count", *e.features)),
        )
        self.names = [prefix + name for name in names]
        self.counts = [f"{prefix}{each.name}.count" for each in spaces.entities]
        self.features = [f"{prefix}{e.name}.{name}" for e in spaces.entities for name in e.features]
        self._choices = [f"{prefix}{b}={c}" for b, each in spaces.actions.items() for c in each]
        self._allowed = np.full(len(self._choices), not spaces.masked)  # by any mask
        self._inputs = np.empty((players, len(spaces.observations)), np.float32)
        self._groups = spaces.allocate(players)

    @property
    def never_allowed(self) -> list[str]:
        return np.compress(~self._allowed, self._choices).tolist()

    def look(self) -> list[np.ndarray]:
        """Tables whose columns are the `names`, in order."""
        env, spaces, groups = self._env, self._own.spaces, self._groups
        env.observe(self._inputs, self._role)
        env.observe_groups(groups, self._role)
        tables = [self._inputs]
        tables += [groups[grid.name].reshape(-1, len(grid.layers)) for grid in spaces.grids]
        for entities in spaces.entities:
            present = groups[entities.name][..., 0] != 0
            tables += [present.sum(1, keepdims=True), groups[entities.name][present][:, 1:]]
        if MASK in groups:
            self._allowed |= groups[MASK][env.acting[self._own.rows]].any(axis=0)
        return tables
