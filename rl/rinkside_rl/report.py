"""Turns a few seconds' totals into the numbers that are charted. docs/charts.md explains each."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePath

from rinkside_rl.batch import Result, Sums
from rinkside_rl.evaluation import Outcome
from rinkside_rl.league import PAST
from rinkside_rl.settings import SELF

MAX_CHARTED_CHOICES = 5  # of one branch; the diagnosis lists the others

Scalars = dict[str, float]


@dataclass(frozen=True)
class Report:
    steps: int  # since the run's start
    seconds: float  # of training, since this start or resume
    scalars: Scalars  # by chart; one with nothing to average over is left out
    troubles: tuple[str, ...]
    messages: tuple[str, ...]  # to show once: what a task printed, and failed exams


def outcome_of(results: Counter[Result], total_return: float) -> Outcome | None:
    if not results:
        return None
    wins, draws, losses = (
        sum(count for result, count in results.items() if result.outcome == outcome)
        for outcome in (1, 0, -1)
    )
    return Outcome(wins, draws, losses, total_return / results.total())


def outcome_scalars(section: str, outcome: Outcome) -> Scalars:
    return {
        f"{section}/win_rate": outcome.win_rate,
        f"{section}/draw_rate": outcome.draws / outcome.matches,
        f"{section}/loss_rate": outcome.losses / outcome.matches,
        f"{section}/return": outcome.mean_return,
    }


def match_scalars(sums: Sums, results: Counter[Result], rewards: Mapping[str, float]) -> Scalars:
    if not (outcome := outcome_of(results, sums["return"])):
        return {}
    scalars = outcome_scalars("results", outcome)
    scalars["results/match_steps"] = sums["match_steps"] / outcome.matches
    for term, weight in rewards.items():
        scalars[f"terms/{term}"] = sums[f"term/{term}"] / outcome.matches
        scalars[f"rewards/{term}"] = weight * scalars[f"terms/{term}"]
    return scalars


def opponent_scalars(results: Counter[Result]) -> Scalars:
    played, won = Sums(), Sums()
    for result, count in results.items():
        name = (
            SELF
            if result.opponent.startswith(PAST)
            else "_".join(PurePath(result.opponent).parts[-2:])
        )
        played[name] += count
        won[name] += count * (result.outcome > 0)
    return {f"win_rate_against/{name}": won[name] / played[name] for name in played}


def action_scalars(shares: Mapping[str, Mapping[str, float]]) -> Scalars:
    return {
        f"actions/{branch}.{choice}": share
        for branch, use in shares.items()
        for choice, share in use.items()
        if len(use) <= MAX_CHARTED_CHOICES
    }


def system_scalars(sums: Sums, seconds: float) -> Scalars:
    sampling = sums["seconds_game"] + sums["seconds_task"] + sums["seconds_policy"]
    ratios = {
        **{
            name: (total, sums["updates"])
            for name, total in sums.items()
            if name.startswith("ppo/")
        },
        "ppo/policy_lag": (sums["lag"], sums["fragments"] - sums["fragments_dropped"]),
        "speed/steps_per_second": (sums["steps"], seconds),
        "time/learner_busy": (sums["seconds_learning"], seconds),
        "time/worker_in_game": (sums["seconds_game"], sampling),
        "time/worker_in_task": (sums["seconds_task"], sampling),
        "time/worker_in_policy": (sums["seconds_policy"], sampling),
        "link/bytes_per_second": (sums["bytes_sent"] + sums["bytes_received"], seconds),
        "link/bytes_per_step": (sums["bytes_sent"] + sums["bytes_received"], sums["steps_sampled"]),
    }
    counts = {
        "link/parts_resent": sums["parts_resent"],
        "link/refused": sums["refused"],
        "trouble/links_lost": sums["links_lost"],
        "trouble/matches_cut": sums["matches_cut"],
        "trouble/fragments_dropped": sums["fragments_dropped"],
        "trouble/updates_undone": sums["updates_undone"],
    }
    return {name: total / count for name, (total, count) in ratios.items() if count} | counts
