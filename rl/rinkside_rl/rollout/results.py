"""How matches ended, and the totals that are kept of them."""

import math
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

Z_95 = 1.96


class Totals(dict[str, float]):
    """Named totals, which add up over fragments and workers."""

    def __missing__(self, name: str) -> float:
        return 0.0

    def add(self, other: Totals) -> None:
        for name, total in other.items():
            self[name] += total


class Result(NamedTuple):
    opponent: str
    stage: int  # in which the match began
    outcome: int  # 1 won, 0 drawn, -1 lost
    points: float  # from 0 to 1; of several teams, the share that it beat


@dataclass(frozen=True)
class Outcome:
    wins: int
    draws: int
    losses: int
    mean_return: float
    cut: int = 0  # of the draws, those that reached the step limit

    @classmethod
    def of(cls, results: Counter[Result], total_return: float) -> Outcome | None:
        wins, draws, losses = (
            sum(count for result, count in results.items() if result.outcome == outcome)
            for outcome in (1, 0, -1)
        )
        return Outcome(wins, draws, losses, total_return / results.total()) if results else None

    @property
    def matches(self) -> int:
        return self.wins + self.draws + self.losses

    @property
    def win_rate(self) -> float:
        return self.wins / self.matches

    @property
    def draw_rate(self) -> float:
        return self.draws / self.matches

    @property
    def points(self) -> float:
        """The share of points won, with a half for a draw."""
        return (self.wins + self.draws / 2) / self.matches

    def win_interval(self) -> tuple[float, float]:
        """Wilson's 95% interval for the win rate, which stays honest near 0 and 1."""
        n, rate = self.matches, self.win_rate
        centre = rate + Z_95**2 / (2 * n)
        reach = Z_95 * math.sqrt(rate * (1 - rate) / n + Z_95**2 / (4 * n**2))
        low, high = ((centre + sign * reach) / (1 + Z_95**2 / n) for sign in (-1, 1))
        return max(low, 0.0), min(high, 1.0)
