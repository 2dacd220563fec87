"""`rinkside train`, from starting Ray to the closing summary."""

import contextlib
import json
from typing import TYPE_CHECKING

from rinkside_rl.distributed.start import ray_session
from rinkside_rl.evaluation import Outcome
from rinkside_rl.folder import LOG, POLICY
from rinkside_rl.games import NOBODY
from rinkside_rl.interruption import Interruption
from rinkside_rl.preparation import Prepared
from rinkside_rl.terminal import Display, describe, print_summary

if TYPE_CHECKING:
    from rinkside_rl.run import Run


def train(prepared: Prepared, as_json: bool) -> int:
    """Returns the exit status."""
    settings, game, folder, start = (
        prepared.settings,
        prepared.game,
        prepared.folder,
        prepared.start,
    )
    interruption = Interruption()
    display = Display(settings.stop, start.policy.about.steps if start else 0, game.info.seats > 1)
    display.say(f"Training {game.info.name} in {folder.path}")
    run = None
    try:
        with ray_session(folder.path / LOG):
            from rinkside_rl.distributed.placement import place
            from rinkside_rl.run import Run

            interruption.arm()
            placement = place(settings)
            run = Run(settings, game, folder, placement, start)
            display.say(f"Learner: {run.learner}. Workers: {placement.workers}.")
            with contextlib.closing(run):
                outcome = _train_and_examine(run, display, interruption)
    except Exception:
        if not (start or (run and run.coach.steps)):
            folder.discard()
        raise
    _summarize(run, outcome, as_json, finished=not interruption())
    return interruption.status


def _train_and_examine(run: "Run", display: Display, interruption: Interruption) -> Outcome | None:
    with display:
        while not (run.finished or interruption()):
            display.show(run.advance(interruption))
    run.save()
    with contextlib.suppress(KeyboardInterrupt):
        try:
            interruption.patient = False  # all is saved, and an exam may take a while
            return None if interruption() else run.examine()
        finally:
            interruption.patient = True
    return None


def _summarize(run: "Run", outcome: Outcome | None, as_json: bool, finished: bool) -> None:
    steps, seconds, policy = run.coach.steps, run.seconds, run.folder.path / POLICY
    if as_json:
        summary = {
            "steps": steps,
            "steps_per_second": run.steps_per_second,
            "seconds": seconds,
            "policy": str(policy.resolve()),
            "learner": run.learner,
            "exam": outcome and vars(outcome),
        }
        print(json.dumps(summary))
        return
    lines = [
        f"{'Finished' if finished else 'Stopped and saved'} at {steps:,} steps, "
        f"after {seconds:.0f} s at {run.steps_per_second:,.0f} steps a second."
    ]
    if outcome and run.exam:
        opponent = run.exam.opponent_name
        lines.append(f"Exam: {describe(outcome, None if opponent == NOBODY else opponent)}.")
    print_summary([*lines, f"The policy is in {policy}"], run.folder.path, finished)
