"""Says in plain words what a reward is teaching, from the totals that a run reports."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from rinkside_envs.game import Game
from rinkside_rl.batch import Result, Sums
from rinkside_rl.habits import Habits
from rinkside_rl.league import PAST

PERIOD_MATCHES = 500  # are judged together; fewer would be too noisy to compare
RISE_DEVIATIONS = 1.0  # of the first period's returns: a smaller rise is no rise
BETTER_POINTS = 0.03  # a smaller gain in the share of points is no gain
DOING_WELL = 0.8  # with this share of points, nothing is wrong
UNUSED_SHARE = 0.001


@dataclass
class Period:
    sums: Sums = field(default_factory=Sums)
    fixed: Counter[int] = field(default_factory=Counter)  # outcomes against all but its own past

    def mean(self, name: str) -> float:
        return self.sums[name] / self.sums["matches"]

    @property
    def points(self) -> float | None:
        """None where there is nothing to win, or only its own past to beat."""
        if not (self.fixed[1] or self.fixed[-1]):
            return None
        return (self.fixed[1] + self.fixed[0] / 2) / self.fixed.total()


class Diagnosis:
    """Covers one set of weights, opponents and options. A new stage needs a new one."""

    def __init__(self, game: Game, rewards: Mapping[str, float]) -> None:
        self._game = game
        self._rewards = {term: weight for term, weight in rewards.items() if weight}
        self._whole = Sums()
        self._filling = Period()
        self._first: Period | None = None
        self._latest: Period | None = None
        self._shares: dict[str, dict[str, float]] = {}

    def note(self, sums: Sums, results: Counter[Result], habits: Habits | None) -> None:
        self._whole.add(sums)
        self._filling.sums.add(sums)
        for result, count in results.items():
            self._filling.fixed[result.outcome] += count * (not result.opponent.startswith(PAST))
        if self._filling.sums["matches"] >= PERIOD_MATCHES:
            self._first = self._first or self._filling
            self._latest, self._filling = self._filling, Period()
        self._shares = habits.shares(self._game) if habits else {}

    def reward_shares(self) -> dict[str, float]:
        """Each weighted term's size in recent matches, as a share of all their sizes."""
        sums = (self._latest or self._filling).sums
        sizes = {term: abs(w) * sums[f"size/{term}"] for term, w in self._rewards.items()}
        total = sum(sizes.values())
        return {term: size / total for term, size in sizes.items()} if total else {}

    def findings(self) -> list[str]:
        if not (self._first and self._latest):
            return []
        findings = [
            f"The term {term} has a weight but never fired, so it teaches nothing."
            for term in self._rewards
            if not self._whole[f"size/{term}"]
        ]
        if (self._latest.points or 0) < DOING_WELL:
            findings += self._empty_rise(self._first, self._latest)
            findings += self._unused_actions()
        return findings

    def lines(self) -> list[str]:
        shares = self.reward_shares()
        lines = [f"Share of the return: {_listed(shares)}."] if shares else []
        lines += [f"Use of {branch}: {_listed(use)}." for branch, use in self._shares.items()]
        return lines + self.findings()

    def _empty_rise(self, first: Period, latest: Period) -> Iterable[str]:
        before, now = first.mean("return"), latest.mean("return")
        spread = math.sqrt(max(first.mean("return_squared") - before**2, 0))
        if now - before <= RISE_DEVIATIONS * spread or latest.points is None:
            return
        if latest.points < (first.points or 0) + BETTER_POINTS:
            culprit = max(
                self._rewards,
                key=lambda term: (
                    self._rewards[term] * (latest.mean(f"term/{term}") - first.mean(f"term/{term}"))
                ),
            )
            habit, remedy = (
                ("collect", "Lower that term's weight")
                if self._rewards[culprit] > 0
                else ("avoid", "Soften that penalty")
            )
            yield (
                f"The return rose from {before:.3g} to {now:.3g}, but results did not: the bot "
                f"took {first.points or 0:.0%} of the points at first, and takes "
                f"{latest.points:.0%} now. It has learned to {habit} {culprit}, which does not "
                f"help it win. {remedy}, or pay more for winning."
            )

    def _unused_actions(self) -> Iterable[str]:
        for branch, use in self._shares.items():
            rare = UNUSED_SHARE * min(1, 10 / len(use))  # of many choices, each is rarer
            if unused := [choice for choice, share in use.items() if share < rare]:
                yield (
                    f"The bot has stopped using {branch} {', '.join(unused[:10])}"
                    f"{' and more' * (len(unused) > 10)}. If it should, look for a term that "
                    "punishes the attempt more than success pays, or raise ppo.entropy."
                )


def _listed(shares: Mapping[str, float], most: int = 12) -> str:
    ranked = sorted(shares.items(), key=lambda item: -item[1])
    return ", ".join(f"{name} {share:.1%}" for name, share in ranked[:most])
