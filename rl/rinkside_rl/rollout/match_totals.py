"""Adds up the matches that have ended in an environment, for training and for evaluation alike."""

import numpy as np

from rinkside_envs.env import Env
from rinkside_envs.game import Ints
from rinkside_rl.rollout.results import Totals

OUTCOMES = {"wins": 1, "draws": 0, "losses": -1}


class MatchTotals:
    """A match counts with the mean over its team's players, or over those of one role."""

    def __init__(self, env: Env) -> None:
        self._env, info, (slots, seats) = env, env.game.info, env.players
        teams = slots * len(info.team_seats) + info.team_of[seats]  # of each row, in all the slots
        self._shares = (info.team_of[seats] == env.teams[slots]) / np.bincount(teams)[teams]
        self._role_shares = np.zeros((len(env.game.roles), env.size))
        for shares, role in zip(self._role_shares, env.game.roles, strict=True):
            if role in env.roles:
                rows = env.roles[role].rows
                shares[rows] = 1 / np.bincount(teams[rows])[teams[rows]]

    def mean(self, values: np.ndarray, slots: Ints) -> np.ndarray:
        """Of values[row] over each of these slots' teams, as [slot, ...]."""
        rows = self._env.rows_in(slots)
        order = self._env.players.slots[rows]
        starts = np.flatnonzero(np.diff(order, prepend=-1))
        return np.add.reduceat((values[rows].T * self._shares[rows]).T, starts)

    def of(self, slots: Ints) -> Totals:
        env = self._env
        returns, terms = self.mean(env.returns, slots), self.mean(env.totals, slots)
        totals = Totals(matches=len(slots), players=len(env.rows_in(slots)))
        totals["return"], totals["return_squared"] = float(returns.sum()), float(returns @ returns)
        for kind, values in {"term": terms, "size": abs(terms), "paid": terms > 0}.items():
            names = (f"{kind}/{term}" for term in env.game.rewards)
            totals.update(zip(names, values.sum(0).tolist(), strict=True))
        if env.game.roles:
            totals.update(self._by_role(env.rows_in(slots)))
        return totals

    def _by_role(self, rows: Ints) -> dict[str, float]:
        env, (slots, seats) = self._env, self._env.players
        results = env.link.board["seats"]["result"][slots[rows], seats[rows]]
        figures = {name: results == result for name, result in OUTCOMES.items()}
        figures |= {"matches": np.ones(len(rows)), "return": env.returns[rows]}
        return {
            f"role/{role}/{name}": float(shares[rows] @ values)
            for role, shares in zip(env.game.roles, self._role_shares, strict=True)
            for name, values in figures.items()
        }
