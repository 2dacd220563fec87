"""Plays matches on seeds that training never uses, each to its end."""

import math
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from rinkside_envs.env import Contestant, Env
from rinkside_envs.game import Game
from rinkside_proto import Link
from rinkside_proto.limits import MAX_WHOLE_NUMBER

MAX_MATCHES = 1_000_000
FIRST_EXAM_SEED = MAX_WHOLE_NUMBER - MAX_MATCHES  # training stays below it
MAX_SLOTS = 1_024
Z_95 = 1.96


@dataclass(frozen=True)
class Outcome:
    wins: int
    draws: int
    losses: int
    mean_return: float

    @property
    def matches(self) -> int:
        return self.wins + self.draws + self.losses

    @property
    def win_rate(self) -> float:
        return self.wins / self.matches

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


def slots_for(matches: int, limit: int = MAX_SLOTS) -> int:
    """How many matches to run at once: an even number, so that the sides keep alternating."""
    return matches if matches <= limit else max(limit - limit % 2, 2)


def evaluate(
    game: Game,
    link: Link,
    player: Contestant,
    opponent: Contestant | None,
    matches: int,
    *,
    seed: int = 0,
    rewards: Mapping[str, float] | None = None,
    options: Mapping[str, float] | None = None,
    seconds: float = math.inf,
    after_step: Callable[[Env], None] | None = None,
) -> Outcome:
    """Match k plays in slot k modulo the slots, so every match that starts is counted."""
    env = Env(game, link)
    seeds = FIRST_EXAM_SEED + np.random.default_rng(seed).choice(
        MAX_MATCHES, matches, replace=False
    )
    weights = np.array([(rewards or {}).get(term, weight) for term, weight in game.rewards.items()])
    results, returns = np.zeros(matches), np.zeros(matches)
    playing = np.arange(env.size)  # each slot's match
    ended, left = env.players.slots, matches
    deadline = time.monotonic() + seconds
    while left:
        if time.monotonic() > deadline:
            raise TimeoutError(f"{left:,} of {matches:,} matches had not ended after {seconds:g} s")
        slots = ended[playing[ended] < matches]
        if len(slots):
            env.begin(slots, seeds[playing[slots]], opponent, player=player, options=options)
        ended = env.step()
        if after_step:
            after_step(env)
        results[playing[ended]] = env.results(ended)
        returns[playing[ended]] = env.totals[ended] @ weights
        playing[ended] += env.size
        left -= len(ended)
    wins, draws, losses = (int((results == result).sum()) for result in (1, 0, -1))
    return Outcome(wins, draws, losses, float(returns.mean()))
