"""Plays matches on seeds that training never uses, each to its end or to a limit."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from rinkside_envs.env import Contestant, Env
from rinkside_envs.game import Game
from rinkside_proto import Link
from rinkside_proto.limits import MAX_WHOLE_NUMBER
from rinkside_rl.clock import awake_seconds
from rinkside_rl.policy import Policy

MAX_MATCHES = 1_000_000
FIRST_EXAM_SEED = MAX_WHOLE_NUMBER - MAX_MATCHES  # training stays below it
MAX_SLOTS = 1_024
Z_95 = 1.96
DEFAULT_STEP_LIMIT = 50_000  # of a match, where nothing says how long matches last
MIN_STEP_LIMIT = 2_000
STEP_LIMIT_FACTOR = 10  # times the longest match in training
MAX_WASTED_STEPS = 2_000_000  # in matches that reached the limit; after these, no more begin
SHORTFALL = 0.25  # of the training return: an evaluation this much lower is far below it


@dataclass(frozen=True)
class Outcome:
    wins: int
    draws: int
    losses: int
    mean_return: float
    cut: int = 0  # of the draws, those that reached the step limit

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


def step_limit(players: Iterable[object]) -> int:
    """The steps after which a match between these players is taken to be endless."""
    seen = [player.about.experience for player in players if isinstance(player, Policy)]
    longest = max((each.longest for each in seen if each), default=0)
    return max(STEP_LIMIT_FACTOR * longest, MIN_STEP_LIMIT) if longest else DEFAULT_STEP_LIMIT


def shortfall(outcome: Outcome, policy: Policy, opponent: str) -> str:
    """A warning if the policy did far worse than in training against the same opponent."""
    trained = policy.about.experience
    if not trained or trained.opponent != opponent:
        return ""
    noise = trained.deviation * math.sqrt(1 / trained.matches + 1 / outcome.matches)
    if (
        trained.mean_return - outcome.mean_return
        <= SHORTFALL * abs(trained.mean_return) + 3 * noise
    ):
        return ""
    return (
        f"A mean return of {outcome.mean_return:.4g} is far below the {trained.mean_return:.4g} "
        f"of its last {trained.matches:,} training matches. Check that the game has not changed "
        "since, and that it carries nothing over from one match to the next."
    )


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
    max_steps: int = DEFAULT_STEP_LIMIT,
    after_step: Callable[[Env], None] | None = None,
) -> Outcome:
    """Match k plays in slot k modulo the slots, so every match that starts is counted."""
    env = Env(game, link)
    seeds = FIRST_EXAM_SEED + np.random.default_rng(seed).choice(
        MAX_MATCHES, matches, replace=False
    )
    weights = np.array([(rewards or {}).get(term, weight) for term, weight in game.rewards.items()])
    results, returns = np.full(matches, np.nan), np.zeros(matches)
    playing = np.arange(env.size)  # each slot's match
    deadlines = np.full(env.size, np.inf)  # the step at which it is cut short
    ended, step, cut = env.players.slots, 0, 0
    give_up_at = awake_seconds() + seconds
    while True:
        slots = ended[(playing[ended] < matches) & (cut * max_steps <= MAX_WASTED_STEPS)]
        if len(slots):
            env.begin(slots, seeds[playing[slots]], opponent, player=player, options=options)
            deadlines[slots] = step + 1 + max_steps
        if np.isinf(deadlines).all():
            break
        if awake_seconds() > give_up_at:
            left = np.isnan(results).sum()
            raise TimeoutError(f"{left:,} of {matches:,} matches had not ended after {seconds:g} s")
        ended, step = env.step(), step + 1
        if after_step:
            after_step(env)
        deadlines[ended] = np.inf
        if len(endless := (deadlines <= step).nonzero()[0].astype(np.int32)):
            env.give_up(endless)
            ended, cut, deadlines[endless] = np.append(ended, endless), cut + len(endless), np.inf
        results[playing[ended]] = env.results(ended)
        returns[playing[ended]] = env.totals[ended] @ weights
        playing[ended] += env.size
    wins, draws, losses = (int((results == result).sum()) for result in (1, 0, -1))
    return Outcome(wins, draws, losses, float(returns[~np.isnan(results)].mean()), cut)
