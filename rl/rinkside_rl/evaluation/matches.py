"""Plays matches on seeds that training never uses, each to its end or to a limit."""

import math
from collections.abc import Callable, Iterable, Mapping

import numpy as np

from rinkside_envs.env import Contestant, Env
from rinkside_envs.game import Game
from rinkside_proto import Link
from rinkside_rl.evaluation.awake_clock import awake_seconds
from rinkside_rl.model.policy import Policy
from rinkside_rl.rollout.collector import EXAM_SEEDS, FIRST_EXAM_SEED
from rinkside_rl.rollout.results import Outcome

MAX_SLOTS = 1_024
DEFAULT_STEP_LIMIT = 50_000  # of a match, where nothing says how long matches last
MIN_STEP_LIMIT = 2_000
STEP_LIMIT_FACTOR = 10  # times the longest match in training
MAX_WASTED_STEPS = 2_000_000  # in matches that reached the limit; after these, no more begin
SHORTFALL = 0.25  # of the training return: an evaluation this much lower is far below it


def slots_for(matches: int, limit: int = MAX_SLOTS) -> int:
    """How many matches to run at once: an even number, so that the sides keep alternating."""
    return matches if matches <= limit else max(limit - limit % 2, 2)


def step_limit(players: Iterable[object]) -> int:
    """The steps after which a match between these players is taken to be endless."""
    seen = [player.metadata.experience for player in players if isinstance(player, Policy)]
    longest = max((each.longest for each in seen if each), default=0)
    return max(STEP_LIMIT_FACTOR * longest, MIN_STEP_LIMIT) if longest else DEFAULT_STEP_LIMIT


def shortfall(outcome: Outcome, policy: Policy, opponent: str) -> str:
    """A warning if the policy did far worse than in training against the same opponent."""
    trained = policy.metadata.experience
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
    seeds = FIRST_EXAM_SEED + np.random.default_rng(seed).choice(EXAM_SEEDS, matches, replace=False)
    env.weights = game.weights(rewards)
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
        returns[playing[ended]] = env.returns[ended]
        playing[ended] += env.size
    wins, draws, losses = (int((results == result).sum()) for result in (1, 0, -1))
    return Outcome(wins, draws, losses, float(returns[~np.isnan(results)].mean()), cut)


def describe(outcome: Outcome, opponent: str | None) -> str:
    """An evaluation in one line."""
    mean = f"mean return {outcome.mean_return:.4g}"
    cut = f"; {outcome.cut:,} cut short" * bool(outcome.cut)
    if not (outcome.wins or outcome.losses or opponent):
        return f"{mean} over {outcome.matches:,} matches{cut}"
    low, high = outcome.win_interval()
    return (
        f"won {outcome.win_rate:.1%} of {outcome.matches:,} matches"
        f"{f' against {opponent}' if opponent else ''} (95% interval {low:.1%} to {high:.1%}); "
        f"{outcome.wins:,} wins, {outcome.draws:,} draws, {outcome.losses:,} losses; {mean}{cut}"
    )
