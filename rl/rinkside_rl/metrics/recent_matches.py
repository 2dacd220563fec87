"""Keeps the latest training results, which a policy records for `eval` to compare with."""

import math
from collections import deque

from rinkside_rl.config.run_config import Conditions
from rinkside_rl.model.policy import Experience
from rinkside_rl.rollout.messages import Fragment
from rinkside_rl.rollout.results import Totals

RECENT_MATCHES = 200


class RecentMatches:
    def __init__(self, earlier: Experience | None) -> None:
        self.time_limit = math.inf  # in steps, if most matches are cut short
        self._latest = earlier
        self._longest = earlier.longest if earlier else 0
        self._totals: deque[Totals] = deque()  # of the fragments in which they ended

    def add(self, fragment: Fragment) -> None:
        self._longest = max(self._longest, fragment.longest)
        if fragment.totals["matches"]:
            self._totals.append(fragment.totals)
            while self._sum("matches") - self._totals[0]["matches"] >= RECENT_MATCHES:
                self._totals.popleft()
            mostly_cut = self._sum("matches_cut") > self._sum("matches") / 2
            self.time_limit = self._longest if mostly_cut else math.inf

    def experience(self, conditions: Conditions) -> Experience | None:
        if matches := int(self._sum("matches")):
            opponent, *others = conditions.opponents
            opponent, mean = (
                "" if others or conditions.until else opponent,
                self._sum("return") / matches,
            )
            deviation = math.sqrt(max(self._sum("return_squared") / matches - mean**2, 0))
            self._latest = Experience(opponent, matches, mean, deviation, self._longest)
        if conditions.until:  # a later stage's results must not be mixed with these
            self._totals.clear()
        return self._latest

    def _sum(self, name: str) -> float:
        return sum(totals[name] for totals in self._totals)
