"""What `sweep` prints at its end, for people or as JSON."""

import shlex
from dataclasses import asdict
from pathlib import Path
from typing import Any

from rinkside_rl.config.resolution import NOBODY, exam_opponent
from rinkside_rl.metrics.progress import plain_console, print_next
from rinkside_rl.storage.run_folder import POLICY
from rinkside_rl.sweeps.folder import BEST_SETTINGS
from rinkside_rl.sweeps.progress import table
from rinkside_rl.sweeps.scheduler import Schedule
from rinkside_rl.sweeps.state import Candidate, Trial

FILE_WIDTH = 1_000  # columns; a table that goes to a file is never folded


def as_json(schedule: Schedule, place: str, finished: bool) -> dict[str, Any]:
    state = schedule.state
    ranking = [_candidate(each, place) for each in state.ranking()]
    return {
        "folder": place,
        "finished": finished,
        "trials": [
            _trial(schedule, each, trial, place)
            for each in state.candidates
            for trial in each.trials
        ],
        "ranking": ranking,
        "best": ranking[0] | {"settings": f"{place}/{BEST_SETTINGS}"} if ranking else None,
    }


def print_summary(schedule: Schedule, place: str, local: Path, finished: bool) -> None:
    """`place` and `local` are the same folder, unless the sweep is kept in S3."""
    state, plan, console = schedule.state, schedule.plan, plain_console()
    ranking = state.ranking()
    if not console.is_terminal:
        console.width = FILE_WIDTH
    if state.candidates:
        console.print(table(schedule, state.standings()), "")
    for trial in state.trials():
        if trial.error:
            console.print(f"{trial.name} failed: {trial.error.splitlines()[0]}")
    commands = [] if finished else [f"rinkside sweep --resume {shlex.quote(place)}"]
    if not finished:
        console.print("Stopped and saved.")
    if ranking:
        opponent = exam_opponent(plan.base, plan.game)
        against = "" if opponent == NOBODY else f" against {opponent}"
        console.print(f"Ranked by {plan.base.exam.matches:,} matches{against}.")
        console.print(f"The best settings are in {place}/{BEST_SETTINGS}")
        commands += [
            f"rinkside train {shlex.quote(str(local / BEST_SETTINGS))}",
            f"rinkside eval {shlex.quote(f'{place}/{_best_trial(ranking[0]).name}')}",
            f"tensorboard --logdir {shlex.quote(str(local))}",
        ]
    if commands:
        print_next(commands)


def _candidate(candidate: Candidate, place: str) -> dict[str, Any]:
    return {
        "name": candidate.name,
        "parameters": candidate.values,
        **candidate.averages(),
        "folders": [f"{place}/{trial.name}" for trial in candidate.trials],
        "policy": f"{place}/{_best_trial(candidate).name}/{POLICY}",
    }


def _trial(schedule: Schedule, candidate: Candidate, trial: Trial, place: str) -> dict[str, Any]:
    return {
        "name": trial.name,
        "folder": f"{place}/{trial.name}",
        "parameters": candidate.values,
        "seed": trial.seed,
        "status": schedule.status(candidate, trial),
        "steps": trial.steps,
        "seconds": trial.seconds,
        "score": trial.marks[-1].score if trial.marks else None,
        "exams": [asdict(result) for result in trial.marks],
        "takeovers": [asdict(takeover) for takeover in candidate.takeovers],
        "error": trial.error,
    }


def _best_trial(candidate: Candidate) -> Trial:
    return max(candidate.trials, key=lambda trial: trial.marks[candidate.rounds - 1].score)
