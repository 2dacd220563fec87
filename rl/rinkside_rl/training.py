"""`rinkside train`, from starting Ray to the closing summary."""

import contextlib
import json
from typing import TYPE_CHECKING

from rinkside_rl.distributed.start import ray_session
from rinkside_rl.evaluation import Outcome
from rinkside_rl.folder import LOG, POLICY
from rinkside_rl.interruption import Interruption
from rinkside_rl.noise import note_log
from rinkside_rl.preparation import Prepared
from rinkside_rl.resolution import NOBODY
from rinkside_rl.storage import S3
from rinkside_rl.terminal import Display, describe, print_summary

if TYPE_CHECKING:
    from rinkside_rl.distributed.whereabouts import Whereabouts
    from rinkside_rl.run import Run


def train(prepared: Prepared, as_json: bool) -> int:
    """Returns the exit status."""
    settings, game = prepared.settings, prepared.game
    folder, start = prepared.folder, prepared.start
    interruption = Interruption()
    display = Display(settings.stop, start.policy.about.steps if start else 0, game.info.seats > 1)
    display.say(f"Training {game.info.name} in {prepared.name}")
    run = None
    try:
        with ray_session(folder.path / LOG, settings):
            from rinkside_rl.distributed.placement import place
            from rinkside_rl.run import Run

            interruption.arm()
            placement = place(settings)
            if placement.absent:
                display.say(f"Not in the cluster yet: {', '.join(placement.absent)}.")
            run = Run(settings, game, folder, placement, start)
            with contextlib.closing(run):
                whereabouts = _train(run, display, interruption)
                outcome = _examine(run, interruption)
    except Exception as error:
        if not (prepared.resumed or (run and run.coach.steps)):
            note_log(error, folder.path / LOG)
            folder.discard()
        raise
    if as_json:
        _print_json(run, prepared.name, outcome, whereabouts)
    else:
        _print_summary(run, prepared.name, outcome, finished=not interruption())
    return interruption.status


def _train(run: Run, display: Display, interruption: Interruption) -> Whereabouts:
    """Says where the parts are whenever that changes. Returns where they were at the end."""
    said = ""
    with display:
        while True:
            whereabouts = run.algorithm.whereabouts
            if str(whereabouts) != said:
                display.say(said := str(whereabouts))
            if run.finished or interruption():
                break
            display.show(run.advance(interruption))
    run.save()
    return whereabouts


def _examine(run: Run, interruption: Interruption) -> Outcome | None:
    outcome = None
    with contextlib.suppress(KeyboardInterrupt):
        try:
            interruption.patient = False  # all is saved, and an exam may take a while
            if not interruption():
                outcome = run.examine()
                run.show_clip()
        finally:
            interruption.patient = True
    return outcome


def _print_json(run: Run, name: str, outcome: Outcome | None, whereabouts: Whereabouts) -> None:
    summary = {
        "steps": run.coach.steps,
        "steps_per_second": run.steps_per_second,
        "seconds": run.seconds,
        "policy": f"{name if name.startswith(S3) else run.folder.path.resolve()}/{POLICY}",
        "learner": whereabouts.device,
        "placement": whereabouts.as_json(),
        "exam": outcome and vars(outcome),
        "findings": run.reporter.diagnosis.findings(),
    }
    print(json.dumps(summary))


def _print_summary(run: Run, name: str, outcome: Outcome | None, finished: bool) -> None:
    lines = [
        f"{'Finished' if finished else 'Stopped and saved'} at {run.coach.steps:,} steps, "
        f"after {run.seconds:.0f} s at {run.steps_per_second:,.0f} steps a second."
    ]
    if outcome and run.exam:
        opponent = run.exam.opponent_name
        lines.append(f"Exam: {describe(outcome, None if opponent == NOBODY else opponent)}.")
    elif run.exam and finished:
        lines.append("The exam's matches did not all end in time; see exam.seconds.")
    lines += [*run.reporter.diagnosis.lines(), f"The policy is in {name}/{POLICY}"]
    print_summary(lines, name, finished)
