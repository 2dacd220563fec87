"""Measures how little a game's rewards have to teach, which decides how much a run explores."""

import math

from rinkside_rl.rollout.messages import Fragment
from rinkside_rl.rollout.results import Totals

MEMORY = 200  # matches
TELLING_SPREAD = 0.2  # of returns, as a share of their size


class Sparsity:
    def __init__(self) -> None:
        self._recent = Totals()
        self._running = 1  # players

    @property
    def share(self) -> float:
        """1 if all recent matches earned the same and no step paid, and 0 if a step in each did.

        Where rewards are only ever costs, matches that differ widely in them teach enough too.
        """
        recent = self._recent
        signal = recent["steps_paid"] / (recent["players"] + self._running)
        if recent["steps_paid"] < 1 and recent["return_squared"]:
            common = recent["return"] ** 2 / (recent["matches"] * recent["return_squared"])
            signal = math.sqrt(max(1 - common, 0)) / TELLING_SPREAD
        return max(1 - signal, 0)

    def add(self, fragment: Fragment) -> None:
        kept = math.exp(-fragment.totals["matches"] / MEMORY)
        for name in ("steps_paid", "matches", "players", "return", "return_squared"):
            self._recent[name] = kept * self._recent[name] + fragment.totals[name]
        self._running = fragment.players or self._running
