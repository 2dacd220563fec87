"""Plays matches on seeds that training never uses, each to its end or to a limit."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping

import numpy as np

from rinkside_envs.env import Contestant, Env
from rinkside_envs.game import Game, Ints
from rinkside_envs.seating import one_team, seats_of, with_teammates
from rinkside_proto import Link
from rinkside_rl.evaluation.awake_clock import awake_seconds
from rinkside_rl.evaluation.summary import Evaluation
from rinkside_rl.model.policy import Policy
from rinkside_rl.rollout.collector import EXAM_SEEDS, FIRST_EXAM_SEED
from rinkside_rl.rollout.match_totals import OUTCOMES, MatchTotals
from rinkside_rl.rollout.results import Outcome, Totals

MAX_SLOTS = 1_024
DEFAULT_STEP_LIMIT = 50_000  # of a match, where nothing says how long matches last
MIN_STEP_LIMIT = 2_000
STEP_LIMIT_FACTOR = 10  # times the longest match in training
MAX_WASTED_STEPS = 2_000_000  # in matches that reached the limit; after these, no more begin
SHORTFALL = 0.25  # of the training return: an evaluation this much lower is far below it


def slots_for(matches: int, limit: int = MAX_SLOTS, teams: int = 2) -> int:
    """How many matches to run at once: as many for each team, if there is room for all."""
    return matches if matches <= limit else limit - limit % teams or max(limit, 2)


def step_limit(players: Iterable[object]) -> int:
    """The steps after which a match between these players is taken to be endless."""
    seen = [player.metadata.experience for player in players if isinstance(player, Policy)]
    longest = max((each.longest for each in seen if each), default=0)
    return max(STEP_LIMIT_FACTOR * longest, MIN_STEP_LIMIT) if longest else DEFAULT_STEP_LIMIT


def shortfall(outcome: Outcome, policy: Policy, opponent: str) -> str:
    """A warning if the policy did far worse than in training against the same opponent."""
    trained = policy.metadata.experience
    # With sliders, training pays for suiting each match's weights.
    if not trained or trained.opponent != opponent or policy.metadata.sliders:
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
    roles: Collection[str] | None = None,
) -> Evaluation:
    """Match k plays in slot k modulo the slots, so every match that starts is counted.

    The player takes each team in turn, or each that has any of the `roles`.
    """
    seats = with_teammates(game.info, seats_of(game.info, roles or game.by_role))
    env = Env(game, link, one_team(link, seats))
    seeds = FIRST_EXAM_SEED + np.random.default_rng(seed).choice(EXAM_SEEDS, matches, replace=False)
    env.weights = game.weights(rewards)
    totals, counter = Totals(), MatchTotals(env)
    playing = np.arange(link.matches)  # each slot's match
    deadlines = np.full(link.matches, np.inf)  # the step at which it is cut short
    ended, step = env.slots, 0
    give_up_at = awake_seconds() + seconds
    while True:
        slots = ended[(playing[ended] < matches) & (totals["cut"] * max_steps <= MAX_WASTED_STEPS)]
        if len(slots):
            env.begin(slots, seeds[playing[slots]], opponent, player=player, options=options)
            deadlines[slots] = step + 1 + max_steps
        if np.isinf(deadlines).all():
            return Evaluation.of_totals(totals, game)
        if awake_seconds() > give_up_at:
            left = matches - int(totals["matches"])
            raise TimeoutError(f"{left:,} of {matches:,} matches had not ended after {seconds:g} s")
        ended, step = env.step(), step + 1
        if after_step:
            after_step(env)
        deadlines[ended] = np.inf
        if len(endless := (deadlines <= step).nonzero()[0].astype(np.int32)):
            env.give_up(endless)
            ended, deadlines[endless] = np.append(ended, endless), np.inf
            totals["cut"] += len(endless)
        if len(ended):
            totals.add(counter.of(ended))
            totals.add(_standings(env, ended))
            playing[ended] += link.matches


def _standings(env: Env, slots: Ints) -> Totals:
    results, places, points = env.standings(slots)
    counts = {name: int((results == result).sum()) for name, result in OUTCOMES.items()}
    return Totals(counts, place=int(places.sum()), points=float(points.sum()))
