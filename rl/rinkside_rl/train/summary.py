"""What `train` prints at its end, for people or as JSON."""

import shlex
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from rinkside_rl.config.resolution import NOBODY, only_imitates
from rinkside_rl.evaluation.matches import shortfall
from rinkside_rl.evaluation.summary import Evaluation, describe
from rinkside_rl.metrics.progress import as_rate, print_next
from rinkside_rl.storage.paths import S3
from rinkside_rl.storage.run_folder import POLICY
from rinkside_rl.train.preparation import Prepared

if TYPE_CHECKING:
    from rinkside_rl.train.backend import Status
    from rinkside_rl.train.run import Run


@dataclass(frozen=True)
class Ending:
    prepared: Prepared
    run: Run | None  # None if it was interrupted while it started
    status: Status | None
    outcome: Evaluation | None  # of the last exam

    def as_json(self) -> dict[str, Any]:
        run, name, status = self.run, self.prepared.name, self.status
        folder = name if name.startswith(S3) else self.prepared.folder.path.resolve()
        node = status.learner_node if status and status.device else None
        return {
            "steps": run.loop.steps if run else self.prepared.first_steps,
            "steps_per_second": run.loop.reporter.steps_per_second if run else 0,
            "seconds": run.loop.reporter.seconds if run else 0,
            "policy": f"{folder}/{POLICY}",
            "learner": status and status.device,
            "placement": status and {"learner": node, "workers": status.workers},
            "exam": self.outcome and self.outcome.as_json(),
            "exam_error": run and run.exams.error,
            "findings": self._findings(run) if run else [],
        }

    def print(self, finished: bool) -> None:
        run, name = self.run, shlex.quote(self.prepared.name)
        resume = f"rinkside train --resume {name}"
        if not (run and run.loop.steps):
            print(f"Stopped before the first update. To start again: {resume}")
            return
        steps, reporter = run.loop.steps, run.loop.reporter
        if only_imitates(run.config.settings):
            print(f"Every weight is 0, so it has only imitated {steps:,} recorded steps.")
        elif finished and not run.learned:
            print(f"It had already reached stop.steps, at {steps:,}; give it a new stop.")
        else:
            print(
                f"{'Finished' if finished else 'Stopped and saved'} at {steps:,} steps, after "
                f"{reporter.seconds:.0f} s at {as_rate(reporter.steps_per_second)} steps a second."
            )
        if self.outcome and (exam := run.config.exam):
            opponent = None if exam.opponent == NOBODY else exam.opponent
            print(f"Exam: {describe(self.outcome, opponent)}.")
            print(*self.outcome.role_lines(), sep="", end="")
            if run.loop.policy.metadata.stochastic:
                print("The exam chose sampling actions, as in training, over the likeliest one.")
        elif run.exams.error:
            print(f"The exam failed: {run.exams.error}")
        diagnosis = reporter.diagnosis
        for line in (*diagnosis.shares(), *diagnosis.slider_table(), *self._findings(run)):
            print(line)
        print(f"The policy is in {self.prepared.name}/{POLICY}")
        more = resume + " stop.seconds=180" * finished
        print_next([f"rinkside eval {name}", f"tensorboard --logdir {name}", more])

    def _findings(self, run: Run) -> list[str]:
        findings = run.loop.reporter.diagnosis.findings()
        if self.outcome and run.config.exam:
            findings.append(shortfall(self.outcome, run.loop.policy, run.config.exam.opponent))
        return list(filter(None, findings))
