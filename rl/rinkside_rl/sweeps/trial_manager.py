"""Keeps the folder and the screen in step with the schedule."""

from rinkside_proto.errors import UserError
from rinkside_rl.config.settings import Settings
from rinkside_rl.storage.policy_file import read_policy
from rinkside_rl.storage.run_folder import POLICY
from rinkside_rl.sweeps.hparams import write_hparams
from rinkside_rl.sweeps.preparation import Prepared
from rinkside_rl.sweeps.progress import SweepDisplay
from rinkside_rl.sweeps.scheduler import Job, Schedule, TrialReport


class TrialManager:
    def __init__(self, prepared: Prepared) -> None:
        self.plan, self.state, self.folder = prepared.plan, prepared.state, prepared.folder
        self.schedule = Schedule(self.plan, self.state, self.folder.copy_trial)
        self.display = SweepDisplay(self.schedule)

    def next_job(self) -> tuple[Job, Settings] | None:
        """Its candidate is on disk before it starts."""
        while job := self.schedule.next_job():
            try:
                settings = self.plan.settings(job.values)
            except UserError as error:  # values that are each fine may not fit together
                self.record(job, TrialReport(error=str(error)))
                continue
            self.folder.save(self.state)
            self.display.refresh()
            return job, settings
        return None

    def record(self, job: Job, report: TrialReport) -> None:
        candidate, trial = self.schedule.record(job, report)
        if report.exam and candidate.rounds == len(trial.marks):
            write_hparams(self.folder.path, candidate, self.plan.space)
        if report.last:
            self._save()
        self.display.show(trial, report)

    def finish(self) -> None:
        """Once nothing trains any more. Interrupted trials have saved since their last report."""
        for _, trial in self.schedule.running.values():
            policy = self.folder.path / trial.name / POLICY
            trial.steps = read_policy(policy).metadata.steps if policy.exists() else 0
        self.schedule.running.clear()
        self._save()

    def _save(self) -> None:
        self.folder.save(self.state)
        if ranking := self.state.ranking():
            best = ranking[0]
            self.folder.save_best(self.plan.settings(best.values | {"seed": best.trials[0].seed}))
