"""`rinkside train`, from starting Ray to the closing summary."""

import contextlib
import json
import shlex
import sys
import threading
from typing import TYPE_CHECKING

from rinkside_proto.errors import GameError
from rinkside_rl.distributed.start import ray_session
from rinkside_rl.evaluation import Outcome, shortfall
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
    return _Training(prepared, as_json).main()


class _Training:
    def __init__(self, prepared: Prepared, as_json: bool) -> None:
        self._prepared, self._as_json, self._stdout = prepared, as_json, sys.stdout
        self._first_steps = prepared.start.policy.about.steps if prepared.start else 0
        has_winner = prepared.game.info.seats > 1
        self._display = Display(prepared.settings.stop, self._first_steps, has_winner)
        self._run: Run | None = None
        self._whereabouts: Whereabouts | None = None
        self._outcome: Outcome | None = None
        self._concluding, self._concluded = threading.Lock(), False
        self._interruption = Interruption(self._conclude)

    def main(self) -> int:
        prepared = self._prepared
        self._display.say(f"Training {prepared.game.info.name} in {prepared.name}")
        try:
            with ray_session(prepared.folder.path / LOG, prepared.settings):
                self._interruption.arm()
                if not self._interruption():
                    self._on_ray()
        except Exception as error:
            for message in self._run.reporter.take_messages() if self._run else ():
                self._display.say(message)
            if not (prepared.resumed or (self._run and self._run.coach.steps)):
                note_log(error, prepared.folder.path / LOG)
                prepared.folder.discard()
            raise
        self._conclude()
        if self._run and not self._interruption() and (hosts := self._run.coach.silent_hosts):
            raise GameError(f"{', '.join(hosts)} never answered, so only the other hosts trained")
        return self._interruption.status

    def _on_ray(self) -> None:
        from rinkside_rl.distributed.placement import place
        from rinkside_rl.run import Run

        prepared, interruption = self._prepared, self._interruption
        placement = place(prepared.settings)
        if placement.absent:
            self._display.say(f"Not in the cluster yet: {', '.join(placement.absent)}.")
        run = Run(prepared.settings, prepared.game, prepared.folder, placement, prepared.start)
        with contextlib.closing(run):
            self._run, was_finished = run, run.finished
            self._advance(run)
            if not (run.learned or was_finished or interruption()):
                raise GameError(_why_no_steps(run))
            run.save()
            with contextlib.suppress(KeyboardInterrupt):
                try:
                    interruption.patient = False  # all is saved, and an exam may take a while
                    if not interruption():
                        self._outcome = run.examine()
                        run.show_clip()
                finally:
                    interruption.patient = True

    def _advance(self, run: Run) -> None:
        """Says where the parts are whenever that changes."""
        said = ""
        with self._display as display:
            while True:
                self._whereabouts = run.algorithm.whereabouts
                if str(self._whereabouts) != said:
                    display.say(said := str(self._whereabouts))
                if run.finished or self._interruption():
                    break
                display.show(run.advance(self._interruption))

    def _conclude(self) -> None:
        """Save and report, once, from whichever thread comes first."""
        with self._concluding, contextlib.redirect_stdout(self._stdout):
            if not self._concluded:
                self._concluded = True
                self._display.close()
                if self._run:
                    self._run.save()
                self._print_json() if self._as_json else self._print_summary()
                sys.stdout.flush()

    def _print_json(self) -> None:
        run, name, whereabouts = self._run, self._prepared.name, self._whereabouts
        folder = name if name.startswith(S3) else self._prepared.folder.path.resolve()
        summary = {
            "steps": run.coach.steps if run else self._first_steps,
            "steps_per_second": run.steps_per_second if run else 0,
            "seconds": run.seconds if run else 0,
            "policy": f"{folder}/{POLICY}",
            "learner": whereabouts and whereabouts.device,
            "placement": whereabouts and whereabouts.as_json(),
            "exam": self._outcome and vars(self._outcome),
            "exam_error": run and run.exam_error,
            "findings": self._findings(run) if run else [],
        }
        print(json.dumps(summary))

    def _print_summary(self) -> None:
        run, name, finished = self._run, self._prepared.name, not self._interruption()
        if not (run and run.coach.steps):
            print(
                "Stopped before the first update. To start again:",
                f"rinkside train --resume {shlex.quote(name)}",
            )
            return
        lines = [
            f"{'Finished' if finished else 'Stopped and saved'} at {run.coach.steps:,} steps, "
            f"after {run.seconds:.0f} s at {run.steps_per_second:,.0f} steps a second."
        ]
        if finished and not run.learned:
            lines = [
                f"It had already reached stop.steps, at {run.coach.steps:,}; give it a new stop."
            ]
        if self._outcome and run.exam:
            opponent = run.exam.opponent_name
            lines.append(
                f"Exam: {describe(self._outcome, None if opponent == NOBODY else opponent)}."
            )
            if run.coach.policy.about.stochastic:
                lines.append(
                    "The bot samples its actions, which did better than taking the likeliest."
                )
        elif run.exam_error:
            lines.append(f"The exam failed: {run.exam_error}")
        lines += [*run.reporter.diagnosis.shares(), *self._findings(run)]
        print_summary([*lines, f"The policy is in {name}/{POLICY}"], name, finished)

    def _findings(self, run: Run) -> list[str]:
        findings = run.reporter.diagnosis.findings()
        if self._outcome and run.exam:
            findings.append(shortfall(self._outcome, run.coach.policy, run.exam.opponent_name))
        return list(filter(None, findings))


def _why_no_steps(run: Run) -> str:
    reasons = sorted(set(filter(None, run.coach.troubles.values())))
    if not reasons and run.algorithm.whereabouts.down:
        reasons = ["the workers kept dying"]
    reason = "; ".join(reasons) or "too few steps came for an update, so allow more time"
    return f"nothing was learned in {run.seconds:.0f} s: {reason}"
