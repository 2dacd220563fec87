"""Turns a few seconds' totals into the numbers that are charted. docs/charts.md explains each."""

from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import PurePath

from rinkside_rl.config.settings import SELF
from rinkside_rl.rollout.league import PAST
from rinkside_rl.rollout.results import Outcome, Result, Totals

MAX_CHARTED_CHOICES = 5  # of one branch; the diagnosis lists the others

Scalars = dict[str, float]


def outcome_scalars(section: str, outcome: Outcome) -> Scalars:
    return {
        f"{section}/win_rate": outcome.win_rate,
        f"{section}/draw_rate": outcome.draw_rate,
        f"{section}/loss_rate": outcome.losses / outcome.matches,
        f"{section}/return": outcome.mean_return,
    }


def match_scalars(
    totals: Totals, results: Counter[Result], rewards: Mapping[str, float]
) -> Scalars:
    if not (outcome := Outcome.of(results, totals["return"])):
        return {}
    scalars = outcome_scalars("results", outcome)
    scalars["results/match_steps"] = totals["match_steps"] / outcome.matches
    for term, weight in rewards.items():
        scalars[f"terms/{term}"] = totals[f"term/{term}"] / outcome.matches
        scalars[f"rewards/{term}"] = weight * scalars[f"terms/{term}"]
    return scalars


def role_scalars(totals: Totals, roles: Iterable[str]) -> Scalars:
    return {
        f"roles/{role}/{chart}": totals[f"role/{role}/{name}"] / matches
        for role in roles
        if (matches := totals[f"role/{role}/matches"])
        for chart, name in (("return", "return"), ("win_rate", "wins"))
    }


def opponent_scalars(results: Counter[Result]) -> Scalars:
    played, won = Totals(), Totals()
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


def system_scalars(totals: Totals, seconds: float) -> Scalars:
    sampling = totals["seconds_game"] + totals["seconds_task"] + totals["seconds_policy"]
    ratios = {
        **{
            name: (total, totals["updates"])
            for name, total in totals.items()
            if name.startswith("ppo/")
        },
        "ppo/policy_lag": (totals["lag"], totals["fragments"] - totals["fragments_dropped"]),
        "speed/steps_per_second": (totals["steps"], seconds),
        "time/learner_busy": (totals["seconds_learning"], seconds),
        "time/worker_in_game": (totals["seconds_game"], sampling),
        "time/worker_in_task": (totals["seconds_task"], sampling),
        "time/worker_in_policy": (totals["seconds_policy"], sampling),
        "link/bytes_per_second": (totals["bytes_sent"] + totals["bytes_received"], seconds),
        "link/bytes_per_step": (
            totals["bytes_sent"] + totals["bytes_received"],
            totals["steps_sampled"],
        ),
    }
    counts = {
        "link/parts_resent": totals["parts_resent"],
        "link/refused": totals["refused"],
        "trouble/links_lost": totals["links_lost"],
        "trouble/matches_cut": totals["matches_cut"],
        "trouble/fragments_dropped": totals["fragments_dropped"],
        "trouble/updates_undone": totals["updates_undone"],
    }
    return {name: total / count for name, (total, count) in ratios.items() if count} | counts
