"""`rinkside train`, from opening the backend to the closing summary."""

import contextlib
import json
import shlex
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from rinkside_proto.errors import GameError
from rinkside_rl.config.resolution import NOBODY
from rinkside_rl.config.run_config import RunConfig
from rinkside_rl.evaluation.matches import describe, shortfall
from rinkside_rl.metrics.progress import Display, print_summary
from rinkside_rl.rollout.results import Outcome
from rinkside_rl.storage.paths import S3
from rinkside_rl.storage.run_folder import LOG, POLICY
from rinkside_rl.train.interruption import Interruption
from rinkside_rl.train.log_redirect import note_log
from rinkside_rl.train.preparation import Prepared

if TYPE_CHECKING:  # they bring torch, whose import a backend overlaps with its own start
    from rinkside_rl.train.backend import Backend, Status
    from rinkside_rl.train.run import Run

type OpenBackend = Callable[[RunConfig, Path], contextlib.AbstractContextManager[Backend]]
"""Its second argument is the file for logs."""


def train(prepared: Prepared, open_backend: OpenBackend, as_json: bool) -> int:
    """Returns the exit status."""
    return _Session(prepared, as_json).main(open_backend)


class _Session:
    def __init__(self, prepared: Prepared, as_json: bool) -> None:
        self._prepared, self._as_json, self._stdout = prepared, as_json, sys.stdout
        self._first_steps = prepared.start.policy.metadata.steps if prepared.start else 0
        has_winner = prepared.config.game.info.seats > 1
        self._display = Display(prepared.config.stop, self._first_steps, has_winner)
        self._run: Run | None = None
        self._status: Status | None = None
        self._outcome: Outcome | None = None
        self._concluding, self._concluded = threading.Lock(), False
        self._interruption = Interruption(self._conclude)

    def main(self, open_backend: OpenBackend) -> int:
        prepared = self._prepared
        self._display.say(f"Training {prepared.config.game.info.name} in {prepared.name}")
        try:
            with open_backend(prepared.config, prepared.folder.path / LOG) as backend:
                self._interruption.arm()
                if not self._interruption():
                    self._train(backend)
        except Exception as error:
            for message in self._run.loop.reporter.take_messages() if self._run else ():
                self._display.say(message)
            if not (prepared.resumed or (self._run and self._run.loop.steps)):
                note_log(error, prepared.folder.path / LOG)
                prepared.folder.discard()
            raise
        self._conclude()
        if self._run and not self._interruption() and (hosts := self._run.silent_hosts):
            raise GameError(f"{', '.join(hosts)} never answered, so only the other hosts trained")
        return self._interruption.status

    def _train(self, backend: Backend) -> None:
        from rinkside_rl.train.run import Run

        prepared, interruption = self._prepared, self._interruption
        run = Run(prepared.config, backend, prepared.folder, prepared.start)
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
                        self._outcome = run.exams.now()
                        run.save()  # the way of acting may have changed
                        run.exams.film()
                finally:
                    interruption.patient = True

    def _advance(self, run: Run) -> None:
        """Says where the parts are whenever that changes."""
        said = ""
        with self._display as display:
            while True:
                self._status = run.loop.backend.status
                if self._status.text != said:
                    display.say(said := self._status.text)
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
        run, name, status = self._run, self._prepared.name, self._status
        folder = name if name.startswith(S3) else self._prepared.folder.path.resolve()
        summary = {
            "steps": run.loop.steps if run else self._first_steps,
            "steps_per_second": run.loop.reporter.steps_per_second if run else 0,
            "seconds": run.loop.reporter.seconds if run else 0,
            "policy": f"{folder}/{POLICY}",
            "learner": status and status.device,
            "placement": status
            and {
                "learner": status.learner_node if status.device else None,
                "workers": status.workers,
            },
            "exam": self._outcome and vars(self._outcome),
            "exam_error": run and run.exams.error,
            "findings": self._findings(run) if run else [],
        }
        print(json.dumps(summary))

    def _print_summary(self) -> None:
        run, name, finished = self._run, self._prepared.name, not self._interruption()
        if not (run and run.loop.steps):
            print(
                "Stopped before the first update. To start again:",
                f"rinkside train --resume {shlex.quote(name)}",
            )
            return
        reporter = run.loop.reporter
        lines = [
            f"{'Finished' if finished else 'Stopped and saved'} at {run.loop.steps:,} steps, "
            f"after {reporter.seconds:.0f} s at {reporter.steps_per_second:,.0f} steps a second."
        ]
        if finished and not run.learned:
            lines = [
                f"It had already reached stop.steps, at {run.loop.steps:,}; give it a new stop."
            ]
        if self._outcome and run.config.exam:
            opponent = run.config.exam.opponent
            lines.append(
                f"Exam: {describe(self._outcome, None if opponent == NOBODY else opponent)}."
            )
            if run.loop.policy.metadata.stochastic:
                lines.append(
                    "The bot samples its actions, which did better than taking the likeliest."
                )
        elif run.exams.error:
            lines.append(f"The exam failed: {run.exams.error}")
        lines += [*run.loop.reporter.diagnosis.shares(), *self._findings(run)]
        print_summary([*lines, f"The policy is in {name}/{POLICY}"], name, finished)

    def _findings(self, run: Run) -> list[str]:
        findings = run.loop.reporter.diagnosis.findings()
        if self._outcome and run.config.exam:
            findings.append(shortfall(self._outcome, run.loop.policy, run.config.exam.opponent))
        return list(filter(None, findings))


def _why_no_steps(run: Run) -> str:
    reasons = sorted(set(filter(None, run.loop.workers.troubles.values())))
    if not reasons and run.loop.backend.status.down:
        reasons = ["the workers kept dying"]
    reason = "; ".join(reasons) or "too few steps came for an update, so allow more time"
    return f"nothing was learned in {run.loop.reporter.seconds:.0f} s: {reason}"
